//! Patterns for names and node IDs. Brackets are plain text, since nearly every ID has them.

/// Text in which `*` stands for any characters and `?` for one.
#[derive(Clone, Copy)]
pub struct Pattern<'a>(&'a str);

impl<'a> Pattern<'a> {
    /// `None` for text without a wildcard.
    pub fn new(text: &'a str) -> Option<Self> {
        text.contains(['*', '?']).then_some(Self(text))
    }

    /// Whether it matches all of `text`.
    pub fn matches(self, text: &str) -> bool {
        let mut pieces = self.0.split('*');
        let Some(mut rest) = pieces.next().and_then(|first| after(first, text)) else {
            return false;
        };
        let Some(last) = pieces.next_back() else { return rest.is_empty() };
        // The earliest place of a piece leaves the most for the next, so none is tried twice.
        for piece in pieces {
            let Some(later) = ends_of(rest).find_map(|end| after(piece, end)) else { return false };
            rest = later;
        }
        ends_of(rest).any(|end| after(last, end) == Some(""))
    }
}

/// What follows `piece`, which has no `*`, if `text` starts with it.
fn after<'t>(piece: &str, text: &'t str) -> Option<&'t str> {
    let mut rest = text.chars();
    let fits = |wanted| rest.next().is_some_and(|found| wanted == '?' || wanted == found);
    piece.chars().all(fits).then_some(rest.as_str())
}

/// `text`, and each shorter end of it.
fn ends_of(text: &str) -> impl Iterator<Item = &str> {
    text.char_indices().map(|(at, _)| &text[at..]).chain([""])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_the_whole_text_with_brackets_as_they_are() {
        let matches = |pattern| Pattern::new(pattern).unwrap().matches("t.py::t[é-ab]");
        for pattern in ["*", "**", "t*", "*]", "*[?-ab]", "t*t*b]", "t.py::t[*]", "*ab]*"] {
            assert!(matches(pattern), "{pattern}");
        }
        for pattern in ["?", "*b", "py*", "*[ab]", "*ab]?", "*ab*b]", "t.py::t[?]", "T*"] {
            assert!(!matches(pattern), "{pattern}");
        }
    }
}
