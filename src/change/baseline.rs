//! Tells the findings that a change brings from those that its base had.

use std::path::Path;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::diagnostic::{Finding, FindingKey, Level};
use crate::text::FileId;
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

    fn fingerprint(&self, finding: &'a Finding) -> Fingerprint<'a> {
        let sources = &self.checkout.sources;
        let path = sources[finding.span().file].path.as_path();
        let has_parts = self.with_parts.contains(&finding.span().file);
        let notes = if has_parts { &[][..] } else { &finding.notes };
        let home = match self.specs.contains(path) {
            true => Whereabouts::Specs,
            false => Whereabouts::File(self.paths_of_the_other.get(path).copied(), notes),
        };
        // A finding about a whole block is not renewed by every edit inside it.
        let first_line = sources.text(finding.span()).lines().next().unwrap_or_default();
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
    let mut old: Vec<_> = base.findings.iter().map(|finding| then.fingerprint(finding)).collect();
    let mut are_known = vec![false; head.findings.len()];
    let mut excuse = |blur: fn(Fingerprint) -> Fingerprint| {
        let mut unused = old.drain(..).map(blur).counts_with_hasher(FxBuildHasher);
        for (finding, is_known) in head.findings.iter().zip(&mut are_known).filter(|it| !*it.1) {
            let left = unused.get_mut(&blur(now.fingerprint(finding))).filter(|left| **left > 0);
            *is_known = left.map(|left| *left -= 1).is_some();
        }
        old.extend(unused.into_iter().flat_map(|(it, left)| std::iter::repeat_n(it, left)));
    };
    excuse(|exact| exact);
    if wording == Rewording::MayChange {
        excuse(|exact| Fingerprint { key: None, words: Vec::new(), ..exact });
    }
    are_known
}
