//! Writes data so that PyYAML loads exactly it, with no anchors.

use std::fmt::Write;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::value::{Key, Map, Node, Value, float_text};

/// Appends `map` in block style, each line indented by `indent` spaces.
pub fn write(out: &mut String, map: &Map, indent: usize) {
    YamlWriter::default().write(out, map, indent);
}

/// Writes one document after another. Neighbouring tests share most of their maps, so it keeps the
/// last one under each key and indent, with its text.
#[derive(Default)]
pub struct YamlWriter {
    last: FxHashMap<(Key, usize), (Arc<Map>, String)>,
}

impl YamlWriter {
    /// As [`write`].
    pub fn write(&mut self, out: &mut String, map: &Map, indent: usize) {
        if map.is_empty() {
            out.push_str("{}\n");
        }
        self.entries(out, map, indent, true);
    }

    fn section(&mut self, out: &mut String, key: Key, map: &Arc<Map>, indent: usize) {
        let last = self.last.get(&(key, indent));
        if let Some((_, text)) = last.filter(|(last, _)| Arc::ptr_eq(last, map)) {
            return out.push_str(text);
        }
        let start = out.len();
        self.entries(out, map, indent, true);
        self.last.insert((key, indent), (map.clone(), out[start..].into()));
    }

    fn entries(&mut self, out: &mut String, map: &Map, indent: usize, pads_first: bool) {
        // PyYAML looks only so far ahead for the colon of a key.
        const LONGEST_SIMPLE_KEY: usize = 1000;
        for (position, (key, node)) in map.iter().enumerate() {
            if pads_first || position > 0 {
                pad(out, indent);
            }
            let start = out.len();
            match key {
                Key::Str(text) => write_string(out, text),
                other => out.push_str(&other.to_string()),
            }
            if out.len() - start > LONGEST_SIMPLE_KEY {
                out.insert_str(start, "? ");
                out.push('\n');
                pad(out, indent);
            }
            out.push(':');
            match &node.value {
                Value::Map(inner) if !inner.is_empty() => {
                    out.push('\n');
                    self.section(out, *key, inner, indent + 2);
                }
                value if let Some(items) = nested_list(value) => {
                    out.push('\n');
                    self.block_list(out, items, indent, true);
                }
                value => {
                    out.push(' ');
                    inline(out, value);
                    out.push('\n');
                }
            }
        }
    }

    fn block_list(&mut self, out: &mut String, items: &[Node], indent: usize, pads_first: bool) {
        for (position, item) in items.iter().enumerate() {
            if pads_first || position > 0 {
                pad(out, indent);
            }
            out.push_str("- ");
            match &item.value {
                Value::Map(map) if !map.is_empty() => self.entries(out, map, indent + 2, false),
                value if let Some(inner) = nested_list(value) => {
                    self.block_list(out, inner, indent + 2, false)
                }
                value => {
                    inline(out, value);
                    out.push('\n');
                }
            }
        }
    }
}

fn pad(out: &mut String, indent: usize) {
    (0..indent).for_each(|_| out.push(' '));
}

/// The items of a list that holds lists or maps, and so takes a line for each.
fn nested_list(value: &Value) -> Option<&[Node]> {
    value.as_list().filter(|_| value.extent().depth > 1)
}

/// Writes a scalar, an empty map, or a list of those.
pub fn inline(out: &mut String, value: &Value) {
    match value {
        Value::Null | Value::Unknown => out.push_str("null"),
        Value::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
        Value::Int(number) => write!(out, "{number}").expect("a String takes any text"),
        Value::Float(number) => out.push_str(&float_text(*number)),
        Value::Str(_) | Value::Declared(_) => write_string(out, value.as_str().unwrap_or_default()),
        Value::Exotic(text) => out.push_str(text),
        Value::Map(_) => out.push_str("{}"),
        Value::List(_) => {
            out.push('[');
            for (position, item) in value.as_list().into_iter().flatten().enumerate() {
                out.push_str(if position == 0 { "" } else { ", " });
                inline(out, &item.value);
            }
            out.push(']');
        }
    }
}

/// Whether a plain string may hold each byte. Most of what a build writes passes this test, so it
/// is a table.
static IS_PLAIN: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'/' | b'-');
        byte += 1;
    }
    table
};

/// Writes a string plain if it is surely one in every dialect and context, and otherwise quoted.
pub fn write_string(out: &mut String, text: &str) {
    const WORDS: [&str; 9] = ["y", "n", "no", "on", "yes", "off", "true", "null", "false"];
    let is_plain = text
        .starts_with(|first: char| first.is_ascii_alphabetic() || first == '_' || first == '/')
        && text.bytes().all(|byte| IS_PLAIN[usize::from(byte)])
        && (text.len() > 5 || !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text)));
    if is_plain { out.push_str(text) } else { write_double_quoted(out, text) }
}

pub fn write_double_quoted(out: &mut String, text: &str) {
    out.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            _ if c.is_control()
                || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}') =>
            {
                write!(out, "\\u{:04x}", u32::from(c)).expect("a String takes any text");
            }
            _ => out.push(c),
        }
    }
    out.push('"');
}
