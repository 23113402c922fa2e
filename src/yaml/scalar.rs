//! The types that PyYAML gives to scalars.

use std::ops::RangeInclusive;

use super::events::ScalarStyle;
use crate::text::BLANKS;
use crate::value::{Key, Value};

/// What `!!` stands for in a tag.
pub const OWN_TAGS: &str = "tag:yaml.org,2002:";

/// What a scalar is loaded as; `None` where PyYAML raises, or gives what no config can hold.
pub fn load(text: &str, style: ScalarStyle, tag: Option<&str>) -> Option<Value> {
    let name = match (tag, style) {
        (Some("!"), _) | (None, ScalarStyle::Plain) => return resolve(text),
        (None, _) => "str",
        (Some(tag), _) => tag.strip_prefix(OWN_TAGS)?,
    };
    match name {
        "str" => Some(text.into()),
        "null" => Some(Value::Null),
        "bool" => resolve(&text.to_lowercase()).filter(|value| value.as_bool().is_some()),
        "int" => int(text)?,
        "float" => text.parse().ok().or_else(|| resolve(text)?.as_number()).map(Value::Float),
        "timestamp" => timestamp(text)?,
        _ => None,
    }
}

/// What a scalar is loaded as where it is a key.
pub fn load_key(text: &str, style: ScalarStyle, tag: Option<&str>) -> Option<Value> {
    load(text, style, tag).or_else(|| (text == "=").then(|| text.into()))
}

/// Whether a scalar, as a key, merges maps into its own.
pub fn is_merge(text: &str, style: ScalarStyle, tag: Option<&str>) -> bool {
    tag.map_or(text == "<<" && style == ScalarStyle::Plain, |tag| {
        tag.strip_prefix(OWN_TAGS) == Some("merge")
    })
}

pub fn as_key(value: Value) -> Option<Key> {
    match value {
        Value::Str(text) => Some(text.as_str().into()),
        Value::Int(number) => Some(Key::Int(number)),
        Value::List(_) | Value::Map(_) => None,
        other => Some(Key::Exotic(other.to_string().into())),
    }
}

/// What a scalar without quotes or a tag is loaded as; `None` where PyYAML raises.
pub fn resolve(text: &str) -> Option<Value> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Some(true.into()),
        "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Some(false.into())
        }
        ".nan" | ".NaN" | ".NAN" => Some(Value::Float(f64::NAN)),
        "=" | "<<" => None,
        _ if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) => {
            Some(text.into())
        }
        _ => (timestamp(text).or_else(|| int(text)))
            .unwrap_or_else(|| Some(float(text).map_or_else(|| text.into(), Value::Float))),
    }
}

fn unsigned(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

fn is_made_of(text: &str, radix: u32) -> bool {
    text.chars().all(|c| c.is_digit(radix) || c == '_')
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
}

/// The parts after the first of a base-60 number: `[0-5]?[0-9]` each.
fn sixtieths(text: &str) -> Option<Vec<u8>> {
    let part = |part: &str| {
        part.parse().ok().filter(|&value| value < 60 && part.len() <= 2 && starts_with_digit(part))
    };
    text.split(':').map(part).collect()
}

/// `None` if the text is no int; `Some(None)` if it looks like one and has no digits.
fn int(text: &str) -> Option<Option<Value>> {
    let (is_negative, body) = unsigned(text);
    let (head, tail) = match body.split_once(':') {
        Some((head, tail)) if !head.starts_with('0') => (head, sixtieths(tail)?),
        _ => (body, Vec::new()),
    };
    let (radix, digits) = match head.as_bytes() {
        [b'0', b'b', _, ..] => (2, &head[2..]),
        [b'0', b'x', _, ..] => (16, &head[2..]),
        [b'0', ..] => (8, head),
        [b'1'..=b'9', ..] => (10, head),
        _ => return None,
    };
    if !is_made_of(digits, radix) {
        return None;
    }
    let mut digits = digits.chars().filter_map(|c| c.to_digit(radix)).peekable();
    if digits.peek().is_none() {
        return Some(None);
    }
    let places =
        digits.map(|digit| (radix, digit)).chain(tail.into_iter().map(|part| (60, part.into())));
    let sign = if is_negative { -1 } else { 1 };
    let number = places.into_iter().try_fold(0_i64, |number, (radix, digit)| {
        number.checked_mul(radix.into())?.checked_add(sign * i64::from(digit))
    });
    Some(Some(number.map_or_else(|| Value::Exotic(text.into()), Value::Int)))
}

fn float(text: &str) -> Option<f64> {
    let (is_negative, body) = unsigned(text);
    let sign = if is_negative { -1.0 } else { 1.0 };
    if matches!(body, ".inf" | ".Inf" | ".INF") {
        return Some(sign * f64::INFINITY);
    }
    let (whole, fraction) = body.split_once('.')?;
    let parse = |text: &str| text.replace('_', "").parse::<f64>().ok();
    if let Some((head, tail)) = whole.split_once(':') {
        let parts = sixtieths(tail).filter(|_| {
            starts_with_digit(head) && is_made_of(head, 10) && is_made_of(fraction, 10)
        })?;
        // PyYAML adds the parts from the right, and the rounding depends on that order.
        let last = parse(&format!("{}.{fraction}", parts.last()?))?;
        let others = parts.iter().rev().skip(1).map(|&part| f64::from(part)).chain([parse(head)?]);
        let add = |(sum, base), part| (sum + part * base, base * 60.0);
        return Some(sign * others.fold((last, 60.0), add).0);
    }
    let (fraction, exponent) =
        fraction.split_once(['e', 'E']).map_or((fraction, None), |(a, b)| (a, Some(b)));
    let has_signed_digits = |exponent: &str| {
        let digits = exponent.strip_prefix(['+', '-']).unwrap_or_default();
        !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
    };
    // A number that starts with its dot may have no sign.
    let starts_well =
        starts_with_digit(whole) || text.starts_with('.') && starts_with_digit(fraction);
    let is_float = starts_well
        && is_made_of(whole, 10)
        && is_made_of(fraction, 10)
        && exponent.is_none_or(has_signed_digits);
    is_float.then(|| Some(sign * parse(body)?))?
}

/// `None` if the text is no date or time; `Some(None)` if it looks like one that does not exist.
fn timestamp(text: &str) -> Option<Option<Value>> {
    /// Splits off a number of so many digits.
    fn number(text: &str, digits: RangeInclusive<usize>) -> Option<(u16, &str)> {
        let count = text.bytes().take(*digits.end()).take_while(u8::is_ascii_digit).count();
        digits.contains(&count).then(|| Some((text[..count].parse().ok()?, &text[count..])))?
    }
    /// Whether a time of day exists, if the text is one.
    fn time_exists(text: &str) -> Option<bool> {
        let after_blanks = || text.starts_with(BLANKS).then(|| text.trim_start_matches(BLANKS));
        let (hour, rest) = number(text.strip_prefix(['T', 't']).or_else(after_blanks)?, 1..=2)?;
        let (minute, rest) = number(rest.strip_prefix(':')?, 2..=2)?;
        let (second, rest) = number(rest.strip_prefix(':')?, 2..=2)?;
        let is_digit = |c: char| c.is_ascii_digit();
        let zone = rest.strip_prefix('.').map_or(rest, |it| it.trim_start_matches(is_digit));
        let offset = match zone.trim_start_matches(BLANKS) {
            "" | "Z" => 0,
            zone => {
                let (hours, rest) = number(zone.strip_prefix(['+', '-'])?, 1..=2)?;
                let minutes = if rest.is_empty() { "00" } else { rest.strip_prefix(':')? };
                hours * 60 + number(minutes, 2..=2).filter(|(_, rest)| rest.is_empty())?.0
            }
        };
        Some(hour < 24 && minute < 60 && second < 60 && offset < 24 * 60)
    }
    let (year, rest) = number(text, 4..=4)?;
    let (month, rest) = number(rest.strip_prefix('-')?, 1..=2)?;
    let (day, time) = number(rest.strip_prefix('-')?, 1..=2)?;
    let is_date = time.is_empty() && text.len() == "2000-01-01".len();
    let days = match month {
        2 => 28 + u16::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    let exists = (is_date || time_exists(time)?) && year > 0 && (1..=days).contains(&day);
    Some(exists.then(|| Value::Exotic(text.into())))
}
