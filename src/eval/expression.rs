//! Evaluates expressions, leaving their names to an [`Environment`].

use rustc_hash::FxHashMap;

use super::budget::cost;
use super::ledger::Metered;
use super::outcome::{Failed, Outcome};
use super::scopes::Site;
use super::values::{accept, select, too_large, weight, within_limits};
use super::{functions, operators};
use crate::diagnostic::code;
use crate::limits;
use crate::syntax::ast::{
    Conditional, Expression, ExpressionKind as Kind, Name, Operator, Segment, SegmentKind, Step,
};
use crate::text::Span;
use crate::value::{Declared, Entries, Key, Map, Node, Origin, Text, Value, Written, float_text};

/// What an expression needs from outside itself.
pub trait Environment<'p>: Metered<'p> {
    /// A name, and the members and indexes after it.
    fn reference(
        &mut self,
        name: &Text,
        span: Span,
        steps: &'p [Step],
        site: Site,
    ) -> Outcome<Value>;

    /// A fact of the model at this position.
    fn fact(&mut self, model: usize, fact: &str, span: Span) -> Outcome<Value>;

    /// Evaluates the text of a key, which may not read final values.
    fn computed_key(&mut self, text: &'p Expression, site: Site) -> Outcome<Value>;

    /// The lists and maps met so far that are spelt out in full.
    fn literals(&mut self) -> &mut FxHashMap<Span, Value>;
}

pub fn evaluate<'p>(
    env: &mut impl Environment<'p>,
    expression: &'p Expression,
    site: Site,
) -> Outcome<Value> {
    env.ledger().spend(cost::EXPRESSION, expression.span)?;
    match &expression.kind {
        Kind::Scalar(value @ Value::Str(_)) => {
            within_limits(env.ledger(), value.clone(), expression.span)
        }
        Kind::Scalar(value) => Ok(value.clone()),
        _ => env.nested(expression.span, |env| compound(env, expression, site)),
    }
}

fn compound<'p>(
    env: &mut impl Environment<'p>,
    expression: &'p Expression,
    site: Site,
) -> Outcome<Value> {
    let span = expression.span;
    match &expression.kind {
        Kind::Scalar(value) => Ok(value.clone()),
        Kind::Invalid => Err(Failed),
        Kind::Template(parts) => template(env, parts, site, span),
        Kind::List(_) | Kind::Map(_) => collection(env, expression, site),
        Kind::Name(name) => env.reference(name, span, &[], site),
        Kind::Access(base, steps) => match &base.kind {
            Kind::Name(name) => env.reference(name, base.span, steps, site),
            _ => evaluate(env, base, site).and_then(|value| take_steps(env, value, steps, site)),
        },
        Kind::Call(function, arguments) => call(env, function, arguments, site, span),
        Kind::Negate(inner) => {
            let negated = operators::negate(&evaluate(env, inner, site)?);
            accept(env.ledger(), negated, span)
        }
        Kind::Not(inner) => Ok((!holds(env, inner, site)?).into()),
        Kind::Chain(first, rest) => chain(env, first, rest, site),
        Kind::Choice(arms, otherwise) => {
            for (condition, value) in arms {
                if holds(env, condition, site)? {
                    return evaluate(env, value, site);
                }
            }
            evaluate(env, otherwise, site)
        }
    }
}

pub fn holds<'p>(
    env: &mut impl Environment<'p>,
    expression: &'p Expression,
    site: Site,
) -> Outcome<bool> {
    let value = evaluate(env, expression, site)?;
    value.as_bool().ok_or_else(|| {
        let message = format!("expected true or false, found {}", value.kind());
        env.ledger()
            .error(code::INVALID_EXPRESSION, expression.span, message)
            .help("compare it, as in `x != null` or `n > 0`")
            .into()
    })
}

/// The body of the first arm whose condition holds.
pub fn choose<'p, Body>(
    env: &mut impl Environment<'p>,
    conditional: &'p Conditional<Body>,
    site: Site,
) -> Outcome<Option<&'p Body>> {
    for (condition, body) in &conditional.arms {
        if holds(env, condition, site)? {
            return Ok(Some(body));
        }
    }
    Ok(conditional.otherwise.as_ref())
}

fn chain<'p>(
    env: &mut impl Environment<'p>,
    first: &'p Expression,
    rest: &'p [(Operator, Expression)],
    site: Site,
) -> Outcome<Value> {
    if let (operator @ (Operator::And | Operator::Or), _) = rest[0] {
        let decisive = operator == Operator::Or;
        for operand in std::iter::once(first).chain(rest.iter().map(|(_, operand)| operand)) {
            if holds(env, operand, site)? == decisive {
                return Ok(decisive.into());
            }
        }
        return Ok((!decisive).into());
    }
    let mut left = evaluate(env, first, site)?;
    for (operator, operand) in rest {
        let right = evaluate(env, operand, site)?;
        let span = first.span.to(operand.span);
        env.ledger().spend(weight(&left) + weight(&right), span)?;
        left = accept(env.ledger(), operators::apply(*operator, &left, &right), span)?;
    }
    Ok(left)
}

fn call<'p>(
    env: &mut impl Environment<'p>,
    name: &Name,
    arguments: &'p [Expression],
    site: Site,
    span: Span,
) -> Outcome<Value> {
    let function = functions::named(&name.text)
        .filter(|function| function.arguments.contains(&arguments.len()))
        .ok_or(Failed)?;
    let arguments = all(env, arguments, |env, argument| evaluate(env, argument, site))?;
    let result = (function.apply)(&arguments, &Origin::new(span, Written::AsExpression));
    let result = accept(env.ledger(), result, span)?;
    env.ledger().spend(arguments.iter().chain([&result]).map(weight).sum(), span)?;
    Ok(result)
}

/// Evaluates every item, so that each one's error is reported.
fn all<'p, E: Environment<'p>, I, T>(
    env: &mut E,
    items: &'p [I],
    each: impl Fn(&mut E, &'p I) -> Outcome<T>,
) -> Outcome<Vec<T>> {
    let values: Vec<T> = items.iter().filter_map(|item| each(env, item).ok()).collect();
    if values.len() == items.len() { Ok(values) } else { Err(Failed) }
}

fn template<'p>(
    env: &mut impl Environment<'p>,
    parts: &'p [Expression],
    site: Site,
    span: Span,
) -> Outcome<Value> {
    use std::fmt::Write;
    let mut text = String::with_capacity(64);
    for part in parts {
        if let Some(plain) = part.plain_text() {
            text += plain;
            continue;
        }
        match &evaluate(env, part, site)? {
            &Value::Float(number) => text += &float_text(number),
            Value::Int(number) => write!(text, "{number}").expect("a String takes any text"),
            Value::Bool(flag) => text += if *flag { "true" } else { "false" },
            value if let Some(inner) = value.as_str() => text += inner,
            value => {
                let message = format!("{} cannot go into a string", value.kind());
                return Err(env
                    .ledger()
                    .error(code::INVALID_EXPRESSION, part.span, message)
                    .help("only strings, numbers, bools and models can")
                    .into());
            }
        }
        if text.len() > limits::VALUE_SIZE {
            return Err(too_large(env.ledger(), span));
        }
    }
    env.ledger().spend(text.len() as u64 / cost::BYTES_PER_STEP, span)?;
    within_limits(env.ledger(), text.as_str().into(), span)
}

fn collection<'p>(
    env: &mut impl Environment<'p>,
    expression: &'p Expression,
    site: Site,
) -> Outcome<Value> {
    if let Some(value) = env.literals().get(&expression.span) {
        return Ok(value.clone());
    }
    let value = match &expression.kind {
        Kind::Map(entries) => map(env, entries, site)?,
        Kind::List(items) => Value::list(all(env, items, |env, it| item(env, it, it.span, site))?),
        _ => return Err(Failed),
    };
    let value = within_limits(env.ledger(), value, expression.span)?;
    if expression.is_literal() {
        env.literals().insert(expression.span, value.clone());
    }
    Ok(value)
}

fn item<'p>(
    env: &mut impl Environment<'p>,
    expression: &'p Expression,
    key: Span,
    site: Site,
) -> Outcome<Node> {
    // A literal costs no steps: its cost is bounded by its text, and it is only made once
    // in a batch of tests, so charging for it would make the verdict depend on the batches.
    let (value, written) = match &expression.kind {
        Kind::Scalar(value) => (value.clone(), Written::Literally),
        Kind::List(_) | Kind::Map(_) if expression.is_literal() => {
            (collection(env, expression, site)?, Written::Literally)
        }
        _ => (evaluate(env, expression, site)?, Written::AsExpression),
    };
    Ok(Node::new(value, Origin::keyed(key, expression.span, written)))
}

fn map<'p, E: Environment<'p>>(
    env: &mut E,
    entries: &'p [(Segment, Expression)],
    site: Site,
) -> Outcome<Value> {
    let entry = |env: &mut E, (key, value): &'p (Segment, Expression)| {
        Ok((key_of(env, key, site)?, item(env, value, key.span, site)?))
    };
    let mut map = Entries::<Node>::with_capacity(entries.len());
    for (key, node) in all(env, entries, entry)? {
        if let Some(first) = map.find(&key) {
            return Err(env
                .ledger()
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

pub fn take_steps<'p>(
    env: &mut impl Environment<'p>,
    mut value: Value,
    steps: &'p [Step],
    site: Site,
) -> Outcome<Value> {
    for step in steps {
        let (selector, span) = match step {
            Step::Member(member) => (Value::Str(member.text.clone()), member.span),
            Step::Index(index) => (evaluate(env, index, site)?, index.span),
        };
        env.ledger().spend(cost::EXPRESSION, span)?;
        value = match (&value, &selector) {
            (Value::Declared(declared), Value::Str(fact))
                if let Declared::Model { index, .. } = **declared =>
            {
                env.fact(index, fact, span)?
            }
            _ => select(env.ledger(), &value, &selector, span)?,
        };
    }
    Ok(value)
}

pub fn key_of<'p>(
    env: &mut impl Environment<'p>,
    segment: &'p Segment,
    site: Site,
) -> Outcome<Key> {
    match &segment.kind {
        SegmentKind::Word(key) | SegmentKind::Quoted(key) => Ok(*key),
        SegmentKind::Computed(text) => {
            env.computed_key(text, site)?.as_str().map(Key::from).ok_or(Failed)
        }
    }
}
