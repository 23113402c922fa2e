//! Tells the findings that a change brings from those that its base had.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Finding, Level, Slip};
use crate::source::FileId;
use crate::workspace::Checkout;

/// A finding without its position, which any edit above it would change.
#[derive(PartialEq, Eq, Hash)]
struct Fingerprint<'a> {
    home: Home<'a>,
    slip: Slip,
    level: Level,
    /// What it points at, blanks aside.
    words: Vec<&'a str>,
}

#[derive(PartialEq, Eq, Hash)]
enum Home<'a> {
    /// Any spec: tests move freely between those, and come and go around a profile's line.
    Specs,
    /// A file with its notes, which name the roles. One that only one side has is `None`, so that
    /// a renamed file keeps its findings even before git knows of it.
    File(Option<&'a Path>, &'a [String]),
}

/// One of the two checkouts that are compared.
struct Side<'a> {
    checkout: &'a Checkout,
    specs: FxHashSet<&'a Path>,
    /// The files whose tests come and go around shared lines, so that notes prove nothing.
    with_parts: FxHashSet<FileId>,
    paths_of_the_other: FxHashSet<&'a Path>,
}

impl<'a> Side<'a> {
    fn new(checkout: &'a Checkout, other: &'a Checkout) -> Self {
        let specs = checkout.projects.iter().flat_map(|project| &project.spec_files);
        let parts = checkout.plan.tests.iter().filter(|test| test.part().is_some());
        Self {
            checkout,
            with_parts: parts.map(|test| test.span.file).collect(),
            specs: specs.map(|spec| spec.as_path()).collect(),
            paths_of_the_other: other.sources.iter().map(|(_, it)| it.path.as_path()).collect(),
        }
    }

    fn fingerprint(&self, finding: &'a Finding) -> Fingerprint<'a> {
        let sources = &self.checkout.sources;
        let path = sources[finding.span().file].path.as_path();
        let has_parts = self.with_parts.contains(&finding.span().file);
        let notes = if has_parts { &[][..] } else { &finding.notes };
        let home = match self.specs.contains(path) {
            true => Home::Specs,
            false => Home::File(self.paths_of_the_other.get(path).copied(), notes),
        };
        // A finding about a whole block is not renewed by every edit inside it.
        let first_line = sources.text(finding.span()).lines().next().unwrap_or_default();
        let words = first_line.split_whitespace().take_while(|it| !it.starts_with('#')).collect();
        Fingerprint { home, slip: finding.slip(), level: finding.level, words }
    }
}

/// Removes the findings of `head` that `base` has too, and returns their number.
pub fn drop_known(head: &mut Checkout, base: &Checkout) -> usize {
    let mut are_known = are_known(head, base).into_iter();
    head.findings.0.extract_if(.., |_| are_known.next() == Some(true)).count()
}

/// For each finding of `head`, whether `base` has it too.
pub fn are_known(head: &Checkout, base: &Checkout) -> Vec<bool> {
    let (now, then) = (Side::new(head, base), Side::new(base, head));
    let mut known: FxHashMap<Fingerprint, usize> = FxHashMap::default();
    base.findings.iter().for_each(|old| *known.entry(then.fingerprint(old)).or_default() += 1);
    // Each old finding excuses one, so that a second of the same kind is new.
    let is_known = |finding| {
        let left = known.get_mut(&now.fingerprint(finding)).filter(|left| **left > 0);
        left.map(|left| *left -= 1).is_some()
    };
    head.findings.iter().map(is_known).collect()
}
