//! Merge conflicts in waivers: settles those that git's three versions decide, and explains the rest.

use crate::diagnostic::Finding;
use crate::lists::waives_merge::{self, Dispute, Obstacle};
use crate::plan::Malformed;
use crate::text::{FileId, Source, Span, is_conflict_marker};
use crate::workspace::Checkout;
use crate::workspace::git::{self, Stages};

/// The new text of each file whose conflict needs no person. Staging it is left to one.
pub(super) fn settlements(checkout: &Checkout) -> Vec<(FileId, String)> {
    let settled = |file| Some((file, settlement(&checkout.sources[file])?.ok()?));
    files_in_conflict(checkout).into_iter().filter_map(settled).collect()
}

/// Takes back the offer of `--fix` from each conflict that it cannot settle, and says why.
pub fn explain(checkout: &mut Checkout) {
    for file in files_in_conflict(checkout) {
        let source = &checkout.sources[file];
        let (cure, disputes) = match settlement(source) {
            Some(Ok(_)) => continue,
            Some(Err(Obstacle::Disputes(disputes))) => (
                "leave only the line that you want of each such waiver, outside the markers; \
                 `tcc check --fix` then settles the rest",
                disputes,
            ),
            Some(Err(Obstacle::StrayMarker)) => {
                ("resolve the conflict by hand: its markers do not pair up", Vec::new())
            }
            None => (
                "resolve the conflict by hand: git does not have this file as unmerged, so the \
                 versions that were merged are not known",
                Vec::new(),
            ),
        };
        let is_at_a_marker = |finding: &&mut Finding| {
            let span = finding.span();
            span.file == file && is_conflict_marker(checkout.sources.text(span))
        };
        let mut findings: Vec<_> = checkout.findings.0.iter_mut().filter(is_at_a_marker).collect();
        for finding in &mut findings {
            finding.help(cure);
        }
        if let Some(first) = findings.first_mut() {
            disputes.iter().for_each(|dispute| point_out(dispute, file, source, first));
        }
    }
}

fn point_out(dispute: &Dispute, file: FileId, source: &Source, finding: &mut Finding) {
    finding.note(format!("{} {}", dispute.what_happened, dispute.waiver));
    for &line in &dispute.lines {
        finding.related(Span::new(file, source.line_range(line)), "for you to decide");
    }
}

fn files_in_conflict(checkout: &Checkout) -> Vec<FileId> {
    let is_marker = |line: &&Malformed| is_conflict_marker(checkout.sources.text(line.span));
    let markers = checkout.plan.waivers.iter().filter_map(|it| it.malformed.iter().find(is_marker));
    markers.map(|marker| marker.span.file).collect()
}

/// The file's text once settled; `None` if git does not know what was merged.
fn settlement(source: &Source) -> Option<Result<String, Obstacle>> {
    let Stages { base, ours, theirs } = git::stages(&source.path)?;
    Some(waives_merge::settle(&source.text, &base, [&ours, &theirs]))
}
