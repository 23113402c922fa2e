//! Where two maps differ.

use super::{Key, Map, Node, Value};

/// A place where a map is not as it is wanted.
pub struct ValueMismatch<'a> {
    pub path: Vec<Key>,
    pub found: Option<&'a Node>,
    pub wanted: Option<&'a Node>,
}

impl Map {
    /// In the order of `wanted`, with what that lacks last. Maps that both have are compared key by key.
    pub fn mismatches<'a>(&'a self, wanted: &'a Self) -> Vec<ValueMismatch<'a>> {
        let surplus = self.iter().filter(|(key, _)| wanted.find(key).is_none());
        let mut all = Vec::new();
        for (key, _) in wanted.iter().chain(surplus) {
            let (found, wanted) = (self.find(key), wanted.find(key));
            match [found, wanted].map(|node| node.map(|node| &node.value)) {
                [found, wanted] if found == wanted => {}
                [Some(Value::Map(found)), Some(Value::Map(wanted))] => {
                    let mut inner = found.mismatches(wanted);
                    inner.iter_mut().for_each(|mismatch| mismatch.path.insert(0, *key));
                    all.append(&mut inner);
                }
                _ => all.push(ValueMismatch { path: vec![*key], found, wanted }),
            }
        }
        all
    }
}
