//! What is done to finished values: holding them to the limits, and taking them apart.

use super::budget::cost;
use super::ledger::Ledger;
use super::operators;
use super::outcome::{Failed, NoResult, Outcome};
use crate::diagnostic::code;
use crate::limits;
use crate::text::Span;
use crate::value::{Map, Node, Value};
use crate::words::Hint;

pub fn accept(ledger: &mut Ledger, result: Result<Value, NoResult>, span: Span) -> Outcome<Value> {
    match result {
        Ok(value) => within_limits(ledger, value, span),
        Err(NoResult::TooLarge) => Err(too_large(ledger, span)),
        Err(NoResult::Invalid { message, help }) => Err(ledger
            .error(code::INVALID_EXPRESSION, span, message)
            .maybe_help(help.map(Into::into))
            .into()),
    }
}

pub fn within_limits(ledger: &mut Ledger, value: Value, span: Span) -> Outcome<Value> {
    let extent = value.extent();
    if extent.size as usize > limits::VALUE_SIZE {
        Err(too_large(ledger, span))
    } else if usize::from(extent.depth) > limits::NESTING {
        Err(ledger.past_limit(span, "this value nests", limits::NESTING, "levels"))
    } else {
        Ok(value)
    }
}

pub fn too_large(ledger: &mut Ledger, span: Span) -> Failed {
    ledger.past_limit(span, "this value is", limits::VALUE_SIZE, "elements or bytes")
}

/// Returns an item of a list, or an entry of a map.
pub fn select(ledger: &mut Ledger, value: &Value, selector: &Value, span: Span) -> Outcome<Value> {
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
                        (!map.is_empty()).then(|| Hint::among(key.as_str(), keys)),
                    )
                }
            }
        }
        _ => (format!("{} has no part {}", value.kind(), selector.brief()), None),
    };
    let finding = ledger.error(code::INVALID_EXPRESSION, span, message);
    if let Some(help) = help {
        finding.help(help);
    }
    Err(Failed)
}

/// Converts `value` to config data, in which each model is its path.
pub fn plain(ledger: &mut Ledger, value: Value, span: Span) -> Outcome<Value> {
    if !value.extent().has_declared {
        return Ok(value);
    }
    ledger.spend(weight(&value), span)?;
    let mut plain =
        |node: &Node| Ok(Node::new(plain(ledger, node.value.clone(), span)?, node.origin.clone()));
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
            ledger
                .error(code::INVALID_EXPRESSION, span, "a test list is no value for this key")
                .help("put it in `lists = [...]`")
                .into()
        }),
    }
}

/// Returns the steps that it takes to make or to walk a value.
pub fn weight(value: &Value) -> u64 {
    let size = u64::from(value.extent().size);
    if value.as_text().is_some() { size / cost::BYTES_PER_STEP } else { size * cost::ELEMENT }
}
