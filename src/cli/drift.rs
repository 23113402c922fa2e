//! What the drift check says.

use super::text_diff;
use crate::diagnostic::{Findings, code};
use crate::sync::{ChangeKind, Drift, OutputChange};
use crate::text::{Source, Sources, Span};
use crate::workspace::paths;

pub fn state(kind: ChangeKind) -> &'static str {
    match kind {
        ChangeKind::Changed => "changed",
        ChangeKind::Stale => "stale",
        ChangeKind::Missing => "missing",
    }
}

/// For each value of a config that has drifted, the place in the specs where an edit of it belongs.
pub fn owners(change: &OutputChange) -> impl Iterator<Item = (Span, String)> {
    const MOST: usize = 10;
    change.drift.iter().take(MOST).map(|Drift { path, set_at }| match set_at {
        Some(span) => (*span, format!("`{path}` is set here")),
        None => (change.span, format!("to keep the file's `{path}`, say so in this test")),
    })
}

/// Drift as findings, for programs and for annotations on the files, which are added to `sources`.
pub fn findings(changes: &[OutputChange], cure: &str, sources: &mut Sources) -> Findings {
    let mut findings = Findings::default();
    for change @ OutputChange { file, .. } in changes {
        let (old, new) =
            (file.old.clone().unwrap_or_default(), file.new.as_deref().unwrap_or_default());
        let line = if file.kind() == ChangeKind::Changed {
            text_diff::first_difference(&old, new)
        } else {
            0
        };
        let source = Source::new(file.path.clone(), paths::shown(&file.path), old);
        let (range, message) =
            (source.line_range(line), format!("{} is {}", source.name, state(file.kind())));
        let finding = findings.error(code::DRIFT, Span::new(sources.add(source), range), message);
        owners(change)
            .fold(finding, |it, (span, text)| it.related(span, text))
            .help(format!("run `{cure}`"));
    }
    findings
}
