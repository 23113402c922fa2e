//! Edits of text, and the one function that applies them.

use std::collections::BTreeSet;
use std::ops::Range;

use itertools::Itertools;

use super::source::{FileId, Sources, Span};

/// New text for a place: a range of one text, or a [`Span`] of any file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edit<Place = Range<usize>> {
    pub place: Place,
    pub text: String,
}

impl<Place> Edit<Place> {
    pub fn new(place: Place, text: impl Into<String>) -> Self {
        Self { place, text: text.into() }
    }
}

impl Edit {
    /// Returns the same edit for the part of its text that begins at `start`.
    pub fn within(self, start: usize) -> Self {
        Self::new(self.place.start - start..self.place.end - start, self.text)
    }
}

impl Edit<Span> {
    /// Returns the same edit for the text of its file.
    pub fn in_own_file(&self) -> Edit {
        Edit::new(self.place.range(), &self.text)
    }
}

/// Returns `text` with the edits made. They may come in any order, and must not overlap.
pub fn apply(text: &str, edits: impl IntoIterator<Item = Edit>) -> String {
    let (mut edited, mut position) = (String::new(), 0);
    for edit in edits.into_iter().sorted_by_key(|edit| (edit.place.start, edit.place.end)) {
        edited.extend([&text[position..edit.place.start], &edit.text]);
        position = edit.place.end;
    }
    edited + &text[position..]
}

/// Returns the new text of each file that the edits touch. Equal edits are made once.
pub fn edited_files<'a>(
    edits: impl IntoIterator<Item = &'a Edit<Span>>,
    sources: &Sources,
) -> Vec<(FileId, String)> {
    let edits = Vec::from_iter(BTreeSet::from_iter(edits));
    let by_file = edits.chunk_by(|a, b| a.place.file == b.place.file).map(|edits| {
        let file = edits[0].place.file;
        (file, apply(&sources[file].text, edits.iter().map(|edit| edit.in_own_file())))
    });
    by_file.collect()
}

/// The least range of bytes that must be replaced to make `new` of `old`.
pub fn changed_part(old: &str, new: &str) -> Range<usize> {
    let is_same = |(old, new): &(u8, u8)| old == new;
    let start = old.bytes().zip(new.bytes()).take_while(is_same).count();
    let [old_rest, new_rest] = [old, new].map(|text| text.bytes().skip(start).rev());
    start..old.len() - old_rest.zip(new_rest).take_while(is_same).count()
}

/// Edits that can all be made together.
#[derive(Default)]
pub struct DisjointEdits<'a>(BTreeSet<(Span, &'a str)>);

impl<'a> DisjointEdits<'a> {
    /// Adds the edits, unless one overlaps an earlier edit that it does not equal. Returns whether
    /// they were added.
    pub fn admit(&mut self, edits: &'a [Edit<Span>]) -> bool {
        let is_free = |Edit { place, text }: &Edit<Span>| {
            let end = Span::new(place.file, place.end()..place.end());
            self.0.range(..(end, "")).next_back().is_none_or(|&(other, other_text)| {
                (other, other_text) == (*place, text)
                    || other.file != place.file
                    || other.end() <= place.start()
            })
        };
        let are_free = edits.iter().all(is_free);
        if are_free {
            self.0.extend(edits.iter().map(|edit| (edit.place, edit.text.as_str())));
        }
        are_free
    }
}
