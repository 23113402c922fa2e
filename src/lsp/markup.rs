//! Text for people, as Markdown or plain, whichever the editor prefers.

use gen_lsp_types::{MarkupContent, MarkupKind};

#[derive(Clone, Copy)]
pub enum Markup {
    Markdown,
    Plain,
}

impl Markup {
    /// `kinds` are those that the editor shows, the best first.
    pub fn preferred(kinds: &[MarkupKind]) -> Self {
        match kinds.iter().find(|kind| !matches!(kind, MarkupKind::Custom(_))) {
            Some(MarkupKind::Markdown) => Self::Markdown,
            _ => Self::Plain,
        }
    }

    /// The first line about a declaration.
    pub fn title(self, keyword: &str, name: &str) -> String {
        match self {
            Self::Markdown => format!("**{keyword}** `{name}`"),
            Self::Plain => format!("{keyword} {name}"),
        }
    }

    /// In Markdown, a fenced block that no run of backticks in `text` can end.
    pub fn code(self, language: &str, text: &str) -> String {
        let text = text.trim_end();
        match self {
            Self::Markdown => {
                let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
                let fence = "`".repeat(longest.max(2) + 1);
                format!("{fence}{language}\n{text}\n{fence}")
            }
            Self::Plain => text.into(),
        }
    }

    pub fn content(self, value: String) -> MarkupContent {
        let kind = match self {
            Self::Markdown => MarkupKind::Markdown,
            Self::Plain => MarkupKind::PlainText,
        };
        MarkupContent { kind, value }
    }
}
