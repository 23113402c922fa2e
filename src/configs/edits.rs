//! Turns fixes into edits of text, in the language of each document.

use std::collections::{BTreeMap, BTreeSet};

use super::spec_edit;
use crate::diagnostic::{Fix, OptionChange};
use crate::lists::waives::sorted;
use crate::plan::Test;
use crate::text::{Edit, FileId, Source, Sources, Span, has_extension};
use crate::yaml;

/// Returns the edits of each fix, or none for a fix with a change that cannot be made. The edits
/// keep all comments. Each document is opened once, so a caller gives all its fixes in one call.
pub fn text_edits<'a>(
    fixes: impl IntoIterator<Item = &'a Fix>,
    tests: &[Test],
    sources: &Sources,
) -> Vec<Vec<Edit<Span>>> {
    let whole = |file: FileId| Span::new(file, 0..sources[file].text.len());
    let embedded: BTreeSet<Span> = tests.iter().filter_map(|it| it.document()?.embedded).collect();
    let document_of = |place: Span| {
        let nearest = embedded.range(..=place.to(whole(place.file))).next_back();
        nearest.copied().filter(|it| it.contains(place)).unwrap_or(whole(place.file))
    };
    let mut of_fixes: Vec<Option<Vec<_>>> = Vec::new();
    let mut by_document: BTreeMap<Span, Vec<(usize, &OptionChange)>> = BTreeMap::new();
    for (position, fix) in fixes.into_iter().enumerate() {
        for change in fix.changes() {
            by_document.entry(document_of(change.place())).or_default().push((position, change));
        }
        of_fixes.push(Some(match *fix {
            Fix::Options(_) => Vec::new(),
            Fix::SortWaivers(file) => vec![Edit::new(whole(file), sorted(&sources[file].text))],
        }));
    }
    for (document, changes) in by_document {
        let (positions, changes): (Vec<_>, Vec<_>) = changes.into_iter().unzip();
        let Source { path, text, .. } = &sources[document.file];
        let made = match has_extension(path, &["tcc"]) {
            true => {
                changes.iter().map(|change| Some(vec![spec_edit::edit(change, text)])).collect()
            }
            false => yaml::edits(text, document, &changes),
        };
        for (position, edits) in positions.into_iter().zip(made) {
            match (&mut of_fixes[position], edits) {
                (Some(of_fix), Some(edits)) => of_fix.extend(edits),
                (of_fix, _) => *of_fix = None,
            }
        }
    }
    of_fixes.into_iter().map(Option::unwrap_or_default).collect()
}
