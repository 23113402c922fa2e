//! The text that libyaml is given, which is not quite the one that was written.
//!
//! | Written | libyaml-safer would | It is given |
//! |---|---|---|
//! | A `\|` text or a `\` at the very end | Panic | One more line break |
//! | `[!tag, a]`, which PyYAML refuses | Panic | `[@tag, a]`, which it refuses |
//! | `{key:[1]}` or `{key:}`, which PyYAML loads | Refuse it | A blank after the colon |
//!
//! The last two are mere text in a comment or a scalar. A trial scan tells which is which.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Cursor, Read};

use libyaml_safer::{Encoding, Mark, Parser, ScalarStyle, Scanner, TokenData};
use memchr::{memchr, memchr_iter};

use super::token::is_space;
use crate::limits;
use crate::text::range_in;

/// The break that is added. Unlike a line feed, it can be told from the text's own in a scalar.
pub const LAST_BREAK: &str = "\u{2028}";

/// Turns the parser's positions into offsets in the file.
pub struct Offsets {
    /// Where in the file the parser starts.
    pub base: usize,
    end: usize,
    /// The parser's positions of the blanks that were added.
    blanks: Vec<usize>,
}

impl Offsets {
    pub fn at(&self, mark: Mark) -> usize {
        let index = mark.index as usize;
        self.end.min(self.base + index - self.blanks.partition_point(|&blank| blank < index))
    }
}

/// A parser of all of `file` from `base` on.
pub fn parser(file: &str, base: usize) -> (Parser<impl BufRead>, Offsets) {
    let text = &file[base..];
    let (mut fed, mut blanks) = (Cow::Borrowed(text.as_bytes()), Vec::new());
    let (tags, colons) = (tags_before_commas(text), colons_before_flow_signs(text));
    if !tags.is_empty() || !colons.is_empty() {
        // Each of these is scanned as the character that it stands for, but for the faults above.
        let mut trial = text.as_bytes().to_vec();
        tags.iter().for_each(|&at| trial[at] = b'@');
        colons.iter().for_each(|&at| trial[at] = b'?');
        let (ends, is_sound) = ends_of_plain_scalars(&trial);
        colons.iter().for_each(|&at| trial[at] = b':');
        if is_sound {
            tags.iter().for_each(|&at| trial[at] = b'!');
        }
        let (mut spaced, mut copied) = (Vec::new(), 0);
        for end in ends.into_iter().filter(|end| colons.binary_search(&(end - 1)).is_ok()) {
            spaced.extend(&trial[copied..end]);
            blanks.push(spaced.len());
            spaced.push(b' ');
            copied = end;
        }
        spaced.extend(&trial[copied..]);
        fed = spaced.into();
    }
    let mut parser = Parser::new();
    parser.set_encoding(Encoding::Utf8);
    parser.set_input(input(fed));
    (parser, Offsets { base, end: file.len(), blanks })
}

/// libyaml takes four bytes for each character that it is handed, so it gets a piece at a time.
fn input(text: impl AsRef<[u8]>) -> impl BufRead {
    BufReader::new(Cursor::new(text).chain(LAST_BREAK.as_bytes()))
}

/// Each `!` that, if it starts a tag, has a comma after that tag with no blank between.
fn tags_before_commas(text: &str) -> Vec<usize> {
    let (mut tags, mut rest) = (Vec::new(), text);
    while let Some(start) = memchr(b'!', rest.as_bytes()) {
        let word;
        let length = rest[start..].find(is_space);
        (word, rest) = rest[start..].split_at(length.unwrap_or(rest.len() - start));
        // A comma between `!<` and `>` is part of the tag.
        let (comma, after_verbatim) = (word.rfind(','), word.rfind(">,"));
        let has_comma = |&at: &usize| {
            Some(at) < if word[at..].starts_with("!<") { after_verbatim } else { comma }
        };
        let found = memchr_iter(b'!', word.as_bytes()).filter(has_comma);
        tags.extend(found.map(|at| range_in(text, word).start + at));
    }
    tags
}

fn colons_before_flow_signs(text: &str) -> Vec<usize> {
    let bytes = text.as_bytes();
    let is_one = |&at: &usize| matches!(bytes.get(at + 1), Some(b',' | b'[' | b']' | b'{' | b'}'));
    memchr_iter(b':', bytes).filter(is_one).collect()
}

/// Scans as far as it can, and also says whether that was to the end.
fn ends_of_plain_scalars(text: &[u8]) -> (Vec<usize>, bool) {
    let mut scanner = Scanner::new();
    scanner.set_encoding(Encoding::Utf8);
    scanner.set_input(input(text));
    let (mut ends, mut depth) = (Vec::new(), 0_usize);
    // The time for a token grows with the depth.
    while depth <= limits::NESTING
        && let Some(Ok(token)) = scanner.next()
    {
        match token.data {
            TokenData::FlowSequenceStart | TokenData::FlowMappingStart => depth += 1,
            TokenData::FlowSequenceEnd | TokenData::FlowMappingEnd => {
                depth = depth.saturating_sub(1);
            }
            TokenData::Scalar { style: ScalarStyle::Plain, .. } => {
                ends.push(token.end_mark.index as usize);
            }
            TokenData::StreamEnd => return (ends, true),
            _ => {}
        }
    }
    (ends, false)
}
