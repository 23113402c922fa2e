//! What the operators do. Numbers behave as in Python, except that overflow is an error.

use std::cmp::Ordering;

use super::outcome::NoResult;
use crate::limits;
use crate::syntax::ast::Operator;
use crate::value::{Key, Node, Value};

pub fn overflow() -> NoResult {
    NoResult::new("the result does not fit 64 bits")
}

pub fn negate(value: &Value) -> Result<Value, NoResult> {
    match *value {
        Value::Int(number) => number.checked_neg().map(Value::Int).ok_or_else(overflow),
        Value::Float(number) => Ok(Value::Float(-number)),
        _ => Err(NoResult::new(format!("`-` needs a number, not {}", value.kind()))),
    }
}

/// Applies any operator but `and` and `or`, which evaluate lazily.
pub fn apply(operator: Operator, left: &Value, right: &Value) -> Result<Value, NoResult> {
    use Operator as O;
    let mismatch = || {
        let (operator, left, right) = (<&str>::from(operator), left.kind(), right.kind());
        NoResult::Invalid {
            message: format!("`{operator}` does not work on {left} and {right}"),
            help: Some("nothing is converted silently; \"{x}\" turns a number into text"),
        }
    };
    let ordered =
        |holds: fn(Ordering) -> bool| compare(left, right).map(holds).ok_or_else(mismatch);
    let truth = match operator {
        O::Equal => equal(left, right).ok_or_else(mismatch)?,
        O::NotEqual => !equal(left, right).ok_or_else(mismatch)?,
        O::Less => ordered(Ordering::is_lt)?,
        O::LessOrEqual => ordered(Ordering::is_le)?,
        O::Greater => ordered(Ordering::is_gt)?,
        O::GreaterOrEqual => ordered(Ordering::is_ge)?,
        O::In => contains(right, left).ok_or_else(mismatch)?,
        O::NotIn => !contains(right, left).ok_or_else(mismatch)?,
        _ => return arithmetic(operator, left, right).ok_or_else(mismatch)?,
    };
    Ok(truth.into())
}

pub fn as_key(value: &Value) -> Option<Key> {
    value.as_int().map(Key::Int).or_else(|| value.as_str().map(Key::from))
}

pub fn compare(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
        _ if let (Some(a), Some(b)) = (left.as_str(), right.as_str()) => Some(a.cmp(b)),
        _ => left.as_number()?.partial_cmp(&right.as_number()?),
    }
}

/// `None` for types that do not compare, which is surely a slip.
fn equal(left: &Value, right: &Value) -> Option<bool> {
    let same = |a: &Node, b: &Node| equal(&a.value, &b.value) == Some(true);
    match (left, right) {
        (Value::Null, _)
        | (_, Value::Null)
        | (Value::Bool(_), Value::Bool(_))
        | (Value::Declared(_), Value::Declared(_)) => Some(left == right),
        (Value::Map(a), Value::Map(b)) => {
            let is_in_b = |(key, ours): &(Key, Node)| b.find(key).is_some_and(|it| same(ours, it));
            Some(a.len() == b.len() && a.iter().all(is_in_b))
        }
        _ if let (Some(a), Some(b)) = (left.as_list(), right.as_list()) => {
            Some(a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)))
        }
        _ => compare(left, right).map(Ordering::is_eq),
    }
}

fn contains(whole: &Value, part: &Value) -> Option<bool> {
    if let Some(items) = whole.as_list() {
        // A list may mix types, but one where no item could ever match is a slip.
        let mut verdicts = items.iter().filter_map(|item| equal(&item.value, part)).peekable();
        return (items.is_empty() || verdicts.peek().is_some())
            .then(|| verdicts.any(|is_equal| is_equal));
    }
    match whole {
        Value::Map(map) => Some(map.find(&as_key(part)?).is_some()),
        _ => Some(whole.as_str()?.contains(part.as_str()?)),
    }
}

/// `None` if the operator does not take these types.
fn arithmetic(operator: Operator, left: &Value, right: &Value) -> Option<Result<Value, NoResult>> {
    if operator == Operator::Add && left.as_number().is_none() {
        if left.extent().size as usize + right.extent().size as usize > limits::VALUE_SIZE {
            return Some(Err(NoResult::TooLarge));
        }
        return Some(Ok(match (left.as_list(), right.as_list()) {
            (Some(a), Some(b)) => Value::list([a, b].concat()),
            _ => [left.as_str()?, right.as_str()?].concat().into(),
        }));
    }
    let (a, b) = (left.as_number()?, right.as_number()?);
    if b == 0.0
        && matches!(operator, Operator::Divide | Operator::FloorDivide | Operator::Remainder)
    {
        return Some(Err(NoResult::new("division by zero")));
    }
    let result = match (left, right) {
        (&Value::Int(a), &Value::Int(b)) if operator != Operator::Divide => {
            on_ints(operator, a, b).map(Value::Int)
        }
        _ => Some(on_floats(operator, a, b)).filter(|result| result.is_finite()).map(Value::Float),
    };
    Some(result.ok_or_else(overflow))
}

fn on_ints(operator: Operator, a: i64, b: i64) -> Option<i64> {
    // Python rounds a quotient down, so a remainder takes the sign of the divisor.
    let rounded_up = || a.wrapping_rem(b) != 0 && (a < 0) != (b < 0);
    match operator {
        Operator::Add => a.checked_add(b),
        Operator::Subtract => a.checked_sub(b),
        Operator::Multiply => a.checked_mul(b),
        Operator::FloorDivide => Some(a.checked_div(b)? - i64::from(rounded_up())),
        _ => Some(a.wrapping_rem(b) + if rounded_up() { b } else { 0 }),
    }
}

fn on_floats(operator: Operator, a: f64, b: f64) -> f64 {
    let remainder =
        || if a % b != 0.0 && (a < 0.0) != (b < 0.0) { a % b + b } else { (a % b).copysign(b) };
    match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide => a / b,
        Operator::FloorDivide => ((a - remainder()) / b).round(),
        _ => remainder(),
    }
}
