//! Lines, blanks, line endings and the byte-order mark, in a text that has no index of its lines.

use std::ops::Range;

/// The byte-order mark that some editors put before UTF-8 text.
pub const BOM: &str = "\u{feff}";

pub const BLANKS: [char; 2] = [' ', '\t'];

/// Splits a text into its byte-order mark, which may be empty, and the rest.
pub fn split_bom(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.trim_start_matches(BOM).len())
}

pub fn without_bom(text: &str) -> &str {
    split_bom(text).1
}

/// Splits a line into its content and its ending.
pub(super) fn split_ending(line: &str) -> (&str, &str) {
    line.split_at(line.trim_end_matches(['\r', '\n']).len())
}

/// The ending that new lines of `text` should have.
pub fn line_ending(text: &str) -> &'static str {
    if text[..text.next_line(0)].ends_with("\r\n") { "\r\n" } else { "\n" }
}

/// What stands around a byte offset on its line.
pub trait LineLayout: AsRef<str> {
    fn line_start(&self, at: usize) -> usize {
        self.as_ref()[..at].rfind('\n').map_or(0, |newline| newline + 1)
    }

    /// The end of the line, before its ending.
    fn line_end(&self, at: usize) -> usize {
        at + split_ending(&self.as_ref()[at..self.next_line(at)]).0.len()
    }

    /// The start of the next line, or else the end of the text.
    fn next_line(&self, at: usize) -> usize {
        let text = self.as_ref();
        text[at..].find('\n').map_or(text.len(), |length| at + length + 1)
    }

    /// The lines that `range` touches, with their endings.
    fn whole_lines(&self, range: Range<usize>) -> Range<usize> {
        self.line_start(range.start)..self.next_line(range.end)
    }

    /// The column in bytes, counted from 0.
    fn column(&self, at: usize) -> usize {
        at - self.line_start(at)
    }

    fn before_blanks(&self, at: usize) -> usize {
        self.as_ref()[..at].trim_end_matches(BLANKS).len()
    }

    fn after_blanks(&self, at: usize) -> usize {
        self.as_ref().len() - self.as_ref()[at..].trim_start_matches(BLANKS).len()
    }

    /// Whether only indentation comes before `at`.
    fn opens_line(&self, at: usize) -> bool {
        matches!(self.as_ref().as_bytes()[..self.before_blanks(at)], [] | [.., b'\n'])
    }

    /// Adjusts a cut so that it leaves no empty line, no trailing blanks, and a blank before a `#`.
    fn tidy_cut(&self, cut: Range<usize>) -> Range<usize> {
        let (start, end) = (self.before_blanks(cut.start), self.after_blanks(cut.end));
        match (self.opens_line(cut.start), self.as_ref()[end..].chars().next()) {
            (true, Some('\r' | '\n')) => start..self.next_line(end),
            (true, _) => cut.start..end,
            (false, Some('\r' | '\n')) => start..end,
            (false, Some('#')) => start..self.before_blanks(end),
            (false, _) => cut,
        }
    }
}

impl LineLayout for str {}
