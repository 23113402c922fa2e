//! Turns fixes into edits of text, in the language of each document.

use std::collections::{BTreeMap, BTreeSet};

use super::spec_edit;
use crate::diagnostic::{Change, Fix};
use crate::lists::waives::sorted;
use crate::plan::Test;
use crate::text::{Edit, FileId, Sources, Span};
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
    let mut of_fixes = Vec::new();
    let mut by_document: BTreeMap<Span, Vec<(usize, &Change)>> = BTreeMap::new();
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
        for (position, edits) in positions.into_iter().zip(in_document(document, &changes, sources))
        {
            let earlier = of_fixes[position].take();
            of_fixes[position] =
                earlier.zip(edits).map(|(earlier, edits)| [earlier, edits].concat());
        }
    }
    of_fixes.into_iter().map(Option::unwrap_or_default).collect()
}

/// Returns the edits of each change, or `None` for one that cannot be made.
fn in_document(
    document: Span,
    changes: &[&Change],
    sources: &Sources,
) -> Vec<Option<Vec<Edit<Span>>>> {
    let source = &sources[document.file];
    if source.path.extension().is_some_and(|extension| extension == "tcc") {
        changes.iter().map(|change| Some(vec![spec_edit::edit(change, &source.text)])).collect()
    } else {
        yaml::edits(&source.text, document, changes)
    }
}
