//! A document that is open for editing.

use std::ops::Range;

use super::style::YamlStyle;
use super::token::{BREAKS, is_space};
use super::tree::{self, Syntax};
use crate::text::{Edit, LineLayout, Span};

/// A document's text with its syntax, its comments and its style. It is parsed once, and any number
/// of changes are then worked out from it. It dereferences to its text.
pub struct Editor {
    /// The last line always has an ending here, so that no edit needs to treat that line apart.
    text: String,
    saved_length: usize,
    comments: Vec<Span>,
    pub root: Syntax,
    pub style: YamlStyle,
}

impl std::ops::Deref for Editor {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl Editor {
    /// Opens a text that loads, and has these comments. New lines will end in `newline`.
    pub fn open(saved: &str, comments: Vec<Span>, newline: &'static str) -> Option<Self> {
        // Edits go by lines, and know only the usual endings.
        let root = tree::parse(saved)
            .filter(|_| !saved.contains(|c: char| !c.is_ascii() && BREAKS.contains(&c)))?;
        let text = [saved, if saved.ends_with('\n') { "" } else { newline }].concat();
        let style = YamlStyle::of(&root, saved, newline);
        Some(Self { text, saved_length: saved.len(), comments, root, style })
    }

    /// Whether at most a comment comes after `at`.
    pub fn closes_line(&self, at: usize) -> bool {
        self[self.after_blanks(at)..].starts_with(['#', '\r', '\n'])
    }

    pub fn comments_in(&self, range: Range<usize>) -> &[Span] {
        let first_from = |at| self.comments.partition_point(|comment| comment.start() < at);
        &self.comments[first_from(range.start)..first_from(range.end)]
    }

    fn starts_comment(&self, at: usize) -> bool {
        !self.comments_in(at..at + 1).is_empty()
    }

    /// Puts edits in order, joins those that touch, and fits them to the text as it was saved.
    /// Returns `None` if some overlap.
    pub fn settle(&self, mut edits: Vec<Edit>) -> Option<Vec<Edit>> {
        edits.sort_by_key(|edit| (edit.place.start, edit.place.end));
        let mut settled: Vec<Edit> = Vec::new();
        for edit in edits {
            match settled.last_mut() {
                Some(last) if edit.place.start < last.place.end => return None,
                Some(last) if edit.place.start == last.place.end => {
                    last.place.end = edit.place.end;
                    last.text += &edit.text;
                }
                _ => settled.push(edit),
            }
        }
        // A comment may touch a quote, a bracket or a comma, but would be part of a plain scalar.
        for Edit { place, text } in &mut settled {
            let before = if text.is_empty() { &self[..place.start] } else { &**text };
            if before.ends_with(|c| !is_space(c)) && self.starts_comment(place.end) {
                text.push(' ');
            }
        }
        if let Some(last) = settled.pop_if(|last| last.place.end > self.saved_length) {
            let floor = settled.last().map_or(0, |previous| previous.place.end);
            settled.push(self.without_last_ending(last, floor));
        }
        Some(settled)
    }

    fn without_last_ending(&self, last: Edit, floor: usize) -> Edit {
        let (before, newline) = (&self[floor..last.place.start], self.style.newline);
        let start = floor + before.strip_suffix(newline).unwrap_or(before).len();
        let start = start.min(self.saved_length);
        let text = [&self[start..last.place.start], &last.text].concat();
        Edit::new(start..self.saved_length, text.strip_suffix(newline).unwrap_or(&text))
    }
}
