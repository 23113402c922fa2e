//! What git's three versions of the waivers say about a line.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lists::test_list::{self, Dialect};
use crate::lists::waives::is_entry;
use crate::text::conflict::lines_of;
use crate::text::line_ending;

/// What a waiver is about: a scope and a test. Two lines with one subject are one waiver, changed.
pub type WaiverSubject<'t> = (Option<&'t str>, &'t str);

pub fn subject_of(line: &str) -> WaiverSubject<'_> {
    match test_list::parse(line, Dialect::Waivers) {
        Ok(Some(parsed)) => (parsed.scope, parsed.name),
        _ => (None, test_list::body(line)),
    }
}

pub struct Version<'t> {
    lines: FxHashSet<&'t str>,
    /// The subjects of its waivers, in order.
    order: Vec<WaiverSubject<'t>>,
    places: FxHashMap<WaiverSubject<'t>, usize>,
    pub has_crlf: bool,
    pub lacks_final_newline: bool,
}

impl<'t> Version<'t> {
    fn new(text: &'t str) -> Self {
        let waivers = lines_of(text).filter(|line| is_entry(line.content));
        let order: Vec<_> = waivers.map(|line| subject_of(line.content)).collect();
        Self {
            lines: lines_of(text).map(|line| line.content).collect(),
            places: order.iter().copied().zip(0..).collect(),
            order,
            has_crlf: line_ending(text) == "\r\n",
            lacks_final_newline: !text.is_empty() && !text.ends_with('\n'),
        }
    }

    pub fn has(&self, line: &str) -> bool {
        self.lines.contains(line)
    }

    pub fn waives(&self, subject: WaiverSubject) -> bool {
        self.places.contains_key(&subject)
    }

    /// The subjects that have changed places with any other since `base`.
    fn moved_since(&self, base: &Self) -> Vec<WaiverSubject<'t>> {
        let places = self.order.iter().filter_map(|it| Some((*base.places.get(it)?, *it)));
        let places: Vec<_> = places.collect();
        let (mut latest, mut earliest) = (0, usize::MAX);
        let are_late = places.iter().filter(|&&(place, _)| {
            latest = latest.max(place);
            place < latest
        });
        let are_early = places.iter().rev().filter(|&&(place, _)| {
            earliest = earliest.min(place);
            place > earliest
        });
        are_late.chain(are_early).map(|&(_, subject)| subject).collect()
    }
}

pub struct Versions<'t> {
    pub base: Version<'t>,
    pub sides: [Version<'t>; 2],
    moved: FxHashSet<WaiverSubject<'t>>,
}

impl<'t> Versions<'t> {
    pub fn new(base: &'t str, sides: [&'t str; 2]) -> Self {
        let (base, sides) = (Version::new(base), sides.map(Version::new));
        let moved = sides.iter().flat_map(|side| side.moved_since(&base)).collect();
        Self { base, sides, moved }
    }

    /// Whether a side has removed the line, or changed it into another.
    pub fn was_removed(&self, line: &str) -> bool {
        self.base.has(line) && !self.sides.iter().all(|side| side.has(line))
    }

    /// Whether a person has written the line since the merge.
    pub fn is_by_hand(&self, line: &str) -> bool {
        !self.base.has(line) && !self.sides.iter().any(|side| side.has(line))
    }

    /// Git takes a moved line for a new one, and so keeps it without a conflict, whatever the other
    /// side did to it. That is how removed waivers come back.
    pub fn was_moved(&self, subject: WaiverSubject) -> bool {
        self.moved.contains(&subject)
    }

    /// Whether the merged text should have a `quality`, such as CRLF endings. The side that changed
    /// it decides.
    pub fn merged(&self, quality: impl Fn(&Version) -> bool) -> bool {
        let [ours, theirs] = self.sides.each_ref().map(&quality);
        if ours == quality(&self.base) { theirs } else { ours }
    }
}
