//! Input texts, and places in them.

use std::ops::{Index, Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::layout::{BOM, split_ending};
use crate::limits;

/// A file's position in [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

/// A range of bytes in one file. Offsets fit 32 bits because of [`limits::FILE_BYTES`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    /// The start of a file, for findings about all of it.
    pub fn top(file: FileId) -> Self {
        Self::new(file, 0..0)
    }

    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn end(self) -> usize {
        self.end as usize
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }

    /// From the start of this span to the end of a later one.
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end.max(self.end), ..self }
    }

    pub fn contains(self, inner: Self) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }
}

/// One input file.
#[derive(Debug, Default)]
pub struct Source {
    pub path: PathBuf,
    /// The path as messages show it.
    pub name: String,
    /// The content without its byte-order mark. Line endings are as saved.
    pub text: String,
    has_bom: bool,
    line_starts: OnceLock<Vec<u32>>,
    /// The offsets of the bytes that continue a character.
    continuations: OnceLock<Vec<u32>>,
    /// The offsets of the characters that take two units in UTF-16.
    surrogate_pairs: OnceLock<Vec<u32>>,
}

impl Source {
    pub fn new(path: PathBuf, name: String, mut text: String) -> Self {
        let has_bom = text.starts_with(BOM);
        if has_bom {
            text.drain(..BOM.len());
        }
        Self { path, name, text, has_bom, ..Self::default() }
    }

    /// What to save in order to replace the content with `text`.
    pub fn saved_as(&self, text: &str) -> String {
        [if self.has_bom { BOM } else { "" }, text].concat()
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let later = self.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(later).collect()
        })
    }

    /// The line that holds `offset`, counted from 0.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start as usize <= offset) - 1
    }

    /// The bytes of a line without its ending; past the last line, the end of the text.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let start_of = |line: usize| {
            self.line_starts().get(line).map_or(self.text.len(), |&start| start as usize)
        };
        let start = start_of(line);
        start..start + split_ending(&self.text[start..start_of(line + 1)]).0.len()
    }

    /// Line and column as people count them: from 1, in characters.
    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let line = self.line_of(offset);
        let start = self.line_starts()[line] as usize;
        (line + 1, self.characters_in(start..offset) + 1)
    }

    pub fn characters_in(&self, range: Range<usize>) -> usize {
        range.len() - self.count(&self.continuations, 0x80..=0xbf, range)
    }

    pub fn utf16_units_in(&self, range: Range<usize>) -> usize {
        self.characters_in(range.clone()) + self.count(&self.surrogate_pairs, 0xf0..=0xff, range)
    }

    /// Counts the bytes of one `kind` in `range`. Their `index` makes that quick on a line of any length.
    fn count(
        &self,
        index: &OnceLock<Vec<u32>>,
        kind: RangeInclusive<u8>,
        range: Range<usize>,
    ) -> usize {
        let offsets = index.get_or_init(|| {
            let bytes = self.text.bytes().zip(0..);
            bytes.filter(|(byte, _)| kind.contains(byte)).map(|(_, at)| at).collect()
        });
        let before = |offset: usize| offsets.partition_point(|&at| (at as usize) < offset);
        before(range.end) - before(range.start)
    }
}

/// Every file that one run has read.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Arc<Source>>);

impl Sources {
    pub fn add(&mut self, source: impl Into<Arc<Source>>) -> FileId {
        self.0.push(source.into());
        FileId(self.0.len() as u32 - 1)
    }

    pub fn replace(&mut self, file: FileId, source: Source) {
        self.0[file.0 as usize] = source.into();
    }

    /// The IDs that the next files will get, so that they can be read in parallel and added afterwards.
    pub fn coming(&self) -> impl Iterator<Item = FileId> + use<> {
        (self.0.len() as u32..).map(FileId)
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &Source)> {
        self.0.iter().zip(0..).map(|(source, index)| (FileId(index), &**source))
    }

    pub fn text(&self, span: Span) -> &str {
        &self[span.file].text[span.range()]
    }

    /// The line on which `span` starts, counted from 1.
    pub fn line_number(&self, span: Span) -> usize {
        self[span.file].line_of(span.start()) + 1
    }

    /// The place as `file:line`.
    pub fn place(&self, span: Span) -> String {
        format!("{}:{}", self[span.file].name, self.line_number(span))
    }
}

impl Index<FileId> for Sources {
    type Output = Source;

    fn index(&self, file: FileId) -> &Source {
        &self.0[file.0 as usize]
    }
}

/// Whether a file's name has one of these extensions, in any letter case.
pub fn has_extension(path: impl AsRef<Path>, extensions: &[&str]) -> bool {
    let own = path.as_ref().extension();
    own.is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

/// Turns a file's bytes into text, or says why they are none and what to do.
pub fn decode(bytes: Vec<u8>) -> Result<String, String> {
    if bytes.len() > limits::FILE_BYTES {
        let limit = limits::FILE_BYTES >> 20;
        return Err(format!("it is past the limit of {limit} MiB a file; split it"));
    }
    if let [0xff, 0xfe, ..]
    | [0xfe, 0xff, ..]
    | [0, 1..=127, 0, 1..=127, ..]
    | [1..=127, 0, 1..=127, 0, ..] = bytes[..]
    {
        return Err("it is saved as UTF-16; save it as UTF-8".into());
    }
    let text = String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.iter().filter(|&&byte| byte == b'\n').count() + 1;
        format!("line {line} is not UTF-8; save the file as UTF-8")
    })?;
    let mut returns = text.match_indices('\r').map(|(at, _)| at);
    match returns.find(|&at| !text[at + 1..].starts_with(['\r', '\n']) && at + 1 < text.len()) {
        Some(at) => {
            let line = text[..at].matches('\n').count() + 1;
            Err(format!("line {line} ends in a lone CR; save the file with LF or CRLF endings"))
        }
        None => Ok(text),
    }
}

/// Where `part` stands in `whole`, of which it is a slice.
pub fn range_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_after_the_bom() {
        let source = Source::new("a".into(), "a".into(), "\u{feff}é = 1\r\nb".into());
        assert_eq!(source.line_and_column(3), (1, 3));
        assert_eq!(&source.text[source.line_range(0)], "é = 1");
        assert_eq!(source.line_and_column(source.text.len()), (2, 2));
        assert_eq!(source.saved_as("x"), "\u{feff}x");
    }

    #[test]
    fn a_range_is_measured_in_characters_or_in_utf16_units() {
        let source = Source::new("a".into(), "a".into(), "é😀aé€😀é".into());
        let range = "é😀".len().."é😀aé€😀".len();
        assert_eq!((source.characters_in(range.clone()), source.utf16_units_in(range)), (4, 5));
    }

    #[test]
    fn undecodable_bytes_name_their_cause() {
        let cause = |bytes: &[u8]| decode(bytes.to_vec()).unwrap_err();
        assert!(cause(b"\xff\xfea\0").contains("UTF-16"));
        assert!(cause(b"a\0b\0").contains("UTF-16"));
        assert!(cause(b"a\ncaf\xe9").contains("line 2 is not UTF-8"));
        assert!(cause(b"a\rb\r").contains("lone CR"));
    }
}
