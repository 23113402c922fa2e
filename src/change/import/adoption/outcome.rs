//! What has moved out of the Python, and what stays.

use std::collections::BTreeSet;

use super::written::WrittenCase;
use crate::sync::Replacement;

#[derive(Default)]
pub struct Adoption {
    /// The `suite` and `list` declarations.
    pub suites: String,
    pub lists: String,
    /// The edits of the Python.
    pub patch: Vec<Replacement>,
    pub moved: usize,
    /// How many hand-written cases the tests name in their `node_id`.
    pub named: usize,
    /// Node IDs, each with what stays hand-written and why.
    pub left: Vec<(String, String)>,
}

impl Adoption {
    /// Records why these cases stay. A case that already has a reason of its own keeps that.
    pub(super) fn leave(&mut self, cases: &[&WrittenCase], why: &str) {
        let explained: BTreeSet<String> = self.left.iter().map(|(id, _)| id.clone()).collect();
        let others = cases.iter().filter(|case| !explained.contains(&*case.node_id));
        self.left.extend(others.map(|case| (case.node_id.to_string(), why.into())));
    }
}
