//! The coarse structure of any text: where statements end, and how deep they nest.
//!
//! pest recurses without a limit and a stack overflow cannot be caught, so depth is measured here,
//! in a plain loop, before it runs.

use std::ops::Range;

use super::ast::DECLARATION_KEYWORDS;
use super::lexer::{Lexer, Token, TokenKind};
use crate::limits;

/// One statement or declaration.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub range: Range<usize>,
    /// Offsets of the brackets that are still open where the text ends.
    pub unclosed: Vec<usize>,
    /// Where nesting first goes past the limit.
    pub too_deep: Option<usize>,
    pub tokens: usize,
}

/// Cuts a file into its top-level declarations.
pub fn declarations(text: &str) -> impl Iterator<Item = Stretch> {
    let mut position = 0;
    let starts_one = |token: &Token| !token.is_trivia() && token.kind != TokenKind::Comma;
    std::iter::from_fn(move || {
        let first = Lexer::new(text, position).find(starts_one)?;
        let mut extent = statement(text, first);
        if !extent.unclosed.is_empty() || extent.too_deep.is_some() {
            // An open bracket must not swallow the declarations that follow.
            extent = statement(&text[..next_declaration(text, first.end())], first);
        }
        position = extent.range.end;
        Some(extent)
    })
}

/// The start of the next unindented line that looks like a declaration.
fn next_declaration(text: &str, from: usize) -> usize {
    let mut line_starts = text[from..].match_indices('\n').map(|(at, _)| from + at + 1);
    let looks_like_one = |&start: &usize| {
        DECLARATION_KEYWORDS.iter().any(|keyword| {
            let rest = text[start..].strip_prefix(keyword);
            rest.is_some_and(|rest| rest.starts_with(' ') && !rest.starts_with(" ="))
        })
    };
    line_starts.find(looks_like_one).unwrap_or(text.len())
}

/// Measures the statement that begins with `first`. One that is too deep runs to the end of `text`.
fn statement(text: &str, first: Token) -> Stretch {
    let mut lexer = Lexer::new(text, first.start);
    let mut commas = OwnCommas::of(first, Lexer::new(text, first.end()).next());
    let mut open: Vec<usize> = Vec::new();
    let (mut previous, mut tokens) = (first, 0);
    while let Some(token) = lexer.next() {
        let mut depth = open.len();
        match token.kind {
            TokenKind::Comment => continue,
            TokenKind::Newline if !open.is_empty() || previous.kind == TokenKind::Comma => continue,
            TokenKind::Newline if lexer.continues_with_else() => {
                previous = lexer.find(|token| !token.is_trivia()).unwrap_or(previous);
                continue;
            }
            TokenKind::Newline => break,
            TokenKind::Comma if open.is_empty() && !commas.take() => break,
            TokenKind::Word if token.text == "in" => commas.end_variables(),
            TokenKind::Open(_) => {
                open.push(token.start);
                depth += 1;
            }
            TokenKind::Close(opener) => {
                match open.iter().rposition(|&at| text.as_bytes()[at] == opener) {
                    Some(matching) => open.truncate(matching),
                    None if opener == b'{' && token.start > first.start => {
                        open.clear();
                        break;
                    }
                    None => {}
                }
            }
            TokenKind::String { depth: inner, .. } => depth += inner,
            _ => {}
        }
        if depth > limits::NESTING {
            let range = first.start..text.len();
            return Stretch { range, unclosed: open, too_deep: Some(token.start), tokens };
        }
        previous = token;
        tokens += 1;
    }
    Stretch { range: first.start..previous.end(), unclosed: open, too_deep: None, tokens }
}

/// The commas that belong to a statement instead of ending it.
#[derive(Clone, Copy)]
pub enum OwnCommas {
    None,
    /// The comma before the message of `assert`.
    One,
    /// The commas between the variables of `for`.
    UntilIn,
}

impl OwnCommas {
    pub fn of(first: Token, second: Option<Token>) -> Self {
        let is_key = second.is_some_and(|token| matches!(token.text, "=" | "." | ":" | "{"));
        match first.text {
            "assert" if !is_key => Self::One,
            "for" if !is_key => Self::UntilIn,
            _ => Self::None,
        }
    }

    /// Whether the comma at hand is the statement's own.
    pub fn take(&mut self) -> bool {
        let taken = !matches!(self, Self::None);
        if let Self::One = self {
            *self = Self::None;
        }
        taken
    }

    pub fn end_variables(&mut self) {
        if let Self::UntilIn = self {
            *self = Self::None;
        }
    }
}

/// The innermost statement, or entry of a map, that holds `offset`. `text` is one declaration.
pub fn statement_at(text: &str, offset: usize) -> Range<usize> {
    let mut found = 0..text.len();
    'descend: loop {
        let inside = &text[..found.end];
        let mut lexer = Lexer::new(inside, found.start);
        while let Some(brace) = lexer.find(|token| token.kind == TokenKind::Open(b'{')) {
            let mut position = brace.end();
            while let Some(first) = Lexer::new(inside, position).find(|token| !token.is_trivia()) {
                if first.start > offset {
                    return found;
                }
                position = first.end();
                if first.kind == TokenKind::Close(b'{') {
                    break;
                }
                if first.kind == TokenKind::Comma && first.start < offset {
                    continue;
                }
                let range = match first.kind {
                    TokenKind::Comma => first.range(),
                    _ => statement(inside, first).range,
                };
                // An error about something missing lies just past the statement.
                let next =
                    Lexer::new(inside, range.end).find(|token| token.kind != TokenKind::Comment);
                let is_open = |next: &Token| {
                    next.kind == TokenKind::Newline
                        && innermost_open(&inside[range.clone()]).is_some()
                };
                let closer = || Lexer::new(inside, range.end).find(|token| !token.is_trivia());
                let reach = next.filter(|next| !is_open(next)).or_else(closer);
                if offset <= reach.map_or(inside.len(), |token| token.start) {
                    found = range;
                    continue 'descend;
                }
                position = range.end;
            }
            lexer = Lexer::new(inside, position);
        }
        return found;
    }
}

/// The last bracket of `text` that nothing closes.
pub fn innermost_open(text: &str) -> Option<Token<'_>> {
    let mut open = Vec::new();
    for token in Lexer::new(text, 0) {
        match token.kind {
            TokenKind::Open(_) => open.push(token),
            TokenKind::Close(_) => drop(open.pop()),
            _ => {}
        }
    }
    open.pop()
}
