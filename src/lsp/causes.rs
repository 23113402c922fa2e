//! Where a finding shows: at its own place, and in the open file whose edit caused it.
//!
//! A renamed function leaves its findings in lists that nobody has open. Whoever renamed it must see
//! them, so each finding that is new after an edit of another file is tied to the line of that edit.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::documents::{Buffer, BufferKind, Home};
use crate::diagnostic::{Finding, FindingKey};
use crate::text::{FileId, Source, Span, changed_part};
use crate::workspace::Checkout;

/// What an editor shows at one place: a finding of that file, or one slip in any number of others.
pub struct Shown<'a> {
    pub place: Span,
    /// There is at least one.
    pub findings: Vec<&'a Finding>,
}

/// What the edits of a group's buffers have caused since they were opened.
#[derive(Default)]
pub struct Causes {
    /// The buffers, as the last load had them.
    texts: BTreeMap<PathBuf, String>,
    last_edited: PathBuf,
    /// The file for whose sake alone all others are read, if there is one.
    lone: Option<(PathBuf, BufferKind)>,
    slips: FxHashMap<(PathBuf, FindingKey), SlipHistory>,
}

struct SlipHistory {
    /// The buffer and the offset of the edit after which it was first found.
    cause: Option<(PathBuf, usize)>,
    is_present: bool,
}

impl Causes {
    /// Takes note of a load.
    pub fn follow<'b>(&mut self, checkout: &Checkout, buffers: impl Iterator<Item = &'b Buffer>) {
        let (old_texts, mut cause) = (std::mem::take(&mut self.texts), None);
        for Buffer { source: Source { path, text, .. }, kind, home, .. } in buffers {
            self.lone = matches!(home, Some(Home::Alone(_))).then(|| (path.clone(), *kind));
            if let Some(old) = old_texts.get(path).filter(|&old| old != text) {
                cause = Some((path.clone(), self.note_edit(path, old, text)));
            }
            self.texts.insert(path.clone(), text.clone());
        }
        self.slips.values_mut().for_each(|slip| slip.is_present = false);
        for finding in checkout.findings.iter() {
            let first = || SlipHistory { cause: cause.clone(), is_present: true };
            self.slips.entry(slip_of(finding, checkout)).or_insert_with(first).is_present = true;
        }
    }

    /// Returns where the edit starts.
    fn note_edit(&mut self, path: &Path, old: &str, new: &str) -> usize {
        // Half-typed text hides findings, which must keep their causes until the typing moves on.
        if self.last_edited != path {
            self.slips.retain(|_, slip| slip.is_present);
            self.last_edited = path.into();
        }
        let start = changed_part(old, new).start;
        let causes = self.slips.values_mut().filter_map(|slip| slip.cause.as_mut());
        for (_, offset) in causes.filter(|(file, offset)| file == path && *offset > start) {
            *offset = (*offset + new.len()).saturating_sub(old.len()).max(start);
        }
        start
    }

    /// All that an editor is to show of the last load, in the order of the places.
    pub fn shown<'a>(&self, checkout: &'a Checkout) -> Vec<Shown<'a>> {
        let sources = checkout.sources.iter().filter(|(_, it)| self.texts.contains_key(&it.path));
        let open: BTreeMap<&Path, FileId> = sources.map(|(file, it)| (&*it.path, file)).collect();
        let mut echoes: IndexMap<_, Vec<_>> = IndexMap::new();
        for finding in checkout.findings.iter() {
            let place = self.edited_line(finding, checkout, &open);
            let place = place.or_else(|| self.place_in_lone_file(finding, checkout, &open));
            if let Some(place) = place.filter(|place| place.file != finding.span().file) {
                echoes.entry((place, finding.level, finding.key())).or_default().push(finding);
            }
        }
        let own = checkout.findings.iter().map(|it| Shown { place: it.span(), findings: vec![it] });
        let echoes = echoes.into_iter().map(|((place, ..), findings)| Shown { place, findings });
        let mut shown: Vec<_> = own.chain(echoes).collect();
        shown.sort_by_key(|shown| shown.place);
        shown
    }

    fn edited_line(
        &self,
        finding: &Finding,
        checkout: &Checkout,
        open: &BTreeMap<&Path, FileId>,
    ) -> Option<Span> {
        let (path, offset) = self.slips.get(&slip_of(finding, checkout))?.cause.as_ref()?;
        let file = *open.get(&**path)?;
        let source = &checkout.sources[file];
        Some(Span::new(file, source.line_range(source.line_of(*offset))))
    }

    /// All that is found with a module or a config is about it. A list also brings the faults of
    /// the Python that it names, which are its concern only if they point at it.
    fn place_in_lone_file(
        &self,
        finding: &Finding,
        checkout: &Checkout,
        open: &BTreeMap<&Path, FileId>,
    ) -> Option<Span> {
        let (path, kind) = self.lone.as_ref()?;
        let file = *open.get(&**path)?;
        let is_config = || checkout.plan.tests.first().is_some_and(|test| test.span.file == file);
        let label = finding.labels().map(|label| label.span).find(|span| span.file == file);
        label.or((*kind == BufferKind::TestModule || is_config()).then_some(Span::top(file)))
    }
}

fn slip_of(finding: &Finding, checkout: &Checkout) -> (PathBuf, FindingKey) {
    (checkout.sources[finding.span().file].path.clone(), finding.key())
}
