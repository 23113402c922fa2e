//! Applies the fixes of findings to their files.

use std::collections::BTreeMap;
use std::path::Path;

use crate::diagnostic::{Edit, Findings};
use crate::source::Sources;
use crate::workspace::{Failure, paths};
use crate::{sync, syntax};

pub const MOST_ROUNDS: usize = 8;

/// Applies every fix that does not overlap an earlier one. Returns how many that were.
///
/// A link may lead anywhere, so only files that are `in_bounds` are changed.
pub fn apply(
    findings: &Findings,
    sources: &Sources,
    in_bounds: impl Fn(&Path) -> bool,
) -> Result<usize, Failure> {
    let mut taken: BTreeMap<_, &Edit> = BTreeMap::new();
    let mut fixed = 0;
    for finding in findings.iter().filter(|finding| !finding.fix.is_empty()) {
        let is_free = |edit: &Edit| {
            let before = taken.range(..(edit.span.file, edit.span.end())).next_back();
            before.is_none_or(|(_, other)| {
                *other == edit
                    || other.span.file != edit.span.file
                    || other.span.end() <= edit.span.start()
            })
        };
        if finding.fix.iter().all(is_free) {
            taken
                .extend(finding.fix.iter().map(|edit| ((edit.span.file, edit.span.start()), edit)));
            fixed += 1;
        }
    }
    let edits: Vec<&Edit> = taken.into_values().collect();
    for edits in edits.chunk_by(|a, b| a.span.file == b.span.file) {
        let source = &sources[edits[0].span.file];
        if !in_bounds(&source.path) {
            return Err(Failure(format!(
                "cannot fix {}: it leads out of bounds; check the real file by itself",
                source.name
            )));
        }
        let is_spec = paths::has_extension(&source.path, &["tcc"]);
        let (mut text, mut position) = (String::new(), 0);
        for edit in edits {
            text += &source.text[position..edit.span.start()];
            text += &if is_spec {
                syntax::keeping_comments(&source.text, edit)
            } else {
                edit.text.clone()
            };
            position = edit.span.end();
        }
        text += &source.text[position..];
        sync::rewrite(source, &text)?;
    }
    Ok(fixed)
}
