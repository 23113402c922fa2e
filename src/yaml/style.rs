//! Writes new values as the file writes its own.

use super::events::ScalarStyle;
use super::scalar;
use super::tree::{Member, Shape, Syntax};
use super::write::{inline, write_double_quoted};
use crate::text::LineLayout;
use crate::value::{Key, Value};
use crate::words::joined;

pub struct YamlStyle {
    /// How far a map is indented under its key.
    pub map_step: usize,
    list_step: usize,
    /// Whether even a list of scalars takes a line for each.
    has_block_lists: bool,
    pub newline: &'static str,
}

impl YamlStyle {
    /// Follows the first example of each thing, and otherwise the writer.
    pub fn of(root: &Syntax, text: &str, newline: &'static str) -> Self {
        let first = |passes: fn(&Shape) -> bool| {
            root.find(&|member: &Member| member.name().is_some() && passes(&member.value.shape))
        };
        let step = |passes| {
            let member = first(passes)?;
            text.column(member.value.body).checked_sub(text.column(member.start))
        };
        let list = first(|shape| match shape {
            Shape::List(list) => list.members.iter().any(|item| item.value.quotes().is_some()),
            _ => false,
        });
        let list = list.and_then(|member| member.value.collection());
        Self {
            map_step: step(|shape| matches!(shape, Shape::Map(map) if !map.is_flow)).unwrap_or(2),
            list_step: step(|shape| matches!(shape, Shape::List(it) if !it.is_flow)).unwrap_or(0),
            has_block_lists: list.is_some_and(|list| !list.is_flow),
            newline,
        }
    }

    /// How much deeper than its key a value is indented, if it takes lines of its own.
    pub fn step(&self, value: &Value) -> Option<usize> {
        match (value, value.extent().depth) {
            (Value::Map(_), 1..) => Some(self.map_step),
            (Value::List(_), 2..) => Some(self.list_step),
            (Value::List(_), 1) if self.has_block_lists => Some(self.list_step),
            _ => None,
        }
    }

    /// A map or list in block style, from where its first line is already indented to `column`.
    pub fn block(&self, value: &Value, column: usize) -> String {
        let members = members(value).map(|(key, value)| self.member(key, value, None, column));
        joined(members, &self.break_to(column))
    }

    /// An entry of a block map, or with no key an item of a block list.
    pub fn member(
        &self,
        key: Option<Key>,
        value: &Value,
        quotes: Option<ScalarStyle>,
        column: usize,
    ) -> String {
        let lead = key.map_or("-".into(), |key| key_text(key) + ":");
        match (self.step(value), key) {
            (None, _) => format!("{lead} {}", one_line(value, quotes, false)),
            (Some(_), None) => format!("{lead} {}", self.block(value, column + 2)),
            (Some(step), Some(_)) => {
                lead + &self.break_to(column + step) + &self.block(value, column + step)
            }
        }
    }

    /// Returns `content` as a whole line that starts at `column`.
    pub fn line(&self, column: usize, content: &str) -> String {
        [&" ".repeat(column), content, self.newline].concat()
    }

    /// Returns a line's ending, and the indentation of the next line.
    pub fn break_to(&self, column: usize) -> String {
        self.newline.to_owned() + &" ".repeat(column)
    }
}

fn members(value: &Value) -> impl Iterator<Item = (Option<Key>, &Value)> {
    let entries = value.as_map().into_iter().flat_map(|map| map.iter());
    let items = value.as_list().into_iter().flatten().map(|item| (None, &item.value));
    entries.map(|(key, node)| (Some(*key), &node.value)).chain(items)
}

fn key_text(key: Key) -> String {
    match key {
        Key::Str(text) => one_line(&text.as_str().into(), None, true),
        other => other.to_string(),
    }
}

/// An entry of a flow map, or with no key an item of a flow list.
pub fn flow_member(key: Option<Key>, value: &Value, quotes: Option<ScalarStyle>) -> String {
    key.map_or(String::new(), |key| key_text(key) + ": ") + &one_line(value, quotes, true)
}

/// Any value on one line. A string gets `quotes` if PyYAML then reads it rightly.
pub fn one_line(value: &Value, quotes: Option<ScalarStyle>, is_in_flow: bool) -> String {
    let inner = || joined(members(value).map(|(key, value)| flow_member(key, value, None)), ", ");
    let mut out = String::new();
    match (value, value.as_str().zip(quotes)) {
        (Value::Map(_), _) => return format!("{{{}}}", inner()),
        (Value::List(_), _) => return format!("[{}]", inner()),
        (_, Some((text, ScalarStyle::Plain))) if can_be_plain(text, is_in_flow) => out += text,
        (_, Some((text, ScalarStyle::SingleQuoted))) if text.chars().all(is_visible) => {
            out = format!("'{}'", text.replace('\'', "''"));
        }
        (_, Some((text, ScalarStyle::DoubleQuoted))) => write_double_quoted(&mut out, text),
        _ => inline(&mut out, value),
    }
    out
}

fn is_visible(character: char) -> bool {
    matches!(character, ' '..='~') || character.is_alphanumeric()
}

fn can_be_plain(text: &str, is_in_flow: bool) -> bool {
    text.starts_with(|first: char| first.is_alphanumeric() || "_/.$".contains(first))
        && text.chars().all(|c| is_visible(c) && !(is_in_flow && ",:?[]{}".contains(c)))
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && matches!(scalar::resolve(text), Some(Value::Str(_)))
}
