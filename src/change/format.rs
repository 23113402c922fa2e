//! Lays specs out in the one style.

use std::path::PathBuf;

use crate::diagnostic::Findings;
use crate::sync::{Replacement, Writer};
use crate::syntax;
use crate::text::{Sources, Span};
use crate::workspace::{self, Disk, Failure, Inputs, Request, Unknown, paths};

#[derive(Default)]
pub struct Formatting {
    pub sources: Sources,
    /// The syntax errors. A file that has any is left alone.
    pub findings: Findings,
    pub files: usize,
    pub broken_files: usize,
    pub replacements: Vec<Replacement>,
}

impl Formatting {
    pub fn of(request: &Request) -> Result<Self, Failure> {
        let specs = Inputs::find(&Disk, &request.paths, Unknown::Report)?.specs;
        let mut formatting = Self { files: specs.len(), ..Self::default() };
        for path in &specs {
            let (source, unreadable) = workspace::read_source(&Disk, path);
            let file = formatting.sources.add(source);
            let source = &formatting.sources[file];
            let (_, mut findings) = syntax::parse(file, &source.text);
            findings.0.extend(unreadable.map(|why| why.finding(Span::top(file))));
            let formatted = findings.is_empty().then(|| syntax::format(&source.text));
            formatting.broken_files += usize::from(formatted.is_none());
            let changed = formatted.filter(|text| *text != source.text);
            formatting.replacements.extend(changed.map(|text| Replacement::of(source, &text)));
            formatting.findings.append(findings);
        }
        Ok(formatting)
    }

    /// A link may lead anywhere, so a file is written only within the `given` paths.
    pub fn write(&self, given: &[PathBuf], writer: &Writer) -> Result<(), Failure> {
        let is_given = paths::within(given);
        match self.replacements.iter().find(|file| !is_given(&file.path)) {
            Some(file) => Err(Failure::OutOfBounds { action: "format", path: file.path.clone() }),
            None => writer.replace_all(&self.replacements),
        }
    }
}
