//! Findings as diagnostics, and their fixes as code actions.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value as Json, json};

use super::protocol;
use super::session::{Open, Session};
use crate::diagnostic::{Edit, Finding};
use crate::source::{Sources, Span};
use crate::workspace::Compilation;
use crate::{syntax, words};

/// More than an editor can usefully show for one file.
const MOST_PER_FILE: usize = 500;

pub fn by_file(compilation: &Compilation, session: &Session) -> BTreeMap<PathBuf, Vec<Json>> {
    let sources = &compilation.sources;
    let files =
        compilation.findings.chunk_by(|a, b| a.span().file == b.span().file).map(|findings| {
            let diagnostics = findings.iter().take(MOST_PER_FILE).map(|finding| {
                diagnostic(finding, sources, |span| session.uri(&sources[span.file].path))
            });
            (sources[findings[0].span().file].path.clone(), diagnostics.collect())
        });
    files.collect()
}

fn diagnostic(finding: &Finding, sources: &Sources, uri: impl Fn(Span) -> String) -> Json {
    let range = |span: Span| protocol::range(&sources[span.file], span.range());
    let related = finding.related.iter().map(|label| {
        let location = json!({ "uri": uri(label.span), "range": range(label.span) });
        json!({ "location": location, "message": label.text })
    });
    let parts = [&finding.message].into_iter().chain(&finding.notes);
    let help = finding.help.as_ref().map(|help| format!("help: {help}"));
    json!({
        "range": range(finding.span()),
        "severity": if finding.is_error() { 1 } else { 2 },
        "code": finding.rule,
        "source": "tcc",
        "message": words::joined(parts.chain(&help), "\n"),
        "relatedInformation": related.collect::<Vec<_>>(),
    })
}

pub fn code_actions(open: &Open, params: &Json) -> Json {
    let (wanted, sources) =
        (protocol::offsets(open.source, &params["range"]), &open.compilation.sources);
    let is_here = |finding: &&Finding| {
        Some(finding.span().file) == open.file
            && finding.span().start() <= wanted.end
            && wanted.start <= finding.span().end()
    };
    let actions = open.compilation.findings.iter().filter(is_here).filter_map(|finding| {
        let edits = if finding.fix.is_empty() {
            vec![respelling(finding, sources)?]
        } else {
            finding.fix.clone()
        };
        let texts = edits
            .iter()
            .map(|edit| (edit.span, syntax::keeping_comments(&sources[edit.span.file].text, edit)));
        Some(json!({
            "title": format!("Write {}", words::excerpt(&edits[0].text)),
            "kind": "quickfix",
            "isPreferred": !finding.fix.is_empty(),
            "diagnostics": [diagnostic(finding, sources, |span| open.uri(span.file))],
            "edit": open.edit(texts),
        }))
    });
    actions.collect()
}

/// The near name that a finding offers. It is a guess, so `--fix` leaves it to a person.
fn respelling(finding: &Finding, sources: &Sources) -> Option<Edit> {
    let near = finding
        .help
        .as_ref()?
        .strip_prefix("did you mean `")?
        .split('`')
        .next()
        .filter(|near| words::is_identifier(near))?;
    let text = match sources.text(finding.span()) {
        word if words::is_identifier(word) => near.to_owned(),
        quoted if quoted.strip_prefix('"')?.strip_suffix('"').is_some_and(words::is_identifier) => {
            format!("\"{near}\"")
        }
        _ => return None,
    };
    Some(Edit { span: finding.span(), text })
}
