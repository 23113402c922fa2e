//! From fixes to edits of text, by the back end for each file's language.

use super::{kubernetes, spec_edit};
use crate::diagnostic::{Change, Edit, Fix};
use crate::lists::waives;
use crate::text::{FileId, Sources, Span};
use crate::yaml;

/// The edits that carry out the fixes, in order of place and each once. They are final: comments
/// are already kept. A fix gives none if a back end cannot make one of its changes.
pub fn text_edits<'a>(fixes: impl IntoIterator<Item = &'a Fix>, sources: &Sources) -> Vec<Edit> {
    let mut edits: Vec<Edit> =
        fixes.into_iter().filter_map(|fix| of_fix(fix, sources)).flatten().collect();
    edits.sort_unstable();
    edits.dedup();
    edits
}

/// The new text of each file that the edits touch. They are in order of place, and do not overlap.
pub fn edited_texts(edits: &[Edit], sources: &Sources) -> Vec<(FileId, String)> {
    let by_file = edits.chunk_by(|a, b| a.span.file == b.span.file).map(|edits| {
        let file = edits[0].span.file;
        let (old, mut new, mut position) = (&sources[file].text, String::new(), 0);
        for edit in edits {
            new.extend([&old[position..edit.span.start()], &edit.text]);
            position = edit.span.end();
        }
        (file, new + &old[position..])
    });
    by_file.collect()
}

fn of_fix(fix: &Fix, sources: &Sources) -> Option<Vec<Edit>> {
    match *fix {
        Fix::Options(ref changes) => {
            let edits = changes.iter().map(|change| of_change(change, sources));
            Some(edits.collect::<Option<Vec<_>>>()?.concat())
        }
        Fix::SortWaivers(file) => {
            let text = &sources[file].text;
            Some(vec![Edit { span: Span::new(file, 0..text.len()), text: waives::sorted(text) }])
        }
    }
}

fn of_change(change: &Change, sources: &Sources) -> Option<Vec<Edit>> {
    let source = &sources[change.place().file];
    match source.path.extension().is_some_and(|extension| extension == "tcc") {
        true => Some(vec![spec_edit::edit(change, &source.text)]),
        false => {
            let embedded = kubernetes::isolated(&source.text, change.place().start());
            yaml::edits(change, embedded.as_ref().unwrap_or(&source.text))
        }
    }
}
