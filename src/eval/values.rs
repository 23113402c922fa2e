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
        Err(NoResult::Invalid { message, help }) => {
            let finding = ledger.error(code::INVALID_EXPRESSION, span, message);
            Err(finding.maybe_help(help.map(Into::into)).into())
        }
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
        (_, &Value::Int(index)) if let Some(items) = value.as_list() => {
            let position = if index < 0 { index + items.len() as i64 } else { index };
            if let Some(item) = usize::try_from(position).ok().and_then(|at| items.get(at)) {
                return Ok(item.value.clone());
            }
            let help = Hint::from("the first item is 0");
            (format!("a list of {} has no item {index}", items.len()), Some(help))
        }
        (Value::Map(map), _) if let Some(key) = operators::as_key(selector) => {
            if let Some(node) = map.find(&key) {
                return Ok(node.value.clone());
            }
            let keys = map.iter().map(|(key, _)| key.as_str());
            let help = (!map.is_empty()).then(|| Hint::among(key.as_str(), keys));
            (format!("this map has no key `{key}`"), help)
        }
        _ => (format!("{} has no part {}", value.kind(), selector.brief()), None),
    };
    Err(match help {
        Some(help) => ledger.no_value(span, &message, help),
        None => ledger.error(code::INVALID_EXPRESSION, span, message).into(),
    })
}

/// Converts `value` to config data, in which each model is its path.
pub fn plain(ledger: &mut Ledger, value: Value, span: Span) -> Outcome<Value> {
    if !value.extent().has_declared {
        return Ok(value);
    }
    ledger.spend(weight(&value), span)?;
    let mut plain =
        |node: &Node| Ok(Node::new(plain(ledger, node.value.clone(), span)?, node.origin.clone()));
    if let Some(map) = value.as_map() {
        let entries = map.iter().map(|(key, node)| Ok((*key, plain(node)?)));
        entries.collect::<Outcome<Map>>().map(Value::from)
    } else if let Some(items) = value.as_list() {
        items.iter().map(plain).collect::<Outcome<_>>().map(Value::list)
    } else if let Some(path) = value.as_text() {
        Ok(Value::Str(path.clone()))
    } else {
        let message = "a test list is no value for this key";
        Err(ledger.no_value(span, message, "put it in `lists = [...]`"))
    }
}

/// Returns the steps that it takes to make or to walk a value.
pub fn weight(value: &Value) -> u64 {
    let size = u64::from(value.extent().size);
    if value.as_text().is_some() { size / cost::BYTES_PER_STEP } else { size * cost::ELEMENT }
}
