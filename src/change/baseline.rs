//! Tells the findings that a change brings from those that its base had.

use std::path::Path;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::diagnostic::{Finding, FindingKey, Level};
use crate::text::{FileId, Span, has_extension};
use crate::workspace::Checkout;

/// A finding without its position, which any edit above it would change.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Fingerprint<'a> {
    home: Whereabouts<'a>,
    rule: &'static str,
    key: Option<FindingKey>,
    level: Level,
    /// What it points at, blanks aside.
    words: Vec<&'a str>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Whereabouts<'a> {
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

    /// One for each place, so that a finding is new if it has spread.
    fn fingerprints(&self, finding: &'a Finding) -> impl Iterator<Item = Fingerprint<'a>> {
        finding.places().into_iter().map(|place| self.fingerprint(finding, place))
    }

    fn fingerprint(&self, finding: &'a Finding, place: Span) -> Fingerprint<'a> {
        let sources = &self.checkout.sources;
        let path = sources[place.file].path.as_path();
        let has_parts = self.with_parts.contains(&place.file) || has_extension(path, &["py"]);
        let notes = if has_parts || place != finding.span() { &[][..] } else { &finding.notes };
        let home = match self.specs.contains(path) {
            true => Whereabouts::Specs,
            false => Whereabouts::File(self.paths_of_the_other.get(path).copied(), notes),
        };
        // A finding about a whole block is not renewed by every edit inside it.
        let first_line = sources.text(place).lines().next().unwrap_or_default();
        let words = first_line.split_whitespace().take_while(|it| !it.starts_with('#')).collect();
        let (rule, level) = (finding.rule, finding.level);
        Fingerprint { home, rule, key: Some(finding.key()), level, words }
    }
}

/// Whether a change can reword a finding that it does not cure.
#[derive(Clone, Copy, PartialEq)]
pub enum Rewording {
    /// A person made the change, so another key or value is another slip.
    Stays,
    /// tcc made it, and has respelt names and keys that the finding may quote.
    MayChange,
}

/// Removes the findings of `head` that `base` has too, and returns their number.
pub fn drop_known(head: &mut Checkout, base: &Checkout) -> usize {
    let mut are_known = are_known(head, base, Rewording::Stays).into_iter();
    head.findings.0.extract_if(.., |_| are_known.next() == Some(true)).count()
}

/// For each finding of `head`, whether `base` has it too. Each old finding excuses one, so that a
/// second of the same kind is new.
pub fn are_known(head: &Checkout, base: &Checkout, wording: Rewording) -> Vec<bool> {
    let (now, then) = (Side::new(head, base), Side::new(base, head));
    let mut old: Vec<_> =
        base.findings.iter().flat_map(|finding| then.fingerprints(finding)).collect();
    let mut new: Vec<Vec<_>> =
        head.findings.iter().map(|it| now.fingerprints(it).collect()).collect();
    let mut excuse = |blur: fn(Fingerprint) -> Fingerprint| {
        let mut unused = old.drain(..).map(blur).counts_with_hasher(FxBuildHasher);
        for places in &mut new {
            places.retain(|place| {
                let left = unused.get_mut(&blur(place.clone())).filter(|left| **left > 0);
                left.map(|left| *left -= 1).is_none()
            });
        }
        old.extend(unused.into_iter().flat_map(|(it, left)| std::iter::repeat_n(it, left)));
    };
    excuse(|exact| exact);
    if wording == Rewording::MayChange {
        excuse(|exact| Fingerprint { key: None, words: Vec::new(), ..exact });
    }
    new.iter().map(Vec::is_empty).collect()
}
