//! Truth, equality, order and arithmetic. Each function gives `None` where the result is not known.

use std::cmp::Ordering;

use ruff_python_ast::{CmpOp, Operator, UnaryOp};

use super::value::{DictKey, Flavour, PathRoot, PyValue, SequenceKind};

/// A larger tuple is no key, and a larger set is not compared. No step is paid for either.
const MOST_ITEMS: usize = 16;

pub fn truth(value: PyValue) -> Option<bool> {
    Some(match value {
        PyValue::None | PyValue::External("typing.TYPE_CHECKING") => false,
        PyValue::Bool(flag) => flag,
        PyValue::Int(number) => number != 0,
        PyValue::Float(number) => number != 0.0,
        PyValue::Str(text, _) => !text.is_empty(),
        PyValue::Bytes(bytes) => !bytes.is_empty(),
        PyValue::Sequence(sequence) if sequence.kind == SequenceKind::Iterator => true,
        PyValue::Sequence(_) | PyValue::Dict(_) => length(value)? > 0,
        PyValue::Path(root, rest, _) if root != PathRoot::Unknown || !rest.is_empty() => true,
        PyValue::Instance(_) | PyValue::Function(_) | PyValue::Class(_) => true,
        PyValue::Config(_) | PyValue::Mark(_) | PyValue::Param(_) => true,
        _ => return None,
    })
}

pub fn length(value: PyValue) -> Option<usize> {
    match value {
        PyValue::Str(text, _) => Some(text.chars().count()),
        PyValue::Bytes(bytes) => Some(bytes.len()),
        PyValue::Sequence(sequence) => Some(sequence.known_items()?.len()),
        PyValue::Dict(dict) if !dict.is_forgotten.get() => Some(dict.entries.borrow().len()),
        _ => None,
    }
}

/// Returns the key under which a dict finds a value. A tuple has one only if it is short and flat.
pub fn key(value: PyValue<'_>) -> Option<DictKey<'_>> {
    match value {
        PyValue::Sequence(tuple) if tuple.kind == SequenceKind::Tuple => {
            let items = tuple.known_items().filter(|items| items.len() <= MOST_ITEMS)?;
            items.iter().map(|&item| simple_key(item)).collect::<Option<_>>().map(DictKey::Tuple)
        }
        other => simple_key(other),
    }
}

fn simple_key(value: PyValue<'_>) -> Option<DictKey<'_>> {
    Some(match value {
        PyValue::None => DictKey::None,
        PyValue::Bool(_) | PyValue::Int(_) => DictKey::Int(value.as_int()?),
        PyValue::Float(number) if number == (number as i64) as f64 => DictKey::Int(number as i64),
        PyValue::Float(number) if !number.is_nan() => DictKey::Float(number.to_bits()),
        PyValue::Str(text, _) => DictKey::Str(text),
        PyValue::Bytes(bytes) => DictKey::Bytes(bytes),
        PyValue::Class(class) => DictKey::Identity(std::ptr::from_ref(class).addr()),
        PyValue::Function(function) => DictKey::Identity(std::ptr::from_ref(function).addr()),
        PyValue::Instance(member) if member.flavour() == Flavour::Enum => {
            DictKey::Identity(std::ptr::from_ref(member).addr())
        }
        _ => return None,
    })
}

pub fn compare(left: PyValue, operator: CmpOp, right: PyValue) -> Option<bool> {
    match operator {
        CmpOp::Eq => Some(key(left)? == key(right)?),
        CmpOp::Is => is(left, right),
        CmpOp::In => contains(right, left),
        CmpOp::NotEq | CmpOp::IsNot | CmpOp::NotIn => {
            compare(left, operator.negate(), right).map(|holds| !holds)
        }
        CmpOp::LtE if let (PyValue::Sequence(part), PyValue::Sequence(whole)) = (left, right) => {
            let are_sets = part.kind == SequenceKind::Set && whole.kind == SequenceKind::Set;
            let items = part.known_items().filter(|items| are_sets && items.len() <= MOST_ITEMS)?;
            items.iter().try_fold(true, |all, &item| Some(all && contains(right, item)?))
        }
        CmpOp::Lt => order(left, right).map(Ordering::is_lt),
        CmpOp::LtE => order(left, right).map(Ordering::is_le),
        CmpOp::Gt => order(left, right).map(Ordering::is_gt),
        CmpOp::GtE => order(left, right).map(Ordering::is_ge),
    }
}

fn is(left: PyValue, right: PyValue) -> Option<bool> {
    match (left, right) {
        _ if left.is_unknown() || right.is_unknown() => None,
        (PyValue::Bool(left), PyValue::Bool(right)) => Some(left == right),
        (PyValue::None | PyValue::Bool(_), _) | (_, PyValue::None | PyValue::Bool(_)) => {
            Some(left.is_none() && right.is_none())
        }
        _ => match (simple_key(left)?, simple_key(right)?) {
            (DictKey::Identity(left), DictKey::Identity(right)) => Some(left == right),
            _ => None,
        },
    }
}

fn contains(whole: PyValue, part: PyValue) -> Option<bool> {
    match whole {
        PyValue::Str(text, _) => Some(text.contains(part.as_str()?)),
        PyValue::Dict(dict) if !dict.is_forgotten.get() => {
            Some(dict.entries.borrow().contains_key(&key(part)?))
        }
        PyValue::Sequence(sequence) if sequence.kind != SequenceKind::Iterator => {
            let (wanted, items) = (key(part)?, sequence.known_items()?);
            items.iter().try_fold(false, |is_found, &item| Some(is_found || key(item)? == wanted))
        }
        _ => None,
    }
}

pub fn order(left: PyValue, right: PyValue) -> Option<Ordering> {
    match (left, right) {
        (PyValue::Str(left, _), PyValue::Str(right, _)) => Some(left.cmp(right)),
        (PyValue::Int(left), PyValue::Int(right)) => Some(left.cmp(&right)),
        _ => left.as_float()?.partial_cmp(&right.as_float()?),
    }
}

pub fn unary(operator: UnaryOp, operand: PyValue<'_>) -> Option<PyValue<'_>> {
    Some(match (operator, operand) {
        (UnaryOp::Not, _) => PyValue::Bool(!truth(operand)?),
        (UnaryOp::USub, PyValue::Float(number)) => PyValue::Float(-number),
        (UnaryOp::UAdd, PyValue::Float(_)) => operand,
        (UnaryOp::USub, _) => PyValue::Int(operand.as_int()?.checked_neg()?),
        (UnaryOp::UAdd, _) => PyValue::Int(operand.as_int()?),
        (UnaryOp::Invert, _) => PyValue::Int(!operand.as_int()?),
    })
}

pub fn arithmetic<'a>(
    left: PyValue<'a>,
    operator: Operator,
    right: PyValue<'a>,
) -> Option<PyValue<'a>> {
    if let (PyValue::Int(left), PyValue::Int(right), false) =
        (left, right, operator == Operator::Div)
    {
        return of_ints(left, operator, right).map(PyValue::Int);
    }
    let is_flag = |value| matches!(value, PyValue::Bool(_));
    let (a, b) =
        left.as_float().zip(right.as_float()).filter(|_| !is_flag(left) && !is_flag(right))?;
    Some(PyValue::Float(match operator {
        Operator::Add => a + b,
        Operator::Sub => a - b,
        Operator::Mult => a * b,
        Operator::Div if b != 0.0 => a / b,
        _ => return None,
    }))
}

/// Python's ints have no bounds, so a result past 64 bits is unknown.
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
