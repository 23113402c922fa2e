//! The list that a completion gathers.

use std::collections::BTreeSet;

use gen_lsp_types::{CompletionItem, CompletionItemKind as Kind, Range, TextEdit};

use crate::yaml;

/// When a [`Kind::Value`], which is a string, brings its own quotes.
#[derive(Clone, Copy)]
pub enum Quotes {
    Always,
    IfYamlNeeds,
    Never,
}

/// What follows a key that is completed, so that its value can be typed at once.
#[derive(Clone, Copy, Default)]
pub struct KeyEnding {
    pub of_map: &'static str,
    pub of_value: &'static str,
}

/// The completions for one place. Those that suit it best are added first.
pub struct Offers {
    /// The text that an offer replaces.
    range: Range,
    quotes: Quotes,
    pub key_ending: KeyEnding,
    seen: BTreeSet<String>,
    pub items: Vec<CompletionItem>,
}

impl Offers {
    pub fn new(range: Range, quotes: Quotes) -> Self {
        let (key_ending, seen, items) = Default::default();
        Self { range, quotes, key_ending, seen, items }
    }

    /// The key of a map is a [`Kind::Struct`], and any other a [`Kind::Property`].
    pub fn add(&mut self, label: &str, kind: Kind, detail: &str, documentation: &str) {
        if !self.seen.insert(label.into()) {
            return;
        }
        let mut new_text = String::new();
        match self.quotes {
            Quotes::Always if kind == Kind::Value => new_text = format!("\"{label}\""),
            Quotes::IfYamlNeeds if kind == Kind::Value => yaml::write_string(&mut new_text, label),
            _ if kind == Kind::Struct => new_text = [label, self.key_ending.of_map].concat(),
            _ if kind == Kind::Property => new_text = [label, self.key_ending.of_value].concat(),
            _ => new_text.push_str(label),
        }
        let unless_empty = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        self.items.push(CompletionItem {
            label: label.into(),
            kind: Some(kind),
            detail: unless_empty(detail),
            documentation: unless_empty(documentation).map(Into::into),
            sort_text: Some(format!("{:04}", self.items.len())),
            text_edit: Some(TextEdit { range: self.range, new_text }.into()),
            ..Default::default()
        });
    }

    pub fn add_all<'a>(&mut self, labels: impl IntoIterator<Item = &'a str>, kind: Kind) {
        labels.into_iter().for_each(|label| self.add(label, kind, "", ""));
    }
}
