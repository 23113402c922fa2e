//! Keeps track of what references have read.

use rustc_hash::FxHashSet;

use super::vocabulary::RoleId;
use crate::text::Span;
use crate::value::{Node, Text, Value};

#[derive(Default)]
pub struct References {
    referenced: FxHashSet<Span>,
    /// While an assertion is evaluated, the final values that it reads.
    evidence: Option<Vec<(String, Node)>>,
    hiding: Vec<Hiding>,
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

    /// Returns where the values that were read are written.
    pub fn take_referenced(&mut self) -> FxHashSet<Span> {
        std::mem::take(&mut self.referenced)
    }

    pub(super) fn gather_evidence(&mut self) {
        self.evidence = Some(Vec::new());
    }

    pub(super) fn take_evidence(&mut self) -> Vec<(String, Node)> {
        self.evidence.take().unwrap_or_default()
    }

    pub(super) fn note_hiding(&mut self, hiding: Hiding) {
        self.hiding.push(hiding);
    }

    /// Returns the names that have hidden an option since the declaration began.
    pub fn take_hiding(&mut self) -> Vec<Hiding> {
        std::mem::take(&mut self.hiding)
    }
}
