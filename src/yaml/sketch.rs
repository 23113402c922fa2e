//! Questions about YAML that is not parsed yet, or that does not parse.

use std::ops::Range;

use super::scan::{ScannedLine, scan};
use crate::text::range_in;

/// A text that is scanned anew for each question.
#[derive(Clone, Copy)]
pub struct Sketch<'a>(pub &'a str);

impl<'a> Sketch<'a> {
    pub fn lines(self) -> impl Iterator<Item = ScannedLine<'a>> {
        scan(self.0)
    }

    pub fn has(self, key: &str) -> bool {
        self.lines().any(|line| line.key == Some(key))
    }

    pub fn has_at_top(self, key: &str) -> bool {
        self.top_keys().any(|other| other == key)
    }

    /// The keys that stand no deeper than the first key does, unless that is in a list.
    pub fn top_keys(self) -> impl Iterator<Item = &'a str> {
        let mut keyed = self.lines().filter(|line| line.key.is_some()).peekable();
        let top = keyed.peek().filter(|first| !first.is_item).map(|first| first.column);
        keyed.filter(move |line| Some(line.column) <= top).filter_map(|line| line.key)
    }

    /// The first code of a template engine, such as Jinja, Helm or ERB, that may keep YAML from parsing.
    pub fn template_code(self) -> Option<&'a str> {
        let is_code = |line: &ScannedLine| {
            let holds =
                |code| unquoted(line.value).any(|(at, _)| line.value[at..].starts_with(code));
            let is_whole_line = line.key.is_none() && !line.is_item;
            ["{{", "{%", "{#", "<%"].into_iter().any(holds)
                || line.value.starts_with(['[', '{']) && holds("${")
                || is_whole_line && line.value.starts_with('$')
        };
        self.lines().find(is_code).map(|line| line.value)
    }

    /// The first option whose whole value is a bare `${VARIABLE}`, which something must fill in before
    /// the file is used. A path or an image is none, since launchers expand those themselves.
    pub fn substitution(self) -> Option<&'a str> {
        const PATHS: [&str; 4] = ["path", "_dir", "container", "image"];
        let is_option = |key: &str| {
            key.starts_with(char::is_lowercase) && !PATHS.iter().any(|it| key.ends_with(it))
        };
        let is_filled_in = |line: &ScannedLine| {
            let name = line.value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
            // One variable of the environment may well be set from another.
            name.is_some_and(|name| !name.contains('}')) && line.key.is_some_and(is_option)
        };
        self.0.contains("${").then(|| self.lines().find(is_filled_in))?.map(|line| line.value)
    }

    /// Where a key or a value of one of its lines stands.
    pub fn range_of(self, part: &str) -> Range<usize> {
        range_in(self.0, part)
    }
}

/// The characters of a line that stand outside quotes, be those YAML's or a shell's within a plain
/// scalar. An apostrophe within a word opens none.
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
