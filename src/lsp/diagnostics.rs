//! Findings as diagnostics, and their fixes as code actions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use gen_lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, Diagnostic, DiagnosticRelatedInformation,
    DiagnosticSeverity,
};

use super::capabilities::Client;
use super::context::Loaded;
use super::documents::Documents;
use super::protocol;
use crate::diagnostic::{self, Finding, Fix, Level};
use crate::text::{Edit, Sources, Span};
use crate::workspace::Checkout;
use crate::{configs, words};

/// More than an editor can usefully show for one file.
const MOST_PER_FILE: usize = 500;

/// Puts findings into words for one editor.
pub struct Diagnostics<'a> {
    pub sources: &'a Sources,
    pub documents: &'a Documents,
    pub client: Client,
}

impl Diagnostics<'_> {
    /// Returns the diagnostics of each file. The findings must be in the order of their files.
    pub fn by_file(&self, findings: &[Finding]) -> BTreeMap<PathBuf, Vec<Diagnostic>> {
        let files = findings.chunk_by(|a, b| a.span().file == b.span().file).map(|findings| {
            let shown = findings.iter().take(MOST_PER_FILE);
            let diagnostics = shown.map(|finding| self.diagnostic(finding)).collect();
            (self.sources[findings[0].span().file].path.clone(), diagnostics)
        });
        files.collect()
    }

    fn diagnostic(&self, finding: &Finding) -> Diagnostic {
        let related = finding.related.iter().map(|label| DiagnosticRelatedInformation {
            location: self.documents.location(self.sources, label.span),
            message: label.text.to_string(),
        });
        // The message names the related places for an editor that cannot link to them.
        let places = Some(self.sources).filter(|_| !self.client.takes_related_places);
        let severity = match finding.level {
            Level::Error => DiagnosticSeverity::Error,
            Level::Warning => DiagnosticSeverity::Warning,
        };
        Diagnostic {
            range: protocol::range(&self.sources[finding.span().file], finding.span().range()),
            severity: Some(severity),
            code: Some(finding.rule.to_string().into()),
            source: Some("tcc".into()),
            message: diagnostic::plain(finding, places, None).into(),
            related_information: self.client.takes_related_places.then(|| related.collect()),
            ..Default::default()
        }
    }
}

pub fn code_actions(open: &Loaded, params: &CodeActionParams) -> Vec<CodeAction> {
    let has_fixes = |kinds: &Vec<_>| {
        kinds.contains(&CodeActionKind::QuickFix) || kinds.contains(&CodeActionKind::Empty)
    };
    if !open.client.takes_code_actions || !params.context.only.as_ref().is_none_or(has_fixes) {
        return Vec::new();
    }
    let file = open.file();
    let wanted = protocol::offsets(open.source, params.range);
    let is_here = |finding: &&Finding| {
        Some(finding.span().file) == file
            && finding.span().start() <= wanted.end
            && wanted.start <= finding.span().end()
    };
    let Checkout { findings, plan, sources, .. } = open.checkout;
    let findings = findings.iter().filter(is_here);
    let fixes = findings.clone().flat_map(Finding::fixes);
    let mut of_fixes = configs::text_edits(fixes, &plan.tests, sources).into_iter();
    let actions = findings.filter_map(|finding| {
        let edits = match finding.fix.len() {
            0 => finding.respelling(sources).into_iter().collect(),
            fixes => of_fixes.by_ref().take(fixes).flatten().collect(),
        };
        quick_fix(open, finding, edits)
    });
    actions.collect()
}

fn quick_fix(open: &Loaded, finding: &Finding, edits: BTreeSet<Edit<Span>>) -> Option<CodeAction> {
    let &Loaded { checkout, documents, client, .. } = open;
    let sources = &checkout.sources;
    Some(CodeAction {
        title: title(finding, edits.first()?, sources),
        kind: Some(CodeActionKind::QuickFix),
        is_preferred: client.takes_preferred_actions.then_some(!finding.fix.is_empty()),
        diagnostics: Some(vec![Diagnostics { sources, documents, client }.diagnostic(finding)]),
        edit: Some(documents.edit(sources, edits)),
        ..Default::default()
    })
}

fn title(finding: &Finding, first: &Edit<Span>, sources: &Sources) -> String {
    match first.text.trim() {
        _ if finding.fixes().any(|fix| matches!(fix, Fix::SortWaivers(_))) => {
            "Sort the waivers".into()
        }
        "" => format!("Remove {}", words::excerpt(sources.text(first.place).trim())),
        text => format!("Write {}", words::excerpt(text)),
    }
}
