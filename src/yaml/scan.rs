//! Scans YAML that may be half typed or broken, line by line. No fault in it stops the scan: which
//! key a scalar lies under is judged from indentation and brackets alone.

use std::ops::Range;

use super::token::quoted_length;
use crate::text::{BLANKS, range_in};
use crate::words::is_identifier;

/// A line that is neither blank, nor a comment, nor part of a `|` or `>` text.
pub struct ScannedLine<'a> {
    /// The column of what follows any `- `.
    pub(super) column: usize,
    pub is_item: bool,
    /// The name that the line starts with, if a colon follows that.
    pub key: Option<&'a str>,
    /// What follows the key, or else the whole line, without its comment.
    pub value: &'a str,
    pub words: Vec<Word>,
}

/// A scalar.
pub struct Word {
    /// Its place in the text, with its quotes if it has any.
    pub range: Range<usize>,
    pub kind: WordKind,
    /// The key that it lies under, as a position among all words. Lists between the two do not count.
    pub parent: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum WordKind {
    /// A key, or a word that stands where a key would and has no colon yet.
    #[default]
    Key,
    Value,
    /// An item of a list, which may yet become a key.
    Item,
}

/// A key of the block style, whose value is still going on.
struct OpenKey {
    column: usize,
    key: usize,
}

/// An open bracket.
struct Flow {
    is_map: bool,
    /// The key that the bracket lies under.
    parent: Option<usize>,
    /// The key of the entry being read.
    key: Option<usize>,
}

#[derive(Default)]
struct Scanner<'a> {
    text: &'a str,
    word_count: usize,
    blocks: Vec<OpenKey>,
    flows: Vec<Flow>,
    /// What a word outside brackets would be at this point of the line.
    bare_kind: WordKind,
    /// The column of the last `- `.
    dash_column: usize,
    /// The lines that are indented beyond this column are a `|` or `>` text.
    text_is_under: Option<usize>,
}

const FLOW_SIGNS: [char; 5] = [',', '[', ']', '{', '}'];

pub fn scan(text: &str) -> impl Iterator<Item = ScannedLine<'_>> {
    let mut scanner = Scanner { text, ..Scanner::default() };
    text.split(['\n', '\r']).filter_map(move |line| scanner.line(line))
}

impl<'a> ScannedLine<'a> {
    fn new(indent: usize, code: &'a str, words: Vec<Word>) -> Self {
        let item = code.strip_prefix("- ").map(str::trim_start);
        let rest = item.unwrap_or(code);
        // A blank that is missing after the colon is one of the slips that break a file.
        let pair = rest.split_once(':').and_then(|(key, value)| {
            let key = key.strip_prefix('{').unwrap_or(key).trim().trim_matches(['"', '\'']);
            is_identifier(&key.replace('-', "_")).then_some((key, value.trim_start()))
        });
        Self {
            column: indent + code.len() - rest.len(),
            is_item: item.is_some(),
            key: pair.map(|(key, _)| key),
            value: pair.map_or(rest, |(_, value)| value),
            words,
        }
    }
}

impl<'a> Scanner<'a> {
    fn line(&mut self, line: &'a str) -> Option<ScannedLine<'a>> {
        let mut rest = line.trim_start_matches(BLANKS);
        let indent = line.len() - rest.len();
        let is_text = self.text_is_under.is_some_and(|column| indent > column);
        if rest.is_empty() || rest.starts_with('#') || is_text {
            return None;
        }
        (self.text_is_under, self.bare_kind) = (None, WordKind::Key);
        // A line that is not under the last key ends the brackets that were left open there.
        let is_under_key = self.blocks.last().is_none_or(|block| indent > block.column);
        if !is_under_key && !rest.starts_with([']', '}']) {
            self.flows.clear();
        }
        let (mut words, mut end) = (Vec::new(), indent);
        while !rest.is_empty() {
            let column = line.len() - rest.len();
            // Only after a blank does a `#` start a comment.
            if rest.starts_with('#') && column > end {
                break;
            }
            let length = self.punctuation(rest, column);
            end = column + length.unwrap_or_else(|| self.scalar(rest, column, &mut words));
            rest = line[end..].trim_start_matches(BLANKS);
        }
        Some(ScannedLine::new(indent, &line[indent..end], words))
    }

    /// Reads what is no scalar, and returns its length.
    fn punctuation(&mut self, rest: &str, column: usize) -> Option<usize> {
        let is_block = self.flows.is_empty();
        match rest.as_bytes()[0] {
            b'-' if is_block && is_break(&rest[1..]) => {
                // A list may stand in the column of its own key.
                self.close_blocks_from(column + 1);
                self.dash_column = column;
                self.bare_kind = WordKind::Item;
            }
            b'|' | b'>' if is_block && is_break(rest[1..].trim_start_matches(is_indicator)) => {
                let key = self.blocks.last().filter(|_| self.bare_kind != WordKind::Item);
                self.text_is_under = Some(key.map_or(self.dash_column, |key| key.column));
                return Some(rest.find(BLANKS).unwrap_or(rest.len()));
            }
            b'&' | b'!' => {
                let ends = |c| BLANKS.contains(&c) || FLOW_SIGNS.contains(&c);
                return Some(rest.find(ends).unwrap_or(rest.len()));
            }
            bracket @ (b'{' | b'[') => {
                self.flows.push(Flow { is_map: bracket == b'{', parent: self.parent(), key: None })
            }
            b'}' | b']' => drop(self.flows.pop()),
            b',' => self.flows.last_mut()?.key = None,
            _ => return None,
        }
        Some(1)
    }

    /// Adds a scalar to `words`, and returns its length with that of any colon after it.
    fn scalar(&mut self, rest: &str, column: usize, words: &mut Vec<Word>) -> usize {
        let is_quoted = rest.starts_with(['"', '\'']);
        let length = if is_quoted { quoted_length(rest) } else { self.plain_length(rest) };
        let after_colon = rest[length..].trim_start_matches(BLANKS).strip_prefix(':');
        let kind = match self.flows.last() {
            _ if after_colon.is_some() => WordKind::Key,
            Some(Flow { key: Some(_), .. }) => WordKind::Value,
            Some(Flow { is_map: true, .. }) => WordKind::Key,
            Some(_) => WordKind::Item,
            None => self.bare_kind,
        };
        if kind == WordKind::Key {
            match self.flows.last_mut() {
                Some(flow) => flow.key = None,
                None => self.close_blocks_from(column),
            }
        }
        let range = range_in(self.text, &rest[..length]);
        words.push(Word { range, kind, parent: self.parent() });
        let key = self.word_count;
        self.word_count += 1;
        let Some(after_colon) = after_colon else { return length };
        match self.flows.last_mut() {
            Some(flow) => flow.key = Some(key),
            None => self.blocks.push(OpenKey { column, key }),
        }
        self.bare_kind = WordKind::Value;
        rest.len() - after_colon.len()
    }

    /// The key whose value is being read.
    fn parent(&self) -> Option<usize> {
        match self.flows.last() {
            Some(flow) => flow.key.or(flow.parent),
            None => self.blocks.last().map(|block| block.key),
        }
    }

    fn plain_length(&self, rest: &str) -> usize {
        let ends_flow = |text: &str| !self.flows.is_empty() && text.starts_with(FLOW_SIGNS);
        let ends = |&(at, c): &(usize, char)| match c {
            ':' => is_break(&rest[at + 1..]) || ends_flow(&rest[at + 1..]),
            '#' => rest[..at].ends_with(BLANKS),
            _ => ends_flow(&rest[at..]),
        };
        let end = rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at);
        rest[..end].trim_end_matches(BLANKS).len()
    }

    fn close_blocks_from(&mut self, column: usize) {
        while self.blocks.pop_if(|block| block.column >= column).is_some() {}
    }
}

fn is_break(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with(BLANKS)
}

/// Whether a character may follow the `|` or `>` that opens a text.
fn is_indicator(character: char) -> bool {
    matches!(character, '+' | '-' | '1'..='9')
}
