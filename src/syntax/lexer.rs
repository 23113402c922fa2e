//! Tokens of any text, valid or not, comments included.
//!
//! The grammar does not use them. They serve what must work without a successful parse: the
//! bound on nesting, recovery, completion, and the formatter's hold on comments.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Number,
    /// A whole string, with whatever is interpolated, and how deep that nests.
    String {
        closed: bool,
        depth: usize,
    },
    Comment,
    Newline,
    Comma,
    /// `(`, `[` or `{`.
    Open(u8),
    /// A closer, given as the opener that it matches.
    Close(u8),
    /// An operator, or any other character.
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }

    /// Whether it is a line break or a comment.
    pub fn is_trivia(&self) -> bool {
        matches!(self.kind, TokenKind::Newline | TokenKind::Comment)
    }
}

#[derive(Clone)]
pub struct Lexer<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, position: usize) -> Self {
        Self { text, position }
    }

    /// Whether the next token other than trivia is `else`, which carries a statement on.
    pub fn continues_with_else(&self) -> bool {
        self.clone().find(|token| !token.is_trivia()).is_some_and(|token| token.text == "else")
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let bytes = self.text.as_bytes();
        let start =
            self.position + run(&bytes[self.position..], |b| matches!(b, b' ' | b'\t' | b'\r'));
        let rest = &bytes[start..];
        let (kind, length) = match *rest {
            [] => return None,
            [b'\n', ..] => (TokenKind::Newline, 1),
            [b',', ..] => (TokenKind::Comma, 1),
            [b'#', ..] => (TokenKind::Comment, run(rest, |byte| byte != b'\n')),
            [opener @ (b'(' | b'[' | b'{'), ..] => (TokenKind::Open(opener), 1),
            [b')', ..] => (TokenKind::Close(b'('), 1),
            [b']', ..] => (TokenKind::Close(b'['), 1),
            [b'}', ..] => (TokenKind::Close(b'{'), 1),
            [b'"', ..] => string(rest),
            [b'\'', ..] => raw_string(rest),
            [b'0'..=b'9', ..] => (TokenKind::Number, number(rest)),
            [first, ..] if is_name_byte(first) => (TokenKind::Word, run(rest, is_name_byte)),
            [b'=' | b'!' | b'<' | b'>' | b'+', b'=', ..] | [b'/', b'/', ..] => {
                (TokenKind::Symbol, 2)
            }
            _ => (TokenKind::Symbol, self.text[start..].chars().next().map_or(1, char::len_utf8)),
        };
        self.position = start + length;
        Some(Token { kind, text: &self.text[start..self.position], start })
    }
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn run(bytes: &[u8], keep: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !keep(byte)).unwrap_or(bytes.len())
}

fn number(bytes: &[u8]) -> usize {
    let mut at = 0;
    loop {
        at += match bytes[at..] {
            [b'e' | b'E', b'+' | b'-', ..] | [b'.', b'0'..=b'9', ..] => 2,
            [byte, ..] if is_name_byte(byte) => 1,
            _ => return at,
        };
    }
}

fn raw_string(bytes: &[u8]) -> (TokenKind, usize) {
    let end = 1 + run(&bytes[1..], |byte| byte != b'\'' && byte != b'\n');
    let closed = bytes.get(end) == Some(&b'\'');
    (TokenKind::String { closed, depth: 0 }, end + usize::from(closed))
}

/// Measures a string without recursion. One that is not closed ends with its first line.
fn string(bytes: &[u8]) -> (TokenKind, usize) {
    let first_line = || run(bytes, |byte| byte != b'\n');
    // What is open inside the string: quotes and brackets. Empty in its own plain text.
    let mut open = Vec::new();
    let (mut at, mut depth) = (1, 0);
    while at < bytes.len() && depth <= 2 * crate::limits::NESTING {
        let rest = &bytes[at..];
        let in_text = open.last().is_none_or(|&last| last == b'"');
        at += 1;
        match (in_text, rest) {
            (true, [b'\n', ..]) => break,
            (true, [b'\\', b'u', b'{', ..]) => at += 2,
            (true, [b'\\', b'"' | b'\\', ..] | [b'{', b'{', ..]) => at += 1,
            (true, [b'"', ..]) if open.pop().is_none() => {
                return (TokenKind::String { closed: true, depth }, at);
            }
            (true, [b'{', ..]) => open.push(b'{'),
            (false, [b'\n', ..]) if matches!(open[..], [_] | [.., b'"', _]) => break,
            (false, [byte @ (b'"' | b'(' | b'[' | b'{'), ..]) => open.push(*byte),
            (false, [b')' | b']' | b'}', ..]) => drop(open.pop()),
            (false, [b'\'', ..]) => at += raw_string(rest).1 - 1,
            (false, [b'#', ..]) => at += run(rest, |byte| byte != b'\n') - 1,
            _ => {}
        }
        depth = depth.max(open.len());
    }
    (TokenKind::String { closed: false, depth }, first_line())
}
