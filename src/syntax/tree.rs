//! pest's pairs to declarations and statements.

use std::ops::Range;

use super::ast::{
    Binding, Block, Conditional, Declaration, Declarations, Definition, Expression, ExpressionKind,
    Loop, Name, RESERVED, Segment, SegmentKind, Statement, Test,
};
use super::grammar::Rule;
use crate::diagnostic::{Finding, Findings, code};
use crate::source::Span;
use crate::value::{Key, Value};

pub type Pair<'a> = pest::iterators::Pair<'a, Rule>;

/// Builds the tree of one declaration, refusing what the grammar lets through for a better message.
pub struct Builder<'a> {
    pub whole: Span,
    pub findings: &'a mut Findings,
}

/// The children of a pair, without its punctuation.
pub fn children(pair: Pair<'_>) -> impl Iterator<Item = Pair<'_>> {
    use Rule::{close_brace, close_bracket, close_paren, close_quote, comma, end, equals, for_in};
    pair.into_inner().filter(|child| {
        !matches!(
            child.as_rule(),
            equals | comma | end | for_in | close_brace | close_bracket | close_paren | close_quote
        )
    })
}

/// The next child, which the grammar guarantees.
pub fn next<'a>(pairs: &mut impl Iterator<Item = Pair<'a>>) -> Pair<'a> {
    pairs.next().expect("the grammar requires this part")
}

impl Builder<'_> {
    /// A range of the declaration as a span of the file. Braces that recovery added lie outside.
    pub fn span_in(whole: Span, range: Range<usize>) -> Span {
        let shift = |offset: usize| (whole.start() + offset).min(whole.end());
        Span::new(whole.file, shift(range.start)..shift(range.end))
    }

    pub fn span_of(&self, range: Range<usize>) -> Span {
        Self::span_in(self.whole, range)
    }

    pub fn span(&self, pair: &Pair) -> Span {
        let span = pair.as_span();
        self.span_of(span.start()..span.end())
    }

    #[track_caller]
    pub fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Finding {
        self.findings.error(code::SYNTAX_ERROR, span, message)
    }

    pub fn declaration(&mut self, pair: Pair) -> Declaration {
        match pair.as_rule() {
            Rule::project => {
                let start = pair.as_span().start();
                let name = Name {
                    text: "project".into(),
                    span: self.span_of(start..start + "project".len()),
                };
                let body = self.block(next(&mut children(pair)));
                Declaration::Project(Definition { name, parameters: Vec::new(), body })
            }
            Rule::model => Declaration::Model(self.definition(pair)),
            Rule::list => Declaration::List(self.definition(pair)),
            Rule::suite => Declaration::Suite(self.definition(pair)),
            Rule::profile => Declaration::Profile(self.definition(pair)),
            Rule::test => Declaration::Test(self.test(pair)),
            Rule::binding => Declaration::Let(self.binding(pair)),
            Rule::repeat => Declaration::For(self.repeat(pair)),
            _ => Declaration::If(self.conditional(pair, Self::declarations)),
        }
    }

    fn declarations(&mut self, pair: Pair) -> Declarations {
        let span = self.span(&pair);
        Declarations {
            declarations: children(pair).map(|child| self.declaration(child)).collect(),
            span,
        }
    }

    fn definition(&mut self, pair: Pair) -> Definition {
        let mut parts = children(pair).peekable();
        let name = self.new_name(&next(&mut parts));
        let parameters = parts.next_if(|part| part.as_rule() == Rule::parameters);
        let parameters = parameters.into_iter().flat_map(children);
        let parameters = parameters.map(|parameter| self.new_name(&parameter)).collect();
        Definition { name, parameters, body: self.block(next(&mut parts)) }
    }

    fn test(&mut self, pair: Pair) -> Test {
        let mut parts = children(pair).peekable();
        let name = next(&mut parts);
        let name = match name.as_rule() {
            Rule::name => Expression {
                kind: ExpressionKind::Scalar(name.as_str().into()),
                span: self.span(&name),
            },
            _ => self.primary(name),
        };
        let suite = parts.next_if(|part| part.as_rule() == Rule::name).map(|part| self.name(&part));
        Test { name, suite, body: self.block(next(&mut parts)) }
    }

    fn repeat(&mut self, pair: Pair) -> Loop {
        let mut parts = children(pair).peekable();
        let mut variables = Vec::new();
        while let Some(variable) = parts.next_if(|part| part.as_rule() == Rule::name) {
            variables.push(self.new_name(&variable));
        }
        let rows = self.expression(next(&mut parts));
        Loop { variables, rows, body: self.declarations(next(&mut parts)) }
    }

    fn conditional<Body>(
        &mut self,
        pair: Pair,
        body: fn(&mut Self, Pair) -> Body,
    ) -> Conditional<Body> {
        let mut conditional = Conditional { arms: Vec::new(), otherwise: None };
        let mut parts = children(pair);
        while let Some(part) = parts.next() {
            if part.as_rule() == Rule::expression {
                conditional.arms.push((self.expression(part), body(self, next(&mut parts))));
            } else {
                conditional.otherwise = Some(body(self, part));
            }
        }
        conditional
    }

    fn binding(&mut self, pair: Pair) -> Binding {
        let mut parts = children(pair);
        Binding { name: self.new_name(&next(&mut parts)), value: self.expression(next(&mut parts)) }
    }

    fn block(&mut self, pair: Pair) -> Block {
        let span = self.span(&pair);
        Block { statements: children(pair).map(|child| self.statement(child)).collect(), span }
    }

    pub fn statement(&mut self, pair: Pair) -> Statement {
        match pair.as_rule() {
            Rule::setting => self.setting(pair),
            Rule::binding => Statement::Let(self.binding(pair)),
            Rule::branch => Statement::If(Box::new(self.conditional(pair, Self::block))),
            Rule::remove => {
                Statement::Unset { path: children(pair).map(|key| self.segment(key)).collect() }
            }
            Rule::apply => {
                let mut parts = children(pair);
                let profile = self.name(&next(&mut parts));
                let arguments =
                    parts.flat_map(children).map(|part| self.expression(part)).collect();
                Statement::Use { profile, arguments }
            }
            Rule::assertion => {
                let mut parts = children(pair);
                let condition = self.expression(next(&mut parts));
                Statement::Assert {
                    condition,
                    message: Box::new(self.expression(next(&mut parts))),
                }
            }
            _ => {
                let mut parts = children(pair);
                let rule = self.name(&next(&mut parts));
                Statement::Allow { rule, reason: self.primary(next(&mut parts.flat_map(children))) }
            }
        }
    }

    fn setting(&mut self, pair: Pair) -> Statement {
        let mut parts = children(pair);
        let mut path = vec![self.segment(next(&mut parts))];
        let mut last = next(&mut parts);
        for part in parts {
            path.push(self.segment(std::mem::replace(&mut last, part)));
        }
        let path = path.into();
        match last.as_rule() {
            Rule::expression => Statement::Set { path, value: self.expression(last) },
            Rule::block => Statement::Within { path, body: self.block(last) },
            _ => Statement::Declare { path, kind: self.name(&last) },
        }
    }

    pub fn segment(&mut self, pair: Pair) -> Segment {
        let span = self.span(&pair);
        if pair.as_rule() == Rule::name {
            return Segment { kind: SegmentKind::Word(pair.as_str().into()), span };
        }
        let expression = self.primary(pair);
        let kind = match expression.kind {
            ExpressionKind::Scalar(Value::Str(text)) => SegmentKind::Quoted(text.as_str().into()),
            ExpressionKind::Scalar(Value::Int(number)) => SegmentKind::Quoted(Key::Int(number)),
            _ => SegmentKind::Computed(Box::new(expression)),
        };
        Segment { kind, span }
    }

    pub fn name(&self, pair: &Pair) -> Name {
        Name { text: pair.as_str().into(), span: self.span(pair) }
    }

    /// A name that is being declared.
    fn new_name(&mut self, pair: &Pair) -> Name {
        let name = self.name(pair);
        if RESERVED.contains(&name.text.as_str()) {
            self.error(name.span, format!("`{}` is a word of the language, not a name", name.text))
                .help("choose another name");
        }
        name
    }
}
