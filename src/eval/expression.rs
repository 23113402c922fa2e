//! Evaluates expressions.

use super::budget::cost;
use super::machine::{Bound, Failed, Hiding, Lazy, Machine, Outcome, Place, Waiting};
use super::{functions, operators};
use crate::diagnostic::code;
use crate::engine::options::{self, longhand};
use crate::limits;
use crate::source::Span;
use crate::syntax::ast::{Expression, ExpressionKind as Kind, Name, Operator, Segment, Step};
use crate::value::{Declared, Entries, Map, Node, Origin, Text, Value, Written, float_text};
use crate::words::choices;

/// Why an operator or a function has no result.
pub enum Refusal {
    Invalid { message: String, help: Option<&'static str> },
    TooLarge,
}

impl Refusal {
    pub fn new(message: impl Into<String>) -> Self {
        Self::Invalid { message: message.into(), help: None }
    }
}

impl<'p> Machine<'p> {
    pub fn evaluate(&mut self, expression: &'p Expression, place: Place) -> Outcome<Value> {
        self.spend(cost::EXPRESSION, expression.span)?;
        match &expression.kind {
            Kind::Scalar(value @ Value::Str(_)) => {
                self.within_limits(value.clone(), expression.span)
            }
            Kind::Scalar(value) => Ok(value.clone()),
            _ => self.nested(expression.span, |machine| machine.compound(expression, place)),
        }
    }

    fn compound(&mut self, expression: &'p Expression, place: Place) -> Outcome<Value> {
        let span = expression.span;
        match &expression.kind {
            Kind::Scalar(value) => Ok(value.clone()),
            Kind::Invalid => Err(Failed),
            Kind::Template(parts) => self.template(parts, place, span),
            Kind::List(_) | Kind::Map(_) => self.collection(expression, place),
            Kind::Name(name) => self.reference(name, span, &[], place),
            Kind::Access(base, steps) => match &base.kind {
                Kind::Name(name) => self.reference(name, base.span, steps, place),
                _ => self.evaluate(base, place).and_then(|value| self.steps(value, steps, place)),
            },
            Kind::Call(function, arguments) => self.call(function, arguments, place, span),
            Kind::Negate(inner) => {
                let negated = operators::negate(&self.evaluate(inner, place)?);
                self.accept(negated, span)
            }
            Kind::Not(inner) => Ok((!self.condition(inner, place)?).into()),
            Kind::Chain(first, rest) => self.chain(first, rest, place),
            Kind::Choice(arms, otherwise) => {
                for (condition, value) in arms {
                    if self.condition(condition, place)? {
                        return self.evaluate(value, place);
                    }
                }
                self.evaluate(otherwise, place)
            }
        }
    }

    pub fn condition(&mut self, expression: &'p Expression, place: Place) -> Outcome<bool> {
        let value = self.evaluate(expression, place)?;
        value.as_bool().ok_or_else(|| {
            let message = format!("expected true or false, found {}", value.kind());
            self.error(code::INVALID_EXPRESSION, expression.span, message)
                .help("compare it, as in `x != null` or `n > 0`")
                .into()
        })
    }

    fn chain(
        &mut self,
        first: &'p Expression,
        rest: &'p [(Operator, Expression)],
        place: Place,
    ) -> Outcome<Value> {
        if let (operator @ (Operator::And | Operator::Or), _) = rest[0] {
            let decisive = operator == Operator::Or;
            for operand in std::iter::once(first).chain(rest.iter().map(|(_, operand)| operand)) {
                if self.condition(operand, place)? == decisive {
                    return Ok(decisive.into());
                }
            }
            return Ok((!decisive).into());
        }
        let mut left = self.evaluate(first, place)?;
        for (operator, operand) in rest {
            let right = self.evaluate(operand, place)?;
            let span = first.span.to(operand.span);
            self.spend(weight(&left) + weight(&right), span)?;
            left = self.accept(operators::apply(*operator, &left, &right), span)?;
        }
        Ok(left)
    }

    fn call(
        &mut self,
        name: &Name,
        arguments: &'p [Expression],
        place: Place,
        span: Span,
    ) -> Outcome<Value> {
        let function = functions::named(&name.text)
            .filter(|function| function.arguments.contains(&arguments.len()))
            .ok_or(Failed)?;
        let arguments =
            self.all(arguments, |machine, argument| machine.evaluate(argument, place))?;
        let result = (function.apply)(&arguments, &Origin::new(span, Written::AsExpression));
        let result = self.accept(result, span)?;
        self.spend(arguments.iter().chain([&result]).map(weight).sum(), span)?;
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

    fn accept(&mut self, result: Result<Value, Refusal>, span: Span) -> Outcome<Value> {
        match result {
            Ok(value) => self.within_limits(value, span),
            Err(Refusal::TooLarge) => Err(self.too_large(span)),
            Err(Refusal::Invalid { message, help }) => Err(self
                .error(code::INVALID_EXPRESSION, span, message)
                .maybe_help(help.map(Into::into))
                .into()),
        }
    }

    pub fn within_limits(&mut self, value: Value, span: Span) -> Outcome<Value> {
        let extent = value.extent();
        if extent.size as usize > limits::VALUE_SIZE {
            Err(self.too_large(span))
        } else if usize::from(extent.depth) > limits::NESTING {
            Err(self.past_limit(span, "this value nests", limits::NESTING, "levels"))
        } else {
            Ok(value)
        }
    }

    fn too_large(&mut self, span: Span) -> Failed {
        self.past_limit(span, "this value is", limits::VALUE_SIZE, "elements or bytes")
    }

    fn template(&mut self, parts: &'p [Expression], place: Place, span: Span) -> Outcome<Value> {
        use std::fmt::Write;
        let mut text = String::with_capacity(64);
        for part in parts {
            if let Some(plain) = part.plain_text() {
                text += plain;
                continue;
            }
            match &self.evaluate(part, place)? {
                &Value::Float(number) => text += &float_text(number),
                Value::Int(number) => write!(text, "{number}").expect("a String takes any text"),
                Value::Bool(flag) => text += if *flag { "true" } else { "false" },
                value if let Some(inner) = value.as_str() => text += inner,
                value => {
                    let message = format!("{} cannot go into a string", value.kind());
                    return Err(self
                        .error(code::INVALID_EXPRESSION, part.span, message)
                        .help("only strings, numbers, bools and models can")
                        .into());
                }
            }
            if text.len() > limits::VALUE_SIZE {
                return Err(self.too_large(span));
            }
        }
        self.spend(text.len() as u64 / cost::BYTES_PER_STEP, span)?;
        self.within_limits(text.as_str().into(), span)
    }

    fn collection(&mut self, expression: &'p Expression, place: Place) -> Outcome<Value> {
        if let Some(value) = self.cache.literals.get(&expression.span) {
            return Ok(value.clone());
        }
        let value = match &expression.kind {
            Kind::Map(entries) => self.map(entries, place)?,
            Kind::List(items) => {
                Value::list(self.all(items, |machine, item| machine.item(item, item.span, place))?)
            }
            _ => return Err(Failed),
        };
        let value = self.within_limits(value, expression.span)?;
        if expression.is_literal() {
            self.cache.literals.insert(expression.span, value.clone());
        }
        Ok(value)
    }

    fn item(&mut self, expression: &'p Expression, key: Span, place: Place) -> Outcome<Node> {
        // A literal costs no steps: its cost is bounded by its text, and it is only made once
        // in a batch of tests, so charging for it would make the verdict depend on the batches.
        let (value, written) = match &expression.kind {
            Kind::Scalar(value) => (value.clone(), Written::Literally),
            Kind::List(_) | Kind::Map(_) if expression.is_literal() => {
                (self.collection(expression, place)?, Written::Literally)
            }
            _ => (self.evaluate(expression, place)?, Written::AsExpression),
        };
        Ok(Node::new(value, Origin::keyed(key, expression.span, written)))
    }

    fn map(&mut self, entries: &'p [(Segment, Expression)], place: Place) -> Outcome<Value> {
        let entry = |machine: &mut Self, (key, value): &'p (Segment, Expression)| {
            Ok((machine.key(key, place)?, machine.item(value, key.span, place)?))
        };
        let mut map = Entries::<Node>::with_capacity(entries.len());
        for (key, node) in self.all(entries, entry)? {
            if let Some(first) = map.find(&key) {
                return Err(self
                    .error(
                        code::DUPLICATE_NAME,
                        node.origin.key,
                        format!("the key `{key}` is given twice"),
                    )
                    .related(first.origin.key, "first given here")
                    .help("remove one of them")
                    .into());
            }
            map.push(key, node);
        }
        Ok(Map::from(map).into())
    }

    /// A name, and the members and indexes after it.
    fn reference(
        &mut self,
        name: &Text,
        span: Span,
        steps: &'p [Step],
        place: Place,
    ) -> Outcome<Value> {
        let mut searched = 0;
        let local = self
            .scope(place.scope)
            .inspect(|_| searched += 1)
            .find(|(_, binding)| binding.name.text == *name);
        let local = local.map(|(id, _)| id);
        self.spend(searched / 8, span)?;
        let value = match local {
            Some(id) => self.local(id, place)?,
            None if let Some(&global) = self.program.global_index.get(name.as_str()) => {
                self.global(global)?
            }
            None => {
                let (value, rest) = self.final_value(name, span, steps, place)?;
                return self.steps(value, rest, place);
            }
        };
        if let Some(role) = place.role {
            self.note_hiding(Hiding { name: name.clone(), span, role, value: value.clone() });
        }
        self.steps(value, steps, place)
    }

    fn note_hiding(&mut self, hiding: Hiding) {
        let option = longhand(&hiding.name).unwrap_or(&hiding.name);
        let setting = self.waiting.iter().rfind(|waiting| waiting.is_setting);
        let is_own_setting = setting.is_some_and(|setting| setting.name.as_str() == option);
        if !is_own_setting && option != "model" && options::ROLE.get(option).is_some() {
            self.run.hiding.push(hiding);
        }
    }

    fn local(&mut self, id: u32, place: Place) -> Outcome<Value> {
        let slot = place.role.map_or(0, |role| role as usize + 1);
        let binding = self.binding(id);
        let name = binding.name;
        let (expression, scope) = match &binding.bound {
            Bound::LoopValue(value) => return Ok(value.clone()),
            Bound::Known(value) => return value.clone(),
            Bound::Lazy { expression, scope, values } => match &values[slot] {
                // A key may not depend on final values, even on one that is known by now.
                Lazy::Done(value) if self.run.is_final || !self.run.frames.is_empty() => {
                    return value.clone();
                }
                &Lazy::Waiting(position) => return Err(self.cycle(position)),
                _ => (*expression, *scope),
            },
        };
        self.remember(id, slot, Lazy::Waiting(self.waiting.len()));
        let waiting =
            Waiting { name: name.text.as_str().into(), span: expression.span, is_setting: false };
        let value = self
            .waiting_for(waiting, |machine| machine.evaluate(expression, Place { scope, ..place }));
        self.remember(id, slot, Lazy::Done(value.clone()));
        value
    }

    fn remember(&mut self, id: u32, slot: usize, state: Lazy) {
        if let Bound::Lazy { values, .. } = &mut self.bindings[id as usize - self.outer.len()].bound
        {
            values[slot] = state;
        }
    }

    fn steps(&mut self, mut value: Value, steps: &'p [Step], place: Place) -> Outcome<Value> {
        for step in steps {
            let (selector, span) = match step {
                Step::Member(member) => (Value::Str(member.text.clone()), member.span),
                Step::Index(index) => (self.evaluate(index, place)?, index.span),
            };
            self.spend(cost::EXPRESSION, span)?;
            value = self.select(&value, &selector, span)?;
        }
        Ok(value)
    }

    fn select(&mut self, value: &Value, selector: &Value, span: Span) -> Outcome<Value> {
        let program = self.program;
        let (message, help) = match (value, selector) {
            (Value::List(_), &Value::Int(index)) => {
                let items = value.as_list().unwrap_or_default();
                let position = if index < 0 { index + items.len() as i64 } else { index };
                match usize::try_from(position).ok().and_then(|position| items.get(position)) {
                    Some(item) => return Ok(item.value.clone()),
                    None => (
                        format!("a list of {} has no item {index}", items.len()),
                        Some("the first item is 0".into()),
                    ),
                }
            }
            (Value::Map(map), _) if let Some(key) = operators::as_key(selector) => {
                match map.find(&key) {
                    Some(node) => return Ok(node.value.clone()),
                    None => {
                        let keys = map.iter().map(|(key, _)| key.as_str());
                        (
                            format!("this map has no key `{key}`"),
                            (!map.is_empty()).then(|| choices(key.as_str(), keys)),
                        )
                    }
                }
            }
            (Value::Declared(declared), Value::Str(fact))
                if let Declared::Model { index, .. } = **declared =>
            {
                let model = program.models[index].1.get().ok_or(Failed)?;
                match model.facts.get(fact) {
                    Some(node) if node.value.extent().has_unknown => return Err(Failed),
                    Some(node) => return Ok(node.value.clone()),
                    None => (
                        format!("model `{}` does not state `{fact}`", model.name),
                        Some("add it to the model, or give the model an `hf_config`".into()),
                    ),
                }
            }
            _ => (format!("{} has no part {}", value.kind(), selector.brief()), None),
        };
        Err(self.error(code::INVALID_EXPRESSION, span, message).maybe_help(help).into())
    }

    /// `value` as config data: each model becomes its path.
    pub fn plain(&mut self, value: Value, span: Span) -> Outcome<Value> {
        if !value.extent().has_declared {
            return Ok(value);
        }
        self.spend(weight(&value), span)?;
        let mut plain =
            |node: &Node| Ok(Node::new(self.plain(node.value.clone(), span)?, node.origin.clone()));
        match &value {
            Value::Map(map) => Ok(map
                .iter()
                .map(|(key, node)| Ok((*key, plain(node)?)))
                .collect::<Outcome<Map>>()?
                .into()),
            Value::List(_) => Ok(Value::list(
                value.as_list().into_iter().flatten().map(plain).collect::<Outcome<_>>()?,
            )),
            _ => value.as_text().cloned().map(Value::Str).ok_or_else(|| {
                self.error(code::INVALID_EXPRESSION, span, "a test list is no value for this key")
                    .help("put it in `lists = [...]`")
                    .into()
            }),
        }
    }
}

/// The steps that it takes to make or to walk a value.
fn weight(value: &Value) -> u64 {
    let size = u64::from(value.extent().size);
    if value.as_text().is_some() { size / cost::BYTES_PER_STEP } else { size * cost::ELEMENT }
}
