//! Which tests an argument stands for: one by its name or node ID, or all that a pattern matches.

use std::collections::BTreeSet;

use wildmatch::WildMatch;

use crate::plan::{Plan, Test};
use crate::words::{count, one_of};
use crate::workspace::Failure;

pub struct TestChoice {
    /// The argument, if it is a pattern.
    pattern: Option<String>,
    pub tests: Vec<Chosen>,
}

pub struct Chosen {
    /// Its name in the specs, or else its node ID.
    pub name: String,
    pub ids: Vec<String>,
}

impl Chosen {
    fn by_id(id: &str) -> Self {
        Self { name: id.into(), ids: vec![id.into()] }
    }

    /// The test with those of its IDs that are `wanted`.
    fn of(test: &Test, wanted: impl Fn(&str) -> bool) -> Self {
        let ids = test.node_ids.iter().map(|id| id.text.to_string()).filter(|id| wanted(id));
        Self { name: test.name.to_string(), ids: ids.collect() }
    }
}

impl TestChoice {
    /// A pattern chooses among the tests of the specs and `ids`. An ID that holds a wildcard
    /// stands for itself.
    pub fn new(argument: &str, plan: &Plan, ids: &BTreeSet<&str>) -> Result<Self, Failure> {
        if argument.contains(['*', '?']) && !ids.contains(argument) {
            let tests = matching(&WildMatch::new(argument), plan, ids);
            return Ok(Self { pattern: Some(argument.into()), tests });
        }
        let chosen = match plan.configured_tests().iter().find(|test| test.name == argument) {
            Some(test) if test.node_ids.is_empty() => {
                return Err(Failure::Refused(format!(
                    "test `{argument}` has no node ID; give it a suite or a `node_id`"
                )));
            }
            Some(test) => Chosen::of(test, |_| true),
            None => Chosen::by_id(case_named(argument, plan, ids)?),
        };
        Ok(Self { pattern: None, tests: vec![chosen] })
    }

    pub fn is_by_pattern(&self) -> bool {
        self.pattern.is_some()
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.tests.iter().flat_map(|test| &test.ids).map(String::as_str)
    }

    /// Keeps the IDs that are `wanted`. Returns the names of the tests that this leaves with none.
    pub fn narrow(&mut self, wanted: impl Fn(&str) -> bool) -> Vec<String> {
        self.tests.iter_mut().for_each(|test| test.ids.retain(|id| wanted(id)));
        self.tests.extract_if(.., |test| test.ids.is_empty()).map(|test| test.name).collect()
    }

    /// Names the tests that a pattern has matched, which are each a `noun`.
    pub fn describe(&self, noun: &str) -> Vec<String> {
        let Some(pattern) = &self.pattern else { return Vec::new() };
        let heading = format!("`{pattern}` matches {}:", count(self.tests.len(), noun));
        std::iter::once(heading)
            .chain(self.tests.iter().map(|it| format!("  {}", it.name)))
            .collect()
    }
}

/// The node ID for the name of a launch in Python, or for a case's name without its file.
fn case_named<'a>(
    name: &'a str,
    plan: &'a Plan,
    ids: &BTreeSet<&'a str>,
) -> Result<&'a str, Failure> {
    let launched =
        plan.tests.iter().filter(|test| test.name == name).flat_map(|test| &test.node_ids);
    let is_its = |id: &&str| id.split_once("::").is_some_and(|(_, own)| own == name);
    let meant: BTreeSet<_> =
        launched.map(|id| id.text.as_str()).chain(ids.iter().copied().filter(is_its)).collect();
    match meant.len() {
        ..=1 => Ok(meant.first().copied().unwrap_or(name)),
        _ => {
            Err(Failure::Refused(format!("several files have a `{name}`; give {}", one_of(meant))))
        }
    }
}

fn matching(pattern: &WildMatch, plan: &Plan, ids: &BTreeSet<&str>) -> Vec<Chosen> {
    let (mut tests, mut other_ids) = (Vec::new(), ids.clone());
    for test in plan.configured_tests() {
        let is_named = pattern.matches(&test.name);
        let chosen = Chosen::of(test, |id| is_named || pattern.matches(id));
        for id in &chosen.ids {
            other_ids.remove(id.as_str());
        }
        tests.extend((is_named || !chosen.ids.is_empty()).then_some(chosen));
    }
    tests.extend(other_ids.into_iter().filter(|id| pattern.matches(id)).map(Chosen::by_id));
    tests
}

/// The end of a message about a `pattern` that matches nothing, if it does match a part of some ID.
pub fn wider_pattern(pattern: &str, ids: &BTreeSet<&str>) -> String {
    let wider = format!("*{}*", pattern.trim_matches('*'));
    let matcher = WildMatch::new(&wider);
    match ids.iter().any(|id| matcher.matches(id)) {
        true => format!("; a pattern must match a whole name or node ID, as `{wider}` does"),
        false => String::new(),
    }
}
