//! A node ID as people paste it: from a CI log, a list or the waivers.

use crate::ci::{Listings, Scope};
use crate::lists::test_list::{self, Dialect};

/// The function through which the harness runs a list's `unittest/` line.
const UNIT_TEST_WRAPPER: &str = "::test_unittests_v2[";

/// One way to tell the ID from the folders, the stage or the scope before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mention<'a> {
    prefix: &'a str,
    pub id: &'a str,
}

impl<'a> Mention<'a> {
    /// Every reading of `line`, the longest ID first. Only the checkout can tell which is right.
    pub fn readings(line: &'a str) -> Vec<Self> {
        let Some(at) = ["::", "unittest/", ".py"].iter().find_map(|sign| line.find(sign)) else {
            return Vec::new();
        };
        let before = line[..at].trim_end_matches(|c: char| !c.is_whitespace() && !is_quote(c));
        let rest = &line[before.len()..];
        let word = first_id(rest);
        // A line of unit tests has pytest's arguments in its name.
        let as_listed = test_list::parse(rest, Dialect::TestDb).ok().flatten();
        let with_arguments = as_listed.and_then(|it| {
            let end = rest.find(it.name)? + it.name.len();
            (end > word.len()).then(|| &rest[..end])
        });
        let mut readings: Vec<_> =
            with_arguments.into_iter().chain([word]).flat_map(Self::cuts).collect();
        if let Some((prefix, inner)) = word.split_once(UNIT_TEST_WRAPPER) {
            let prefix = prefix.rsplit_once('/').map_or("", |(prefix, _)| prefix);
            readings.insert(0, Self { prefix, id: inner.strip_suffix(']').unwrap_or(inner) });
        }
        readings
    }

    fn cuts(text: &'a str) -> impl Iterator<Item = Self> {
        let path = text.split("::").next().unwrap_or(text);
        let starts = std::iter::once(0).chain(path.match_indices('/').map(|(at, _)| at + 1));
        starts.map(move |start| Self { prefix: &text[..start], id: &text[start..] })
    }

    /// The stage or platform that its prefix names. QA has platforms that tcc does not know.
    pub fn scope(&self, listings: &Listings<'a>) -> Option<Scope<'a>> {
        let mut parts = self.prefix.split('/').filter(|part| !["", ".", ".."].contains(part));
        let is_alone = parts.clone().count() == 1;
        let name = parts.find_map(|part| {
            let is_stage =
                listings.scope(part).is_known || is_alone && part.starts_with(char::is_uppercase);
            part.strip_prefix("full:").or(is_stage.then_some(part))
        })?;
        Some(listings.scope(name))
    }
}

fn is_quote(character: char) -> bool {
    "'\"`".contains(character)
}

/// Up to the first blank or quote that no brackets enclose.
fn first_id(text: &str) -> &str {
    let mut depth = 0_usize;
    let end = text.find(|character: char| {
        match character {
            '[' => depth += 1,
            ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && (character.is_whitespace() || is_quote(character))
    });
    text[..end.unwrap_or(text.len())].trim_end_matches([',', ':'])
}
