//! A map that keeps its keys in the order first written.

use rustc_hash::FxHashMap;

use super::Key;

#[derive(Clone, Debug)]
pub struct Entries<T> {
    items: Vec<(Key, T)>,
    index: Positions,
}

/// Where each key stands among the items.
#[derive(Clone, Debug)]
enum Positions {
    /// A hash table of positions that needs no allocation, for the few dozen keys of a config.
    /// docs/performance.md says what it earns against `IndexMap`.
    Small([u8; BUCKETS]),
    Large(FxHashMap<Key, usize>),
}

const BUCKETS: usize = 64;
const EMPTY: u8 = u8::MAX;
/// Some buckets must stay empty, since a search ends at one.
const MOST_IN_SMALL: usize = 40;

/// Returns the buckets in which to look for a name. Three bytes tell most option names apart.
#[inline]
fn probes(name: &str) -> impl Iterator<Item = usize> + use<> {
    let byte = |at: usize| name.as_bytes().get(at).map_or(0, |&byte| usize::from(byte));
    let length = name.len();
    let first = length * 11 + byte(0) * 5 + byte(length / 2) * 3 + byte(length.wrapping_sub(1));
    (first..).map(|bucket| bucket % BUCKETS)
}

impl<T> Entries<T> {
    pub const fn new() -> Self {
        Self { items: Vec::new(), index: Positions::Small([EMPTY; BUCKETS]) }
    }

    pub fn with_capacity(capacity: usize) -> Self {
        Self { items: Vec::with_capacity(capacity), ..Self::new() }
    }

    #[inline(always)]
    fn search(
        &self,
        buckets: &[u8; BUCKETS],
        name: &str,
        is_it: impl Fn(Key) -> bool,
    ) -> Option<usize> {
        probes(name)
            .map(|bucket| buckets[bucket])
            .take_while(|&position| position != EMPTY)
            .map(usize::from)
            .find(|&position| is_it(self.items[position].0))
    }

    #[inline]
    fn position(&self, key: Key) -> Option<usize> {
        match &self.index {
            Positions::Small(buckets) => self.search(buckets, key.as_str(), |other| other == key),
            Positions::Large(positions) => positions.get(&key).copied(),
        }
    }

    #[inline(always)]
    pub fn get(&self, name: &str) -> Option<&T> {
        let is_it = |key| matches!(key, Key::Str(text) if text == name);
        match &self.index {
            Positions::Small(buckets) => {
                self.search(buckets, name, is_it).map(|at| &self.items[at].1)
            }
            Positions::Large(_) => self.get_in_large(name),
        }
    }

    #[cold]
    fn get_in_large(&self, name: &str) -> Option<&T> {
        self.find(&name.into())
    }

    pub fn find(&self, key: &Key) -> Option<&T> {
        self.position(*key).map(|at| &self.items[at].1)
    }

    /// Sets a key, which keeps its place if it has one. Returns what it held.
    pub fn insert(&mut self, key: Key, value: T) -> Option<T> {
        if let Some(at) = self.position(key) {
            return Some(std::mem::replace(&mut self.items[at].1, value));
        }
        self.push(key, value);
        None
    }

    /// Appends a key that the caller knows to be new.
    #[inline]
    pub fn push(&mut self, key: Key, value: T) {
        let position = self.items.len();
        self.items.push((key, value));
        match &mut self.index {
            Positions::Small(buckets) if position < MOST_IN_SMALL => {
                let free = probes(key.as_str()).find(|&bucket| buckets[bucket] == EMPTY);
                buckets[free.expect("probing never ends")] = position as u8;
            }
            Positions::Small(_) => {
                self.index =
                    Positions::Large(self.items.iter().map(|(key, _)| *key).zip(0..).collect());
            }
            Positions::Large(positions) => drop(positions.insert(key, position)),
        }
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
        let items = items.into_iter();
        let mut entries = Self::with_capacity(items.size_hint().0);
        for (key, value) in items {
            entries.insert(key, value);
        }
        entries
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colliding_keys_are_found_at_every_size() {
        // Ints all hash alike, and so do names that differ only in their second byte.
        let name = |number: u8| format!("a{}bcd", char::from(b'0' + number));
        let mut entries = Entries::new();
        for last in 0..50 {
            assert_eq!(entries.get(&name(last)), None);
            assert_eq!(entries.insert(name(last).as_str().into(), last), None);
            assert_eq!(entries.insert(Key::Int(last.into()), last), None);
            for number in 0..=last {
                assert_eq!(entries.get(&name(number)), Some(&number));
                assert_eq!(entries.find(&Key::Int(number.into())), Some(&number));
            }
            assert_eq!(entries.get(""), None);
        }
    }
}
