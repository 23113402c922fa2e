//! What a comparison yields.

use std::path::{Path, PathBuf};

use super::replacement::Replacement;
use crate::diagnostic::{Finding, Findings, Level, code};
use crate::lists::merge::Claimant;
use crate::text::{Source, Sources, Span};
use crate::value::Text;
use crate::workspace::paths;

#[derive(Default)]
pub struct Differences {
    /// The changes, in the order in which to show them: what would be lost comes first.
    pub changes: Vec<OutputChange>,
    /// While any finding is an error, nothing may be written.
    pub findings: Findings,
    /// The project's sources, and the other files that the findings point into.
    pub sources: Sources,
    pub(super) leftovers: Vec<PathBuf>,
    /// How many files the build answers for.
    pub files: usize,
}

impl Differences {
    /// Notes an output that cannot go where it should.
    pub(super) fn conflict(&mut self, span: Span, message: String) -> &mut Finding {
        self.findings.error(code::OUTPUT_CONFLICT, span, message)
    }

    /// Warns of a stamped file that may be a person's, and that the build therefore keeps.
    pub(super) fn leave_alone(&mut self, span: Span, message: &str) -> &mut Finding {
        self.findings.add(Level::Warning, code::STRAY_MARK, span, message)
    }

    /// Makes a file one that findings can point into, and gives the place of one of its lines.
    pub(super) fn line_in(&mut self, path: &Path, text: &str, line: usize) -> Span {
        let source = Source::new(path.to_owned(), paths::shown(path), text.to_owned());
        let range = source.line_range(line);
        Span::new(self.sources.add(source), range)
    }
}

/// One file that is not as it should be.
#[derive(Debug)]
pub struct OutputChange {
    pub file: Replacement,
    /// For a list, which others write to as well, how to merge into it.
    pub(super) list: Option<ListMerge>,
    /// For a config, the values that differ.
    pub drift: Vec<Drift>,
    /// What asks for the file in the specs.
    pub span: Span,
}

/// A value of a config that is not what the specs say.
#[derive(Debug)]
pub struct Drift {
    pub path: String,
    /// The line of the specs that owns it, unless none sets it.
    pub set_at: Option<Span>,
}

/// How to merge into one list. It is done again, on what the file holds then, when it is written.
#[derive(Debug)]
pub(super) struct ListMerge {
    /// The list's path under the lists folder.
    pub file: String,
    pub claimant: Claimant,
    /// The tests that the project has there so far, each with its line.
    pub had: Vec<(Text, usize)>,
}

impl OutputChange {
    pub(super) fn new(path: PathBuf, old: Option<String>, new: Option<String>) -> Self {
        let file = Replacement::new(path, old, new);
        Self { file, list: None, drift: Vec::new(), span: Span::default() }
    }
}
