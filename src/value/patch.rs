//! Statements kept as data, to apply over a map that is only known later.

use super::{Entries, Key, Map, Node, Origin, Value};

/// Changes to the keys of one map.
#[derive(Clone, Debug, Default)]
pub struct Patch(pub Entries<Change>);

#[derive(Clone, Debug)]
pub enum Change {
    Set(Node),
    Remove,
    /// Changes inside the map at this key. With `starts`, an absent or null map starts empty.
    Within {
        patch: Patch,
        starts: bool,
        origin: Origin,
    },
}

/// A key was set inside something that is no map.
#[derive(Debug)]
pub struct NotAMap {
    pub found: Node,
    pub by: Origin,
}

impl Patch {
    pub fn apply(&self, base: &Map) -> Result<Map, NotAMap> {
        let mut entries = Entries::with_capacity(base.len() + self.0.len());
        let mut keep = |key: &Key, node: Option<Node>| {
            if let Some(node) = node {
                entries.push(*key, node);
            }
        };
        for (key, node) in base.iter() {
            match self.0.find(key) {
                Some(change) => keep(key, change.apply(Some(node))?),
                None => keep(key, Some(node.clone())),
            }
        }
        for (key, change) in self.0.iter().filter(|(key, _)| base.find(key).is_none()) {
            keep(key, change.apply(None)?);
        }
        Ok(entries.into())
    }
}

impl Change {
    /// What a key holds after the change, given what it held before.
    pub fn apply(&self, before: Option<&Node>) -> Result<Option<Node>, NotAMap> {
        let (patch, starts, origin) = match self {
            Self::Set(node) => return Ok(Some(node.clone())),
            Self::Remove => return Ok(None),
            Self::Within { patch, starts, origin } => (patch, *starts, origin),
        };
        match before {
            Some(Node { value: Value::Map(map), origin }) => {
                Ok(Some(Node::new(patch.apply(map)?, origin.clone())))
            }
            _ if !starts => Ok(before.cloned()),
            Some(Node { value: Value::Unknown, .. }) => Ok(before.cloned()),
            None | Some(Node { value: Value::Null, .. }) => {
                Ok(Some(Node::new(patch.apply(Map::EMPTY)?, origin.clone())))
            }
            Some(found) => Err(NotAMap { found: found.clone(), by: origin.clone() }),
        }
    }
}
