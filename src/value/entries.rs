//! Keys, and a collection that keeps them in the order first written.

use std::fmt;

use rustc_hash::FxHashMap;

use super::Text;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Str(Text),
    Int(i64),
    /// A YAML key of a type that specs cannot write, such as `on` or `1.5`, as YAML spells it.
    Exotic(std::sync::Arc<str>),
}

impl Key {
    /// The text of a string key. Other keys give the empty string, which names nothing.
    pub fn as_str(&self) -> &str {
        if let Self::Str(text) = self { text } else { "" }
    }
}

impl From<&str> for Key {
    fn from(text: &str) -> Self {
        Self::Str(text.into())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Str(text) => out.write_str(text),
            Self::Int(number) => number.fmt(out),
            Self::Exotic(text) => out.write_str(text),
        }
    }
}

/// An ordered map. Configs have a few dozen keys, where a scan beats hashing; an index appears
/// only beyond that, so that a huge map still costs no more than its size.
#[derive(Clone, Debug)]
pub struct Entries<T> {
    items: Vec<(Key, T)>,
    /// The [`signature`] of each string key. Rules mostly ask for keys that are absent, and this
    /// answers most of those without a scan.
    signatures: u128,
    index: Option<Box<Index>>,
}

/// One bit that tells most names apart, at no cost that grows with them.
fn signature(name: &str) -> u128 {
    let byte = |byte: Option<&u8>| byte.map_or(0, |&byte| usize::from(byte));
    let bytes = name.as_bytes();
    1 << ((bytes.len() * 11 + byte(bytes.first()) * 5 + byte(bytes.last())) % 128)
}

#[derive(Clone, Debug)]
struct Index(FxHashMap<Key, usize>);

const MOST_SCANNED: usize = 48;

impl<T> Entries<T> {
    pub const fn new() -> Self {
        Self { items: Vec::new(), signatures: 0, index: None }
    }

    pub fn with_capacity(capacity: usize) -> Self {
        Self { items: Vec::with_capacity(capacity), ..Self::new() }
    }

    fn position(&self, key: &Key) -> Option<usize> {
        match (&self.index, key) {
            (Some(index), _) => index.0.get(key).copied(),
            (None, Key::Str(text)) => self.scan(text),
            (None, _) => self.items.iter().position(|(other, _)| other == key),
        }
    }

    fn scan(&self, name: &str) -> Option<usize> {
        if self.signatures & signature(name) == 0 {
            return None;
        }
        self.items.iter().position(|(key, _)| matches!(key, Key::Str(text) if text == name))
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        let position =
            if self.index.is_some() { self.position(&name.into()) } else { self.scan(name) };
        position.map(|at| &self.items[at].1)
    }

    pub fn find(&self, key: &Key) -> Option<&T> {
        self.position(key).map(|at| &self.items[at].1)
    }

    pub fn find_mut(&mut self, key: &Key) -> Option<&mut T> {
        self.position(key).map(|at| &mut self.items[at].1)
    }

    /// Sets a key, which keeps its place if it has one. Returns what it held.
    pub fn insert(&mut self, key: Key, value: T) -> Option<T> {
        if let Some(slot) = self.find_mut(&key) {
            return Some(std::mem::replace(slot, value));
        }
        self.push(key, value);
        None
    }

    /// Appends a key that the caller knows to be new.
    pub fn push(&mut self, key: Key, value: T) {
        if self.index.is_none() && self.items.len() == MOST_SCANNED {
            let keys = self.items.iter().map(|(key, _)| key.clone());
            self.index = Some(Box::new(Index(keys.zip(0..).collect())));
        }
        if let Some(index) = &mut self.index {
            index.0.insert(key.clone(), self.items.len());
        }
        self.signatures |= signature(key.as_str());
        self.items.push((key, value));
    }
}

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> std::ops::Deref for Entries<T> {
    type Target = [(Key, T)];

    fn deref(&self) -> &Self::Target {
        &self.items
    }
}

impl<T> FromIterator<(Key, T)> for Entries<T> {
    fn from_iter<I: IntoIterator<Item = (Key, T)>>(items: I) -> Self {
        let mut entries = Self::new();
        for (key, value) in items {
            entries.insert(key, value);
        }
        entries
    }
}
