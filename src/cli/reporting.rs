//! Findings and summaries, in the format that was asked for.

use rayon::prelude::*;
use serde_json::{Value as Json, json};

use super::console::Console;
use crate::diagnostic::{self, Findings};
use crate::source::Sources;
use crate::words::count;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Human,
    /// One object, with a list of `findings`
    Json,
    /// Annotations for GitHub Actions
    Github,
}

/// Collects the findings of one command.
pub struct Reporter<'a> {
    pub console: &'a mut Console,
    pub format: Format,
    json: Vec<Json>,
    pub errors: usize,
    pub warnings: usize,
}

impl<'a> Reporter<'a> {
    pub fn new(console: &'a mut Console, format: Format) -> Self {
        Self { console, format, json: Vec::new(), errors: 0, warnings: 0 }
    }

    pub fn add(&mut self, findings: &Findings, sources: &Sources) {
        const RENDERED_AT_ONCE: usize = 1024;
        self.errors += findings.errors();
        self.warnings += findings.warnings();
        for findings in findings.chunks(RENDERED_AT_ONCE) {
            let findings = findings.par_iter();
            let texts: Vec<String> = match self.format {
                Format::Human => {
                    findings.map(|finding| diagnostic::human(finding, sources) + "\n").collect()
                }
                Format::Github => {
                    findings.map(|finding| diagnostic::github(finding, sources)).collect()
                }
                Format::Json => {
                    self.json
                        .par_extend(findings.map(|finding| diagnostic::json(finding, sources)));
                    continue;
                }
            };
            texts.iter().for_each(|text| self.console.styled(text));
        }
    }

    /// "2 errors, 1 warning"; empty if there are none.
    pub fn tally(&self) -> String {
        let parts = [(self.errors, "error"), (self.warnings, "warning")];
        crate::words::joined(
            parts
                .into_iter()
                .filter(|&(number, _)| number > 0)
                .map(|(number, noun)| count(number, noun)),
            ", ",
        )
    }

    /// Ends with the summary line, or with the JSON object, which gains the fields of `more`.
    pub fn finish(self, summary: Option<String>, more: impl FnOnce() -> Json) {
        match (self.format, summary) {
            (Format::Json, _) => {
                let mut object =
                    json!({ "findings": [], "errors": self.errors, "warnings": self.warnings });
                object["findings"] = Json::Array(self.json);
                if let (Some(object), Json::Object(more)) = (object.as_object_mut(), more()) {
                    object.extend(more);
                }
                self.console.json(&object);
            }
            (_, Some(summary)) => self.console.line(summary),
            (_, None) => {}
        }
    }
}

/// Prints the errors of a project that a command cannot go on with. Returns whether there are any.
pub fn has_errors(findings: &Findings, sources: &Sources, console: &mut Console) -> bool {
    let errors = Findings(findings.iter().filter(|finding| finding.is_error()).cloned().collect());
    let mut reporter = Reporter::new(console, Format::Human);
    reporter.add(&errors, sources);
    let summary = format!("{} in the specs", reporter.tally());
    reporter.finish((!errors.is_empty()).then_some(summary), Json::default);
    !errors.is_empty()
}
