//! Decides, waiver by waiver, which lines of a conflicted file stay.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::version::{Versions, WaiverSubject, subject_of};
use crate::lists::waives::is_entry;
use crate::text::conflict::{ConflictLine, ConflictPart};

/// A waiver about which the sides disagree.
pub struct Dispute {
    /// The waiver's test, with any scope.
    pub waiver: String,
    /// The start of a sentence that the waiver's name completes.
    pub what_happened: &'static str,
    /// The positions of the waiver's lines.
    pub lines: Vec<usize>,
}

/// The positions of the waivers' lines that stay.
pub fn kept_waivers(
    parts: &[ConflictPart],
    versions: &Versions,
) -> Result<FxHashSet<usize>, Vec<Dispute>> {
    let mut by_subject: BTreeMap<WaiverSubject, Vec<&ConflictLine>> = BTreeMap::new();
    for line in parts.iter().flat_map(ConflictPart::lines).filter(|line| is_entry(line.content)) {
        by_subject.entry(subject_of(line.content)).or_default().push(line);
    }
    let (mut kept, mut disputes) = (FxHashSet::default(), Vec::new());
    for (subject @ (scope, name), lines) in by_subject {
        let waiver = WaiverLines { subject, lines: &lines, versions };
        let staying = waiver.staying();
        match waiver.disagreement(&staying) {
            None => kept.extend(staying.iter().map(|line| line.position)),
            Some(what_happened) => disputes.push(Dispute {
                waiver: scope.map_or(name.into(), |scope| format!("full:{scope}/{name}")),
                what_happened,
                lines: lines.iter().map(|line| line.position).collect(),
            }),
        }
    }
    if disputes.is_empty() { Ok(kept) } else { Err(disputes) }
}

/// All lines that the file has about one subject.
struct WaiverLines<'a> {
    subject: WaiverSubject<'a>,
    lines: &'a [&'a ConflictLine<'a>],
    versions: &'a Versions<'a>,
}

impl<'a> WaiverLines<'a> {
    /// Whether a line is still to be decided. Outside the hunks git or a person has decided, but
    /// git errs about moved lines.
    fn is_open(&self, line: &ConflictLine) -> bool {
        line.is_in_a_hunk || self.versions.was_moved(self.subject)
    }

    fn is_edited_by_hand(&self) -> bool {
        self.lines.iter().any(|line| self.versions.is_by_hand(line.content))
    }

    /// The lines that neither side has removed, and that no person has replaced.
    fn staying(&self) -> Vec<&'a ConflictLine<'a>> {
        let is_edited = self.is_edited_by_hand();
        let goes = |line: &ConflictLine| {
            self.is_open(line) && self.versions.was_removed(line.content)
                || line.is_in_a_hunk && is_edited && self.versions.base.has(line.content)
        };
        self.lines.iter().copied().filter(|line| !goes(line)).collect()
    }

    fn disagreement(&self, staying: &[&ConflictLine]) -> Option<&'static str> {
        let Versions { base, sides: [ours, theirs], .. } = self.versions;
        let is_new = |line: &&&ConflictLine| {
            !base.has(line.content) && !self.versions.is_by_hand(line.content)
        };
        let new = || staying.iter().filter(is_new);
        let has_rivals = new().any(|line| !ours.has(line.content))
            && new().any(|line| !theirs.has(line.content));
        let (is_old, is_on_both_sides) =
            (base.waives(self.subject), ours.waives(self.subject) && theirs.waives(self.subject));
        // If the base had two lines for one waiver, each side may have removed the one that the
        // other kept.
        let is_lost = is_on_both_sides && staying.is_empty() && self.lines.len() > 1;
        if has_rivals && !is_old {
            Some("each side added another line for")
        } else if has_rivals || is_lost {
            Some("both sides changed the waiver of")
        } else if is_old && !is_on_both_sides && new().any(|line| self.is_open(line)) {
            Some("one side removed, and the other changed, the waiver of")
        } else if self.is_edited_by_hand() && new().any(|line| line.is_in_a_hunk) {
            Some("one side, and an edit since the merge, changed the waiver of")
        } else {
            None
        }
    }
}
