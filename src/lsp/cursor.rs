//! Where the cursor stands, judged from the tokens before it, so that it works in half-typed text.

use std::ops::Range;

use super::frames::{self, BLOCK_DECLARATIONS, OpenBracket};
use crate::syntax::lexer::{Token, TokenKind, is_name_byte};

#[derive(Default)]
pub struct Cursor<'a> {
    /// The word that the cursor touches, or in a string the text between its quotes.
    pub word: Range<usize>,
    pub spot: Spot,
    /// The head of the enclosing declaration, such as `test t : s`; empty at the top level.
    pub head: Vec<Token<'a>>,
    /// The keys of the blocks around the cursor, then those before it in its statement.
    pub path: Vec<&'a str>,
    /// The words and dots just before the cursor in an expression: `context.` in `tp = context.pp`.
    pub owner: Vec<&'a str>,
    /// The loop variables, parameters and `let`s in scope.
    pub locals: Vec<&'a str>,
    /// Whether the statement removes its key, which then takes no value.
    pub is_in_unset: bool,
    /// Where the innermost block opens.
    pub block: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Spot {
    Declaration,
    /// `is_bare` at the very start of a statement, where a keyword may stand too.
    Key {
        is_bare: bool,
    },
    /// In the value of the key at `path`.
    Value,
    /// In a string that is, or is in, that value.
    Text,
    /// In a condition, an argument or the like.
    Expression,
    /// After `use`, where a profile or a test is named.
    Used,
    /// In the string after `use`.
    QuotedTest,
    Suite,
    Rule,
    ParamType,
    /// A comment, or a name that is being made up.
    #[default]
    Nothing,
}

/// The keys that a statement starts with, and the token after them.
fn leading_keys<'a, 't>(statement: &'t [Token<'a>]) -> (Vec<&'a str>, Option<&'t Token<'a>>) {
    let mut keys = Vec::new();
    for pair in statement.chunks(2) {
        keys.push(pair[0].text.trim_matches('"'));
        if pair.get(1).is_none_or(|next| next.text != ".") {
            return (keys, pair.get(1));
        }
    }
    (keys, None)
}

impl<'a> Cursor<'a> {
    pub fn at(text: &'a str, offset: usize) -> Self {
        let is_name = |c: char| u8::try_from(c).is_ok_and(is_name_byte);
        let start = text[..offset].trim_end_matches(is_name).len();
        let end = text.len() - text[offset..].trim_start_matches(is_name).len();
        let (frames, inside) = frames::before(text, start, offset);
        let mut cursor = Self { word: start..end, ..Self::default() };
        cursor.enter(&frames);
        let depth = frames.iter().rposition(OpenBracket::is_block).unwrap_or(0);
        cursor.block = frames[depth].opener.map_or(0, |opener| opener.start);
        cursor.spot = cursor.judge(&frames[depth].statement, depth + 1 < frames.len());
        let dotted = text[..start].rsplit(|c| !is_name(c) && c != '.').next().unwrap_or("");
        cursor.owner = dotted.split('.').filter(|key| !key.is_empty()).collect();
        match inside {
            Some(Token { kind: TokenKind::Comment, .. }) => cursor.spot = Spot::Nothing,
            Some(string) if is_in_braces(&text[string.start..offset]) => {
                cursor.spot = Spot::Expression;
            }
            Some(string) => {
                let is_closed = matches!(string.kind, TokenKind::String { closed: true, .. });
                cursor.word = string.start + 1..if is_closed { string.end() - 1 } else { offset };
                cursor.spot = match cursor.spot {
                    Spot::Value => Spot::Text,
                    Spot::Used => Spot::QuotedTest,
                    _ => Spot::Nothing,
                };
            }
            None => {}
        }
        cursor
    }

    /// Takes the declaration, the path and the locals from the blocks that are open.
    fn enter(&mut self, frames: &[OpenBracket<'a>]) {
        for (outer, inner) in frames.iter().zip(&frames[1..]).filter(|(_, it)| it.is_block()) {
            let (keys, next) = leading_keys(&outer.statement);
            match keys.first().copied().unwrap_or("") {
                keyword if self.head.is_empty() && BLOCK_DECLARATIONS.contains(&keyword) => {
                    self.head.clone_from(&outer.statement)
                }
                "for" if self.head.is_empty() => {
                    self.locals.extend(outer.words().skip(1).take_while(|word| *word != "in"))
                }
                "else" => {}
                _ if next.is_none_or(|next| next.text == "=") && !self.head.is_empty() => {
                    self.path.extend(keys)
                }
                _ => {}
            }
            self.locals.extend(&inner.locals);
        }
    }

    fn judge(&mut self, statement: &[Token<'a>], is_in_brackets: bool) -> Spot {
        let (keys, next) = leading_keys(statement);
        let (first, last) =
            (keys.first().copied().unwrap_or(""), statement.last().map_or("", |token| token.text));
        self.is_in_unset = first == "unset";
        let has_equals = statement.iter().any(|token| token.text == "=");
        if self.head.is_empty() {
            return match first {
                "" if !is_in_brackets => Spot::Declaration,
                "test" if last == ":" => Spot::Suite,
                "if" | "else" => Spot::Expression,
                "let" | "for" if has_equals || statement.iter().any(|token| token.text == "in") => {
                    Spot::Expression
                }
                _ => Spot::Nothing,
            };
        }
        let (spot, keys) = match (first, next.map(|token| token.text)) {
            (_, None) if !is_in_brackets && (statement.is_empty() || last == ".") => {
                (Spot::Key { is_bare: statement.is_empty() }, keys)
            }
            (_, Some("=" | "+=")) => (Spot::Value, keys),
            (_, Some(":")) => (Spot::ParamType, keys),
            ("use", None) => (Spot::Used, Vec::new()),
            ("allow", None) => (Spot::Rule, Vec::new()),
            ("unset", _) if statement.len() == 1 || last == "." => {
                (Spot::Key { is_bare: false }, leading_keys(&statement[1..]).0)
            }
            ("use" | "if" | "else" | "assert", _) => (Spot::Expression, Vec::new()),
            ("let", _) if has_equals => (Spot::Expression, Vec::new()),
            _ => (Spot::Nothing, Vec::new()),
        };
        self.path.extend(keys);
        spot
    }

    pub fn keyword(&self) -> &'a str {
        self.head.first().map_or("", |token| token.text)
    }
}

/// Whether the start of a string ends inside one of its expressions.
fn is_in_braces(string: &str) -> bool {
    string.starts_with('"')
        && string.replace("{{", "").chars().rfind(|c| "{}".contains(*c)) == Some('{')
}
