//! One finding, and a list of them.

use std::ops::Range;

use super::code;
use super::fix::{Fix, Proposal};
use crate::text::{Edit, Sources, Span};
use crate::value::{NotAMap, Origin, Text};
use crate::words::{Hint, Rewrite};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Deserialize,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Level {
    Warning,
    Error,
}

impl Level {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn error_if(condition: bool) -> Self {
        if condition { Self::Error } else { Self::Warning }
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    /// A rule's name, or one of [`code`].
    pub rule: &'static str,
    /// A finer name, which silences and explains this fault of the rule alone.
    pub constraint: Option<&'static str>,
    /// Which of the rule's faults it is.
    kind: Option<&'static str>,
    /// The values that tell this slip from others of its kind.
    values: Vec<String>,
    pub level: Level,
    pub message: String,
    pub primary: Label,
    pub related: Vec<Label>,
    pub notes: Vec<String>,
    pub help: Option<String>,
    /// The name that was probably meant.
    pub suggestion: Option<String>,
    /// What its help would have a person write.
    rewrites: Vec<Rewrite>,
    /// The same as a change of data, where other words would not be enough.
    pub guess: Option<Fix>,
    /// Whether an `allow` is a way to be rid of it.
    pub takes_an_allow: bool,
    /// What cures it and keeps what the engine does: one fix for each slip that it stands for.
    pub fix: Vec<Proposal>,
    /// The tests that it was found in.
    pub tests: Vec<Text>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub text: String,
    pub reach: LabelReach,
}

/// How many findings may have one line among their labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelReach {
    Own,
    /// A profile or a suite brought the line, so many tests may have it.
    Shared,
    /// All findings with this label and one key are one slip.
    Cause,
    /// The place of one of the findings that were folded into this one, for their common cause.
    Folded,
}

impl Label {
    pub fn new(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into(), reach: LabelReach::Own }
    }
}

/// What is wrong, apart from where. Findings at one place with equal keys are one finding. A key
/// holds no position, so it can also be compared across revisions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FindingKey {
    rule: &'static str,
    kind: Option<&'static str>,
    values: Vec<String>,
    suggestion: Option<String>,
}

impl Finding {
    pub fn new(level: Level, rule: &'static str, span: Span, message: impl Into<String>) -> Self {
        Self {
            rule,
            constraint: None,
            level,
            message: message.into(),
            primary: Label::new(span, ""),
            related: Vec::new(),
            notes: Vec::new(),
            help: None,
            suggestion: None,
            rewrites: Vec::new(),
            guess: None,
            takes_an_allow: false,
            fix: Vec::new(),
            tests: Vec::new(),
            kind: None,
            values: Vec::new(),
        }
    }

    pub fn span(&self) -> Span {
        self.primary.span
    }

    pub fn labels(&self) -> impl Iterator<Item = &Label> {
        std::iter::once(&self.primary).chain(&self.related)
    }

    /// Where it was found: at its own place, or at those of all the findings that it stands for.
    pub fn places(&self) -> Vec<Span> {
        let folded = self.related.iter().filter(|label| label.reach == LabelReach::Folded);
        Some(Vec::from_iter(folded.map(|label| label.span)))
            .filter(|it| !it.is_empty())
            .unwrap_or(vec![self.span()])
    }

    /// The names that it answers to, the finer first.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.constraint.into_iter().chain([self.rule])
    }

    pub fn is_error(&self) -> bool {
        self.level == Level::Error
    }

    /// Names the fault within the rule. The numbers in the message may then differ from test to test.
    pub fn kind(&mut self, kind: &'static str) -> &mut Self {
        self.kind = Some(kind);
        self
    }

    /// As [`Self::kind`], unless it has one.
    pub fn or_kind(&mut self, kind: &'static str) {
        self.kind.get_or_insert(kind);
    }

    /// Adds a value that tells this slip from others of its kind. A value that merely varies over
    /// the tests of a sweep does not belong here.
    pub fn about(&mut self, value: impl ToString) -> &mut Self {
        self.values.push(value.to_string());
        self
    }

    /// Returns the finding's identity, which is its message if it states no kind and no values.
    pub fn key(&self) -> FindingKey {
        let is_stated = self.kind.is_some() || !self.values.is_empty();
        FindingKey {
            rule: self.rule,
            kind: self.kind,
            values: if is_stated { self.values.clone() } else { vec![self.message.clone()] },
            suggestion: self.suggestion.clone(),
        }
    }

    /// Sets the words under the primary place.
    pub fn label(&mut self, text: impl Into<String>) -> &mut Self {
        self.primary.text = text.into();
        self
    }

    /// Adds another line that is involved, if there is one.
    pub fn related(&mut self, span: impl Into<Option<Span>>, text: impl Into<String>) -> &mut Self {
        match span.into() {
            Some(span) => self.relate(Label::new(span, text)),
            None => self,
        }
    }

    fn relate(&mut self, label: Label) -> &mut Self {
        if label.span != self.span() && self.related.iter().all(|other| other.span != label.span) {
            self.related.push(label);
        }
        self
    }

    /// Adds another value that is involved, at the line that wrote it. A default has no such line.
    pub fn involving<'a>(
        &mut self,
        origin: impl Into<Option<&'a Origin>>,
        what: &str,
    ) -> &mut Self {
        let Some(origin) = origin.into().filter(|origin| !origin.is_default()) else { return self };
        let text =
            origin.via.as_ref().map_or_else(|| what.into(), |via| format!("{what}, set by {via}"));
        let reach = if origin.via.is_some() { LabelReach::Shared } else { LabelReach::Own };
        self.relate(Label { span: origin.span, text, reach })
    }

    /// Adds the line that stands for this finding and its like, if there are several.
    pub fn caused_by(&mut self, span: Span, text: impl Into<String>) -> &mut Self {
        self.relate(Label { reach: LabelReach::Cause, ..Label::new(span, text) })
    }

    pub fn note(&mut self, text: impl Into<String>) -> &mut Self {
        self.notes.push(text.into());
        self
    }

    /// Sets the cure: plain words, or a [`Hint`] that suggests a name.
    pub fn help(&mut self, hint: impl Into<Hint>) -> &mut Self {
        let Hint { text, suggestion, rewrites } = hint.into();
        (self.help, self.suggestion) = (Some(text), suggestion);
        (self.rewrites, self.guess) = (rewrites, None);
        self
    }

    pub fn maybe_help(&mut self, text: Option<String>) -> &mut Self {
        match text {
            Some(text) => self.help(text),
            None => self,
        }
    }

    pub fn fix(&mut self, fix: Fix) -> &mut Self {
        self.fix.push(Proposal { fix, tests: Vec::new() });
        self
    }

    pub fn fixes(&self) -> impl Iterator<Item = &Fix> {
        self.fix.iter().map(|proposal| &proposal.fix)
    }

    /// The edit of each rewrite whose words are written out at one of its places. Each is a guess,
    /// so `--fix` leaves it to a person.
    pub fn rewrites(&self, sources: &Sources) -> impl Iterator<Item = Edit<Span>> {
        self.rewrites.iter().filter_map(|rewrite| {
            self.labels().find_map(|&Label { span, .. }| {
                let Range { start, end } = rewrite.place_in(sources.text(span))?;
                let place = Span::new(span.file, span.start() + start..span.start() + end);
                Some(Edit::new(place, &rewrite.meant))
            })
        })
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
    pub fn add(
        &mut self,
        level: Level,
        rule: &'static str,
        span: Span,
        message: impl Into<String>,
    ) -> &mut Finding {
        self.0.push_mut(Finding::new(level, rule, span, message))
    }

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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::FileId;

    fn at(offset: usize, message: &str) -> Finding {
        Finding::new(Level::Error, "rule", Span::new(FileId::default(), offset..offset), message)
    }

    #[test]
    fn a_slip_is_what_a_finding_states_or_else_its_message() {
        assert_eq!(at(0, "a").key(), at(9, "a").key());
        assert_ne!(at(0, "a").key(), at(0, "b").key());
        assert_eq!(at(0, "a").kind("k").about(1).key(), at(9, "b").kind("k").about(1).key());
        assert_ne!(at(0, "a").kind("k").key(), at(0, "a").kind("l").key());
        assert_ne!(at(0, "a").about(1).key(), at(0, "a").about(2).key());
        assert_ne!(at(0, "a").key(), at(0, "a").help(Hint::suggesting("y", "x")).key());
    }
}
