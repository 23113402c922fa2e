//! The parts of one line of a list: what its reader gets, a person's note and a project's mark.

use crate::formats::mark::Owner;
use crate::formats::test_list::Dialect;
use crate::formats::yaml;
use crate::plan::node_id;
use crate::source::FileId;

#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// All before the comment, indentation included.
    pub code: &'a str,
    /// Whose mark it has. A line that was commented out is a person's, whatever it ends in.
    pub owner: Option<Owner<'a>>,
    /// The comments before and after the mark, each with the blanks that lead it.
    before: &'a str,
    after: &'a str,
}

impl<'a> Line<'a> {
    pub fn new(text: &'a str, dialect: Dialect) -> Self {
        let text = text.trim_end();
        let code = text[..comment_start(text, dialect).unwrap_or(text.len())].trim_end();
        let comment = &text[code.len()..];
        // A mark is a comment of its own, which ends with the line or at the next `#`.
        let ends = std::iter::once(comment.len()).chain(comment.rmatch_indices('#').map(|at| at.0));
        let marked = ends.take_while(|_| !code.is_empty()).find_map(|end| {
            let (head, after) = comment.split_at(comment[..end].trim_end().len());
            let (owner, before) = Owner::of_line(head)?;
            Some(Self { code, owner: Some(owner), before, after })
        });
        marked.unwrap_or(Self { code, owner: None, before: comment, after: "" })
    }

    pub fn indent(&self) -> &'a str {
        &self.code[..self.code.len() - self.code.trim_start().len()]
    }

    /// The words of its comments, without the mark.
    pub fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let words = |comment: &'a str| comment.split(|c: char| c == '#' || c.is_whitespace());
        [self.before, self.after].into_iter().flat_map(words).filter(|word| !word.is_empty())
    }

    /// The line with other code and `mark`, and the same notes.
    pub fn rewritten(&self, code: &str, mark: &str) -> String {
        [code, self.before, mark, self.after].concat()
    }

    /// What stays of a line that goes: its note, if it has one, as a comment that quotes the code.
    pub fn remains(&self) -> Option<String> {
        self.words().next()?;
        let (indent, code) = (self.indent(), self.code.trim_start());
        let code = code.strip_prefix("- ").unwrap_or(code);
        let notes = [self.before, self.after].concat();
        let note = notes.trim_start_matches([' ', '\t', '#']);
        // Lists are Mako templates, where a final backslash would swallow the next line.
        let end = if note.ends_with('\\') { " #" } else { "" };
        Some(format!("{indent}# About `{code}`: {note}{end}"))
    }
}

fn comment_start(text: &str, dialect: Dialect) -> Option<usize> {
    let first = text.find('#')?;
    if dialect != Dialect::TestDb || text[..first].trim().is_empty() {
        return Some(first);
    }
    // In YAML, a `#` between quotes is text.
    let has_quote = text[..first].contains(['"', '\'']);
    match has_quote.then(|| yaml::read(FileId::default(), text)) {
        Some(Ok(document)) => document.comments.first().map(|comment| comment.start()),
        _ => text.find(" #"),
    }
}

/// The node ID of an entry that says no more than a spec can: a timeout, and isolation.
pub fn plain_name(entry: &str, dialect: Dialect) -> Option<&str> {
    let starts = [" TIMEOUT", " ISOLATION", ",ISOLATION"].map(|marker| entry.find(marker));
    let (name, markers) = entry.split_at(starts.into_iter().flatten().min().unwrap_or(entry.len()));
    let is_from_a_spec = |word: &str| match word {
        "TIMEOUT" => true,
        "ISOLATION" => dialect == Dialect::TestDb,
        _ => word.bytes().all(|byte| byte.is_ascii_digit()),
    };
    let name = name.trim();
    (markers.split([' ', ',', '(', ')']).all(is_from_a_spec) && node_id::unfit(name).is_none())
        .then_some(name)
}
