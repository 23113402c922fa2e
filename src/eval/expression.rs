//! Evaluates expressions.

use super::body::Phase;
use super::budget::cost;
use super::evaluator::Evaluator;
use super::outcome::{Failed, Outcome};
use super::scopes::Site;
use super::values::{accept, select, too_large, weight, within_limits};
use super::{functions, operators};
use crate::diagnostic::code;
use crate::limits;
use crate::syntax::ast::{
    Expression, ExpressionKind as Kind, Name, Operator, Segment, SegmentKind, Step,
};
use crate::text::Span;
use crate::value::{Declared, Entries, Key, Map, Node, Origin, Value, Written, float_text};

impl<'p> Evaluator<'p> {
    pub(super) fn evaluate(&mut self, expression: &'p Expression, site: Site) -> Outcome<Value> {
        self.ledger.spend(cost::EXPRESSION, expression.span)?;
        match &expression.kind {
            Kind::Scalar(value @ Value::Str(_)) => {
                within_limits(&mut self.ledger, value.clone(), expression.span)
            }
            Kind::Scalar(value) => Ok(value.clone()),
            _ => self.nested(expression.span, |this| this.compound(expression, site)),
        }
    }

    fn compound(&mut self, expression: &'p Expression, site: Site) -> Outcome<Value> {
        let span = expression.span;
        match &expression.kind {
            Kind::Scalar(value) => Ok(value.clone()),
            Kind::Invalid => Err(Failed),
            Kind::Template(parts) => self.template(parts, site, span),
            Kind::List(_) | Kind::Map(_) => self.collection(expression, site),
            Kind::Name(name) => self.reference(name, span, &[], site),
            Kind::Access(base, steps) if let Kind::Name(name) = &base.kind => {
                self.reference(name, base.span, steps, site)
            }
            Kind::Access(base, steps) => {
                let value = self.evaluate(base, site)?;
                self.take_steps(value, steps, site)
            }
            Kind::Call(function, arguments) => self.call(function, arguments, site, span),
            Kind::Negate(inner) => {
                let negated = operators::negate(&self.evaluate(inner, site)?);
                accept(&mut self.ledger, negated, span)
            }
            Kind::Not(inner) => Ok((!self.holds(inner, site)?).into()),
            Kind::Chain(first, rest) => self.chain(first, rest, site),
            Kind::Choice(arms, otherwise) => {
                let chosen = self.choose(arms, site)?;
                self.evaluate(chosen.unwrap_or(otherwise), site)
            }
        }
    }

    pub(super) fn holds(&mut self, expression: &'p Expression, site: Site) -> Outcome<bool> {
        let value = self.evaluate(expression, site)?;
        value.as_bool().ok_or_else(|| {
            let message = format!("expected true or false, found {}", value.kind());
            let help = "compare it, as in `x != null` or `n > 0`";
            self.ledger.no_value(expression.span, &message, help)
        })
    }

    /// Returns the body of the first arm whose condition holds.
    pub(super) fn choose<Body>(
        &mut self,
        arms: &'p [(Expression, Body)],
        site: Site,
    ) -> Outcome<Option<&'p Body>> {
        for (condition, body) in arms {
            if self.holds(condition, site)? {
                return Ok(Some(body));
            }
        }
        Ok(None)
    }

    fn chain(
        &mut self,
        first: &'p Expression,
        rest: &'p [(Operator, Expression)],
        site: Site,
    ) -> Outcome<Value> {
        if let (operator @ (Operator::And | Operator::Or), _) = rest[0] {
            let decisive = operator == Operator::Or;
            for operand in std::iter::once(first).chain(rest.iter().map(|(_, operand)| operand)) {
                if self.holds(operand, site)? == decisive {
                    return Ok(decisive.into());
                }
            }
            return Ok((!decisive).into());
        }
        let mut left = self.evaluate(first, site)?;
        for (operator, operand) in rest {
            let right = self.evaluate(operand, site)?;
            let span = first.span.to(operand.span);
            self.ledger.spend(weight(&left) + weight(&right), span)?;
            left = accept(&mut self.ledger, operators::apply(*operator, &left, &right), span)?;
        }
        Ok(left)
    }

    fn call(
        &mut self,
        name: &Name,
        arguments: &'p [Expression],
        site: Site,
        span: Span,
    ) -> Outcome<Value> {
        let function = functions::named(&name.text)
            .filter(|function| function.arguments.contains(&arguments.len()))
            .ok_or(Failed)?;
        let arguments = self.all(arguments, |this, argument| this.evaluate(argument, site))?;
        let result = (function.apply)(&arguments, &Origin::new(span, Written::AsExpression));
        let result = accept(&mut self.ledger, result, span)?;
        self.ledger.spend(arguments.iter().chain([&result]).map(weight).sum(), span)?;
        Ok(result)
    }

    /// Evaluates every item, so that each one's error is reported.
    fn all<I, T>(
        &mut self,
        items: &'p [I],
        each: impl Fn(&mut Self, &'p I) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        let values: Vec<T> = items.iter().filter_map(|item| each(self, item).ok()).collect();
        if values.len() == items.len() { Ok(values) } else { Err(Failed) }
    }

    fn template(&mut self, parts: &'p [Expression], site: Site, span: Span) -> Outcome<Value> {
        use std::fmt::Write;
        let mut text = String::with_capacity(64);
        for part in parts {
            if let Some(plain) = part.plain_text() {
                text += plain;
                continue;
            }
            match &self.evaluate(part, site)? {
                &Value::Float(number) => text += &float_text(number),
                Value::Int(number) => write!(text, "{number}").expect("a String takes any text"),
                Value::Bool(flag) => text += if *flag { "true" } else { "false" },
                value if let Some(inner) = value.as_str() => text += inner,
                value => {
                    let message = format!("{} cannot go into a string", value.kind());
                    let help = "only strings, numbers, bools and models can";
                    return Err(self.ledger.no_value(part.span, &message, help));
                }
            }
            if text.len() > limits::VALUE_SIZE {
                return Err(too_large(&mut self.ledger, span));
            }
        }
        self.ledger.spend(text.len() as u64 / cost::BYTES_PER_STEP, span)?;
        within_limits(&mut self.ledger, text.as_str().into(), span)
    }

    fn collection(&mut self, expression: &'p Expression, site: Site) -> Outcome<Value> {
        if let Some(value) = self.literals.get(&expression.span) {
            return Ok(value.clone());
        }
        let value = match &expression.kind {
            Kind::Map(entries) => self.map(entries, site)?,
            Kind::List(items) => {
                Value::list(self.all(items, |this, item| this.item(item, item.span, site))?)
            }
            _ => return Err(Failed),
        };
        let value = within_limits(&mut self.ledger, value, expression.span)?;
        if expression.is_literal() {
            self.literals.insert(expression.span, value.clone());
        }
        Ok(value)
    }

    fn item(&mut self, expression: &'p Expression, key: Span, site: Site) -> Outcome<Node> {
        // A literal costs no steps: its cost is bounded by its text, and it is only made once
        // in a batch of tests, so charging for it would make the verdict depend on the batches.
        let (value, written) = match &expression.kind {
            Kind::Scalar(value) => (value.clone(), Written::Literally),
            Kind::List(_) | Kind::Map(_) if expression.is_literal() => {
                (self.collection(expression, site)?, Written::Literally)
            }
            _ => (self.evaluate(expression, site)?, Written::AsExpression),
        };
        Ok(Node::new(value, Origin::keyed(key, expression.span, written)))
    }

    fn map(&mut self, entries: &'p [(Segment, Expression)], site: Site) -> Outcome<Value> {
        let entry = |this: &mut Self, (key, value): &'p (Segment, Expression)| {
            Ok((this.key_of(key, site)?, this.item(value, key.span, site)?))
        };
        let mut map = Entries::<Node>::with_capacity(entries.len());
        for (key, node) in self.all(entries, entry)? {
            if let Some(first) = map.find(&key) {
                let message = format!("the key `{key}` is given twice");
                let finding = self.ledger.error(code::DUPLICATE_NAME, node.origin.key, message);
                finding.related(first.origin.key, "first given here").help("remove one of them");
                return Err(Failed);
            }
            map.push(key, node);
        }
        Ok(Map::from(map).into())
    }

    pub(super) fn take_steps(
        &mut self,
        mut value: Value,
        steps: &'p [Step],
        site: Site,
    ) -> Outcome<Value> {
        for step in steps {
            let (selector, span) = match step {
                Step::Member(member) => (Value::Str(member.text.clone()), member.span),
                Step::Index(index) => (self.evaluate(index, site)?, index.span),
            };
            self.ledger.spend(cost::EXPRESSION, span)?;
            value = match (&value, &selector) {
                (Value::Declared(declared), Value::Str(fact))
                    if let Declared::Model { index, .. } = **declared =>
                {
                    self.domain.fact(&mut self.ledger, index, fact, span)?
                }
                _ => select(&mut self.ledger, &value, &selector, span)?,
            };
        }
        Ok(value)
    }

    pub(super) fn key_of(&mut self, segment: &'p Segment, site: Site) -> Outcome<Key> {
        match &segment.kind {
            SegmentKind::Word(key) | SegmentKind::Quoted(key) => Ok(*key),
            SegmentKind::Computed(text) => {
                self.body.is_steered = true;
                // The text of a key may not read final values.
                let phase = self.body.phase;
                if phase == Phase::Final {
                    self.body.phase = Phase::Early;
                }
                let key = self.evaluate(text, site);
                self.body.phase = phase;
                key?.as_str().map(Key::from).ok_or(Failed)
            }
        }
    }
}
