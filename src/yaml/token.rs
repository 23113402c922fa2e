//! Where tokens start and end.

use crate::text::BLANKS;

/// What ends a line in YAML 1.1.
pub const BREAKS: [char; 5] = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

pub fn is_space(character: char) -> bool {
    BLANKS.contains(&character) || BREAKS.contains(&character)
}

/// The first break from `at` on, or else the end of the text.
pub fn next_break(text: &str, at: usize) -> usize {
    text[at..].find(BREAKS).map_or(text.len(), |length| at + length)
}

/// Passes over blanks, breaks and comments.
pub fn next_token(text: &str, mut at: usize) -> usize {
    loop {
        at = text.len() - text[at..].trim_start_matches(is_space).len();
        if !text[at..].starts_with('#') {
            return at;
        }
        at = next_break(text, at);
    }
}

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
