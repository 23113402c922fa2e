//! Loads one document, with the place of every key and value.

use std::ops::Range;

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle, Tag};

use super::scalar;
use crate::diagnostic::{Finding, Findings, Level, code};
use crate::limits;
use crate::source::{FileId, Span};
use crate::value::{Entries, Key, Map, Node, Origin, Value, Written};

pub struct Document {
    pub root: Value,
    /// From each `#` to the end of its line.
    pub comments: Vec<Span>,
    /// Keys given twice, of which PyYAML silently keeps the last.
    pub duplicates: Findings,
}

/// Why PyYAML would not load a text.
#[derive(Debug)]
pub struct Problem {
    pub finding: Box<Finding>,
    /// Whether it may be sound YAML for some other reader: several documents, or a tag.
    pub is_other_dialect: bool,
}

pub fn read(file: FileId, text: &str) -> Result<Document, Problem> {
    let mut reader = Reader {
        file,
        text,
        byte_offsets: (!text.is_ascii())
            .then(|| text.char_indices().map(|(at, _)| at as u32).collect()),
        open: Vec::new(),
        anchors: FxHashMap::default(),
        opaque: Vec::new(),
        root: None,
        elements: 0,
        aliased: 0,
        duplicates: Findings::default(),
    };
    // The parser may queue a whole `[...]` before it gives the first element to count.
    if let Some((at, _)) = text.match_indices(',').nth(limits::VALUE_SIZE) {
        return Err(reader.past_limit(at..at + 1, limits::VALUE_SIZE, "elements or commas"));
    }
    let is_unprintable =
        |c: char| c.is_control() && !"\t\n\r\u{85}".contains(c) || "\u{fffe}\u{ffff}".contains(c);
    if let Some((at, character)) = text.char_indices().find(|&(_, c)| is_unprintable(c)) {
        let message = format!("YAML may not hold the character U+{:04X}", u32::from(character));
        return Err(reader.problem(
            at..at,
            message,
            "remove it, or write it as an escape in double quotes",
        ));
    }
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| reader.syntax_error(&error))?;
        reader.event(event, reader.offset(span.start)..reader.offset(span.end))?;
    }
    let comments = reader.comments()?;
    Ok(Document {
        root: reader.root.unwrap_or(Value::Null),
        comments,
        duplicates: reader.duplicates,
    })
}

struct Reader<'a> {
    file: FileId,
    text: &'a str,
    /// The parser counts characters. Where those are not bytes, this gives each one's offset.
    byte_offsets: Option<Vec<u32>>,
    open: Vec<Collection>,
    anchors: FxHashMap<usize, (Value, Span)>,
    /// Quoted and block scalars, in which `#` and tabs are text.
    opaque: Vec<Range<usize>>,
    root: Option<Value>,
    elements: usize,
    /// The size of all that aliases have repeated.
    aliased: usize,
    duplicates: Findings,
}

struct Collection {
    anchor: usize,
    span: Span,
    content: Content,
}

enum Content {
    List(Vec<Node>),
    Map { own: Entries<Node>, merged: Vec<Value>, key: Option<(PendingKey, Span)> },
}

enum PendingKey {
    Merge,
    Plain(Key),
}

impl Reader<'_> {
    fn offset(&self, marker: saphyr_parser::Marker) -> usize {
        match &self.byte_offsets {
            Some(offsets) => offsets.get(marker.index()).map_or(self.text.len(), |&at| at as usize),
            None => marker.index().min(self.text.len()),
        }
    }

    #[track_caller]
    fn problem(&self, range: Range<usize>, message: impl Into<String>, help: &str) -> Problem {
        let mut finding =
            Finding::new(Level::Error, code::SYNTAX_ERROR, Span::new(self.file, range), message);
        finding.help(help);
        Problem { finding: Box::new(finding), is_other_dialect: false }
    }

    fn past_limit(&self, range: Range<usize>, limit: usize, unit: &str) -> Problem {
        let mut problem = self.problem(
            range,
            format!("this YAML is past the limit of {limit} {unit}"),
            "split or flatten it",
        );
        problem.finding.rule = code::LIMIT_EXCEEDED;
        problem
    }

    fn syntax_error(&self, error: &saphyr_parser::ScanError) -> Problem {
        let at = self.offset(*error.marker());
        if error.info().contains("recursion limit") {
            return self.past_limit(at..at, limits::NESTING, "levels");
        }
        if let Some(marker) = self
            .text
            .find("\n<<<<<<< ")
            .map(|at| at + 1)
            .or(self.text.starts_with("<<<<<<< ").then_some(0))
        {
            return self.problem(marker..marker + 7, "this is a merge conflict", "resolve it");
        }
        let line = self.text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let help = match self.text[line..].trim_start_matches(' ').starts_with('\t') {
            true => "this line is indented with a tab; YAML takes only spaces",
            false => "check the indentation, quotes and brackets here and just above",
        };
        self.problem(at..at, format!("invalid YAML: {}", error.info()), help)
    }

    fn event(&mut self, event: Event, range: Range<usize>) -> Result<(), Problem> {
        let range = range.start..range.end.max(range.start);
        let span = Span::new(self.file, range.clone());
        match event {
            Event::DocumentStart(_) if self.root.is_some() => Err(Problem {
                is_other_dialect: true,
                ..self.problem(
                    range,
                    "a config is one YAML document, and a second starts here",
                    "remove the `---`",
                )
            }),
            Event::Scalar(text, style, anchor, tag) => {
                self.scalar(&text, style, anchor, tag.as_deref(), range)
            }
            Event::Alias(anchor) => {
                let Some((value, written)) = self.anchors.get(&anchor).cloned() else {
                    return Err(self.problem(
                        range,
                        "this alias stands inside the value that it names",
                        "write the value out",
                    ));
                };
                self.aliased += value.extent().size as usize;
                if self.aliased > limits::VALUE_SIZE {
                    return Err(self.past_limit(
                        range,
                        limits::VALUE_SIZE,
                        "elements or bytes repeated by aliases",
                    ));
                }
                self.place(value, written, span, 0)
            }
            Event::SequenceStart(anchor, tag) => {
                self.begin(Content::List(Vec::new()), anchor, tag.as_deref(), "seq", span)
            }
            Event::MappingStart(anchor, tag) => {
                let content = Content::Map { own: Entries::new(), merged: Vec::new(), key: None };
                self.begin(content, anchor, tag.as_deref(), "map", span)
            }
            Event::SequenceEnd | Event::MappingEnd => self.end(span),
            _ => Ok(()),
        }
    }

    fn unknown_tag(&self, tag: &Tag, range: Range<usize>) -> Problem {
        let problem = self.problem(
            range,
            format!("a config cannot use the tag `{}` here", tag.suffix),
            "remove the tag",
        );
        Problem { is_other_dialect: true, ..problem }
    }

    fn begin(
        &mut self,
        content: Content,
        anchor: usize,
        tag: Option<&Tag>,
        own_tag: &str,
        span: Span,
    ) -> Result<(), Problem> {
        if let Some(tag) = tag.filter(|tag| !tag.is_yaml_core_schema() || tag.suffix != own_tag) {
            return Err(self.unknown_tag(tag, span.range()));
        }
        if self.open.len() == limits::NESTING {
            return Err(self.past_limit(span.range(), limits::NESTING, "levels"));
        }
        self.open.push(Collection { anchor, span, content });
        Ok(())
    }

    fn end(&mut self, closer: Span) -> Result<(), Problem> {
        let Some(Collection { anchor, mut span, content }) = self.open.pop() else { return Ok(()) };
        if self.text[closer.start()..].starts_with([']', '}'])
            && self.text[span.start()..].starts_with(['[', '{'])
        {
            span = Span::new(self.file, span.start()..closer.start() + 1);
        }
        let value = match content {
            Content::List(items) => Value::list(items),
            Content::Map { own, merged, .. } if merged.is_empty() => Map::from(own).into(),
            Content::Map { own, merged, .. } => {
                let inherited = merged.iter().filter_map(Value::as_map).flat_map(|map| map.iter());
                inherited.chain(own.iter()).cloned().collect::<Map>().into()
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
        if matches!(style, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted) {
            range.end = range.start + quoted_length(&self.text[range.start..]);
        }
        if style != ScalarStyle::Plain {
            self.opaque.push(range.clone());
        }
        if let Some(Collection { content: Content::Map { key: key @ None, .. }, .. }) =
            self.open.last_mut()
            && (text, style, tag) == ("<<", ScalarStyle::Plain, None)
        {
            *key = Some((PendingKey::Merge, Span::new(self.file, range)));
            return Ok(());
        }
        let value = match tag {
            None if style == ScalarStyle::Plain => scalar::resolve(text),
            None => Some(text.into()),
            Some(tag) => {
                Some(tagged(text, tag).ok_or_else(|| self.unknown_tag(tag, range.clone()))?)
            }
        };
        let value = value.ok_or_else(|| {
            self.problem(
                range.clone(),
                format!("PyYAML cannot load `{text}` without quotes"),
                "put it in quotes",
            )
        })?;
        // A value that is left out has no place of its own; the parser gives that of what follows.
        let is_absent = style == ScalarStyle::Plain
            && value.is_null()
            && !self.text[range.clone()].starts_with(['~', 'n', 'N']) | text.is_empty();
        let span = match self.open.last() {
            Some(Collection { content: Content::Map { key: Some((_, key)), .. }, .. })
                if is_absent =>
            {
                *key
            }
            _ => Span::new(self.file, range),
        };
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
            self.root = Some(value);
            return Ok(());
        };
        parent.span = parent.span.to(used);
        let (own, merged, pending) = match &mut parent.content {
            Content::Map { own, merged, key } => (own, merged, key),
            Content::List(items) => {
                items.push(Node::new(value, Origin::keyed(used, written, Written::Literally)));
                return Ok(());
            }
        };
        match pending.take() {
            None => match as_key(value) {
                Some(key) => *pending = Some((PendingKey::Plain(key), used)),
                None => {
                    return Err(self.problem(
                        used.range(),
                        "a list or a map cannot be a key",
                        "if it is text, put it in quotes",
                    ));
                }
            },
            Some((PendingKey::Plain(key), span)) => {
                let node = Node::new(value, Origin::keyed(span, written, Written::Literally));
                if let Some(first) = own.insert(key, node) {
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
                    return Err(self.problem(
                        span.range(),
                        "`<<` merges only maps",
                        "give it an alias of a map, or a list of those",
                    ));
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
        for (at, found) in self.text.match_indices(['#', '\t']) {
            while opaque.next_if(|range| range.end <= at).is_some() {}
            if opaque.peek().is_some_and(|range| range.contains(&at))
                || comments.last().is_some_and(|last| at < last.end())
            {
                continue;
            }
            if found == "\t" {
                return Err(self.problem(
                    at..at + 1,
                    "PyYAML refuses a tab here",
                    "replace tabs with spaces",
                ));
            }
            if at == 0 || self.text[..at].ends_with([' ', '\n']) {
                let length = self.text[at..].find(['\r', '\n']).unwrap_or(self.text.len() - at);
                comments.push(Span::new(self.file, at..at + length));
            }
        }
        Ok(comments)
    }
}

/// The length of the quoted scalar that `text` starts with.
fn quoted_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut at = 1;
    while at < bytes.len() {
        at += match (bytes[0], &bytes[at..]) {
            (b'"', [b'\\', ..]) | (b'\'', [b'\'', b'\'', ..]) => 2,
            (quote, [next, ..]) if quote == *next => return at + 1,
            _ => 1,
        };
    }
    text.len()
}

fn tagged(text: &str, tag: &Tag) -> Option<Value> {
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

fn as_key(value: Value) -> Option<Key> {
    match value {
        Value::Str(text) => Some(text.as_str().into()),
        Value::Int(number) => Some(Key::Int(number)),
        Value::List(_) | Value::Map(_) => None,
        other => Some(Key::Exotic(other.to_string().into())),
    }
}
