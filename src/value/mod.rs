//! Data with origins: what specs evaluate to and what YAML is read into.
//!
//! Cloning is cheap, as lists, maps and origins are shared. A literal in a profile exists once,
//! however many tests use it.

mod entries;
mod key;
mod literal;
mod mismatch;
mod origin;
mod patch;

use std::sync::Arc;

pub use entries::Entries;
pub use key::Key;
pub use literal::{float_text, quoted};
pub use mismatch::ValueMismatch;
pub use origin::{Origin, Provenance, Via, ViaKind, Written};
pub use patch::{Change, NotAMap, Patch};

/// Immutable text that clones without allocating.
pub type Text = smol_str::SmolStr;

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Text),
    List(Arc<NodeList>),
    Map(Arc<Map>),
    /// A model or a test list. It exists only during evaluation and never reaches a config.
    Declared(Arc<Declared>),
    /// A YAML scalar that specs cannot write, such as a date, as it was spelt.
    Exotic(Arc<str>),
    /// This stands where an error was already reported. Checks stay quiet about it.
    Unknown,
}

/// A value, and where it came from.
#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    pub origin: Origin,
}

/// A reference to a declaration, by its position in the plan.
#[derive(Debug, PartialEq)]
pub enum Declared {
    Model { index: usize, path: Text },
    List { index: usize, name: Text },
}

/// How large a value is with everything shared written out. Lists and maps carry theirs, so a
/// value that doubles at each step is refused without ever being walked.
#[derive(Clone, Copy, Debug, Default)]
pub struct ValueExtent {
    /// Elements and bytes of text.
    pub size: u32,
    pub depth: u8,
    /// Whether a [`Value::Declared`] is inside.
    pub has_declared: bool,
    /// Whether a [`Value::Unknown`] is inside.
    pub has_unknown: bool,
}

impl ValueExtent {
    const NONE: Self = Self { size: 0, depth: 0, has_declared: false, has_unknown: false };

    fn including(self, child: &Value, key_bytes: usize) -> Self {
        let child = child.extent();
        Self {
            size: self.size.saturating_add(child.size.max(1)).saturating_add(key_bytes as u32),
            depth: self.depth.max(child.depth.saturating_add(1)),
            has_declared: self.has_declared || child.has_declared,
            has_unknown: self.has_unknown || child.has_unknown,
        }
    }
}

#[derive(Debug)]
pub struct NodeList {
    items: Vec<Node>,
    extent: ValueExtent,
}

/// A map whose keys are in the order first written.
#[derive(Clone, Debug, Default)]
pub struct Map {
    entries: Entries<Node>,
    extent: ValueExtent,
}

/// Splits the first key off a dotted path. Paths are too short to repay the searcher of `split_once`.
#[inline]
pub fn first_key(path: &str) -> (&str, Option<&str>) {
    let dot = path.bytes().position(|byte| byte == b'.');
    dot.map_or((path, None), |dot| (&path[..dot], Some(&path[dot + 1..])))
}

impl Map {
    pub const EMPTY: &'static Self = &Self { entries: Entries::new(), extent: ValueExtent::NONE };

    /// The node at a dotted path.
    pub fn at(&self, path: &str) -> Option<&Node> {
        match first_key(path) {
            (first, Some(rest)) => self.get(first)?.value.as_map()?.at(rest),
            (only, None) => self.get(only),
        }
    }

    /// The map at a dotted path; an empty one if there is none.
    pub fn section(&self, path: &str) -> &Self {
        self.at(path).and_then(|node| node.value.as_map()).unwrap_or(Self::EMPTY)
    }

    /// A copy that has only the entries whose key passes.
    pub fn filtered(&self, keep: impl Fn(&Key) -> bool) -> Self {
        self.iter().filter(|(key, _)| keep(key)).cloned().collect()
    }

    /// Visits every value that is not a map with entries, depth first, with the keys to it.
    pub fn for_each_leaf<'a>(&'a self, visit: &mut impl FnMut(&[&'a Key], &'a Node)) {
        fn walk<'a>(
            map: &'a Map,
            path: &mut Vec<&'a Key>,
            visit: &mut impl FnMut(&[&'a Key], &'a Node),
        ) {
            for (key, node) in map.iter() {
                path.push(key);
                match &node.value {
                    Value::Map(inner) if !inner.is_empty() => walk(inner, path, visit),
                    _ => visit(path, node),
                }
                path.pop();
            }
        }
        walk(self, &mut Vec::new(), visit);
    }
}

impl std::ops::Deref for Map {
    type Target = Entries<Node>;

    fn deref(&self) -> &Entries<Node> {
        &self.entries
    }
}

impl From<Entries<Node>> for Map {
    fn from(entries: Entries<Node>) -> Self {
        let extent = entries.iter().fold(ValueExtent::default(), |extent, (key, node)| {
            extent.including(&node.value, key.as_str().len())
        });
        Self { entries, extent }
    }
}

impl FromIterator<(Key, Node)> for Map {
    fn from_iter<I: IntoIterator<Item = (Key, Node)>>(entries: I) -> Self {
        Entries::from_iter(entries).into()
    }
}

/// Maps are equal as data, whatever the order of their keys.
impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        let agrees = |(key, node): &(Key, Node)| {
            other.find(key).is_some_and(|theirs| theirs.value == node.value)
        };
        self.len() == other.len() && self.iter().all(agrees)
    }
}

impl Value {
    pub fn list(items: Vec<Node>) -> Self {
        let extent =
            items.iter().fold(ValueExtent::default(), |sum, item| sum.including(&item.value, 0));
        Self::List(Arc::new(NodeList { items, extent }))
    }

    /// A list whose items all have one origin.
    pub fn list_of<T: Into<Self>>(items: impl IntoIterator<Item = T>, origin: &Origin) -> Self {
        Self::list(items.into_iter().map(|item| Node::new(item, origin.clone())).collect())
    }

    #[inline]
    pub fn extent(&self) -> ValueExtent {
        match self {
            Self::List(list) => list.extent,
            Self::Map(map) => map.extent,
            Self::Str(text) => ValueExtent { size: text.len() as u32, ..ValueExtent::default() },
            Self::Exotic(text) => ValueExtent { size: text.len() as u32, ..ValueExtent::default() },
            Self::Declared(_) => ValueExtent {
                size: self.as_str().map_or(1, str::len) as u32,
                has_declared: true,
                ..ValueExtent::NONE
            },
            Self::Unknown => ValueExtent { has_unknown: true, ..ValueExtent::NONE },
            _ => ValueExtent::default(),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(value) = *self { Some(value) } else { None }
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Self::Int(value) = *self { Some(value) } else { None }
    }

    /// An int or a float.
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Int(value) => Some(value as f64),
            Self::Float(value) => Some(value),
            _ => None,
        }
    }

    /// A string, or the path that a model stands for.
    pub fn as_text(&self) -> Option<&Text> {
        match self {
            Self::Str(text) => Some(text),
            Self::Declared(declared) if let Declared::Model { path, .. } = &**declared => {
                Some(path)
            }
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.as_text().map(Text::as_str)
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        if let Self::List(list) = self { Some(&list.items) } else { None }
    }

    /// The numbers of a list that holds only ints.
    pub fn as_ints(&self) -> Option<Vec<i64>> {
        self.as_list()?.iter().map(|item| item.value.as_int()).collect()
    }

    pub fn as_map(&self) -> Option<&Map> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }

    /// The type, as a message names it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a bool",
            Self::Int(_) => "an int",
            Self::Float(_) => "a float",
            Self::Str(_) => "a string",
            Self::List(_) => "a list",
            Self::Map(_) => "a map",
            Self::Declared(_) if self.as_text().is_some() => "a model",
            Self::Declared(_) => "a test list",
            Self::Exotic(_) => "a date or an oversized number",
            Self::Unknown => "an unknown value",
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Null | Self::Unknown => serde_json::Value::Null,
            Self::Bool(value) => (*value).into(),
            Self::Int(value) => (*value).into(),
            Self::Float(value) => (*value).into(),
            Self::Str(_) | Self::Declared(_) => self.as_str().into(),
            Self::Exotic(text) => (**text).into(),
            Self::List(list) => list.items.iter().map(|item| item.value.to_json()).collect(),
            Self::Map(map) => {
                map.iter().map(|(key, node)| (key.to_string(), node.value.to_json())).collect()
            }
        }
    }
}

/// Values are equal as data, types included: `1` is not `1.0`. Origins play no part.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) | (Self::Unknown, Self::Unknown) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::Str(a), Self::Str(b)) => a == b,
            (Self::Exotic(a), Self::Exotic(b)) => a == b,
            (Self::Declared(a), Self::Declared(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => Arc::ptr_eq(a, b) || a == b,
            (Self::List(a), Self::List(b)) => {
                Arc::ptr_eq(a, b)
                    || a.items.iter().map(|a| &a.value).eq(b.items.iter().map(|b| &b.value))
            }
            _ => false,
        }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Self {
        Self::Int(value)
    }
}

impl From<&str> for Value {
    fn from(value: &str) -> Self {
        Self::Str(value.into())
    }
}

impl From<String> for Value {
    fn from(value: String) -> Self {
        Self::Str(value.into())
    }
}

impl From<Map> for Value {
    fn from(map: Map) -> Self {
        Self::Map(Arc::new(map))
    }
}

impl<'a> From<&'a Node> for Option<&'a Origin> {
    fn from(node: &'a Node) -> Self {
        Some(&node.origin)
    }
}

impl Node {
    pub fn new(value: impl Into<Value>, origin: Origin) -> Self {
        Self { value: value.into(), origin }
    }

    /// Whether both have the very same origin, and the same scalar or the very same list or map.
    pub fn is_identical(&self, other: &Self) -> bool {
        self.origin.identity() == other.origin.identity()
            && match (&self.value, &other.value) {
                (Value::List(a), Value::List(b)) => Arc::ptr_eq(a, b),
                (Value::Map(a), Value::Map(b)) => Arc::ptr_eq(a, b),
                (a, b) => a == b,
            }
    }

    /// Where the value is written.
    pub fn span(&self) -> crate::text::Span {
        self.origin.span
    }

    /// The items of a list, or else the node itself: for keys that take one value or several.
    pub fn one_or_many(&self) -> &[Self] {
        self.value.as_list().unwrap_or(std::slice::from_ref(self))
    }
}
