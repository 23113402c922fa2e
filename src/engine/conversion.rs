//! What pydantic makes of a scalar of the wrong type. The engine's option classes are not strict.

use super::options::{Facts, Type, Types};
use crate::value::Value;

/// The value that the engine runs with, in place of the one that is written.
#[derive(Clone, Copy, Debug)]
pub enum Converted {
    Bool(bool),
    Int(i64),
    Float(f64),
}

impl Converted {
    /// `value` as the first of `types` that it converts to.
    pub fn of(value: &Value, types: &Types) -> Option<Self> {
        types.0.iter().find_map(|wanted| match wanted {
            Type::Bool => to_bool(value).map(Self::Bool),
            Type::Int => to_int(value).map(Self::Int),
            Type::Float => to_number(value).map(Self::Float),
            _ => None,
        })
    }

    /// Whether it is within an option's range.
    pub fn fits(self, facts: &Facts) -> bool {
        self.value().as_number().is_none_or(|number| facts.admits_number(number))
    }

    pub fn value(self) -> Value {
        match self {
            Self::Bool(flag) => Value::Bool(flag),
            Self::Int(int) => Value::Int(int),
            Self::Float(float) => Value::Float(float),
        }
    }
}

#[inline(always)]
pub fn to_bool(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| bool_from_other(value))
}

#[inline(always)]
pub fn to_int(value: &Value) -> Option<i64> {
    value.as_int().or_else(|| int_from_other(value))
}

/// The numbers of a list whose items all convert to ints.
pub fn to_ints(value: &Value) -> Option<Vec<i64>> {
    value.as_list()?.iter().map(|item| to_int(&item.value)).collect()
}

pub fn to_number(value: &Value) -> Option<f64> {
    match value {
        Value::Bool(flag) => Some(f64::from(*flag)),
        // Spaces around a number are forgiven, and so are underscores in it, but not both.
        Value::Str(text) => text.trim().parse().ok().or_else(|| ungrouped(text)?.parse().ok()),
        _ => value.as_number(),
    }
}

#[cold]
fn bool_from_other(value: &Value) -> Option<bool> {
    match value {
        Value::Str(text) => match text.to_ascii_lowercase().as_str() {
            "1" | "on" | "t" | "true" | "y" | "yes" => Some(true),
            "0" | "off" | "f" | "false" | "n" | "no" => Some(false),
            _ => None,
        },
        _ => to_int(value).filter(|int| matches!(int, 0 | 1)).map(|int| int == 1),
    }
}

#[cold]
fn int_from_other(value: &Value) -> Option<i64> {
    match value {
        Value::Bool(flag) => Some(i64::from(*flag)),
        Value::Float(float) => {
            (float.fract() == 0.0 && float.abs() < i64::MAX as f64).then_some(*float as i64)
        }
        Value::Str(text) => int_from_text(text.trim()),
        _ => None,
    }
}

/// Decimal digits, perhaps with a sign, underscores and a fraction of zeros.
fn int_from_text(text: &str) -> Option<i64> {
    let (signed, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let (sign, whole) = signed.split_at(usize::from(signed.starts_with(['+', '-'])));
    let is_digit = |c: char| c.is_ascii_digit();
    let is_whole = !fraction.is_empty() && fraction.bytes().all(|digit| digit == b'0');
    if !is_whole || !whole.starts_with(is_digit) || !whole.ends_with(is_digit) {
        return None;
    }
    format!("{sign}0{}", ungrouped(whole.trim_start_matches(['0', '_']))?).parse().ok()
}

/// `text` without its underscores, if each stands alone between other characters.
fn ungrouped(text: &str) -> Option<String> {
    let is_stray = text.starts_with('_') || text.ends_with('_') || text.contains("__");
    (!is_stray).then(|| text.replace('_', ""))
}
