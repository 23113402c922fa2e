//! Loads documents, with the place of every key and value.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::events::{Consumer, EventKind, ScalarStyle, YamlEvent, events};
use super::problem::{Problem, QUOTE_IT};
use super::scalar::{self, OWN_TAGS};
use crate::diagnostic::{Findings, code};
use crate::limits;
use crate::text::{FileId, Span};
use crate::value::{Entries, Key, Map, Node, Origin, Provenance, Value, Written};

pub struct LoadedYaml {
    pub root: Value,
    /// The comments, each from its `#` to the end of its line.
    pub comments: Vec<Span>,
    /// Keys given twice, of which PyYAML silently keeps the last.
    pub duplicates: Findings,
}

/// The documents of a Kubernetes manifest, which PyYAML never sees. Every scalar in them is text.
pub struct Stream {
    pub roots: Vec<Value>,
    pub comments: Vec<Span>,
}

pub fn read(file: FileId, text: &str) -> Result<LoadedYaml, Problem> {
    read_within(file, text, 0..text.len())
}

/// Reads the document that some whole lines of `text` make.
pub fn read_within(file: FileId, text: &str, lines: Range<usize>) -> Result<LoadedYaml, Problem> {
    let mut reader = YamlLoader { file, text, ..YamlLoader::default() };
    let comments = reader.run(lines)?;
    let root = reader.roots.pop().unwrap_or(Value::Null);
    Ok(LoadedYaml { root, comments, duplicates: reader.duplicates })
}

pub fn read_stream(file: FileId, text: &str) -> Result<Stream, Problem> {
    let mut reader =
        YamlLoader { file, text, consumer: Consumer::Kubernetes, ..YamlLoader::default() };
    let comments = reader.run(0..text.len())?;
    Ok(Stream { roots: reader.roots, comments })
}

#[derive(Default)]
struct YamlLoader<'a> {
    file: FileId,
    text: &'a str,
    consumer: Consumer,
    open: Vec<OpenCollection<'a>>,
    anchors: FxHashMap<&'a str, Anchor>,
    roots: Vec<Value>,
    elements: usize,
    /// The size of all that aliases have repeated.
    aliased: usize,
    duplicates: Findings,
}

struct Anchor {
    /// The place of `&name`.
    span: Span,
    /// Its value and the place of that, once the value has ended.
    value: Option<(Value, Span)>,
}

#[derive(Clone, Copy)]
struct Tag<'a> {
    name: &'a str,
    /// Where it starts, or the anchor before it.
    span: Span,
}

struct OpenCollection<'a> {
    anchor: Option<&'a str>,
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
    /// Reads these lines to their end, and returns the comments.
    fn run(&mut self, lines: Range<usize>) -> Result<Vec<Span>, Problem> {
        let mut events = events(self.file, self.text, lines, self.consumer)?;
        while let Some(event) = events.next()? {
            self.event(event)?;
        }
        Ok(events.comments)
    }

    fn event(&mut self, event: YamlEvent) -> Result<(), Problem> {
        let YamlEvent { kind, range, start, anchor, tag } = event;
        let tag = tag.as_deref().filter(|_| self.consumer == Consumer::PyYaml);
        let tag = tag.map(|name| Tag { name, span: Span::new(self.file, start..start) });
        let span = Span::new(self.file, range);
        let anchor = anchor.map(|range| self.define(Span::new(self.file, range))).transpose()?;
        match kind {
            EventKind::Document if self.consumer == Consumer::PyYaml && !self.roots.is_empty() => {
                let message = "a config is one YAML document, and a second starts here";
                Err(Problem::new(span, message, "remove the `---`"))
            }
            EventKind::Document => Ok(()),
            EventKind::Scalar(text, style) => self.scalar(&text, style, anchor, tag, span),
            EventKind::Alias => self.alias(span),
            EventKind::List => self.begin(Members::List(Vec::new()), anchor, tag, "seq", span),
            EventKind::Map => {
                let content = Members::Map { own: Entries::new(), merged: Vec::new(), key: None };
                self.begin(content, anchor, tag, "map", span)
            }
            EventKind::End => self.end(span),
        }
    }

    /// Notes an anchor whose value comes next, and returns its name.
    fn define(&mut self, span: Span) -> Result<&'a str, Problem> {
        let name = &self.text[span.range()][1..];
        match self.anchors.insert(name, Anchor { span, value: None }) {
            Some(first) if self.consumer == Consumer::PyYaml => {
                let message = format!("PyYAML refuses a second anchor `&{name}`");
                let mut problem = Problem::new(span, message, "give this one another name");
                problem.finding.related(first.span, "the first is here");
                Err(problem)
            }
            _ => Ok(name),
        }
    }

    fn alias(&mut self, span: Span) -> Result<(), Problem> {
        let name = &self.text[span.range()][1..];
        let Some(anchor) = self.anchors.get(name) else {
            let message = format!("no anchor `&{name}` comes before this alias");
            let help = format!("write `&{name}` before the value that it names; {QUOTE_IT}");
            return Err(Problem::new(span, message, &help));
        };
        let Some((value, written)) = anchor.value.clone() else {
            let message = "this alias stands inside the value that it names";
            return Err(Problem::new(span, message, "write the value out"));
        };
        self.aliased += value.extent().size as usize;
        if self.aliased > limits::VALUE_SIZE {
            let unit = "elements or bytes repeated by aliases";
            return Err(Problem::past_limit(span, limits::VALUE_SIZE, unit));
        }
        self.place(value, written, span, None)
    }

    fn begin(
        &mut self,
        content: Members,
        anchor: Option<&'a str>,
        tag: Option<Tag>,
        own_tag: &str,
        span: Span,
    ) -> Result<(), Problem> {
        let fits = |name: &str| name == "!" || name.strip_prefix(OWN_TAGS) == Some(own_tag);
        if let Some(tag) = tag.filter(|tag| !fits(tag.name)) {
            return Err(tag.unfit());
        }
        if self.open.len() == limits::NESTING {
            return Err(Problem::past_limit(span, limits::NESTING, "levels"));
        }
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
        anchor: Option<&'a str>,
        tag: Option<Tag>,
        mut span: Span,
    ) -> Result<(), Problem> {
        if text.len() > limits::VALUE_SIZE {
            return Err(Problem::past_limit(span, limits::VALUE_SIZE, "bytes in one value"));
        }
        let (mut is_key, name) = (false, tag.map(|tag| tag.name));
        if let Some(OpenCollection { content: Members::Map { key, .. }, .. }) = self.open.last_mut()
        {
            match key {
                None if scalar::is_merge(text, style, name) => {
                    *key = Some((PendingKey::Merge, span));
                    return Ok(());
                }
                None => is_key = true,
                // A value that is left out has no place of its own.
                Some((_, key)) if span.range().is_empty() => span = *key,
                Some(_) => {}
            }
        }
        let value = match self.consumer {
            Consumer::Kubernetes => Some(text.into()),
            Consumer::PyYaml if is_key => scalar::load_key(text, style, name),
            Consumer::PyYaml => scalar::load(text, style, name),
        };
        let value = value.ok_or_else(|| match tag {
            Some(tag) => tag.unfit(),
            None => {
                let message = format!("PyYAML cannot load `{text}` without quotes");
                Problem::new(span, message, "put it in quotes")
            }
        })?;
        self.place(value, span, span, anchor)
    }

    /// Adds a value that is written at `written` and used at `used`, which differ for an alias.
    fn place(
        &mut self,
        value: Value,
        written: Span,
        used: Span,
        anchor: Option<&str>,
    ) -> Result<(), Problem> {
        self.elements += 1;
        if self.elements > limits::VALUE_SIZE {
            return Err(Problem::past_limit(used, limits::VALUE_SIZE, "elements"));
        }
        if self.open.len() + usize::from(value.extent().depth) > limits::NESTING {
            return Err(Problem::past_limit(used, limits::NESTING, "levels"));
        }
        if let Some(anchor) = anchor.and_then(|name| self.anchors.get_mut(name)) {
            anchor.value = Some((value.clone(), written));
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
                let Some(key) = scalar::as_key(value) else {
                    return Err(Problem::new(used, "a list or a map cannot be a key", QUOTE_IT));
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
                    return Err(Problem::new(span, "`<<` merges only maps", help));
                }
                merged.extend(maps);
            }
        }
        Ok(())
    }
}

impl Tag<'_> {
    fn unfit(self) -> Problem {
        let written = self.name.replace(OWN_TAGS, "!!");
        let message = format!("a config cannot use the tag `{written}` here");
        Problem::new(self.span, message, &format!("remove the tag; {QUOTE_IT}"))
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
