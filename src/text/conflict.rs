//! Reads a text with git's conflict markers, in any of its styles.

use super::layout::{BOM, split_ending};

pub fn is_conflict_marker(line: &str) -> bool {
    ["<<<<<<<", "=======", ">>>>>>>", "|||||||"].iter().any(|marker| line.starts_with(marker))
}

pub enum ConflictPart<'t> {
    Agreed(ConflictLine<'t>),
    /// Our lines and theirs. Those of the base, which some styles show, are left out.
    Hunk([Vec<ConflictLine<'t>>; 2]),
}

pub struct ConflictLine<'t> {
    /// The line's position in the text, counted from 0.
    pub position: usize,
    pub content: &'t str,
    pub ending: &'t str,
    pub is_in_a_hunk: bool,
}

impl<'t> ConflictPart<'t> {
    pub fn lines(&self) -> impl Iterator<Item = &ConflictLine<'t>> {
        match self {
            Self::Agreed(line) => std::slice::from_ref(line).iter().chain(&[]),
            Self::Hunk([ours, theirs]) => ours.iter().chain(theirs),
        }
    }
}

/// Each line of `text`, whatever its ending, and without a byte-order mark.
pub fn lines_of(text: &str) -> impl Iterator<Item = ConflictLine<'_>> {
    text.split_inclusive('\n').enumerate().map(|(position, line)| {
        let (content, ending) = split_ending(line.trim_start_matches(BOM));
        ConflictLine { position, content, ending, is_in_a_hunk: false }
    })
}

/// Divides a text into agreed lines and hunks. Returns `None` if the markers do not pair up.
pub fn parse(text: &str) -> Option<Vec<ConflictPart<'_>>> {
    let (mut lines, mut parts) = (lines_of(text), Vec::new());
    while let Some(line) = lines.next() {
        parts.push(match marker(line.content) {
            None => ConflictPart::Agreed(line),
            Some(('<', size)) => ConflictPart::Hunk(hunk(&mut lines, size)?),
            Some(_) => return None,
        });
    }
    Some(parts)
}

/// The rest of a hunk whose markers have this size.
fn hunk<'t>(
    lines: impl Iterator<Item = ConflictLine<'t>>,
    size: usize,
) -> Option<[Vec<ConflictLine<'t>>; 2]> {
    let ([mut ours, mut theirs], mut section) = ([Vec::new(), Vec::new()], '<');
    for line in lines.map(|line| ConflictLine { is_in_a_hunk: true, ..line }) {
        // Where a merge has several bases, theirs may hold a conflict with longer markers.
        let marker = marker(line.content).filter(|&(_, its)| section != '|' || its == size);
        match (section, marker) {
            ('<', None) => ours.push(line),
            ('=', None) => theirs.push(line),
            (_, None) => {}
            ('<', Some((next @ ('|' | '='), _))) | ('|', Some((next @ '=', _))) => section = next,
            ('=', Some(('>', _))) => return Some([ours, theirs]),
            _ => return None,
        }
    }
    None
}

/// The character of a marker, and how often it stands there.
fn marker(line: &str) -> Option<(char, usize)> {
    let sign = line.chars().next().filter(|_| is_conflict_marker(line))?;
    Some((sign, line.len() - line.trim_start_matches(sign).len()))
}
