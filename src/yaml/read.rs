//! Loads documents, with the place of every key and value.

use std::ops::Range;

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle, Tag};

use super::scalar;
use crate::diagnostic::{Finding, Findings, Level, code};
use crate::limits;
use crate::text::{FileId, LineLayout, Span};
use crate::value::{Entries, Key, Map, Node, Origin, Provenance, Value, Written};

pub struct LoadedYaml {
    pub root: Value,
    /// The comments, each from its `#` to the end of its line.
    pub comments: Vec<Span>,
    /// Keys given twice, of which PyYAML silently keeps the last.
    pub duplicates: Findings,
}

/// Why PyYAML would not load a text.
#[derive(Debug)]
pub struct Problem {
    pub finding: Box<Finding>,
}

/// The documents of a file that PyYAML never sees, so that only YAML's own syntax binds it.
/// Every scalar in them is text.
pub struct Stream {
    pub roots: Vec<Value>,
    pub comments: Vec<Span>,
}

pub fn read(file: FileId, text: &str) -> Result<LoadedYaml, Problem> {
    read_within(file, text, 0..text.len())
}

/// Reads the document that some whole lines of `text` make.
pub fn read_within(file: FileId, text: &str, lines: Range<usize>) -> Result<LoadedYaml, Problem> {
    let mut reader = YamlLoader::new(file, text, lines);
    let comments = reader.run()?;
    let root = reader.roots.pop().unwrap_or(Value::Null);
    Ok(LoadedYaml { root, comments, duplicates: reader.duplicates })
}

pub fn read_stream(file: FileId, text: &str) -> Result<Stream, Problem> {
    let mut reader = YamlLoader { is_stream: true, ..YamlLoader::new(file, text, 0..text.len()) };
    let comments = reader.run()?;
    Ok(Stream { roots: reader.roots, comments })
}

/// Turns the parser's positions, which count characters, into byte offsets.
#[derive(Default)]
pub struct Offsets {
    /// The byte offset of each character, unless all are ASCII.
    starts: Option<Vec<u32>>,
    length: usize,
    /// Where in the file the parser starts.
    base: usize,
}

impl Offsets {
    pub fn of(text: &str) -> Self {
        let starts = || text.char_indices().map(|(at, _)| at as u32).collect();
        Self { starts: (!text.is_ascii()).then(starts), length: text.len(), base: 0 }
    }

    fn at(&self, marker: saphyr_parser::Marker) -> usize {
        let offset = match &self.starts {
            Some(starts) => starts.get(marker.index()).map_or(self.length, |&at| at as usize),
            None => marker.index().min(self.length),
        };
        self.base + offset
    }

    pub fn range(&self, span: saphyr_parser::Span) -> Range<usize> {
        self.at(span.start)..self.at(span.end).max(self.at(span.start))
    }
}

#[derive(Default)]
struct YamlLoader<'a> {
    file: FileId,
    text: &'a str,
    offsets: Offsets,
    open: Vec<OpenCollection>,
    anchors: FxHashMap<usize, (Value, Span)>,
    /// Quoted and block scalars, in which `#` and tabs are text.
    opaque: Vec<Range<usize>>,
    is_stream: bool,
    roots: Vec<Value>,
    elements: usize,
    /// The size of all that aliases have repeated.
    aliased: usize,
    duplicates: Findings,
}

struct OpenCollection {
    anchor: usize,
    span: Span,
    content: Members,
}

enum Members {
    List(Vec<Node>),
    Map { own: Entries<Node>, merged: Vec<Value>, key: Option<(PendingKey, Span)> },
}

enum PendingKey {
    Merge,
    Plain(Key),
}

impl<'a> YamlLoader<'a> {
    fn new(file: FileId, text: &'a str, lines: Range<usize>) -> Self {
        let offsets = Offsets { base: lines.start, ..Offsets::of(&text[lines.clone()]) };
        Self { file, text: &text[..lines.end], offsets, ..Self::default() }
    }

    /// Reads to the end, and returns the comments.
    fn run(&mut self) -> Result<Vec<Span>, Problem> {
        let (base, text) = (self.offsets.base, &self.text[self.offsets.base..]);
        // The parser may queue a whole `[...]` before it gives the first element to count.
        if let Some(at) = text.match_indices(',').nth(limits::VALUE_SIZE).map(|(at, _)| base + at) {
            return Err(self.past_limit(at..at + 1, limits::VALUE_SIZE, "elements or commas"));
        }
        let is_unprintable = |c: char| {
            c.is_control() && !"\t\n\r\u{85}".contains(c) || "\u{fffe}\u{ffff}".contains(c)
        };
        if let Some((at, character)) = text.char_indices().find(|&(_, c)| is_unprintable(c)) {
            let message = format!("YAML may not hold the character U+{:04X}", u32::from(character));
            let help = "remove it, or write it as an escape in double quotes";
            return Err(self.problem(base + at..base + at, message, help));
        }
        for event in Parser::new_from_str(text) {
            let (event, span) = event.map_err(|error| self.syntax_error(&error))?;
            self.event(event, self.offsets.range(span))?;
        }
        self.comments()
    }

    fn problem(&self, range: Range<usize>, message: impl Into<String>, help: &str) -> Problem {
        let mut finding =
            Finding::new(Level::Error, code::SYNTAX_ERROR, Span::new(self.file, range), message);
        finding.help(help);
        Problem { finding: Box::new(finding) }
    }

    fn past_limit(&self, range: Range<usize>, limit: usize, unit: &str) -> Problem {
        let message = format!("this YAML is past the limit of {limit} {unit}");
        let mut problem = self.problem(range, message, "split or flatten it");
        problem.finding.rule = code::LIMIT_EXCEEDED;
        problem
    }

    fn syntax_error(&self, error: &saphyr_parser::ScanError) -> Problem {
        let at = self.offsets.at(*error.marker());
        if error.info().contains("recursion limit") {
            return self.past_limit(at..at, limits::NESTING, "levels");
        }
        let (base, text) = (self.offsets.base, &self.text[self.offsets.base..]);
        let later = text.find("\n<<<<<<< ").map(|at| base + at + 1);
        if let Some(marker) = later.or(text.starts_with("<<<<<<< ").then_some(base)) {
            return self.problem(marker..marker + 7, "this is a merge conflict", "resolve it");
        }
        let line = self.text.line_start(at);
        let help = match self.text[line..].trim_start_matches(' ').starts_with('\t') {
            true => "this line is indented with a tab; YAML takes only spaces",
            false => "check the indentation, quotes and brackets here and just above",
        };
        self.problem(at..at, format!("invalid YAML: {}", error.info()), help)
    }

    fn event(&mut self, event: Event, range: Range<usize>) -> Result<(), Problem> {
        let span = Span::new(self.file, range.clone());
        match event {
            Event::DocumentStart(_) if !self.is_stream && !self.roots.is_empty() => {
                let message = "a config is one YAML document, and a second starts here";
                Err(self.problem(range, message, "remove the `---`"))
            }
            Event::Scalar(text, style, anchor, tag) => {
                self.scalar(&text, style, anchor, tag.as_deref(), range)
            }
            Event::Alias(anchor) => {
                let Some((value, written)) = self.anchors.get(&anchor).cloned() else {
                    let message = "this alias stands inside the value that it names";
                    return Err(self.problem(range, message, "write the value out"));
                };
                self.aliased += value.extent().size as usize;
                if self.aliased > limits::VALUE_SIZE {
                    let unit = "elements or bytes repeated by aliases";
                    return Err(self.past_limit(range, limits::VALUE_SIZE, unit));
                }
                self.place(value, written, span, 0)
            }
            Event::SequenceStart(anchor, tag) => {
                self.begin(Members::List(Vec::new()), anchor, tag.as_deref(), "seq", span)
            }
            Event::MappingStart(anchor, tag) => {
                let content = Members::Map { own: Entries::new(), merged: Vec::new(), key: None };
                self.begin(content, anchor, tag.as_deref(), "map", span)
            }
            Event::SequenceEnd | Event::MappingEnd => self.end(span),
            _ => Ok(()),
        }
    }

    /// Where a value starts after its anchor and tag, which the parser counts as part of it.
    fn body(&self, range: Range<usize>, anchor: usize, tag: Option<&Tag>) -> usize {
        let skip = |at, _| scalar::next_token(self.text, scalar::property_end(self.text, at));
        let properties = usize::from(anchor != 0) + usize::from(tag.is_some());
        (0..properties).fold(range.start, skip).min(range.end)
    }

    /// The place of the key whose value comes next.
    fn open_key(&self) -> Option<Span> {
        let Members::Map { key, .. } = &self.open.last()?.content else { return None };
        key.as_ref().map(|&(_, span)| span)
    }

    /// Where a list opens under the last key. If it is not indented, the parser gives a later place.
    fn first_dash(&self) -> Option<usize> {
        let colon = scalar::next_token(self.text, self.open_key()?.end());
        let next = self.text[colon..].starts_with(':').then_some(colon + 1)?;
        let next = scalar::next_token(self.text, next);
        self.text[next..].starts_with('-').then_some(next)
    }

    fn unknown_tag(&self, tag: &Tag, range: &Range<usize>) -> Problem {
        let message = format!("a config cannot use the tag `{}` here", tag.suffix);
        self.problem(range.clone(), message, "remove the tag")
    }

    fn begin(
        &mut self,
        content: Members,
        anchor: usize,
        tag: Option<&Tag>,
        own_tag: &str,
        span: Span,
    ) -> Result<(), Problem> {
        if let Some(tag) = tag.filter(|tag| !tag.is_yaml_core_schema() || tag.suffix != own_tag) {
            return Err(self.unknown_tag(tag, &span.range()));
        }
        if self.open.len() == limits::NESTING {
            return Err(self.past_limit(span.range(), limits::NESTING, "levels"));
        }
        let start = self.first_dash().unwrap_or_else(|| self.body(span.range(), anchor, tag));
        let span = Span::new(self.file, start..span.end().max(start));
        self.open.push(OpenCollection { anchor, span, content });
        Ok(())
    }

    fn end(&mut self, closer: Span) -> Result<(), Problem> {
        let Some(OpenCollection { anchor, mut span, content }) = self.open.pop() else {
            return Ok(());
        };
        if self.text[closer.start()..].starts_with([']', '}'])
            && self.text[span.start()..].starts_with(['[', '{'])
        {
            span = Span::new(self.file, span.start()..closer.start() + 1);
        }
        let value = match content {
            Members::List(items) => Value::list(items),
            Members::Map { own, merged, .. } if merged.is_empty() => Map::from(own).into(),
            Members::Map { own, merged, .. } => {
                let inherited = merged.iter().filter_map(Value::as_map).flat_map(|map| map.iter());
                let mut all = Entries::new();
                for (key, node) in inherited.chain(own.iter()) {
                    overwrite(&mut all, *key, node.clone());
                }
                Map::from(all).into()
            }
        };
        self.place(value, span, span, anchor)
    }

    fn scalar(
        &mut self,
        text: &str,
        style: ScalarStyle,
        anchor: usize,
        tag: Option<&Tag>,
        mut range: Range<usize>,
    ) -> Result<(), Problem> {
        if text.len() > limits::VALUE_SIZE {
            return Err(self.past_limit(range, limits::VALUE_SIZE, "bytes in one value"));
        }
        range.start = self.body(range.clone(), anchor, tag);
        if matches!(style, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted) {
            range.end = range.start + scalar::quoted_length(&self.text[range.start..]);
        }
        if style != ScalarStyle::Plain {
            // The line of a `|` or `>` may end in a comment.
            let written = &self.text[range.clone()];
            let header = written.find('\n').filter(|_| written.starts_with(['|', '>']));
            self.opaque.push(range.start + header.unwrap_or(0)..range.end);
        }
        if let Some(OpenCollection { content: Members::Map { key: key @ None, .. }, .. }) =
            self.open.last_mut()
            && (text, style, tag) == ("<<", ScalarStyle::Plain, None)
        {
            *key = Some((PendingKey::Merge, Span::new(self.file, range)));
            return Ok(());
        }
        let value = match tag {
            _ if self.is_stream => Some(text.into()),
            None if style == ScalarStyle::Plain => scalar::resolve(text),
            None => Some(text.into()),
            Some(tag) => Some(tagged(text, tag).ok_or_else(|| self.unknown_tag(tag, &range))?),
        };
        let value = value.ok_or_else(|| {
            let message = format!("PyYAML cannot load `{text}` without quotes");
            self.problem(range.clone(), message, "put it in quotes")
        })?;
        // A value that is left out has no place of its own; the parser gives that of what follows.
        let is_absent = style == ScalarStyle::Plain
            && value.is_null()
            && !self.text[range.clone()].starts_with(['~', 'n', 'N']) | text.is_empty();
        let span = self.open_key().filter(|_| is_absent).unwrap_or(Span::new(self.file, range));
        self.place(value, span, span, anchor)
    }

    /// Adds a value that is written at `written` and used at `used`, which differ for an alias.
    fn place(
        &mut self,
        value: Value,
        written: Span,
        used: Span,
        anchor: usize,
    ) -> Result<(), Problem> {
        self.elements += 1;
        if self.elements > limits::VALUE_SIZE {
            return Err(self.past_limit(used.range(), limits::VALUE_SIZE, "elements"));
        }
        if self.open.len() + usize::from(value.extent().depth) > limits::NESTING {
            return Err(self.past_limit(used.range(), limits::NESTING, "levels"));
        }
        if anchor != 0 {
            self.anchors.insert(anchor, (value.clone(), written));
        }
        let Some(parent) = self.open.last_mut() else {
            self.roots.push(value);
            return Ok(());
        };
        parent.span = parent.span.to(used);
        let (own, merged, pending) = match &mut parent.content {
            Members::Map { own, merged, key } => (own, merged, key),
            Members::List(items) => {
                items.push(Node::new(value, Origin::keyed(used, written, Written::Literally)));
                return Ok(());
            }
        };
        match pending.take() {
            None => {
                let Some(key) = as_key(value) else {
                    let help = "if it is text, put it in quotes";
                    return Err(self.problem(
                        used.range(),
                        "a list or a map cannot be a key",
                        help,
                    ));
                };
                *pending = Some((PendingKey::Plain(key), used));
            }
            Some((PendingKey::Plain(key), span)) => {
                let node = Node::new(value, Origin::keyed(span, written, Written::Literally));
                if let Some(first) = overwrite(own, key, node) {
                    self.duplicates
                        .error(code::DUPLICATE_KEY, span, format!("the key `{key}` is given twice"))
                        .label("PyYAML keeps this one, and says nothing")
                        .related(first.origin.key, "this one is lost")
                        .help("remove one of them");
                }
            }
            Some((PendingKey::Merge, span)) => {
                // Of several maps the first wins, so it goes in last.
                let maps: Vec<Value> = value.as_list().map_or(vec![value.clone()], |items| {
                    items.iter().rev().map(|item| item.value.clone()).collect()
                });
                if maps.iter().any(|map| map.as_map().is_none()) {
                    let help = "give it an alias of a map, or a list of those";
                    return Err(self.problem(span.range(), "`<<` merges only maps", help));
                }
                merged.extend(maps);
            }
        }
        Ok(())
    }

    /// Finds the comments, and refuses the tabs that PyYAML refuses.
    fn comments(&self) -> Result<Vec<Span>, Problem> {
        let mut comments: Vec<Span> = Vec::new();
        let mut opaque = self.opaque.iter().peekable();
        let base = self.offsets.base;
        for (at, found) in self.text[base..].match_indices(['#', '\t']) {
            let at = base + at;
            while opaque.next_if(|range| range.end <= at).is_some() {}
            if opaque.peek().is_some_and(|range| range.contains(&at))
                || comments.last().is_some_and(|last| at < last.end())
                || found == "\t" && self.is_stream
            {
                continue;
            }
            if found == "\t" {
                let message = "PyYAML refuses a tab here";
                return Err(self.problem(at..at + 1, message, "replace tabs with spaces"));
            }
            if at == 0 || self.text[..at].ends_with([' ', '\n']) {
                comments.push(Span::new(self.file, at..self.text.line_end(at)));
            }
        }
        Ok(comments)
    }
}

/// Sets a key, and notes in its origin what it hides. Returns what it held.
fn overwrite(entries: &mut Entries<Node>, key: Key, mut node: Node) -> Option<Node> {
    // A chain of origins is freed by recursion, so it must stay short.
    const MOST_REMEMBERED: usize = 16;
    if let Some(hidden) = entries.find(&key).filter(|it| it.origin.key != node.origin.key) {
        let is_short = |origin: &Origin| origin.overwritten().count() < MOST_REMEMBERED;
        let replaced = Some(hidden.origin.clone()).filter(is_short);
        node.origin = Provenance { via: None, replaced, ..*node.origin }.into();
    }
    entries.insert(key, node)
}

pub fn tagged(text: &str, tag: &Tag) -> Option<Value> {
    let plain = scalar::resolve(text);
    match tag.suffix.as_str() {
        _ if !tag.is_yaml_core_schema() => None,
        "str" => Some(text.into()),
        "null" => Some(Value::Null),
        "bool" => plain.filter(|value| value.as_bool().is_some()),
        "int" => plain.filter(|value| value.as_int().is_some()),
        "float" => text.parse().ok().or_else(|| plain?.as_number()).map(Value::Float),
        _ => None,
    }
}

pub fn as_key(value: Value) -> Option<Key> {
    match value {
        Value::Str(text) => Some(text.as_str().into()),
        Value::Int(number) => Some(Key::Int(number)),
        Value::List(_) | Value::Map(_) => None,
        other => Some(Key::Exotic(other.to_string().into())),
    }
}
