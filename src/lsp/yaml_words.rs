//! The scalars of half-typed YAML, and the key that each lies under, judged from indentation and brackets.

use std::ops::Range;

pub struct Word {
    /// With its quotes, if it has any.
    pub range: Range<usize>,
    pub part: Part,
    /// The position of the key whose value it is, or lies in. Lists between the two do not count.
    pub parent: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// Also a word that stands where a key would, and has no colon yet.
    Key,
    Value,
    /// In a list, where it may yet become a key.
    Item,
}

/// A key of the block style, whose value is still going on.
struct Block {
    column: usize,
    key: usize,
}

/// An open bracket.
struct Flow {
    is_map: bool,
    /// The key of the entry being read.
    key: Option<usize>,
}

#[derive(Default)]
struct Scanner {
    words: Vec<Word>,
    blocks: Vec<Block>,
    flows: Vec<Flow>,
    /// Whether the lines under the last key are a `|` or `>` text.
    is_in_text: bool,
}

const BLANKS: [char; 2] = [' ', '\t'];
const FLOW_MARKS: [char; 5] = [',', '[', ']', '{', '}'];

pub fn scan(text: &str) -> Vec<Word> {
    let mut scanner = Scanner::default();
    let mut start = 0;
    for line in text.split(['\n', '\r']) {
        scanner.line(line, start);
        start += line.len() + 1;
    }
    scanner.words
}

impl Scanner {
    fn line(&mut self, line: &str, start: usize) {
        let mut rest = line.trim_start_matches(BLANKS);
        let is_nested = self.blocks.last().is_none_or(|it| line.len() - rest.len() > it.column);
        if rest.is_empty() || rest.starts_with('#') || self.is_in_text && is_nested {
            return;
        }
        self.is_in_text = false;
        // A line that is not under the last key ends the brackets that were left open there.
        if !is_nested && !rest.starts_with([']', '}']) {
            self.flows.clear();
        }
        let mut in_block = Part::Key;
        while !rest.is_empty() && !rest.starts_with('#') {
            let column = line.len() - rest.len();
            let length = self
                .mark(rest, column, &mut in_block)
                .unwrap_or_else(|| self.scalar(rest, start + column, column, &mut in_block));
            rest = rest[length..].trim_start_matches(BLANKS);
        }
    }

    /// Reads what is no scalar, and returns its length. `in_block` is what a bare word would be.
    fn mark(&mut self, rest: &str, column: usize, in_block: &mut Part) -> Option<usize> {
        let is_block = self.flows.is_empty();
        match rest.as_bytes()[0] {
            b'-' if is_block && is_break(&rest[1..]) => {
                // A list may stand in the column of its own key.
                self.close_blocks_from(column + 1);
                *in_block = Part::Item;
            }
            b'|' | b'>' if is_block => {
                self.is_in_text = true;
                return Some(rest.len());
            }
            b'&' | b'!' => {
                let ends = |c| BLANKS.contains(&c) || FLOW_MARKS.contains(&c);
                return Some(rest.find(ends).unwrap_or(rest.len()));
            }
            bracket @ (b'{' | b'[') => self.flows.push(Flow { is_map: bracket == b'{', key: None }),
            b'}' | b']' => drop(self.flows.pop()),
            b',' => self.flows.last_mut()?.key = None,
            _ => return None,
        }
        Some(1)
    }

    /// Reads a scalar with any colon after it, and returns their length.
    fn scalar(&mut self, rest: &str, start: usize, column: usize, in_block: &mut Part) -> usize {
        let length = quoted_length(rest).unwrap_or_else(|| self.plain_length(rest));
        let after_colon = rest[length..].trim_start_matches(BLANKS).strip_prefix(':');
        let part = match self.flows.last() {
            _ if after_colon.is_some() => Part::Key,
            Some(Flow { key: Some(_), .. }) => Part::Value,
            Some(Flow { is_map: true, .. }) => Part::Key,
            Some(_) => Part::Item,
            None => *in_block,
        };
        if part == Part::Key {
            match self.flows.last_mut() {
                Some(flow) => flow.key = None,
                None => self.close_blocks_from(column),
            }
        }
        let in_flow = self.flows.iter().rev().find_map(|flow| flow.key);
        let parent = in_flow.or(self.blocks.last().map(|block| block.key));
        let key = self.words.len();
        self.words.push(Word { range: start..start + length, part, parent });
        let Some(after_colon) = after_colon else { return length };
        match self.flows.last_mut() {
            Some(flow) => flow.key = Some(key),
            None => self.blocks.push(Block { column, key }),
        }
        *in_block = Part::Value;
        rest.len() - after_colon.len()
    }

    fn plain_length(&self, rest: &str) -> usize {
        let ends_flow = |text: &str| !self.flows.is_empty() && text.starts_with(FLOW_MARKS);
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

/// A quote that is not closed takes the rest of its line.
fn quoted_length(rest: &str) -> Option<usize> {
    let quote = rest.bytes().next().filter(|first| b"\"'".contains(first))?;
    let mut bytes = rest.bytes().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        let is_escape = match quote {
            b'"' => byte == b'\\',
            _ => rest.as_bytes()[at..].starts_with(b"''"),
        };
        if is_escape {
            bytes.next();
        } else if byte == quote {
            return Some(at + 1);
        }
    }
    Some(rest.len())
}
