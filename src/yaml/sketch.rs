//! A glance at YAML that is not parsed yet, or that does not parse.

use std::ops::Range;

use crate::text::range_in;
use crate::words::is_identifier;

/// YAML read line by line, which no fault in it can stop.
#[derive(Clone, Copy)]
pub struct Sketch<'a>(pub &'a str);

/// A line that is neither a comment nor part of a `|` or `>` text.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// The column of what follows any `- `.
    column: usize,
    pub is_item: bool,
    pub key: Option<&'a str>,
    /// What follows the key, or else the whole line, without its comment.
    pub value: &'a str,
}

impl<'a> Sketch<'a> {
    pub fn lines(self) -> impl Iterator<Item = Line<'a>> {
        let mut text_is_under = None;
        self.0.split(['\n', '\r']).filter_map(move |raw| {
            let code = raw.trim_start();
            let indent = raw.len() - code.len();
            let is_text = text_is_under.is_some_and(|column| indent > column);
            if code.is_empty() || code.starts_with('#') || is_text {
                return None;
            }
            let line = Line::new(indent, code);
            let opens_text = line.value.starts_with(['|', '>']) && line.value.len() <= "|2-".len();
            text_is_under = opens_text.then(|| line.key.map_or(indent, |_| line.column));
            Some(line)
        })
    }

    pub fn has(self, key: &str) -> bool {
        self.lines().any(|line| line.key == Some(key))
    }

    /// Whether `key` stands no deeper than the first key does.
    pub fn has_at_top(self, key: &str) -> bool {
        let top = self.lines().find(|line| line.key.is_some());
        top.filter(|top| !top.is_item).is_some_and(|top| {
            self.lines().any(|line| line.key == Some(key) && line.column <= top.column)
        })
    }

    /// The first code of a template engine, such as Jinja, Helm or ERB, that may keep YAML from parsing.
    pub fn template_code(self) -> Option<&'a str> {
        let is_code = |line: &Line| {
            let holds =
                |code| unquoted(line.value).any(|(at, _)| line.value[at..].starts_with(code));
            let is_whole_line = line.key.is_none() && !line.is_item;
            ["{{", "{%", "{#", "<%"].into_iter().any(holds)
                || line.value.starts_with(['[', '{']) && holds("${")
                || is_whole_line && line.value.starts_with('$')
        };
        self.lines().find(is_code).map(|line| line.value)
    }

    /// The first option whose whole value is a bare `${VARIABLE}`, which something must fill in.
    pub fn substitution(self) -> Option<&'a str> {
        let is_filled_in = |line: &Line| {
            let name = line.value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
            // One variable of the environment may well be set from another.
            name.is_some_and(|name| !name.contains('}'))
                && line.key.is_some_and(|key| key.starts_with(char::is_lowercase))
        };
        self.0.contains("${").then(|| self.lines().find(is_filled_in))?.map(|line| line.value)
    }

    /// Where a key or a value of one of its lines stands.
    pub fn range_of(self, part: &str) -> Range<usize> {
        range_in(self.0, part)
    }
}

impl<'a> Line<'a> {
    fn new(indent: usize, code: &'a str) -> Self {
        let is_comment = |&(at, c): &(usize, char)| c == '#' && code[..at].ends_with([' ', '\t']);
        let comment = code.contains('#').then(|| unquoted(code).find(is_comment)).flatten();
        let code = code[..comment.map_or(code.len(), |(at, _)| at)].trim_end();
        let item = code.strip_prefix("- ").map(str::trim_start);
        let rest = item.unwrap_or(code);
        let pair = rest.split_once(':').and_then(|(key, value)| {
            let key = key.strip_prefix('{').unwrap_or(key).trim().trim_matches(['"', '\'']);
            is_identifier(&key.replace('-', "_")).then_some((key, value.trim_start()))
        });
        Self {
            column: indent + code.len() - rest.len(),
            is_item: item.is_some(),
            key: pair.map(|(key, _)| key),
            value: pair.map_or(rest, |(_, value)| value),
        }
    }
}

/// The characters of a line that stand outside its quotes. An apostrophe within a word opens none.
fn unquoted(line: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut quote, mut is_escaped) = (None, false);
    line.char_indices().filter(move |&(at, c)| {
        let was_outside = quote.is_none();
        match quote {
            Some(_) if is_escaped => is_escaped = false,
            Some('"') if c == '\\' => is_escaped = true,
            Some(open) if c == open => quote = None,
            None if matches!(c, '"' | '\'') && !line[..at].ends_with(char::is_alphanumeric) => {
                quote = Some(c)
            }
            _ => {}
        }
        was_outside && quote.is_none()
    })
}
