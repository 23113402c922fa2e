//! The node IDs that a rename changes.

use super::spec::RenamedProject;
use crate::plan::Test;
use crate::plan::node_id::{self, function_of};
use crate::workspace::Failure;

/// The names that change, as pairs of the old and the new.
pub struct RenamedIds {
    pub cases: Vec<(String, String)>,
    /// The functions, classes and files. All their cases change with them.
    pub groups: Vec<(String, String)>,
}

impl RenamedIds {
    /// Those that follow from the name of a test of the specs.
    pub(super) fn of(renamed: &RenamedProject) -> Result<Self, Failure> {
        let [old, new] = renamed.test().map(Test::stated_ids);
        if old.len() != new.len() {
            let why =
                "the number of its node IDs depends on its name, so their lines cannot follow";
            return Err(Failure::Refused(why.into()));
        }
        let pairs = old.iter().zip(new).map(|(old, new)| (old.text.as_str(), new.text.as_str()));
        let is_left = |function: &str| {
            let mut ids = renamed.after.plan.tests.iter().flat_map(Test::stated_ids);
            ids.all(|id| function_of(&id.text) != function)
        };
        let owned = |(old, new): (&str, &str)| (old.to_owned(), new.to_owned());
        let functions = pairs.clone().map(|(old, new)| (function_of(old), function_of(new)));
        let mut groups: Vec<_> = functions.filter(|(old, _)| is_left(old)).map(owned).collect();
        groups.dedup();
        Ok(Self { cases: pairs.filter(|(old, new)| old != new).map(owned).collect(), groups })
    }

    /// What a line that names `id` should name, if that changes.
    pub(super) fn renamed(&self, id: &str) -> Option<String> {
        let of_case = self.cases.iter().find(|(old, _)| old == id).map(|(_, new)| new.clone());
        let of_group = |(old, new): &(String, String)| {
            // A group may move into itself, as a class does that becomes a nested one.
            let has_moved = node_id::after(old, new).and(node_id::after(new, id)).is_some();
            Some([new, node_id::after(old, id).filter(|_| !has_moved)?].concat())
        };
        of_case.or_else(|| self.groups.iter().find_map(of_group))
    }

    pub(super) fn is_new(&self, id: &str) -> bool {
        self.cases.iter().any(|(_, new)| new == id)
    }

    /// What a file must hold for the rename to concern it.
    pub(super) fn old_and_new(&self) -> Vec<&str> {
        self.old().chain(self.cases.iter().map(|(_, new)| new.as_str())).collect()
    }

    /// The texts that stand for nothing any more.
    pub(super) fn old(&self) -> impl Iterator<Item = &str> {
        self.cases.iter().chain(&self.groups).map(|(old, _)| old.as_str())
    }
}
