//! The keys of a declaration as a Rust struct, each with the line that gave it.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroU32;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use crate::engine::Setting;
use crate::text::Span;
use crate::value::{Declared, Map, Node, Origin, Value};

/// Declares a struct of keys, and its `read` from a map. The schema that schemars derives from its
/// types and doc comments is what checks, completion, hover and the reference know about them.
macro_rules! keys {
    ($(#[$about:meta])* pub struct $name:ident { $($(#[$facts:meta])* $key:ident: $kind:ty,)* }) => {
        #[derive(Clone, Debug, Default, schemars::JsonSchema)]
        #[schemars(default, deny_unknown_fields)]
        #[allow(dead_code, reason = "a key may be here only to be checked and explained")]
        $(#[$about])*
        pub struct $name {
            $($(#[$facts])* pub $key: $crate::plan::field::Field<$kind>,)*
            /// Every key as it was given, for what treats them all alike.
            #[schemars(skip)]
            pub all: $crate::value::Map,
        }

        impl $name {
            pub fn read(all: $crate::value::Map) -> Self {
                Self { $($key: $crate::plan::field::Field::new(all.get(stringify!($key))),)* all }
            }
        }
    };
}
pub(super) use keys;

/// One key. It may be unset, or set to something that is no `T`, which is reported elsewhere.
/// Most keys of most tests are unset, so the node is boxed to keep a test small.
pub struct Field<T>(Option<Box<Node>>, PhantomData<fn() -> T>);

/// A type of key, and what a well-formed value of it is read as.
pub trait KeyType {
    type Read<'a>;

    fn read(value: &Value) -> Option<Self::Read<'_>>;
}

impl<T> Field<T> {
    pub fn new(node: Option<&Node>) -> Self {
        Self(node.cloned().map(Box::new), PhantomData)
    }

    /// What was given, well formed or not.
    pub fn node(&self) -> Option<&Node> {
        self.0.as_deref()
    }

    pub fn is_set(&self) -> bool {
        self.0.is_some()
    }

    /// Where it is written; if it is not, the top of the first file.
    pub fn span(&self) -> Span {
        self.node().map_or(Span::default(), Node::span)
    }
}

impl<T: KeyType> Field<T> {
    pub fn get(&self) -> Option<T::Read<'_>> {
        T::read(&self.node()?.value)
    }

    /// The value with its line.
    pub fn setting(&self) -> Option<Setting<'_, T::Read<'_>>> {
        Some(Setting { value: self.get()?, node: self.node() })
    }
}

impl<T> Field<Vec<T>> {
    pub fn items(&self) -> &[Node] {
        self.node().and_then(|node| node.value.as_list()).unwrap_or_default()
    }
}

impl<T> Field<OneOrMany<T>> {
    pub fn items(&self) -> &[Node] {
        self.node().map_or(&[], Node::one_or_many)
    }
}

impl<T> Field<MapOf<T>> {
    /// Its entries; none if it is unset or no map.
    pub fn map(&self) -> &Map {
        self.node().and_then(|node| node.value.as_map()).unwrap_or(Map::EMPTY)
    }
}

impl<'a, T> From<&'a Field<T>> for Option<&'a Origin> {
    fn from(field: &'a Field<T>) -> Self {
        field.node().map(|node| &node.origin)
    }
}

impl<T> Clone for Field<T> {
    fn clone(&self) -> Self {
        Self::new(self.node())
    }
}

impl<T> Default for Field<T> {
    fn default() -> Self {
        Self::new(None)
    }
}

impl<T> fmt::Debug for Field<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// An int of at least 1.
pub type Count = NonZeroU32;

/// A map with the keys of `T`; by default, with any keys.
pub struct MapOf<T = serde_json::Map<String, serde_json::Value>>(PhantomData<T>);

/// A `T`, or a list of them.
pub struct OneOrMany<T>(PhantomData<T>);

/// Statements, whose keys something else knows.
pub struct Statements;

/// The name of a `model`.
pub struct ModelName;

/// The name of a `list`.
pub struct ListName;

impl KeyType for String {
    type Read<'a> = &'a str;

    fn read(value: &Value) -> Option<&str> {
        value.as_str()
    }
}

impl KeyType for bool {
    type Read<'a> = bool;

    fn read(value: &Value) -> Option<bool> {
        value.as_bool()
    }
}

impl KeyType for u32 {
    type Read<'a> = i64;

    fn read(value: &Value) -> Option<i64> {
        value.as_int().filter(|int| (0..=Setting::LARGEST_COUNT).contains(int))
    }
}

impl KeyType for Count {
    type Read<'a> = i64;

    fn read(value: &Value) -> Option<i64> {
        u32::read(value).filter(|&count| count >= 1)
    }
}

impl KeyType for ModelName {
    /// The model's position in its project.
    type Read<'a> = usize;

    fn read(value: &Value) -> Option<usize> {
        match value {
            Value::Declared(declared) if let Declared::Model { index, .. } = **declared => {
                Some(index)
            }
            _ => None,
        }
    }
}

impl KeyType for ListName {
    /// The list's position in its project.
    type Read<'a> = usize;

    fn read(value: &Value) -> Option<usize> {
        match value {
            Value::Declared(declared) if let Declared::List { index, .. } = **declared => {
                Some(index)
            }
            _ => None,
        }
    }
}

/// Gives a type a schema that is written out wherever the type is used.
macro_rules! schema {
    ($kind:ident $(<$inner:ident>)?, |$generator:pat_param| $schema:expr) => {
        impl$(<$inner: JsonSchema>)? JsonSchema for $kind$(<$inner>)? {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($kind).into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

schema!(Field<T>, |generator| T::json_schema(generator));
schema!(MapOf<T>, |generator| T::json_schema(generator));
schema!(OneOrMany<T>, |generator| json_schema!({
    "anyOf": [T::json_schema(generator), { "type": "array", "items": T::json_schema(generator), "minItems": 1 }]
}));
schema!(Statements, |_| json_schema!({}));
schema!(ModelName, |_| json_schema!({ "type": "model" }));
schema!(ListName, |_| json_schema!({ "type": "test_list" }));
