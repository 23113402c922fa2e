//! Findings: what is wrong, every line involved, and the cure.

pub mod code;
mod render;

use std::panic::Location;

pub use render::{github, human, json, printable};

use crate::source::Span;
use crate::value::{NotAMap, Origin, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    Warning,
    Error,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }

    pub fn error_if(condition: bool) -> Self {
        if condition { Self::Error } else { Self::Warning }
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    /// A rule's name, or one of [`code`].
    pub rule: &'static str,
    pub level: Level,
    pub message: String,
    pub primary: Label,
    pub related: Vec<Label>,
    pub notes: Vec<String>,
    pub help: Option<String>,
    /// Edits that cure it and keep what the engine does. Empty if there is no such cure.
    pub fix: Vec<Edit>,
    /// The tests that it was found in.
    pub tests: Vec<Text>,
    /// The check that raised it. With `primary` it tells one slip from another, even where the
    /// numbers in the message differ from test to test.
    pub check: &'static Location<'static>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Finding {
    #[track_caller]
    pub fn new(level: Level, rule: &'static str, span: Span, message: impl Into<String>) -> Self {
        Self {
            rule,
            level,
            message: message.into(),
            primary: Label { span, text: String::new() },
            related: Vec::new(),
            notes: Vec::new(),
            help: None,
            fix: Vec::new(),
            tests: Vec::new(),
            check: Location::caller(),
        }
    }

    pub fn span(&self) -> Span {
        self.primary.span
    }

    pub fn is_error(&self) -> bool {
        self.level == Level::Error
    }

    /// Words under the primary place.
    pub fn label(&mut self, text: impl Into<String>) -> &mut Self {
        self.primary.text = text.into();
        self
    }

    /// Another line involved.
    pub fn related(&mut self, span: Span, text: impl Into<String>) -> &mut Self {
        if span != self.span() && self.related.iter().all(|label| label.span != span) {
            self.related.push(Label { span, text: text.into() });
        }
        self
    }

    /// Another value involved, shown at the line that wrote it. A default has no such line.
    pub fn involving<'a>(
        &mut self,
        origin: impl Into<Option<&'a Origin>>,
        what: &str,
    ) -> &mut Self {
        match origin.into().filter(|origin| !origin.is_default()) {
            Some(origin) => match &origin.via {
                Some(via) => self.related(origin.span, format!("{what}, set by {}", via.what)),
                None => self.related(origin.span, what),
            },
            None => self,
        }
    }

    pub fn note(&mut self, text: impl Into<String>) -> &mut Self {
        self.notes.push(text.into());
        self
    }

    pub fn help(&mut self, text: impl Into<String>) -> &mut Self {
        self.help = Some(text.into());
        self
    }

    pub fn maybe_help(&mut self, text: Option<String>) -> &mut Self {
        self.help = text.or(self.help.take());
        self
    }

    pub fn fix(&mut self, span: Span, text: impl Into<String>) -> &mut Self {
        self.fix.push(Edit { span, text: text.into() });
        self
    }
}

impl From<&NotAMap> for Finding {
    fn from(NotAMap { found, by }: &NotAMap) -> Self {
        let message =
            format!("a key is set inside this, but it is {}, not a map", found.value.kind());
        let mut finding = Self::new(Level::Error, code::INVALID_SPEC, by.span, message);
        finding
            .involving(&found.origin, "its value")
            .help("`unset` it first, or assign a whole map with `=`");
        finding
    }
}

/// A growing list of findings. Each method hands the new one back for its details.
#[derive(Clone, Debug, Default)]
pub struct Findings(pub Vec<Finding>);

impl Findings {
    #[track_caller]
    pub fn add(
        &mut self,
        level: Level,
        rule: &'static str,
        span: Span,
        message: impl Into<String>,
    ) -> &mut Finding {
        self.0.push_mut(Finding::new(level, rule, span, message))
    }

    #[track_caller]
    pub fn error(
        &mut self,
        rule: &'static str,
        span: Span,
        message: impl Into<String>,
    ) -> &mut Finding {
        self.add(Level::Error, rule, span, message)
    }

    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn errors(&self) -> usize {
        self.iter().filter(|finding| finding.is_error()).count()
    }

    pub fn warnings(&self) -> usize {
        self.len() - self.errors()
    }

    /// Puts them in the order of their files and lines.
    pub fn sort(&mut self) {
        self.0.sort_by_key(|finding| (finding.span(), finding.rule));
    }
}

impl std::ops::Deref for Findings {
    type Target = [Finding];

    fn deref(&self) -> &[Finding] {
        &self.0
    }
}
