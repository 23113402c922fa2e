//! The cases that an argument chooses for a change: those of one name, or all that a pattern matches.

use std::collections::BTreeSet;

use wildmatch::WildMatch;

use super::mention::Prefix;
use super::names::{Meaning, TestNames};
use crate::plan::{Test, node_id};
use crate::words::{count, shell_word};

const WILDCARDS: [char; 2] = ['*', '?'];

pub struct TestChoice<'a> {
    /// The argument without its stage, if it is a pattern.
    pub pattern: Option<&'a str>,
    pub prefix: Prefix<'a>,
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

impl<'a> TestNames<'a> {
    /// A pattern chooses among the tests of the specs and `ids`. Only a pattern stands for a whole
    /// function or class, so that no slip changes more than was meant.
    pub fn choose(&self, text: &'a str, ids: &BTreeSet<&str>) -> Result<TestChoice<'a>, String> {
        let is_named = |meaning: &Meaning| self.named.contains(meaning.id.as_str());
        if let Some(test) = self.listings.plan.configured_tests().iter().find(|it| it.name == text)
        {
            if test.node_ids.is_empty() {
                return Err(format!(
                    "test `{text}` has no node ID; give it a suite or a `node_id`"
                ));
            }
            let tests = vec![Chosen::of(test, |_| true)];
            return Ok(TestChoice { pattern: None, prefix: Prefix::Empty, tests });
        }
        // An ID may hold a wildcard, and so may the rest of a line from a log.
        let is_an_id = |meaning: Meaning| is_named(&meaning) || !meaning.id.contains(WILDCARDS);
        if text.contains(WILDCARDS) && !self.whole(text).is_some_and(is_an_id) {
            return Ok(self.matching(text, ids));
        }
        // A waiver may name a whole file, class or function of unit tests.
        let is_waivable =
            |group: &Meaning| is_named(group) || group.id.starts_with(node_id::UNIT_TESTS);
        match self.find(text)? {
            group if group.is_group && !is_waivable(&group) => Err(self.refusal_of_group(&group)),
            case => Ok(case.into()),
        }
    }

    fn refusal_of_group(&self, Meaning { id, prefix, .. }: &Meaning) -> String {
        let (kind, cases) = match self.is_a_function(id) {
            true => ("is parametrized", "[*]"),
            false if node_id::path_of(id) == id => ("is a file", "::*"),
            false => ("is a class", "::*"),
        };
        let scope = prefix.waiver_scope().map_or(String::new(), |scope| format!("full:{scope}/"));
        let pattern = shell_word(&[&scope, id, cases].concat());
        format!("{id} {kind}, so name one case, or all with {pattern}")
    }

    fn matching(&self, text: &'a str, ids: &BTreeSet<&str>) -> TestChoice<'a> {
        let with_stage = text.split_once('/').and_then(|(first, rest)| {
            let prefix = Prefix::read([first].into_iter(), rest, self.listings)?;
            (prefix.scope().is_some() && !first.contains(WILDCARDS)).then_some((prefix, rest))
        });
        let (prefix, pattern) = with_stage.unwrap_or((Prefix::Empty, text));
        let (matcher, mut tests, mut other_ids) =
            (WildMatch::new(pattern), Vec::new(), ids.clone());
        for test in self.listings.plan.configured_tests() {
            let is_named = matcher.matches(&test.name);
            let chosen = Chosen::of(test, |id| is_named || matcher.matches(id));
            for id in &chosen.ids {
                other_ids.remove(id.as_str());
            }
            tests.extend((is_named || !chosen.ids.is_empty()).then_some(chosen));
        }
        tests.extend(other_ids.into_iter().filter(|id| matcher.matches(id)).map(Chosen::by_id));
        TestChoice { pattern: Some(pattern), prefix, tests }
    }
}

impl<'a> From<Meaning<'a>> for TestChoice<'a> {
    fn from(case: Meaning<'a>) -> Self {
        Self { pattern: None, prefix: case.prefix, tests: vec![Chosen::by_id(&case.id)] }
    }
}

impl TestChoice<'_> {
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
        let Some(pattern) = self.pattern else { return Vec::new() };
        let heading = format!("`{pattern}` matches {}:", count(self.tests.len(), noun));
        std::iter::once(heading)
            .chain(self.tests.iter().map(|it| format!("  {}", it.name)))
            .collect()
    }

    /// The end of a message about a pattern that matches nothing, if it does match a part of some ID.
    pub fn wider_pattern(&self, ids: &BTreeSet<&str>) -> String {
        let wider = self.pattern.map(|pattern| format!("*{}*", pattern.trim_matches('*')));
        let fits = |wider: &String| {
            let matcher = WildMatch::new(wider);
            ids.iter().any(|id| matcher.matches(id))
        };
        wider.filter(fits).map_or(String::new(), |wider| {
            format!("; a pattern must match a whole name or node ID, as `{wider}` does")
        })
    }
}
