//! pest's pairs to expressions: precedence, numbers and strings.

use std::iter::Peekable;

use itertools::Itertools;

use super::ast::{
    Expression, ExpressionKind as Kind, Operator, RESERVED, Segment, SegmentKind, Step,
};
use super::builder::{Builder, PestPair, children, next};
use super::grammar::Rule;
use crate::limits;
use crate::text::Span;
use crate::value::{Key, Value};
use crate::words::excerpt;

type Operands<'a> = Peekable<pest::iterators::Pairs<'a, Rule>>;

/// Python's precedence, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Choice,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Sign,
}

impl Precedence {
    fn of(operator: Operator) -> Self {
        use Operator as O;
        match operator {
            O::Or => Self::Or,
            O::And => Self::And,
            O::Add | O::Subtract => Self::Sum,
            O::Multiply | O::Divide | O::FloorDivide | O::Remainder => Self::Product,
            _ => Self::Comparison,
        }
    }
}

fn peek_operator(parts: &mut Operands) -> Option<Operator> {
    let spelling = parts.peek().filter(|part| part.as_rule() == Rule::infix)?.as_str();
    if spelling.starts_with("not") { Some(Operator::NotIn) } else { spelling.parse().ok() }
}

impl Builder<'_> {
    pub fn expression(&mut self, pair: PestPair) -> Expression {
        let span = self.span(&pair);
        let parts = &mut pair.into_inner().peekable();
        let mut arms = Vec::new();
        let mut value = self.binary(parts, Precedence::Choice, 0);
        while let Some(keyword) = parts.next() {
            let condition = self.binary(parts, Precedence::Choice, 0);
            if keyword.as_str() != "if" || parts.next().is_none_or(|next| next.as_str() != "else") {
                self.error(span, "`if` and `else` do not pair up in this value")
                    .help("write `a if condition else b`");
                return Expression { kind: Kind::Invalid, span };
            }
            arms.push((condition, value));
            value = self.binary(parts, Precedence::Choice, 0);
        }
        if arms.is_empty() {
            return value;
        }
        Expression { kind: Kind::Choice(arms.into(), Box::new(value)), span }
    }

    /// Takes an operand and the operators that bind tighter than `floor`.
    fn binary(&mut self, parts: &mut Operands, floor: Precedence, prefixes: usize) -> Expression {
        let mut left = self.unary(parts, floor, prefixes);
        while let Some(level) =
            peek_operator(parts).map(Precedence::of).filter(|&level| level > floor)
        {
            let mut rest = Vec::new();
            let mut span = left.span;
            while let Some(operator) =
                peek_operator(parts).filter(|&next| Precedence::of(next) == level)
            {
                parts.next();
                let operand = self.binary(parts, level, prefixes);
                span = span.to(operand.span);
                rest.push((operator, operand));
            }
            let kind = if level == Precedence::Comparison && rest.len() > 1 {
                self.error(span, "comparisons do not chain").help("write `a < b and b < c`");
                Kind::Invalid
            } else {
                Kind::Chain(Box::new(left), rest.into())
            };
            left = Expression { kind, span };
        }
        left
    }

    fn unary(&mut self, parts: &mut Operands, floor: Precedence, prefixes: usize) -> Expression {
        let is_prefix = |part: &PestPair| part.as_rule() == Rule::prefix;
        let Some(prefix) = parts.next_if(is_prefix) else { return self.operand(parts) };
        let start = self.span(&prefix);
        if prefixes == limits::NESTING {
            let message = format!("operators nest past the limit of {} levels", limits::NESTING);
            self.excess(start, message);
            while parts.next_if(is_prefix).is_some() {}
            return Expression { kind: Kind::Invalid, span: start.to(self.operand(parts).span) };
        }
        if prefix.as_str() == "not" {
            if floor > Precedence::Not {
                self.error(start, "`not` cannot follow this operator").help("put it in ( )");
            }
            let inner = self.binary(parts, Precedence::Not, prefixes + 1);
            return Expression { span: start.to(inner.span), kind: Kind::Not(Box::new(inner)) };
        }
        // The sign is parsed with the digits, since those of the least int alone do not fit 64 bits.
        if let Some(number) = parts.next_if(|part| part.as_rule() == Rule::number) {
            let span = start.to(self.span(&number));
            let number =
                Expression { kind: self.number(&format!("-{}", number.as_str()), span), span };
            return self.steps(number, parts);
        }
        let inner = self.unary(parts, Precedence::Sign, prefixes + 1);
        Expression { span: start.to(inner.span), kind: Kind::Negate(Box::new(inner)) }
    }

    fn operand(&mut self, parts: &mut Operands) -> Expression {
        let first = next(parts);
        let base = match parts.next_if(|part| part.as_rule() == Rule::arguments) {
            Some(arguments) => {
                let name = self.name(&first);
                let span = name.span.to(self.span(&arguments));
                Expression { kind: Kind::Call(Box::new(name), self.expressions(arguments)), span }
            }
            None => self.primary(first),
        };
        self.steps(base, parts)
    }

    fn steps(&mut self, base: Expression, parts: &mut Operands) -> Expression {
        let mut steps = Vec::new();
        let mut span = base.span;
        let is_step = |part: &PestPair| matches!(part.as_rule(), Rule::member | Rule::index);
        while let Some(part) = parts.next_if(is_step) {
            span = span.to(self.span(&part));
            steps.push(match part.as_rule() {
                Rule::member => Step::Member(self.name(&part)),
                _ => Step::Index(self.expression(next(&mut children(part)))),
            });
        }
        if steps.is_empty() {
            return base;
        }
        Expression { kind: Kind::Access(Box::new(base), steps.into()), span }
    }

    fn expressions(&mut self, pair: PestPair) -> Box<[Expression]> {
        children(pair).map(|child| self.expression(child)).collect()
    }

    pub fn primary(&mut self, pair: PestPair) -> Expression {
        let span = self.span(&pair);
        let text = pair.as_str();
        let kind = match pair.as_rule() {
            Rule::number | Rule::integer_key => self.number(text, span),
            Rule::raw_string => Kind::Scalar(text[1..text.len() - 1].into()),
            Rule::string => self.string(pair),
            Rule::items => Kind::List(self.expressions(pair)),
            Rule::group => self.expression(next(&mut children(pair))).kind,
            Rule::map => {
                let entry = |(key, value)| (self.segment(key), self.expression(value));
                Kind::Map(children(pair).tuples().map(entry).collect())
            }
            _ => self.word(text, span),
        };
        Expression { kind, span }
    }

    pub fn segment(&mut self, pair: PestPair) -> Segment {
        let span = self.span(&pair);
        if pair.as_rule() == Rule::name {
            return Segment { kind: SegmentKind::Word(pair.as_str().into()), span };
        }
        let expression = self.primary(pair);
        let kind = match expression.kind {
            Kind::Scalar(Value::Str(text)) => SegmentKind::Quoted(text.as_str().into()),
            Kind::Scalar(Value::Int(number)) => SegmentKind::Quoted(Key::Int(number)),
            _ => SegmentKind::Computed(Box::new(expression)),
        };
        Segment { kind, span }
    }

    fn word(&mut self, text: &str, span: Span) -> Kind {
        match text {
            "true" => Kind::Scalar(true.into()),
            "false" => Kind::Scalar(false.into()),
            "null" => Kind::Scalar(Value::Null),
            word if RESERVED.contains(&word) => {
                self.error(span, format!("expected a value, found `{word}`"));
                Kind::Invalid
            }
            name => Kind::Name(name.into()),
        }
    }

    fn number(&mut self, text: &str, span: Span) -> Kind {
        match parse_number(text) {
            Ok(value) => Kind::Scalar(value),
            Err((problem, help)) => {
                self.error(span, format!("`{}` {problem}", excerpt(text))).help(help);
                Kind::Invalid
            }
        }
    }

    fn string(&mut self, pair: PestPair) -> Kind {
        let span = self.span(&pair);
        let mut parts = Vec::new();
        let mut plain = String::new();
        let take = |plain: &mut String| Expression {
            kind: Kind::Scalar(std::mem::take(plain).into()),
            span,
        };
        for part in children(pair) {
            match part.as_rule() {
                Rule::characters => plain.push_str(part.as_str()),
                Rule::escape => match unescape(part.as_str()) {
                    Some(character) => plain.push(character),
                    None => {
                        self.error(self.span(&part), "this escape names no Unicode character");
                    }
                },
                _ => {
                    if !plain.is_empty() {
                        parts.push(take(&mut plain));
                    }
                    parts.push(self.expression(part));
                }
            }
        }
        if parts.is_empty() {
            return Kind::Scalar(plain.into());
        }
        parts.push(take(&mut plain));
        Kind::Template(parts.into())
    }
}

fn unescape(escape: &str) -> Option<char> {
    match escape {
        "\\n" => Some('\n'),
        "\\t" => Some('\t'),
        _ if let Some(digits) = escape.strip_prefix("\\u{") => {
            char::from_u32(u32::from_str_radix(digits.trim_end_matches('}'), 16).ok()?)
        }
        _ => escape.chars().last(),
    }
}

/// The value, or what is wrong and the cure.
fn parse_number(text: &str) -> Result<Value, (&'static str, &'static str)> {
    const MALFORMED: (&str, &str) =
        ("is not a number", "numbers look like 8192, 35_000, 0.9 or 1e-5; text goes in quotes");
    const OCTAL: (&str, &str) =
        ("starts with a zero, which YAML takes for octal", "drop the zero, or use quotes");
    const TOO_LARGE: (&str, &str) = ("does not fit 64 bits", "if it is text, put it in quotes");
    let is_digit_at = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    if !text.match_indices('_').all(|(at, _)| is_digit_at(at - 1) && is_digit_at(at + 1)) {
        return Err(MALFORMED);
    }
    let plain = text.replace('_', "");
    let digits = plain.trim_start_matches('-');
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        let number: f64 = plain.parse().map_err(|_| MALFORMED)?;
        return if number.is_finite() { Ok(Value::Float(number)) } else { Err(TOO_LARGE) };
    }
    if digits.len() > 1 && digits.starts_with('0') {
        return Err(OCTAL);
    }
    plain.parse().map(Value::Int).map_err(|_| TOO_LARGE)
}
