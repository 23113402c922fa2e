//! A document's text, as lines and comments.

use std::ops::Range;

use crate::text::{Span, line_ending};

pub const BLANKS: [char; 1] = [' '];

/// Other text for a range of bytes.
#[derive(Debug)]
pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

/// Its last line always has an ending here, so that no edit needs to treat that line apart.
pub struct Text {
    text: String,
    saved_length: usize,
    comments: Vec<Span>,
    pub newline: &'static str,
}

impl std::ops::Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl Text {
    pub fn new(saved: &str, comments: Vec<Span>) -> Self {
        let newline = line_ending(saved);
        let text = [saved, if saved.ends_with('\n') { "" } else { newline }].concat();
        Self { text, saved_length: saved.len(), comments, newline }
    }

    pub fn line_start(&self, at: usize) -> usize {
        self[..at].rfind('\n').map_or(0, |newline| newline + 1)
    }

    /// The end of the line, before its ending.
    pub fn line_end(&self, at: usize) -> usize {
        self[at..].find(['\r', '\n']).map_or(self.len(), |length| at + length)
    }

    pub fn next_line(&self, at: usize) -> usize {
        self[at..].find('\n').map_or(self.len(), |length| at + length + 1)
    }

    pub fn column(&self, at: usize) -> usize {
        at - self.line_start(at)
    }

    pub fn before_blanks(&self, at: usize) -> usize {
        self[..at].trim_end_matches(BLANKS).len()
    }

    pub fn after_blanks(&self, at: usize) -> usize {
        self.len() - self[at..].trim_start_matches(BLANKS).len()
    }

    /// Whether only indentation comes before.
    pub fn opens_line(&self, at: usize) -> bool {
        matches!(self[..self.before_blanks(at)].bytes().next_back(), None | Some(b'\n'))
    }

    /// Whether at most a comment comes after.
    pub fn closes_line(&self, at: usize) -> bool {
        self[self.after_blanks(at)..].starts_with(['#', '\r', '\n'])
    }

    pub fn comments_in(&self, range: Range<usize>) -> &[Span] {
        let first_from = |at| self.comments.partition_point(|comment| comment.start() < at);
        &self.comments[first_from(range.start)..first_from(range.end)]
    }

    /// A line's ending, and the indentation of the next.
    pub fn break_to(&self, column: usize) -> String {
        self.newline.to_owned() + &" ".repeat(column)
    }

    /// `content` as a whole line.
    pub fn line(&self, column: usize, content: &str) -> String {
        [&" ".repeat(column), content, self.newline].concat()
    }

    /// Puts splices in order, joins those that touch, and fits them to the text as it was saved.
    /// `None` if some overlap.
    pub fn settle(&self, mut splices: Vec<Splice>) -> Option<Vec<Splice>> {
        splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
        let mut settled: Vec<Splice> = Vec::new();
        for splice in splices {
            match settled.last_mut() {
                Some(last) if splice.range.start < last.range.end => return None,
                Some(last) if splice.range.start == last.range.end => {
                    last.range.end = splice.range.end;
                    last.text += &splice.text;
                }
                _ => settled.push(splice),
            }
        }
        if let Some(last) = settled.pop_if(|last| last.range.end > self.saved_length) {
            let floor = settled.last().map_or(0, |previous| previous.range.end);
            settled.push(self.without_last_ending(last, floor));
        }
        Some(settled)
    }

    fn without_last_ending(&self, last: Splice, floor: usize) -> Splice {
        let before = &self[floor..last.range.start];
        let start = floor + before.strip_suffix(self.newline).unwrap_or(before).len();
        let start = start.min(self.saved_length);
        let text = [&self[start..last.range.start], &last.text].concat();
        let text = text.strip_suffix(self.newline).unwrap_or(&text).into();
        Splice { range: start..self.saved_length, text }
    }
}

/// A range of `text`, with the settled splices that lie in it.
pub fn spliced(text: &str, range: Range<usize>, splices: &[Splice]) -> String {
    let (mut out, mut position) = (String::new(), range.start);
    for splice in splices {
        out.extend([&text[position..splice.range.start], &splice.text]);
        position = splice.range.end;
    }
    out + &text[position..range.end]
}
