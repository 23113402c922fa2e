//! Why a text does not load, with the place and the cure.

use libyaml_safer::Error;

use super::feed::Offsets;
use crate::diagnostic::{Finding, Level, code};
use crate::text::{FileId, LineLayout, Span};

pub const QUOTE_IT: &str = "if it is text, put it in quotes";

/// Why PyYAML would not load a text.
#[derive(Debug)]
pub struct Problem {
    pub finding: Box<Finding>,
}

impl Problem {
    pub(super) fn new(span: Span, message: impl Into<String>, help: &str) -> Self {
        let mut finding = Finding::new(Level::Error, code::SYNTAX_ERROR, span, message);
        finding.help(help);
        Self { finding: Box::new(finding) }
    }

    pub(super) fn past_limit(span: Span, limit: usize, unit: &str) -> Self {
        let message = format!("this YAML is past the limit of {limit} {unit}");
        let mut problem = Self::new(span, message, "split or flatten it");
        problem.finding.rule = code::LIMIT_EXCEEDED;
        problem
    }

    /// Words an error of the parser, which reads `text` at `offsets`.
    pub(super) fn of_parser(error: &Error, file: FileId, text: &str, offsets: &Offsets) -> Self {
        let (base, read) = (offsets.base, &text[offsets.base..]);
        let point = |at| Span::new(file, at..at);
        if let Some((at, character)) = read.char_indices().find(|&(_, c)| is_unprintable(c)) {
            let message = format!("YAML may not hold the character U+{:04X}", u32::from(character));
            let help = "remove it, or write it as an escape in double quotes";
            return Self::new(point(base + at), message, help);
        }
        let later = read.find("\n<<<<<<< ").map(|at| base + at + 1);
        if let Some(marker) = later.or(read.starts_with("<<<<<<< ").then_some(base)) {
            let span = Span::new(file, marker..marker + 7);
            return Self::new(span, "this is a merge conflict", "resolve it");
        }
        let found = error.problem_mark().map_or(base, |mark| offsets.at(mark));
        let begun = error.context_mark().map_or(found, |mark| offsets.at(mark));
        let context = error.context().unwrap_or_default();
        let (at, help) = match context.rsplit_once(' ').unwrap_or_default() {
            _ if text[text.line_start(found)..].trim_start_matches(' ').starts_with('\t') => {
                (found, "this line is indented with a tab; YAML takes only spaces")
            }
            _ if text[found..].starts_with('\t') => (found, "replace tabs with spaces"),
            (_, "key") => (begun, "write `key: value`, with a blank after the colon"),
            ("while scanning a quoted", _) => (begun, "close this quote"),
            ("while parsing a quoted", _) => (found, "double the `\\`, or use single quotes"),
            (_, "token" | "anchor" | "alias" | "tag") => (begun, QUOTE_IT),
            _ if text[text.line_start(found)..].starts_with('%') => (begun, "remove this line"),
            ("while parsing a flow", "node") if text[found..].starts_with(':') => (found, QUOTE_IT),
            _ => (found, "check the indentation, quotes and brackets here and just above"),
        };
        let message = format!("invalid YAML: {} {context}", error.problem());
        let mut problem = Self::new(point(at), message.trim_end(), help);
        if begun < at && text[begun..].starts_with(['[', '{']) {
            problem.finding.related(Span::new(file, begun..begun + 1), "this is still open");
        }
        problem
    }
}

fn is_unprintable(character: char) -> bool {
    character.is_control() && !"\t\n\r\u{85}".contains(character)
        || "\u{fffe}\u{ffff}".contains(character)
}
