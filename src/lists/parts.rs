//! The parts of one line of a list: what its reader gets, a person's note and a project's stamp.

use super::test_list::Dialect;
use crate::plan::node_id;
use crate::stamp::Owner;
use crate::text::FileId;
use crate::yaml;

#[derive(Clone, Copy)]
pub struct Parts<'a> {
    /// All before the comment, indentation included.
    pub code: &'a str,
    /// Whose stamp the line has. A line that was commented out is a person's, whatever it ends in.
    pub owner: Option<Owner>,
    /// The entry that the stamp is for, if the stamp has the line to itself.
    pub stamped_id: Option<&'a str>,
    /// The comments before and after the stamp, each with the blanks that lead it.
    before: &'a str,
    after: &'a str,
}

impl<'a> Parts<'a> {
    /// Formats 1 and 2 ended the lines of `.txt` lists in a stamp too, so that counts in any list.
    pub fn of(line: &'a str, dialect: Dialect) -> Self {
        let line = line.trim_end();
        let code = line[..comment_start(line, dialect).unwrap_or(line.len())].trim_end();
        let unstamped =
            Self { code, owner: None, stamped_id: None, before: &line[code.len()..], after: "" };
        let stamped = match (code, dialect) {
            ("", Dialect::Qa) => unstamped.as_a_stamp(),
            ("", _) => None,
            _ if unstamped.before.is_empty() => None,
            _ => unstamped.with_stamp_at_end(),
        };
        stamped.unwrap_or(unstamped)
    }

    fn as_a_stamp(self) -> Option<Self> {
        let comments = self.before.trim_start();
        let end = comments.match_indices('#').nth(1).map_or(comments.len(), |(at, _)| at);
        let (stamp, after) = comments.split_at(comments[..end].trim_end().len());
        let (owner, id) = Owner::of_line(stamp).filter(|(_, id)| node_id::unfit(id).is_none())?;
        Some(Self { owner: Some(owner), stamped_id: Some(id), before: "", after, ..self })
    }

    /// A stamp is a comment of its own, which ends with the line or at the next `#`.
    fn with_stamp_at_end(self) -> Option<Self> {
        let comments = self.before;
        let later = comments.rmatch_indices('#').map(|(at, _)| at);
        std::iter::once(comments.len()).chain(later).find_map(|end| {
            let (head, after) = comments.split_at(comments[..end].trim_end().len());
            let (owner, before) = Owner::at_end_of(head)?;
            Some(Self { owner: Some(owner), before, after, ..self })
        })
    }

    pub fn indent(&self) -> &'a str {
        &self.code[..self.code.len() - self.code.trim_start().len()]
    }

    /// The words of its comments, without the stamp.
    pub fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let words = |comment: &'a str| comment.split(|c: char| c == '#' || c.is_whitespace());
        [self.before, self.after].into_iter().flat_map(words).filter(|word| !word.is_empty())
    }

    /// The line with other `code`, another `stamp` or none, and the same notes.
    pub fn rewritten(&self, code: &str, stamp: &str) -> String {
        safely_ended([code, self.before, stamp, self.after].concat())
    }

    /// Its note, if it has one, as a comment line that quotes what the note is about.
    pub fn note_alone(&self) -> Option<String> {
        self.words().next()?;
        let code = self.stamped_id.unwrap_or(self.code.trim_start());
        let (indent, subject) = (self.indent(), code.strip_prefix("- ").unwrap_or(code));
        let notes = [self.before, self.after].concat();
        let note = notes.trim_start_matches([' ', '\t', '#']);
        Some(safely_ended(format!("{indent}# About `{subject}`: {note}")))
    }
}

/// Lists are Mako templates, where a final backslash would swallow the next line.
fn safely_ended(line: String) -> String {
    if line.ends_with('\\') { line + " #" } else { line }
}

fn comment_start(line: &str, dialect: Dialect) -> Option<usize> {
    let first = line.find('#')?;
    if dialect != Dialect::TestDb || line[..first].trim().is_empty() {
        return Some(first);
    }
    // In YAML, a `#` between quotes is text.
    let has_quote = line[..first].contains(['"', '\'']);
    match has_quote.then(|| yaml::read(FileId::default(), line)) {
        Some(Ok(document)) => document.comments.first().map(|comment| comment.start()),
        _ => line.find(" #"),
    }
}
