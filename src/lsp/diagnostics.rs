//! Findings as diagnostics.

use gen_lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity};

use super::capabilities::Client;
use super::causes::Shown;
use super::documents::Documents;
use super::protocol;
use crate::diagnostic::{self, Label, Level};
use crate::text::Sources;
use crate::words::count;

/// More than an editor can usefully show for one file.
const MOST_PER_FILE: usize = 500;

/// Puts findings into words for one editor.
pub struct Diagnostics<'a> {
    pub sources: &'a Sources,
    pub documents: &'a Documents,
    pub client: Client,
}

impl Diagnostics<'_> {
    pub fn of_file(&self, all: &[Shown]) -> Vec<Diagnostic> {
        all.iter().take(MOST_PER_FILE).map(|shown| self.diagnostic(shown)).collect()
    }

    pub fn diagnostic(&self, Shown { place, findings }: &Shown) -> Diagnostic {
        let finding = findings[0];
        let elsewhere = findings.iter().map(|it| it.span()).filter(|span| span != place);
        let elsewhere = Vec::from_iter(elsewhere.map(|span| Label::new(span, "found here")));
        let lead = match &elsewhere[..] {
            [] => String::new(),
            [only] => format!("at {}: ", self.sources.place(only.span)),
            [first, others @ ..] => {
                let others = count(others.len(), "more place");
                format!("at {} and {others}: ", self.sources.place(first.span))
            }
        };
        let related = elsewhere.iter().chain(&finding.related).map(|label| {
            let location = self.documents.location(self.sources, label.span);
            DiagnosticRelatedInformation { location, message: label.text.clone() }
        });
        // The message names the related places for an editor that cannot link to them.
        let places = Some(self.sources).filter(|_| !self.client.takes_related_places);
        let severity = match finding.level {
            Level::Error => DiagnosticSeverity::Error,
            Level::Warning => DiagnosticSeverity::Warning,
        };
        Diagnostic {
            range: protocol::range(&self.sources[place.file], place.range()),
            severity: Some(severity),
            code: Some(finding.rule.to_string().into()),
            source: Some("tcc".into()),
            message: (lead + &diagnostic::plain(finding, places, None)).into(),
            related_information: self.client.takes_related_places.then(|| related.collect()),
            ..Default::default()
        }
    }
}
