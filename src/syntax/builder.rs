//! What every part of a tree needs as it is made from pest's pairs: spans, names and errors.

use std::ops::Range;

use super::ast::Name;
use super::grammar::Rule;
use crate::diagnostic::{Finding, Findings, code};
use crate::text::Span;

pub type PestPair<'a> = pest::iterators::Pair<'a, Rule>;

/// Builds the tree of one declaration, refusing what the grammar lets through for a better message.
pub struct Builder<'a> {
    pub whole: Span,
    pub findings: &'a mut Findings,
}

/// The children of a pair, without its punctuation.
pub fn children(pair: PestPair<'_>) -> impl Iterator<Item = PestPair<'_>> {
    use Rule::{close_brace, close_bracket, close_paren, close_quote, comma, end, equals, for_in};
    pair.into_inner().filter(|child| {
        !matches!(
            child.as_rule(),
            equals | comma | end | for_in | close_brace | close_bracket | close_paren | close_quote
        )
    })
}

/// The next child, which the grammar guarantees.
pub fn next<'a>(pairs: &mut impl Iterator<Item = PestPair<'a>>) -> PestPair<'a> {
    pairs.next().expect("the grammar requires this part")
}

impl Builder<'_> {
    /// A range of the declaration as a span of the file. Braces that recovery added lie outside.
    pub fn span_of(&self, range: Range<usize>) -> Span {
        let shift = |offset: usize| (self.whole.start() + offset).min(self.whole.end());
        Span::new(self.whole.file, shift(range.start)..shift(range.end))
    }

    pub fn span(&self, pair: &PestPair) -> Span {
        let span = pair.as_span();
        self.span_of(span.start()..span.end())
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Finding {
        self.findings.error(code::SYNTAX_ERROR, span, message)
    }

    pub fn excess(&mut self, span: Span, message: String) -> &mut Finding {
        self.findings.error(code::LIMIT_EXCEEDED, span, message)
    }

    pub fn name(&self, pair: &PestPair) -> Name {
        Name { text: pair.as_str().into(), span: self.span(pair) }
    }
}
