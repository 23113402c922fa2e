//! Findings that say the same in many places, folded for a person to read.

use std::cmp::Reverse;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::{Finding, Level};
use crate::text::Sources;
use crate::words::all_of;

/// One finding, which is shown in full, and those like it.
pub struct Repeats<'a> {
    pub first: &'a Finding,
    others: Vec<&'a Finding>,
}

impl Level {
    /// With more different findings than this, those of one rule are told together.
    fn most_in_full(self) -> usize {
        match self {
            Self::Warning => 5,
            Self::Error => 20,
        }
    }

    /// How many further files a folded finding names. Each error must be found and cured.
    fn most_files(self) -> usize {
        match self {
            Self::Warning => 2,
            Self::Error => 20,
        }
    }
}

impl<'a> Repeats<'a> {
    /// The warnings come first, so that the errors are still on the screen at the end.
    pub fn of(findings: &'a [Finding]) -> Vec<Self> {
        let of_level = |level: Level| {
            let own = || findings.iter().filter(move |it| it.level == level);
            let same = Self::by(own(), |it| (it.rule, &it.message, &it.help));
            match same.len() > level.most_in_full() {
                true => Self::by(own(), |it| (it.rule, it.constraint)),
                false => same,
            }
        };
        [Level::Warning, Level::Error].into_iter().flat_map(of_level).collect()
    }

    fn by<K: std::hash::Hash + Eq>(
        findings: impl Iterator<Item = &'a Finding>,
        key: impl Fn(&'a Finding) -> K,
    ) -> Vec<Self> {
        let mut groups: IndexMap<K, Self, FxBuildHasher> = IndexMap::default();
        for finding in findings {
            (groups.entry(key(finding)))
                .and_modify(|group| group.others.push(finding))
                .or_insert(Self { first: finding, others: Vec::new() });
        }
        groups.into_values().collect()
    }

    /// Where the others are: a line for each of some files, then their count.
    pub fn elsewhere(&self, sources: &Sources) -> Vec<String> {
        let alike =
            |a: &&Finding, b: &&Finding| a.span().file == b.span().file && a.message == b.message;
        let mut files = self.others.chunk_by(alike).collect_vec();
        // What is worded otherwise tells more than a repeat does.
        files.sort_by_key(|it| Reverse(self.is_twin(it[0]) || it[0].message != self.first.message));
        files.truncate(self.first.level.most_files());
        let rest = self.others.len() - files.iter().map(|it| it.len()).sum::<usize>();
        let rest = (rest > 0).then(|| format!("and {rest} more: {} in all", self.others.len() + 1));
        files.into_iter().map(|it| self.describe(it, sources)).chain(rest).collect()
    }

    /// Whether it is the first one again, on another line of its file: as a rule, for the other role.
    fn is_twin(&self, other: &Finding) -> bool {
        other.span().file == self.first.span().file && other.message == self.first.message
    }

    fn describe(&self, alike: &[&Finding], sources: &Sources) -> String {
        let (file, other) = (&sources[alike[0].span().file].name, alike[0]);
        let lines = all_of(alike.iter().map(|it| sources.line_number(it.span())).dedup());
        match alike {
            [twin] if self.is_twin(twin) => {
                let own = twin.notes.iter().filter(|note| !self.first.notes.contains(note));
                format!("also at line {lines}{}", own.map(|note| format!(", {note}")).join(""))
            }
            _ if other.message == self.first.message => format!("also at {file}:{lines}"),
            _ => format!("also at {file}:{lines}: {}", other.message),
        }
    }
}
