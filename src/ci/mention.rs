//! A node ID as people paste it: from a CI log, a list or the waivers.

use super::listings::Listings;
use super::scope::Scope;
use crate::plan::node_id::{self, MARKERS, UNIT_TESTS};

/// The function through which the harness runs a list's line of unit tests.
const UNIT_TEST_WRAPPER: &str = "test_unittests_v2[";

/// One way to tell the ID from the folders, the stage or the scope before it.
#[derive(Clone, Copy)]
pub struct Mention<'a> {
    before: &'a str,
    pub id: &'a str,
}

impl<'a> Mention<'a> {
    /// Every reading of `line`, the longest ID first. Only the checkout can tell which is right.
    pub fn readings(line: &'a str) -> Vec<Self> {
        let text = test_in(line);
        let head = text.split(['[', ' ']).next().unwrap_or(text);
        let mut starts = head.match_indices('/').map(|(at, _)| at + 1);
        match unit_tests_in(text) {
            Some(id) => vec![Self { before: &text[..starts.next_back().unwrap_or(0)], id }],
            None => {
                let cut = |start| Self { before: &text[..start], id: &text[start..] };
                std::iter::once(0).chain(starts).map(cut).collect()
            }
        }
    }

    /// The Python files that `line` may name, by the paths that node IDs have.
    pub fn modules_in(line: &str) -> Vec<String> {
        let module = |mention: Mention| {
            let start_of_id = format!("{}::", node_id::path_of(mention.id));
            node_id::module_of(&start_of_id).map(Into::into)
        };
        Mention::readings(line).into_iter().filter_map(module).collect()
    }

    /// `None` if what stands before the ID can only be a part of it.
    pub(super) fn prefix(self, listings: &Listings<'a>) -> Option<Prefix<'a>> {
        Prefix::read(self.before.split('/'), self.id, listings)
    }
}

/// What stands before a node ID.
#[derive(Clone, Copy, Default)]
pub enum Prefix<'a> {
    #[default]
    Empty,
    /// The way to the folder of the tests.
    Folders,
    /// What pytest got as `--test-prefix`: a stage of CI, or a platform of QA.
    Stage(Scope<'a>),
    /// The `full:` of a line.
    Line(Scope<'a>),
}

impl<'a> Prefix<'a> {
    /// Other folders make another test, so they are no prefix.
    pub(super) fn read(
        parts: impl Iterator<Item = &'a str>,
        id: &str,
        listings: &Listings<'a>,
    ) -> Option<Self> {
        let parts = Vec::from_iter(parts.filter(|part| !["", ".", ".."].contains(part)));
        let Some((&last, earlier)) = parts.split_last() else { return Some(Self::Empty) };
        let holds_tests = |name: &str| match id.starts_with(UNIT_TESTS) {
            true => name == "tests",
            false => listings.plan.python.folders.iter().any(|it| it.path.ends_with(name)),
        };
        if let Some(scope) = last.strip_prefix("full:") {
            return Some(Self::Line(listings.scope(scope)));
        }
        if holds_tests(last) {
            let stage = Some(listings.scope(parts[0])).filter(|scope| scope.is_known);
            return Some(stage.map_or(Self::Folders, Self::Stage));
        }
        // QA has platforms that tcc does not know, and folders of tests are named in small letters.
        let may_be_a_stage =
            last.starts_with(char::is_uppercase) && earlier.last().is_none_or(|it| holds_tests(it));
        Some(listings.scope(last)).filter(|scope| scope.is_known || may_be_a_stage).map(Self::Stage)
    }

    /// The machines that it names.
    pub fn scope(self) -> Option<Scope<'a>> {
        match self {
            Self::Stage(scope) | Self::Line(scope) => Some(scope),
            Self::Empty | Self::Folders => None,
        }
    }

    /// The scope of a waiver for those machines. A stage gives its platform, since a test moves
    /// from shard to shard.
    pub fn waiver_scope(self) -> Option<&'a str> {
        match self {
            Self::Stage(Scope { platform: Some(platform), .. }) => Some(platform),
            _ => Some(self.scope()?.text),
        }
    }
}

/// The line of unit tests that a case of the harness's wrapper runs.
pub(super) fn unit_tests_in(case: &str) -> Option<&str> {
    let (before, line) = case.split_once(UNIT_TEST_WRAPPER)?;
    line.strip_suffix(']').filter(|_| !before.contains('['))
}

/// The part of `line` that names a test. A line with two IDs side by side names none.
fn test_in(line: &str) -> &str {
    let is_an_id = |word: &str| ["::", ".py", UNIT_TESTS].iter().any(|sign| word.contains(sign));
    let is_a_name = |word: &str| word.contains(['/', '[']) && !word.starts_with('[');
    let found = [is_an_id, is_a_name].iter().find_map(|fits| words(line).find(|it| fits(it.0)));
    // The name of a launch may go on with its number and its machines.
    let Some((word, rest)) = found else { return up_to_any(line.trim(), [" #", " ("]) };
    let after = &rest[word.len()..];
    if word.contains(UNIT_TESTS) && unit_tests_in(word).is_none() && starts_with_an_argument(after)
    {
        let markers = MARKERS.into_iter().map(|(marker, _)| marker);
        return up_to_any(rest, markers.chain([" ISOLATION", "#"]));
    }
    match words(after).next() {
        Some((next, _)) if next.contains(".py::") => "",
        _ => word.trim_end_matches([',', ':']),
    }
}

/// A line of unit tests has pytest's arguments in its name, and a pattern may stand for them. In a
/// log, a lone dash leads to the error.
fn starts_with_an_argument(text: &str) -> bool {
    let next = text.strip_prefix(' ').and_then(|rest| rest.split(' ').next());
    next.is_some_and(|word| {
        word.starts_with(UNIT_TESTS) || word.starts_with(['-', '*']) && word != "-"
    })
}

fn up_to_any<'t>(text: &str, ends: impl IntoIterator<Item = &'t str>) -> &str {
    let end = ends.into_iter().filter_map(|end| text.find(end)).min();
    text[..end.unwrap_or(text.len())].trim_end()
}

/// Each word, and the text from its start on. Words end at a blank or a quote outside brackets.
fn words(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_a_gap = |character: char| character.is_whitespace() || "'\"`".contains(character);
    std::iter::from_fn(move || {
        let rest = Some(text.trim_start_matches(is_a_gap)).filter(|rest| !rest.is_empty())?;
        let mut depth = 0_usize;
        let end = rest.find(|character| {
            match character {
                '[' => depth += 1,
                ']' => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth == 0 && is_a_gap(character)
        });
        let word;
        (word, text) = rest.split_at(end.unwrap_or(rest.len()));
        Some((word, rest))
    })
}
