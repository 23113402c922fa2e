//! Values as a spec would write them, for messages, fixes and imports.

use std::fmt::{self, Write};

use itertools::Itertools;

use super::{Declared, Key, Value};
use crate::words::is_identifier;

/// The shortest text that specs, Python and YAML 1.1 all read back as this float.
///
/// YAML 1.1 is the strictest: it wants a dot in the mantissa and a sign on the exponent. It is also
/// the only source of floats that are not finite.
pub fn float_text(number: f64) -> String {
    let text = match number {
        f64::INFINITY => return ".inf".into(),
        f64::NEG_INFINITY => return "-.inf".into(),
        _ if number.is_nan() => return ".nan".into(),
        _ => format!("{number:?}"),
    };
    let Some((mantissa, exponent)) = text.split_once('e') else { return text };
    let dot = if mantissa.contains('.') { "" } else { ".0" };
    let sign = if exponent.starts_with('-') { "" } else { "+" };
    format!("{mantissa}{dot}e{sign}{exponent}")
}

/// A string literal for `text`: raw where that spares escapes.
pub fn quoted(text: &str) -> String {
    let is_hidden = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}');
    if text.contains(['"', '\\', '{', '}']) && !text.contains(|c| c == '\'' || is_hidden(c)) {
        return format!("'{text}'");
    }
    let mut out = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '{' | '}' => out.extend([c, c]),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            c if is_hidden(c) => out.extend(c.escape_unicode()),
            c => out.push(c),
        }
    }
    out + "\""
}

impl Key {
    /// The key as a statement or a map would write it.
    pub fn literal(&self) -> String {
        match self {
            Self::Str(text) if !is_identifier(text) || text == "else" => quoted(text),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => out.write_str("null"),
            Self::Bool(value) => value.fmt(out),
            Self::Int(value) => value.fmt(out),
            Self::Float(value) => out.write_str(&float_text(*value)),
            Self::Str(text) => out.write_str(&quoted(text)),
            Self::Exotic(text) => out.write_str(text),
            Self::Unknown => out.write_char('?'),
            Self::Declared(declared) => match &**declared {
                Declared::Model { path, .. } => out.write_str(&quoted(path)),
                Declared::List { name, .. } => out.write_str(name),
            },
            Self::List(list) => {
                write!(out, "[{}]", list.items.iter().map(|it| &it.value).format(", "))
            }
            Self::Map(map) if map.is_empty() => out.write_str("{}"),
            Self::Map(map) => {
                let entries = map.iter().format_with(", ", |(key, node), write| {
                    write(&format_args!("{} = {}", key.literal(), node.value))
                });
                write!(out, "{{ {entries} }}")
            }
        }
    }
}

impl Value {
    /// The literal, cut to a length that suits a message.
    pub fn brief(&self) -> String {
        crate::words::excerpt(&self.to_string())
    }
}
