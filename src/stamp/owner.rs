//! The project that a stamp names, and its stamps in lists.

use std::fmt;

use ustr::Ustr;

/// Whose files and lines these are: the project's `name`, if it has one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Owner(Option<Ustr>);

const OWNS: &str = " owns ";

impl Owner {
    pub fn named(name: Option<&str>) -> Self {
        Self(name.map(Ustr::from))
    }

    pub fn has_name(self) -> bool {
        self.0.is_some()
    }

    /// Names the project for a message.
    pub fn describe(self) -> String {
        match self.0 {
            Some(name) => format!("the tcc project `{name}`"),
            None => "a tcc project without a name".into(),
        }
    }

    /// The end of each line that the project owns in a test-db file.
    pub fn line_end(self) -> String {
        format!(" # {self}")
    }

    /// The owner whose stamp ends `comments`, and what precedes that stamp.
    pub fn at_end_of(comments: &str) -> Option<(Self, &str)> {
        let (before, word) = comments.rsplit_once(" # ")?;
        Some((Self::parse(word)?, before))
    }

    /// The comment line by which the project owns the entry `id` of a `.txt` list. Upstream's check
    /// of the waivers takes a comment on the entry's own line for a part of its ID.
    pub fn line_for(self, id: &str) -> String {
        format!("# {self}{OWNS}{id}")
    }

    /// The owner and the ID of a comment that [`Self::line_for`] may have written.
    pub fn of_line(comment: &str) -> Option<(Self, &str)> {
        let (word, id) = comment.strip_prefix('#')?.split_once(OWNS)?;
        Some((Self::parse(word.trim())?, id.trim()))
    }

    pub(super) fn parse(word: &str) -> Option<Self> {
        match word.strip_prefix("tcc")? {
            "" => Some(Self(None)),
            suffix => Some(Self::named(Some(suffix.strip_prefix(':').filter(|it| is_name(it))?))),
        }
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && !text.contains([' ', '#'])
}

/// Writes the owner as stamps spell it.
impl fmt::Display for Owner {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(name) => write!(out, "tcc:{name}"),
            None => out.write_str("tcc"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_is_told_from_other_comments() {
        let (plain, qa) = (Owner::named(None), Owner::named(Some("qa")));
        assert_eq!(Owner::at_end_of("  # why # tcc"), Some((plain, "  # why")));
        assert_eq!(Owner::at_end_of(&qa.line_end()), Some((qa, "")));
        assert_eq!(Owner::at_end_of(" # tcc: allow duplicate_entry twice"), None);
        assert_eq!(Owner::at_end_of(" # tccs"), None);
        assert_eq!(Owner::of_line(&qa.line_for("t.py::t[a b]")), Some((qa, "t.py::t[a b]")));
        assert_eq!(Owner::of_line("# QA owns t.py::t"), None);
    }
}
