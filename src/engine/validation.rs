//! Holds a map against a table of keys. One walk finds every fault; rules decide what each weighs.

use std::marker::PhantomData;
use std::ptr;

use rustc_hash::FxHashSet;

use super::conversion::Converted;
use super::options::{Facts, OptionInfo, Table, Type, Types};
use super::{History, Releases, Standing, Tables};
use crate::value::{Key, Map, Node, Origin, Value};
use crate::words::nearest;

#[derive(Clone, Copy, Debug, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Fault<'a> {
    /// A key that the table lacks. `parent` is `None` at the root.
    UnknownKey { key: &'a Key, node: &'a Node, parent: Option<&'a OptionInfo>, root: &'a Table },
    /// A key of another `decoding_type` or `algorithm`.
    OtherVariant { option: &'a OptionInfo, node: &'a Node, selector: &'a Node },
    /// A key that is not current. `siblings` is the map that holds it.
    KeyHistory { option: &'a OptionInfo, node: &'a Node, siblings: &'a Map, standing: Standing },
    /// A value that is not current.
    ValueHistory {
        option: &'a OptionInfo,
        node: &'a Node,
        history: &'a History,
        standing: Standing,
    },
    /// A value, or an item of a list, of a type that the engine refuses.
    WrongType { option: &'a OptionInfo, node: &'a Node, is_item: bool },
    /// A value of the wrong type that runs all the same.
    Convertible { option: &'a OptionInfo, node: &'a Node, to: Converted },
    /// A number outside the option's bounds.
    OutOfRange { option: &'a OptionInfo, node: &'a Node },
    /// A string that is none of the option's choices.
    UnknownValue { option: &'a OptionInfo, node: &'a Node },
    /// An empty list or string where the engine needs content.
    Empty { option: &'a OptionInfo, node: &'a Node },
    /// A required key that `map` lacks.
    Missing { option: &'a OptionInfo, map: &'a Origin },
}

impl<'a> Fault<'a> {
    /// Where the key or the value at fault is written. A missing key has its map.
    pub fn origin(self) -> &'a Origin {
        match self {
            Self::Missing { map, .. } => map,
            Self::UnknownKey { node, .. }
            | Self::OtherVariant { node, .. }
            | Self::KeyHistory { node, .. }
            | Self::ValueHistory { node, .. }
            | Self::WrongType { node, .. }
            | Self::Convertible { node, .. }
            | Self::OutOfRange { node, .. }
            | Self::UnknownValue { node, .. }
            | Self::Empty { node, .. } => &node.origin,
        }
    }

    /// The dotted path of its option, or of the map that holds an unknown key.
    pub fn path(self) -> &'a str {
        match self {
            Self::UnknownKey { key, parent, .. } => parent.map_or(key.as_str(), |it| &it.path),
            Self::OtherVariant { option, .. }
            | Self::KeyHistory { option, .. }
            | Self::ValueHistory { option, .. }
            | Self::WrongType { option, .. }
            | Self::Convertible { option, .. }
            | Self::OutOfRange { option, .. }
            | Self::UnknownValue { option, .. }
            | Self::Empty { option, .. }
            | Self::Missing { option, .. } => &option.path,
        }
    }

    /// Whether it says that the engine refuses something.
    pub fn is_refusal(self) -> bool {
        match self {
            Self::KeyHistory { standing, .. } | Self::ValueHistory { standing, .. } => {
                !standing.is_accepted()
            }
            other => !matches!(other, Self::Convertible { .. }),
        }
    }

    /// Whether it only words a refusal by the engine's schema. Any other rests on tcc's own facts.
    pub fn is_stated(self, tables: &Tables) -> bool {
        match self {
            Self::UnknownKey { parent, .. } => {
                parent.map_or(tables.are_complete, |parent| parent.facts.stated.keys)
            }
            Self::KeyHistory {
                option: OptionInfo { facts: Facts { history, .. }, .. }, ..
            }
            | Self::ValueHistory { history, .. } => history.by_schema == Some(Standing::Refused),
            // A schema knows of no dates, nor which values the engine declines to convert.
            Self::WrongType { option: OptionInfo { facts, .. }, node, is_item } => {
                let types = if is_item { &facts.items } else { &facts.types };
                let is_float_for_int =
                    matches!(node.value, Value::Float(_)) && types.has(Type::Int);
                facts.stated.types
                    && !(is_float_for_int || matches!(node.value, Value::Exotic(_)))
                    && Converted::of(&node.value, types).is_none()
            }
            Self::Convertible { .. } => false,
            Self::OutOfRange { option, .. } => option.facts.stated.range,
            Self::UnknownValue { option, .. } => option.facts.stated.values,
            Self::OtherVariant { option, .. }
            | Self::Empty { option, .. }
            | Self::Missing { option, .. } => option.facts.stated.types,
        }
    }

    /// Returns the values that tell this fault from others of its kind. A number is none of them,
    /// since a sweep varies it.
    pub fn own_values(&self) -> Vec<String> {
        match *self {
            Self::UnknownKey { key, parent, .. } => {
                parent.iter().map(|parent| parent.path.clone()).chain([key.to_string()]).collect()
            }
            Self::OtherVariant { option, selector: node, .. }
            | Self::ValueHistory { option, node, .. }
            | Self::UnknownValue { option, node } => {
                vec![option.path.clone(), node.value.to_string()]
            }
            Self::WrongType { option, node, .. } | Self::Convertible { option, node, .. } => {
                vec![option.path.clone(), node.value.kind().into()]
            }
            Self::KeyHistory { option, .. }
            | Self::OutOfRange { option, .. }
            | Self::Empty { option, .. }
            | Self::Missing { option, .. } => vec![option.path.clone()],
        }
    }
}

/// The maps that have shown no fault against a table, for one choice of releases. Tests share most
/// of their maps, which then need no second walk.
#[derive(Default)]
pub struct Sound<'a>(FxHashSet<(usize, usize)>, PhantomData<(&'a Table, &'a Map)>);

/// Whether pydantic is the first to read an option, so that a wrong type may be converted.
pub type Converts<'c> = &'c dyn Fn(&OptionInfo) -> bool;

/// Adds the faults of `map` to `faults`.
pub fn find<'a>(
    root: &'a Table,
    map: &'a Map,
    releases: Releases,
    converts: Converts,
    sound: Option<&mut Sound<'a>>,
    faults: &mut Vec<Fault<'a>>,
) {
    Walk { root, releases, converts, sound, faults }
        .unless_sound(root, map, |walk| walk.keys(None, map));
}

struct Walk<'a, 'f> {
    root: &'a Table,
    releases: Releases,
    converts: Converts<'f>,
    sound: Option<&'f mut Sound<'a>>,
    faults: &'f mut Vec<Fault<'a>>,
}

impl<'a> Walk<'a, '_> {
    fn unless_sound(&mut self, table: &'a Table, map: &'a Map, walk: impl FnOnce(&mut Self)) {
        let pair = (ptr::from_ref(table).addr(), ptr::from_ref(map).addr());
        if self.sound.as_ref().is_some_and(|sound| sound.0.contains(&pair)) {
            return;
        }
        let before = self.faults.len();
        walk(self);
        if let Some(sound) = self.sound.as_mut().filter(|_| self.faults.len() == before) {
            sound.0.insert(pair);
        }
    }

    fn keys(&mut self, parent: Option<&'a OptionInfo>, map: &'a Map) {
        let table = parent.map_or(self.root, |parent| &parent.children);
        let variant = parent.and_then(|parent| parent.variant_of(map));
        let is_open = parent.map_or(self.root.is_open, |parent| {
            parent.facts.open
                || parent.facts.open_in.is_some_and(|last| self.releases.newest().series() <= last)
        });
        for (key, node) in map.iter() {
            let Some(option) = table.get(key.as_str()) else {
                if !is_open {
                    self.faults.push(Fault::UnknownKey { key, node, parent, root: self.root });
                }
                continue;
            };
            if !option.belongs_to(variant) {
                let selector = parent.and_then(|parent| map.get(parent.facts.variant_by.as_ref()?));
                let fault = selector.map(|selector| Fault::OtherVariant { option, node, selector });
                self.faults.extend(fault);
                continue;
            }
            let standing = option.facts.history.standing(self.releases);
            if standing != Standing::Current {
                self.faults.push(Fault::KeyHistory { option, node, siblings: map, standing });
            }
            if standing.is_accepted() {
                self.value(option, node, false);
            }
        }
    }

    fn value(&mut self, option: &'a OptionInfo, node: &'a Node, is_item: bool) {
        let facts = &option.facts;
        let types = if is_item { &facts.items } else { &facts.types };
        if node.value.is_unknown() || types.0.is_empty() {
            return;
        }
        if !types.admit(&node.value) {
            let fault = self.conversion(option, node, types);
            return self.faults.push(fault.unwrap_or(Fault::WrongType { option, node, is_item }));
        }
        match &node.value {
            Value::Map(map) if types.has(Type::Map) && (!is_item || facts.open) => {
                self.unless_sound(&option.children, map, |walk| {
                    walk.keys(Some(option), map);
                    walk.required(option, map, &node.origin);
                });
            }
            Value::List(_) if !is_item => {
                let items = node.one_or_many();
                if facts.non_empty && items.is_empty() {
                    self.faults.push(Fault::Empty { option, node });
                }
                items.iter().for_each(|item| self.value(option, item, true));
            }
            Value::Str(text) if facts.non_empty && text.is_empty() => {
                self.faults.push(Fault::Empty { option, node });
            }
            Value::Str(text) if facts.is_enum() => self.choice(option, node, types, text),
            other if other.as_number().is_some_and(|number| !facts.admits_number(number)) => {
                self.faults.push(Fault::OutOfRange { option, node });
            }
            _ => {}
        }
    }

    /// Returns the milder fault of a value that none of `types` admits, if the engine converts it.
    fn conversion(
        &self,
        option: &'a OptionInfo,
        node: &'a Node,
        types: &Types,
    ) -> Option<Fault<'a>> {
        let to = Converted::of(&node.value, types)
            .filter(|_| !option.facts.strict && (self.converts)(option))?;
        let convertible = to.fits(&option.facts).then_some(Fault::Convertible { option, node, to });
        Some(convertible.unwrap_or(Fault::OutOfRange { option, node }))
    }

    fn choice(&mut self, option: &'a OptionInfo, node: &'a Node, types: &Types, text: &str) {
        let facts = &option.facts;
        let Some(value) = facts.choice(text) else {
            let fault = self.conversion(option, node, types);
            return self.faults.push(fault.unwrap_or(Fault::UnknownValue { option, node }));
        };
        if let Some(history) = facts.changes.get(value) {
            let standing = history.standing(self.releases);
            if standing != Standing::Current {
                self.faults.push(Fault::ValueHistory { option, node, history, standing });
            }
        }
    }

    fn required(&mut self, parent: &'a OptionInfo, map: &'a Map, origin: &'a Origin) {
        let variant = parent.variant_of(map);
        let is_set =
            |option: &OptionInfo| map.get(option.name()).is_some_and(|node| !node.value.is_null());
        for option in parent.children.iter() {
            let Facts { required, required_for, .. } = &option.facts;
            if !required && !required_for.iter().any(|name| Some(name.as_str()) == variant) {
                continue;
            }
            let is_alias =
                |other: &&OptionInfo| other.facts.history.renamed.as_ref() == Some(&option.path);
            let was_refused =
                map.get(option.name()).is_some() && !option.facts.types.has(Type::Null);
            // A misspelling of the key is reported as such, and one slip is one finding.
            let keys = map.iter().map(|(key, _)| key.as_str());
            let strangers = keys.filter(|key| parent.children.get(key).is_none());
            let is_misspelt = || !parent.facts.open && nearest(option.name(), strangers).is_some();
            if !was_refused
                && !is_misspelt()
                && !is_set(option)
                && !parent.children.iter().filter(is_alias).any(is_set)
            {
                self.faults.push(Fault::Missing { option, map: origin });
            }
        }
    }
}
