//! Parses one declaration, carrying on after errors.
//!
//! The grammar is strict. After an error the statement at fault is blanked out, which keeps every
//! offset, and the declaration is parsed again; so one run reports each broken statement.

use std::borrow::Cow;
use std::ops::Range;

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};

use super::builder::{Builder, next};
use super::grammar::{Grammar, Rule};
use super::lexer::{Lexer, Token, TokenKind};
use super::outline::{self, Stretch};
use super::{ast, expected};
use crate::diagnostic::Findings;
use crate::limits;
use crate::text::{FileId, Span};

/// Each repair parses the declaration again, so their number is bounded.
const MOST_REPAIRS: usize = 20;

pub fn declaration(
    file: FileId,
    text: &str,
    extent: &Stretch,
    tree: &mut ast::File,
    findings: &mut Findings,
) {
    let whole = Span::new(file, extent.range.clone());
    let mut builder = Builder { whole, findings };
    let mut text = Cow::Borrowed(&text[extent.range.clone()]);
    if is_past_a_limit(&text, extent, &mut builder) {
        return lose(&text, 0..text.len(), whole, tree);
    }
    close_braces(&mut text, extent, &mut builder, tree);
    for _ in 0..MOST_REPAIRS {
        let error = match Grammar::parse(Rule::unit, &text) {
            Ok(mut pairs) => return tree.declarations.push(builder.declaration(next(&mut pairs))),
            Err(error) => error,
        };
        let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
        let wanted = match error.variant {
            ErrorVariant::ParsingError { positives, .. } => positives,
            ErrorVariant::CustomError { .. } => Vec::new(),
        };
        if expected::report_bare_template(&text, offset, &mut builder).is_some() {
            break;
        }
        let faulty = outline::statement_at(&text, offset);
        expected::report(&text, offset, faulty.clone(), &wanted, &mut builder);
        if faulty.start == 0 {
            break;
        }
        lose(&text, faulty.clone(), builder.span_of(faulty.clone()), tree);
        blank_out(text.to_mut(), faulty);
    }
    lose(&text, 0..text.len(), whole, tree);
}

/// Reports a declaration that is too deep or too long for the parser.
fn is_past_a_limit(text: &str, extent: &Stretch, builder: &mut Builder) -> bool {
    let (depth, tokens) = (limits::NESTING, limits::DECLARATION_TOKENS);
    if let Some(offset) = extent.too_deep {
        let bracket = Span::new(builder.whole.file, offset..offset + 1);
        let message = format!("brackets nest past the limit of {depth} levels");
        builder.excess(bracket, message).help("move a part into a `let` or a profile");
    } else if extent.tokens > tokens {
        let first = builder.span_of(0..Lexer::new(text, 0).next().map_or(0, |token| token.end()));
        let message = format!("this declaration is past the limit of {tokens} tokens");
        builder.excess(first, message).help("split it into several");
    }
    extent.too_deep.is_some() || extent.tokens > tokens
}

/// Supplies the braces that a half-typed declaration lacks. Other brackets fail their statement.
fn close_braces(
    text: &mut Cow<str>,
    extent: &Stretch,
    builder: &mut Builder,
    tree: &mut ast::File,
) {
    let offsets = extent.unclosed.iter().map(|offset| offset - extent.range.start);
    let braces: Vec<usize> = offsets.take_while(|&at| text.as_bytes()[at] == b'{').collect();
    let Some(&last) = braces.last() else { return };
    let opener = builder.span_of(last..last + 1);
    // An unclosed string hides the closer on its line, and is reported in its own right.
    let is_unclosed = |token: Token| matches!(token.kind, TokenKind::String { closed: false, .. });
    if !Lexer::new(text, 0).any(is_unclosed) {
        let help = "add the missing `}`, here or in a block inside it";
        builder.error(opener, "this `{` is never closed").help(help);
    }
    tree.lost.push(opener);
    text.to_mut().push_str(&"\n}".repeat(braces.len()));
}

fn lose(text: &str, range: Range<usize>, span: Span, tree: &mut ast::File) {
    tree.lost.push(span);
    let second = Lexer::new(&text[range], 0).nth(1);
    let name =
        second.filter(|token| matches!(token.kind, TokenKind::Word | TokenKind::String { .. }));
    tree.lost_names.extend(name.map(|token| token.text.trim_matches(['"', '\'']).into()));
}

/// Overwrites a statement, and the comma that ends it, with spaces.
fn blank_out(text: &mut String, mut range: Range<usize>) {
    let comma = Lexer::new(text, range.end).next().filter(|next| next.kind == TokenKind::Comma);
    range.end = comma.map_or(range.end, |comma| comma.end());
    text.replace_range(range.clone(), &" ".repeat(range.len()));
}
