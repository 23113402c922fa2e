//! Truth, equality, order and arithmetic. Each function gives `None` where the result is not known.

use std::cmp::Ordering;

use ruff_python_ast::{CmpOp, Operator, UnaryOp};

use super::value::{Flavour, Key, Kind, Root, Value};

pub fn truth(value: Value) -> Option<bool> {
    Some(match value {
        Value::None => false,
        Value::Bool(flag) => flag,
        Value::Int(number) => number != 0,
        Value::Float(number) => number != 0.0,
        Value::Str(text, _) => !text.is_empty(),
        Value::Bytes(bytes) => !bytes.is_empty(),
        Value::Sequence(sequence) if sequence.kind == Kind::Iterator => true,
        Value::Sequence(_) | Value::Dict(_) => length(value)? > 0,
        Value::Path(root, rest, _) if root != Root::Unknown || !rest.is_empty() => true,
        Value::Instance(instance) if !instance.defines(&["__bool__", "__len__"]) => true,
        Value::Function(_) | Value::Class(_) | Value::Mark(_) | Value::Param(_) => true,
        _ => return None,
    })
}

pub fn length(value: Value) -> Option<usize> {
    match value {
        Value::Str(text, _) => Some(text.chars().count()),
        Value::Bytes(bytes) => Some(bytes.len()),
        Value::Sequence(sequence) => Some(sequence.known_items()?.len()),
        Value::Dict(dict) if !dict.is_forgotten.get() => Some(dict.entries.borrow().len()),
        _ => None,
    }
}

/// What a dict finds it under. Tuples are taken to a depth that keeps this quick.
pub fn key(value: Value<'_>) -> Option<Key<'_>> {
    const MOST_ITEMS: usize = 16;
    match value {
        Value::Sequence(tuple) if tuple.kind == Kind::Tuple => {
            let items = tuple.known_items().filter(|items| items.len() <= MOST_ITEMS)?;
            items.iter().map(|&item| simple_key(item)).collect::<Option<_>>().map(Key::Tuple)
        }
        other => simple_key(other),
    }
}

fn simple_key(value: Value<'_>) -> Option<Key<'_>> {
    Some(match value {
        Value::None => Key::None,
        Value::Bool(_) | Value::Int(_) => Key::Int(value.as_int()?),
        Value::Float(number) if number == (number as i64) as f64 => Key::Int(number as i64),
        Value::Float(number) if !number.is_nan() => Key::Float(number.to_bits()),
        Value::Str(text, _) => Key::Str(text),
        Value::Bytes(bytes) => Key::Bytes(bytes),
        Value::Class(class) => Key::Identity(std::ptr::from_ref(class).addr()),
        Value::Function(function) => Key::Identity(std::ptr::from_ref(function).addr()),
        Value::Instance(member) if member.flavour() == Flavour::Enum => {
            Key::Identity(std::ptr::from_ref(member).addr())
        }
        _ => return None,
    })
}

pub fn compare(left: Value, operator: CmpOp, right: Value) -> Option<bool> {
    match operator {
        CmpOp::Eq => Some(key(left)? == key(right)?),
        CmpOp::Is => is(left, right),
        CmpOp::In => contains(right, left),
        CmpOp::NotEq | CmpOp::IsNot | CmpOp::NotIn => {
            compare(left, operator.negate(), right).map(|holds| !holds)
        }
        CmpOp::Lt => order(left, right).map(Ordering::is_lt),
        CmpOp::LtE => order(left, right).map(Ordering::is_le),
        CmpOp::Gt => order(left, right).map(Ordering::is_gt),
        CmpOp::GtE => order(left, right).map(Ordering::is_ge),
    }
}

fn is(left: Value, right: Value) -> Option<bool> {
    match (left, right) {
        _ if left.is_unknown() || right.is_unknown() => None,
        (Value::Bool(left), Value::Bool(right)) => Some(left == right),
        (Value::None | Value::Bool(_), _) | (_, Value::None | Value::Bool(_)) => {
            Some(left.is_none() && right.is_none())
        }
        _ => match (simple_key(left)?, simple_key(right)?) {
            (Key::Identity(left), Key::Identity(right)) => Some(left == right),
            _ => None,
        },
    }
}

fn contains(whole: Value, part: Value) -> Option<bool> {
    match whole {
        Value::Str(text, _) => Some(text.contains(part.as_str()?)),
        Value::Dict(dict) if !dict.is_forgotten.get() => {
            Some(dict.entries.borrow().contains_key(&key(part)?))
        }
        Value::Sequence(sequence) if sequence.kind != Kind::Iterator => {
            let (wanted, items) = (key(part)?, sequence.known_items()?);
            items.iter().try_fold(false, |is_found, &item| Some(is_found || key(item)? == wanted))
        }
        _ => None,
    }
}

pub fn order(left: Value, right: Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Str(left, _), Value::Str(right, _)) => Some(left.cmp(right)),
        (Value::Int(left), Value::Int(right)) => Some(left.cmp(&right)),
        _ => left.as_float()?.partial_cmp(&right.as_float()?),
    }
}

pub fn unary(operator: UnaryOp, operand: Value<'_>) -> Option<Value<'_>> {
    Some(match (operator, operand) {
        (UnaryOp::Not, _) => Value::Bool(!truth(operand)?),
        (UnaryOp::USub, Value::Float(number)) => Value::Float(-number),
        (UnaryOp::UAdd, Value::Float(_)) => operand,
        (UnaryOp::USub, _) => Value::Int(operand.as_int()?.checked_neg()?),
        (UnaryOp::UAdd, _) => Value::Int(operand.as_int()?),
        (UnaryOp::Invert, _) => Value::Int(!operand.as_int()?),
    })
}

pub fn arithmetic<'a>(left: Value<'a>, operator: Operator, right: Value<'a>) -> Option<Value<'a>> {
    if let (Value::Int(left), Value::Int(right), false) = (left, right, operator == Operator::Div) {
        return of_ints(left, operator, right).map(Value::Int);
    }
    let is_flag = |value| matches!(value, Value::Bool(_));
    let (a, b) =
        left.as_float().zip(right.as_float()).filter(|_| !is_flag(left) && !is_flag(right))?;
    Some(Value::Float(match operator {
        Operator::Add => a + b,
        Operator::Sub => a - b,
        Operator::Mult => a * b,
        Operator::Div if b != 0.0 => a / b,
        _ => return None,
    }))
}

/// Python's have no bounds, so one past 64 bits is unknown.
fn of_ints(left: i64, operator: Operator, right: i64) -> Option<i64> {
    let floor = || {
        let (quotient, rest) = (left.checked_div(right)?, left.checked_rem(right)?);
        Some(quotient - i64::from(rest != 0 && (rest < 0) != (right < 0)))
    };
    let power_of_two = || 2_i64.checked_pow(right.try_into().ok()?);
    match operator {
        Operator::Add => left.checked_add(right),
        Operator::Sub => left.checked_sub(right),
        Operator::Mult => left.checked_mul(right),
        Operator::FloorDiv => floor(),
        Operator::Mod => left.checked_sub(floor()?.checked_mul(right)?),
        Operator::Pow => left.checked_pow(right.try_into().ok()?),
        Operator::LShift => left.checked_mul(power_of_two()?),
        Operator::RShift => Some(left.div_euclid(power_of_two()?)),
        Operator::BitOr => Some(left | right),
        Operator::BitAnd => Some(left & right),
        Operator::BitXor => Some(left ^ right),
        Operator::Div | Operator::MatMult => None,
    }
}
