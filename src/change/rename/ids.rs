//! The node IDs that change with a test's name.

use super::spec::RenamedProject;
use crate::plan::Test;
use crate::plan::node_id::function_of;
use crate::workspace::Failure;

/// The names that change, as pairs of the old and the new.
pub struct RenamedIds {
    pub cases: Vec<(String, String)>,
    /// The pytest functions that are named after the test. All their cases change with them.
    pub functions: Vec<(String, String)>,
}

impl RenamedIds {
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
        let mut functions: Vec<_> = functions.filter(|(old, _)| is_left(old)).map(owned).collect();
        functions.dedup();
        Ok(Self { cases: pairs.filter(|(old, new)| old != new).map(owned).collect(), functions })
    }

    /// What a line that names `id` should name, if that changes.
    pub(super) fn renamed(&self, id: &str) -> Option<String> {
        let (function, brackets) = id.split_at(function_of(id).len());
        let of_case = self.cases.iter().find(|(old, _)| old == id).map(|(_, new)| new.clone());
        let of_function = self.functions.iter().find(|(old, _)| old == function);
        of_case.or(of_function.map(|(_, new)| [new, brackets].concat()))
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
        self.cases.iter().chain(&self.functions).map(|(old, _)| old.as_str())
    }
}
