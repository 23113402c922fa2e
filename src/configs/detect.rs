//! The extent and the format of a config that is being typed.

use std::ops::Range;

use super::hand_written::{self, Content};
use super::reader::Reader;
use super::registry;
use crate::plan::Format;
use crate::text::{FileId, Source, Span};
use crate::yaml::Sketch;

/// The document that holds `offset`: one that was found inside the file, or else the whole text.
pub fn document_at(source: &Source, offset: usize) -> Range<usize> {
    let length = source.text.len();
    let holds =
        |lines: &Range<usize>| lines.contains(&offset) || [lines.end, offset] == [length; 2];
    let embedded = hand_written::read(FileId::default(), source).embedded;
    embedded.into_iter().map(Span::range).find(holds).unwrap_or(0..length)
}

/// The format that a check takes the file for, whether or not it parses.
pub fn format_of(source: &Source) -> Option<&'static Format> {
    let sketch = Sketch(&source.text);
    let is_meant = |reader: &&dyn Reader| (reader.signature().in_broken_text)(sketch);
    let reading = hand_written::read(FileId::default(), source);
    match reading.content {
        // Only the documents inside it are configs.
        _ if !reading.embedded.is_empty() => None,
        Content::Config(tests) => Some(tests.first()?.format),
        Content::Broken => registry::readers().find(is_meant).map(|it| it.format_in(sketch)),
        _ => None,
    }
}
