//! Where scalars start and end, and the types that PyYAML gives to plain ones.

use crate::text::BLANKS;
use crate::value::Value;

/// The length of the quoted scalar that `text` starts with.
pub fn quoted_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut at = 1;
    while at < bytes.len() {
        at += match (bytes[0], &bytes[at..]) {
            (b'"', [b'\\', ..]) | (b'\'', [b'\'', b'\'', ..]) => 2,
            (quote, [next, ..]) if quote == *next => return at + 1,
            _ => 1,
        };
    }
    text.len()
}

/// Passes over blanks, line endings and comments.
pub fn next_token(text: &str, at: usize) -> usize {
    let mut rest = text[at..].trim_start_matches([' ', '\r', '\n']);
    while rest.starts_with('#') {
        rest = rest.trim_start_matches(|c| c != '\n').trim_start_matches([' ', '\r', '\n']);
    }
    text.len() - rest.len()
}

/// The end of the anchor or tag at `at`.
pub fn property_end(text: &str, at: usize) -> usize {
    let rest = &text[at..];
    let length = match rest.starts_with("!<") {
        true => rest.find('>').map(|closer| closer + 1),
        false => rest.find([' ', '\r', '\n', ',', '[', ']', '{', '}']),
    };
    at + length.unwrap_or(rest.len())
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
        _ if is_timestamp(text) => Some(Value::Exotic(text.into())),
        _ => {
            int(text).unwrap_or_else(|| Some(float(text).map_or_else(|| text.into(), Value::Float)))
        }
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

fn is_timestamp(text: &str) -> bool {
    /// Strips from `least` to `most` digits.
    fn digits(text: &str, least: usize, most: usize) -> Option<&str> {
        let count = text.bytes().take(most).take_while(u8::is_ascii_digit).count();
        (count >= least).then(|| &text[count..])
    }
    let rest = || {
        let month = digits(text, 4, 4)?.strip_prefix('-')?;
        let time = digits(digits(month, 1, 2)?.strip_prefix('-')?, 1, 2)?;
        if time.is_empty() {
            return (text.len() == "2000-01-01".len()).then_some("");
        }
        let after_blanks = || time.starts_with(BLANKS).then(|| time.trim_start_matches(BLANKS));
        let hour = time.strip_prefix(['T', 't']).or_else(after_blanks)?;
        let minute = digits(hour, 1, 2)?.strip_prefix(':')?;
        let rest = digits(digits(minute, 2, 2)?.strip_prefix(':')?, 2, 2)?;
        let zone = rest.strip_prefix('.').map_or(Some(rest), |it| digits(it, 0, usize::MAX))?;
        let zone = zone.trim_start_matches(BLANKS);
        let Some(offset) = zone.strip_prefix(['+', '-']) else {
            return Some(zone.strip_prefix('Z').unwrap_or(zone));
        };
        let rest = digits(offset, 1, 2)?;
        rest.strip_prefix(':').map_or(Some(rest), |minutes| digits(minutes, 2, 2))
    };
    rest() == Some("")
}
