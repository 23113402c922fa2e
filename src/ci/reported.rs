//! The cases behind the names of a JUnit report.
//!
//! pytest writes `STAGE/dir/test_x.py::TestFoo::test_a[id]` as the class `STAGE.dir.test_x.TestFoo`
//! and the name `test_a[id]`. That cannot be turned back, so the known names are written likewise.

use std::fmt;

use rustc_hash::FxHashMap;

use super::mention::{Prefix, unit_tests_in};
use super::names::{Meaning, TestNames};
use crate::plan::node_id::{UNIT_TESTS, function_of, path_of};

/// A `testcase` that has a `failure` or an `error`.
pub struct FailedCase {
    /// The name of its `testsuite`, which TensorRT-LLM's pipeline sets to the stage.
    pub suite: String,
    pub class: String,
    pub name: String,
    /// Whether pytest could not collect a module or a class, so that no test of it ran.
    pub is_of_collection: bool,
    /// The report, and the line in it.
    pub place: String,
}

impl FailedCase {
    /// The line of unit tests that it ran, if it is a case of the harness's wrapper.
    pub fn unit_line(&self) -> Option<&str> {
        unit_tests_in(&self.name)
    }
}

impl fmt::Display for FailedCase {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dot = if self.class.is_empty() { "" } else { "." };
        write!(out, "{}: `{}{dot}{}`", self.place, self.class, self.name)
    }
}

pub struct ReportedNames<'n, 'a> {
    names: &'n TestNames<'a>,
    /// The files and classes, by what a report makes of them.
    by_dots: FxHashMap<String, Vec<&'a str>>,
}

impl<'n, 'a> ReportedNames<'n, 'a> {
    pub fn of(names: &'n TestNames<'a>) -> Self {
        let mut by_dots: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &group in &names.groups {
            by_dots.entry(with_dots(group)).or_default().push(group);
        }
        Self { names, by_dots }
    }

    /// `None` unless it is just one case of the checkout.
    pub fn find(&self, failed: &'a FailedCase) -> Option<Meaning<'a>> {
        let class = failed.class.as_str();
        let mut starts = std::iter::once(0).chain(class.match_indices('.').map(|(at, _)| at + 1));
        let mut meaning = starts.find_map(|start| {
            let (before, own) = class.split_at(start);
            let mut cases = self.ids(own, failed).into_iter().filter_map(|id| {
                let prefix = Prefix::read(before.split('.'), &id, self.names.listings)?;
                self.names.meaning(&id, prefix)
            });
            cases.next().filter(|_| cases.next().is_none())
        })?;
        let suite = self.names.listings.scope(&failed.suite);
        if meaning.prefix.scope().is_none() && suite.is_known {
            meaning.prefix = Prefix::Stage(suite);
        }
        Some(meaning)
    }

    /// The IDs that it may have, if `class` is all of its class but the prefix.
    fn ids(&self, class: &str, failed: &FailedCase) -> Vec<String> {
        if let Some(line) = failed.unit_line() {
            return Vec::from_iter((class == "test_unittests").then(|| line.into()));
        }
        let id = |group: &str| format!("{group}::{}", failed.name);
        match self.by_dots.get(class) {
            Some(groups) => groups.iter().map(|group| id(group)).collect(),
            None => Vec::from_iter(unit_test_group(class).as_deref().map(id)),
        }
    }
}

/// A file or a class as a report has it.
pub fn with_dots(group: &str) -> String {
    let (path, classes) = function_of(group).split_at(path_of(function_of(group)).len());
    path.strip_suffix(".py").unwrap_or(path).replace('/', ".") + &classes.replace("::", ".")
}

/// Lists name unit tests by their folders, so most files are unknown. pytest tells them by their names.
fn unit_test_group(class: &str) -> Option<String> {
    let parts = Vec::from_iter(class.split('.'));
    let file =
        parts.iter().rposition(|part| part.starts_with("test_") || part.ends_with("_test"))?;
    let (path, classes) = parts.split_at(file + 1);
    let path = Some(path.join("/") + ".py").filter(|path| path.starts_with(UNIT_TESTS))?;
    Some(classes.iter().fold(path, |group, class| group + "::" + class))
}
