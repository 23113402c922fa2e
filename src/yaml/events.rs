//! The syntax of a text, as a series of events with their places.
//!
//! libyaml began as PyYAML's parser put into C, and Go's is a port of libyaml. The few forms that
//! libyaml takes and PyYAML refuses are refused here.

use std::io::BufRead;
use std::ops::Range;

pub use libyaml_safer::ScalarStyle;
use libyaml_safer::{EventData, MappingStyle, Parser, SequenceStyle};
use memchr::{memchr3, memmem};

use super::feed::{self, LAST_BREAK, Offsets};
use super::problem::{Problem, QUOTE_IT};
use super::token::{BREAKS, is_space, next_break, next_token};
use crate::text::{BLANKS, BOM, FileId, Span, split_bom};

/// Bytes in the `%TAG` lines of a file. The parser goes through them for each tag.
const TAG_DIRECTIVE_BYTES: usize = 1024;

/// The program that will load a text.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Consumer {
    #[default]
    PyYaml,
    Kubernetes,
}

pub struct YamlEvent {
    pub kind: EventKind,
    /// Its place without any anchor and tag. A collection has only that of its start.
    pub range: Range<usize>,
    /// Where it starts with them.
    pub start: usize,
    /// The place of `&name`.
    pub anchor: Option<Range<usize>>,
    pub tag: Option<String>,
}

pub enum EventKind {
    Document,
    Scalar(String, ScalarStyle),
    Alias,
    List,
    Map,
    /// The end of a list or a map.
    End,
}

/// What some region of the text is.
#[derive(Clone, Copy)]
enum Region {
    BetweenScalars,
    Plain,
    /// The line of a `|` or `>`, from there on.
    Header,
    /// In quotes, or under a header.
    Text,
}

pub struct Events<'a, R> {
    file: FileId,
    text: &'a str,
    consumer: Consumer,
    parser: Parser<R>,
    offsets: Offsets,
    /// The next `#`, tab or `?`, or else the end of the text.
    sign: usize,
    open_flows: usize,
    /// The comments so far, each from its `#` to the end of its line.
    pub comments: Vec<Span>,
}

/// The events of some whole lines of `text`.
pub fn events(
    file: FileId,
    text: &str,
    lines: Range<usize>,
    consumer: Consumer,
) -> Result<Events<'_, impl BufRead>, Problem> {
    let (bom, read) = split_bom(&text[lines.clone()]);
    let (text, base) = (&text[..lines.end], lines.start + bom.len());
    let opening_lines = |word| {
        let found = memmem::find_iter(read.as_bytes(), word).map(|at| base + at);
        found.filter(|&at| at == base || text[..at].ends_with(BREAKS))
    };
    if let Some(at) = opening_lines(BOM).next().filter(|_| consumer == Consumer::PyYaml) {
        let message = "PyYAML takes this byte-order mark for text, as it does not open the file";
        return Err(Problem::new(Span::new(file, at..at + BOM.len()), message, "remove it"));
    }
    let mut directive_bytes = 0;
    for line in opening_lines("%TAG").map(|at| at..next_break(text, at)) {
        directive_bytes += line.len();
        if directive_bytes > TAG_DIRECTIVE_BYTES {
            let unit = "bytes in `%TAG` lines";
            return Err(Problem::past_limit(Span::new(file, line), TAG_DIRECTIVE_BYTES, unit));
        }
    }
    let (parser, offsets) = feed::parser(text, base);
    let sign = next_sign(text, base);
    Ok(Events { file, text, consumer, parser, offsets, sign, open_flows: 0, comments: Vec::new() })
}

fn next_sign(text: &str, at: usize) -> usize {
    memchr3(b'#', b'\t', b'?', &text.as_bytes()[at..]).map_or(text.len(), |length| at + length)
}

impl<R: BufRead> Events<'_, R> {
    /// The next event, or `None` at the end of the text.
    pub fn next(&mut self) -> Result<Option<YamlEvent>, Problem> {
        let parsed = (self.parser.parse())
            .map_err(|error| Problem::of_parser(&error, self.file, self.text, &self.offsets))?;
        let range = self.offsets.at(parsed.start_mark)..self.offsets.at(parsed.end_mark);
        let (kind, anchor, tag) = match parsed.data {
            EventData::StreamStart { .. } | EventData::DocumentEnd { .. } => return self.next(),
            EventData::StreamEnd => {
                return self.pass(self.text.len(), Region::BetweenScalars).map(|()| None);
            }
            EventData::DocumentStart { .. } => (EventKind::Document, None, None),
            EventData::Alias { .. } => (EventKind::Alias, None, None),
            EventData::Scalar { value, style, anchor, tag, .. } => {
                (EventKind::Scalar(value, style), anchor, tag)
            }
            EventData::SequenceStart { anchor, tag, style, .. } => {
                self.open_flows += usize::from(style == SequenceStyle::Flow);
                (EventKind::List, anchor, tag)
            }
            EventData::MappingStart { anchor, tag, style, .. } => {
                self.open_flows += usize::from(style == MappingStyle::Flow);
                (EventKind::Map, anchor, tag)
            }
            EventData::SequenceEnd | EventData::MappingEnd => {
                self.open_flows = self.open_flows.saturating_sub(1);
                (EventKind::End, None, None)
            }
        };
        let mut event = YamlEvent { kind, start: range.start, range, anchor: None, tag };
        for _ in 0..usize::from(anchor.is_some()) + usize::from(event.tag.is_some()) {
            let (at, rest) = (event.range.start, &self.text[event.range.clone()]);
            let name = anchor.as_ref().filter(|_| rest.starts_with('&'));
            let length = name.map(|name| name.len() + 1).or_else(|| rest.find(is_space));
            let end = at + length.unwrap_or(rest.len());
            event.anchor = name.map(|_| at..end).or(event.anchor);
            event.range.start = next_token(self.text, end).min(event.range.end);
        }
        if let EventKind::Scalar(value, style) = &mut event.kind {
            self.scalar(value, *style, &mut event.range)?;
        }
        Ok(Some(event))
    }

    fn scalar(
        &mut self,
        value: &mut String,
        style: ScalarStyle,
        range: &mut Range<usize>,
    ) -> Result<(), Problem> {
        self.pass(range.start, Region::BetweenScalars)?;
        if matches!(style, ScalarStyle::Literal | ScalarStyle::Folded) {
            if range.end == self.text.len() && value.ends_with(LAST_BREAK) {
                value.pop();
            }
            self.pass(next_break(self.text, range.start), Region::Header)?;
            let written = self.text[range.clone()].trim_end_matches([' ', '\r', '\n']);
            range.end = range.start + written.len();
        }
        let is_plain = style == ScalarStyle::Plain;
        self.pass(range.end, if is_plain { Region::Plain } else { Region::Text })
    }

    /// Goes on to `end`, over a region of one kind.
    fn pass(&mut self, end: usize, region: Region) -> Result<(), Problem> {
        while self.sign < end {
            self.sign = next_sign(self.text, self.pass_sign(end, region)?);
        }
        Ok(())
    }

    /// Notes a comment, or refuses what PyYAML alone refuses. Returns where to go on.
    fn pass_sign(&mut self, end: usize, region: Region) -> Result<usize, Problem> {
        let (at, is_strict) = (self.sign, self.consumer == Consumer::PyYaml);
        let (sign, help) = match (self.text.as_bytes()[at], region) {
            (_, Region::Text) => return Ok(end),
            (b'#', Region::Header) if is_strict && !self.text[..at].ends_with(BLANKS) => {
                ("a comment", "put a blank before the `#`")
            }
            (b'#', Region::BetweenScalars | Region::Header) => {
                let end = next_break(self.text, at);
                self.comments.push(Span::new(self.file, at..end));
                return Ok(end);
            }
            (b'\t', _) if is_strict => ("a tab", "replace tabs with spaces"),
            (b'?', Region::Plain) if is_strict && self.open_flows > 0 => ("a `?`", QUOTE_IT),
            _ => return Ok(at + 1),
        };
        let message = format!("PyYAML refuses {sign} here");
        Err(Problem::new(Span::new(self.file, at..at + 1), message, help))
    }
}
