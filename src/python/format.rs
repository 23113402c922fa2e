//! Values as Python prints them. Each function gives `None` where that is not known.

use super::value::{Flavour, PathRoot, PyInstance, PyValue, SequenceKind};
use crate::limits;

/// `str(value)`.
pub fn plain(value: PyValue) -> Option<String> {
    match value {
        PyValue::Str(text, _) => Some(text.into()),
        PyValue::Instance(member) if member.flavour() == Flavour::Enum => {
            let class = member.class.filter(|_| !member.defines("__str__"))?;
            Some(format!("{}.{}", class.name, member.field("name")?.as_str()?))
        }
        PyValue::Instance(instance) if instance.defines("__str__") => None,
        other => repr(other),
    }
}

/// `repr(value)`.
pub fn repr(value: PyValue) -> Option<String> {
    let mut out = String::new();
    write_repr(value, &mut out, 0)?;
    Some(out)
}

fn write_repr(value: PyValue, out: &mut String, depth: usize) -> Option<()> {
    if depth > limits::NESTING || out.len() > limits::PYTHON_TEXT {
        return None;
    }
    match value {
        PyValue::None => out.push_str("None"),
        PyValue::Bool(flag) => out.push_str(if flag { "True" } else { "False" }),
        PyValue::Int(number) => out.push_str(&number.to_string()),
        PyValue::Float(number) => out.push_str(&float(number)),
        PyValue::Str(text, _) => out.push_str(&quoted(text)?),
        PyValue::Sequence(sequence) => {
            let items = sequence.known_items()?;
            let brackets = match sequence.kind {
                SequenceKind::List => ["[", "]"],
                SequenceKind::Tuple => ["(", if items.len() == 1 { ",)" } else { ")" }],
                SequenceKind::Set | SequenceKind::View | SequenceKind::Iterator => return None,
            };
            write_series(brackets, items.iter(), out, |&it, out| write_repr(it, out, depth + 1))?;
        }
        PyValue::Dict(dict) => {
            write_series(["{", "}"], dict.pairs()?, out, |(key, value), out| {
                write_repr(key, out, depth + 1)?;
                out.push_str(": ");
                write_repr(value, out, depth + 1)
            })?
        }
        PyValue::Instance(instance) => write_record(instance, out, depth)?,
        _ => return None,
    }
    Some(())
}

fn write_record(instance: &PyInstance, out: &mut String, depth: usize) -> Option<()> {
    let is_plain = instance.flavour() == Flavour::NamedTuple && !instance.defines("__repr__");
    out.push_str(instance.class.filter(|_| is_plain)?.name);
    write_series(["(", ")"], instance.fields.borrow().iter(), out, |(name, &value), out| {
        out.extend([*name, "="]);
        write_repr(value, out, depth + 1)
    })
}

fn write_series<T>(
    [open, close]: [&str; 2],
    items: impl IntoIterator<Item = T>,
    out: &mut String,
    write: impl Fn(T, &mut String) -> Option<()>,
) -> Option<()> {
    out.push_str(open);
    for (position, item) in items.into_iter().enumerate() {
        out.push_str(if position == 0 { "" } else { ", " });
        write(item, out)?;
    }
    out.push_str(close);
    Some(())
}

/// Prints a float as Python does. Rust finds the same digits, and turns to an exponent at the same sizes.
pub fn float(number: f64) -> String {
    let text = format!("{number:?}").to_lowercase();
    let Some((digits, power)) = text.split_once('e') else { return text };
    format!("{digits}e{:+03}", power.parse::<i32>().expect("Rust prints a whole exponent"))
}

/// Only ASCII is printed, since the rest depends on Python's tables of what is printable.
fn quoted(text: &str) -> Option<String> {
    let quote = if text.contains('\'') && !text.contains('"') { "\"" } else { "'" };
    let inner = || escaped(text).replace(quote, &format!("\\{quote}"));
    text.is_ascii().then(|| [quote, &inner(), quote].concat())
}

/// A text with `\` and all that is not printable ASCII as escapes.
pub fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\\' => out.push_str("\\\\"),
            other => push_printable(other, &mut out),
        }
    }
    out
}

pub fn push_printable(character: char, out: &mut String) {
    let code = u32::from(character);
    match character {
        ' '..='~' => out.push(character),
        '\t' | '\r' | '\n' => out.extend(character.escape_default()),
        ..='\u{ff}' => out.push_str(&format!("\\x{code:02x}")),
        '\u{100}'..='\u{ffff}' => out.push_str(&format!("\\u{code:04x}")),
        _ => out.push_str(&format!("\\U{code:08x}")),
    }
}

/// `format(value, spec)`, for such specs as `d`, `03d` and `.2f`.
fn with_spec(value: PyValue, spec: &str) -> Option<String> {
    let small = |digits: &str| digits.parse::<u8>().ok().map(usize::from);
    match (value, spec) {
        (PyValue::Str(..), "s") | (PyValue::Int(_), "d") => plain(value),
        (PyValue::Int(number), _) if let Some(width) = spec.strip_prefix('0') => {
            let width = small(width.strip_suffix('d').unwrap_or(width))?;
            Some(format!("{number:0width$}"))
        }
        _ => {
            let places = small(spec.strip_prefix('.')?.strip_suffix('f')?)?;
            value.as_float().filter(|it| it.is_finite()).map(|it| format!("{it:.places$}"))
        }
    }
}

/// A text that is put together from pieces. After an unknown piece, its end is still known.
#[derive(Default)]
pub struct Pieces {
    pub root: Option<PathRoot>,
    pub text: String,
}

impl Pieces {
    pub fn push_text(&mut self, piece: Option<&str>) {
        match piece.filter(|piece| self.text.len() + piece.len() <= limits::PYTHON_TEXT) {
            Some(piece) => self.text.push_str(piece),
            None => *self = Self { root: Some(PathRoot::Unknown), text: String::new() },
        }
    }

    pub fn is_empty(&self) -> bool {
        self.root.is_none() && self.text.is_empty()
    }

    /// Adds `format(value, spec)`.
    pub fn push_formatted(&mut self, value: PyValue, spec: &str) {
        match spec {
            "" => self.push(value),
            _ => self.push_text(with_spec(value, spec).as_deref()),
        }
    }

    /// Adds `str(value)`.
    pub fn push(&mut self, value: PyValue) {
        match value {
            PyValue::Str(text, _) => self.push_text(Some(text)),
            PyValue::Path(root, rest, _) => {
                self.root = Some(if self.is_empty() { root } else { PathRoot::Unknown });
                self.text = rest.into();
            }
            other => self.push_text(plain(other).as_deref()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_print_as_in_python() {
        let printed =
            [0.5, 1.0, 1e-4, 1e-5, 1e15, 1e16, 1.5e300, f64::INFINITY, f64::NAN].map(float);
        let expected = [
            "0.5",
            "1.0",
            "0.0001",
            "1e-05",
            "1000000000000000.0",
            "1e+16",
            "1.5e+300",
            "inf",
            "nan",
        ];
        assert_eq!(printed, expected);
    }
}
