//! Findings for a terminal, for programs, and for GitHub.

use std::borrow::Cow;

use annotate_snippets::{AnnotationKind, Group, Origin, Renderer, Snippet};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Finding, Label, Level};
use crate::text::{Source, Sources, Span};

/// The finding with its source lines, in colour. The stream strips that where it is unwanted.
pub fn human(finding: &Finding, sources: &Sources) -> String {
    use annotate_snippets::Level as Style;
    let style = match finding.level {
        Level::Error => Style::ERROR,
        Level::Warning => Style::WARNING,
    };
    let mut group =
        Group::with_title(style.primary_title(printable(&finding.message)).id(finding.rule));
    for (index, labels) in neighbourhoods(finding, sources).iter().enumerate() {
        let source = &sources[labels[0].span.file];
        group = if labels[0].span.end() == 0 {
            group.element(Origin::path(&source.name))
        } else {
            group.element(snippet(source, labels, index == 0))
        };
    }
    for note in &finding.notes {
        group = group.element(Style::NOTE.no_name().message(printable(note)));
    }
    if let Some(note) = constraint_note(finding) {
        group = group.element(Style::NOTE.no_name().message(note));
    }
    if let Some(help) = &finding.help {
        group = group.element(Style::HELP.message(printable(help)));
    }
    if !finding.fix.is_empty() {
        group = group.element(Style::HELP.message("`tcc check --fix` corrects this"));
    }
    Renderer::styled().render(&[group])
}

fn constraint_note(finding: &Finding) -> Option<String> {
    finding.constraint.map(|name| format!("`tcc explain` and `allow` know this as `{name}`"))
}

/// The labels, with those on nearby lines together and the primary one first.
fn neighbourhoods<'a>(finding: &'a Finding, sources: &Sources) -> Vec<Vec<&'a Label>> {
    const NEAR_LINES: usize = 100;
    let line = |label: &Label| sources[label.span.file].line_of(label.span.start());
    let mut groups = vec![vec![&finding.primary]];
    for label in finding.related.iter().filter(|label| label.span.end() > 0) {
        let is_near = |first: &Label| {
            first.span.end() > 0
                && first.span.file == label.span.file
                && line(first).abs_diff(line(label)) <= NEAR_LINES
        };
        match groups.iter_mut().find(|group| is_near(group[0])) {
            Some(group) => group.push(label),
            None => groups.push(vec![label]),
        }
    }
    groups
}

/// Only the lines involved go to the renderer, so a finding costs the same in a file of any size.
fn snippet<'a>(
    source: &'a Source,
    labels: &[&'a Label],
    has_primary: bool,
) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    let lines = labels.iter().map(|label| source.line_of(label.span.start()));
    let (first, last) = (lines.clone().min().unwrap_or(0), lines.max().unwrap_or(0));
    let shown = source.line_range(first).start..source.line_range(last).end;
    let annotations = labels.iter().enumerate().map(|(index, label)| {
        // A value of many lines is marked on its first.
        let line_end = source.line_range(source.line_of(label.span.start())).end;
        let within = |offset: usize| offset.min(line_end) - shown.start;
        let kind = if has_primary && index == 0 {
            AnnotationKind::Primary
        } else {
            AnnotationKind::Context
        };
        let text = Some(printable(&label.text)).filter(|text| !text.is_empty());
        kind.span(within(label.span.start())..within(label.span.end())).label(text)
    });
    Snippet::source(&source.text[shown.clone()])
        .path(&source.name)
        .line_start(first + 1)
        .annotations(annotations)
}

/// `text` with the control characters that would steer a terminal made visible.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| c.is_control() && c != '\n' && c != '\t';
    if text.contains(steers) { text.replace(steers, "\u{fffd}").into() } else { text.into() }
}

/// An error or a warning.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Finding")]
pub struct JsonFinding<'a> {
    /// The name of the rule, which `tcc explain` takes.
    rule: &'a str,
    /// The finer name of a finding of `option_needs_option`; null for other rules.
    constraint: Option<&'a str>,
    /// An error fails the command.
    #[schemars(extend("enum" = ["error", "warning"]))]
    level: &'a str,
    /// What is wrong.
    message: &'a str,
    #[serde(flatten)]
    position: Position<'a>,
    /// The other places that have a part in it.
    related: Vec<Related<'a>>,
    /// More facts about it.
    notes: &'a [String],
    /// The cure.
    help: Option<&'a str>,
    /// Whether `tcc check --fix` corrects it.
    fixable: bool,
    /// The tests that it was found in.
    tests: Vec<&'a str>,
}

/// A place that has a part in a finding.
#[derive(Serialize, JsonSchema)]
struct Related<'a> {
    /// What its part is.
    message: &'a str,
    #[serde(flatten)]
    position: Position<'a>,
}

#[derive(Serialize, JsonSchema)]
struct Position<'a> {
    /// The file's path.
    file: &'a str,
    /// The line, counted from 1.
    #[schemars(range(min = 1))]
    line: usize,
    /// The column, counted from 1.
    #[schemars(range(min = 1))]
    column: usize,
}

impl<'a> JsonFinding<'a> {
    pub fn new(finding: &'a Finding, sources: &'a Sources) -> Self {
        let related = finding
            .related
            .iter()
            .map(|label| Related { message: &label.text, position: position(label.span, sources) });
        Self {
            rule: finding.rule,
            constraint: finding.constraint,
            level: finding.level.name(),
            message: &finding.message,
            position: position(finding.span(), sources),
            related: related.collect(),
            notes: &finding.notes,
            help: finding.help.as_deref(),
            fixable: !finding.fix.is_empty(),
            tests: finding.tests.iter().map(|name| name.as_str()).collect(),
        }
    }
}

/// A workflow command, which GitHub Actions turns into an annotation on the line.
/// `file` is the path of the finding's file from the root of the repository.
pub fn github(finding: &Finding, file: &str, sources: &Sources) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let mut lines = vec![finding.message.clone()];
    lines.extend(
        finding
            .related
            .iter()
            .map(|label| format!("{}: {}", sources.place(label.span), label.text)),
    );
    lines.extend(finding.notes.iter().cloned().chain(constraint_note(finding)));
    lines.extend(finding.help.iter().map(|help| format!("help: {help}")));
    let Position { line, column, .. } = position(finding.span(), sources);
    format!(
        "::{} file={},line={line},col={column},title={}::{}",
        finding.level.name(),
        property(file),
        finding.rule,
        printable(&data(&lines.join("\n"))),
    )
}

fn position(span: Span, sources: &Sources) -> Position<'_> {
    let source = &sources[span.file];
    let (line, column) = source.line_and_column(span.start());
    Position { file: &source.name, line, column }
}
