//! How a document is written: where each key, dash, comma and value stands.
//!
//! The parser does not report punctuation, so a cursor follows it through the text.

use std::ops::Range;

use super::events::{Consumer, EventKind, ScalarStyle, YamlEvent, events};
use super::scalar::{as_key, is_merge, load_key};
use super::token::next_token;
use crate::text::FileId;
use crate::value::Key;

/// A value as it is written.
pub struct Syntax {
    /// The value's place, with its anchor and tag.
    pub range: Range<usize>,
    /// Where the value starts after its anchor and tag.
    pub body: usize,
    /// The place of `&name`.
    pub anchor: Option<Range<usize>>,
    pub shape: Shape,
}

pub enum Shape {
    /// A null that is written as nothing.
    Absent,
    Scalar(ScalarStyle),
    Alias,
    Map(Collection),
    List(Collection),
    /// The map in `[key: value]`, which has no room for a second key.
    Pair,
}

pub struct Collection {
    pub is_flow: bool,
    /// Where it starts, after any anchor and tag.
    pub start: usize,
    pub members: Vec<Member>,
}

/// An entry of a map, or an item of a list.
pub struct Member {
    /// Where the member's key or dash starts.
    pub start: usize,
    pub key: Option<WrittenKey>,
    /// The offset just after the member's colon or dash.
    pub lead: usize,
    pub value: Syntax,
    pub comma: Option<usize>,
}

pub struct WrittenKey {
    /// The key as it is loaded, or `None` for `<<`.
    pub name: Option<Key>,
    pub syntax: Syntax,
}

impl Syntax {
    pub fn collection(&self) -> Option<&Collection> {
        match &self.shape {
            Shape::Map(collection) | Shape::List(collection) => Some(collection),
            _ => None,
        }
    }

    pub fn quotes(&self) -> Option<ScalarStyle> {
        if let Shape::Scalar(style) = self.shape { Some(style) } else { None }
    }

    /// The first member at any depth that passes.
    pub fn find(&self, passes: &impl Fn(&Member) -> bool) -> Option<&Member> {
        let mut members = self.collection()?.members.iter();
        members.find_map(|it| if passes(it) { Some(it) } else { it.value.find(passes) })
    }

    /// The members that lead down to `offset`, each with the collection that has it.
    pub fn path_to(&self, offset: usize) -> impl Iterator<Item = (&Collection, &Member)> {
        std::iter::successors(self.member_at(offset), move |(_, it)| it.value.member_at(offset))
    }

    fn member_at(&self, offset: usize) -> Option<(&Collection, &Member)> {
        let collection = self.collection()?;
        let begun = collection.members.partition_point(|member| member.start <= offset);
        Some((collection, collection.members[..begun].last()?))
    }
}

impl Member {
    pub fn end(&self) -> usize {
        self.value.range.end
    }

    pub fn name(&self) -> Option<Key> {
        self.key.as_ref()?.name
    }
}

/// The tree of a text that loads, and so is within the limits. `None` if a key is an alias.
pub fn parse(text: &str) -> Option<Syntax> {
    let mut parser = events(FileId::default(), text, 0..text.len(), Consumer::PyYaml).ok()?;
    let mut events = std::iter::from_fn(|| parser.next().ok()?);
    let first = events.nth(1)?;
    TreeBuilder { text, at: first.start, events }.value(first)
}

struct TreeBuilder<'a, I> {
    text: &'a str,
    /// The end of the last token.
    at: usize,
    events: I,
}

impl<I: Iterator<Item = YamlEvent>> TreeBuilder<'_, I> {
    fn next_token(&self) -> usize {
        next_token(self.text, self.at)
    }

    /// Steps over a punctuation character if it comes next, and says where it was.
    fn take(&mut self, sign: char) -> Option<usize> {
        let at = Some(self.next_token()).filter(|&at| self.text[at..].starts_with(sign))?;
        self.at = at + 1;
        Some(at)
    }

    fn value(&mut self, YamlEvent { kind, range, start, anchor, .. }: YamlEvent) -> Option<Syntax> {
        let shape = match kind {
            // The parser may place it at the next token.
            EventKind::Scalar(..) if start == range.end => {
                let (range, body) = (self.at..self.at, self.at);
                return Some(Syntax { range, body, anchor, shape: Shape::Absent });
            }
            EventKind::Scalar(..) if range.is_empty() => Shape::Absent,
            EventKind::Scalar(_, style) => Shape::Scalar(style),
            EventKind::Alias => Shape::Alias,
            EventKind::List => Shape::List(self.collection(range.start, '[', false)?),
            EventKind::Map => Shape::Map(self.collection(range.start, '{', true)?),
            EventKind::Document | EventKind::End => return None,
        };
        self.at = self.at.max(range.end);
        Some(Syntax { range: start..self.at, body: range.start, anchor, shape })
    }

    fn collection(&mut self, start: usize, opener: char, has_keys: bool) -> Option<Collection> {
        self.at = start;
        let is_flow = self.take(opener).is_some();
        let mut members = Vec::new();
        loop {
            let event = self.events.next()?;
            if matches!(event.kind, EventKind::End) {
                break;
            }
            let member = if has_keys { self.entry(event)? } else { self.item(event, is_flow)? };
            members.push(Member { comma: is_flow.then(|| self.take(',')).flatten(), ..member });
        }
        if is_flow {
            self.take(if has_keys { '}' } else { ']' })?;
        }
        Some(Collection { is_flow, start, members })
    }

    fn item(&mut self, event: YamlEvent, is_flow: bool) -> Option<Member> {
        let start = if is_flow { self.next_token() } else { self.take('-')? };
        let (lead, mut value) = (self.at, self.value(event)?);
        if is_flow && matches!(&value.shape, Shape::Map(map) if !map.is_flow) {
            value.shape = Shape::Pair;
        }
        Some(Member { start, key: None, lead, value, comma: None })
    }

    fn entry(&mut self, event: YamlEvent) -> Option<Member> {
        let EventKind::Scalar(text, style) = &event.kind else { return None };
        let tag = event.tag.as_deref();
        let name = load_key(text, *style, tag).filter(|_| !is_merge(text, *style, tag));
        let start = self.next_token();
        if start < event.start {
            self.take('?');
        }
        let key = WrittenKey { name: name.and_then(as_key), syntax: self.value(event)? };
        self.take(':');
        let (lead, event) = (self.at, self.events.next()?);
        Some(Member { start, key: Some(key), lead, value: self.value(event)?, comma: None })
    }
}
