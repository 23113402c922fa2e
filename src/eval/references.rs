//! Keeps track of what references have read.

use rustc_hash::FxHashSet;

use super::vocabulary::RoleId;
use crate::text::Span;
use crate::value::{Node, Text, Value};

#[derive(Default)]
pub struct References {
    /// Where the values that were read are written.
    pub referenced: FxHashSet<Span>,
    /// While an assertion is evaluated, this gathers the final values that it reads.
    pub(super) evidence: Option<Vec<(String, Node)>>,
    /// The names that have hidden an option since the declaration began.
    pub hiding: Vec<Hiding>,
}

/// A name that was read while an option of the same name was in reach.
pub struct Hiding {
    pub name: Text,
    pub span: Span,
    pub role: RoleId,
    pub value: Value,
}

impl References {
    pub fn note_read(&mut self, node: &Node, name: impl FnOnce() -> String) {
        self.referenced.insert(node.span());
        if let Some(map) = node.value.as_map() {
            map.for_each_leaf(&mut |_, leaf| self.referenced.extend([leaf.span()]));
        }
        if let Some(evidence) = &mut self.evidence {
            evidence.push((name(), node.clone()));
        }
    }
}
