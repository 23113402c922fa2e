//! Findings that keep up with typing in a large test module.
//!
//! Most of such a module's load goes to following its listed cases. A preview follows those of the
//! tests that were edited since the last whole load, and one of each other test, which reaches the
//! helpers. It renews the diagnostics of the edited part; the others move with their lines until the
//! whole load comes, with the next pause.

use std::ops::Range;

use gen_lsp_types::Diagnostic;

use crate::text::{Source, changed_part};
use crate::workspace::Checkout;

/// A module with no more listed cases than this is always loaded whole.
const SMALL_MODULE: usize = 200;

/// A module as its last whole load had it.
pub struct Baseline {
    source: Source,
    /// The lines at which a test starts, or the code after one.
    borders: Vec<usize>,
    diagnostics: Vec<Diagnostic>,
}

/// The tests, or the code between two, that hold all edits since the baseline.
pub struct EditedPart<'a> {
    baseline: &'a Baseline,
    module: &'a Source,
    old_lines: Range<usize>,
    new_lines: Range<usize>,
}

impl Baseline {
    /// `None` for a small module.
    pub fn of(module: &Source, checkout: &Checkout, diagnostics: &[Diagnostic]) -> Option<Self> {
        let (Source { path, name, text, .. }, functions) =
            (module, checkout.plan.python.functions());
        let listed: usize = functions.clone().map(|function| function.rehearsals.len()).sum();
        let own =
            functions.map(|it| it.extent).filter(|it| checkout.sources[it.file].path == *path);
        // A line that is added to a test starts among the blank ones after it.
        let next_code = |end: usize| text.len() - text[end..].trim_start().len();
        let borders = own.flat_map(|test| [test.start(), next_code(test.end())]);
        (listed > SMALL_MODULE).then(|| Self {
            source: Source::new(path.clone(), name.clone(), text.clone()),
            borders: borders.map(|offset| module.line_of(offset)).collect(),
            diagnostics: diagnostics.to_vec(),
        })
    }

    pub fn edited_part<'a>(&'a self, module: &'a Source) -> EditedPart<'a> {
        let Range { start, end } = changed_part(&self.source.text, &module.text);
        let (first, last) = (self.source.line_of(start), self.source.line_of(end));
        let [old_count, new_count] = [&self.source, module].map(|it| it.line_of(it.text.len()) + 1);
        let borders = self.borders.iter().copied();
        let start = borders.clone().filter(|&border| border <= first).max().unwrap_or(0);
        let end = borders.filter(|&border| border > last).min().unwrap_or(old_count);
        let (old_lines, new_lines) = (start..end, start..end + new_count - old_count);
        EditedPart { baseline: self, module, old_lines, new_lines }
    }
}

impl EditedPart<'_> {
    pub fn offsets(&self) -> Range<usize> {
        let Range { start, end } = self.new_lines;
        self.module.line_range(start).start..self.module.line_range(end).start
    }

    /// The `fresh` diagnostics of this part, between the baseline's of all else.
    pub fn merged(&self, fresh: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let (Self { old_lines, new_lines, .. }, old) = (self, self.baseline.diagnostics.iter());
        let line = |diagnostic: &Diagnostic| diagnostic.range.start.line as usize;
        let above = old.clone().filter(|it| line(it) < old_lines.start).cloned();
        let inside = fresh.into_iter().filter(|it| new_lines.contains(&line(it)));
        let below = old.filter(|it| line(it) >= old_lines.end).cloned().map(|mut moved| {
            for place in [&mut moved.range.start, &mut moved.range.end] {
                place.line = place.line - old_lines.end as u32 + new_lines.end as u32;
            }
            moved
        });
        above.chain(inside).chain(below).collect()
    }
}
