//! How a document is written: where each key, dash, comma and value stands.
//!
//! The parser says what comes next and where a scalar ends. It does not report punctuation, so a
//! cursor follows it through the text.

use std::ops::Range;

use saphyr_parser::{Event, Parser, ScalarStyle};

use super::read::{Offsets, as_key, tagged};
use super::scalar::{self, quoted_length};
use crate::value::Key;

/// A value as it is written.
pub struct Syntax {
    /// The value's place, with its anchor and tag.
    pub range: Range<usize>,
    /// Where the value starts after its anchor and tag.
    pub body: usize,
    pub anchor: Option<Anchor>,
    pub shape: Shape,
}

pub struct Anchor {
    pub id: usize,
    /// The place of `&name`.
    pub range: Range<usize>,
}

pub enum Shape {
    /// A null that is written as nothing.
    Absent,
    Scalar(ScalarStyle),
    Alias(usize),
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
    let offsets = Offsets::of(text);
    let events = Parser::new_from_str(text).map_while(Result::ok);
    let mut events = events.map(|(event, span)| (event, offsets.range(span)));
    let (_, marker) = events.find(|(event, _)| matches!(event, Event::DocumentStart(_)))?;
    let at = if text[marker.clone()].starts_with("---") { marker.end } else { 0 };
    let mut cursor = TreeBuilder { text, at, events };
    let first = cursor.events.next()?;
    cursor.value(first)
}

/// The length of the scalar that `text` starts with, to which the parser gives `reported` bytes.
fn scalar_length(text: &str, style: ScalarStyle, reported: usize) -> usize {
    match style {
        ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted => quoted_length(text),
        _ => text[..reported].trim_end_matches([' ', '\r', '\n']).len(),
    }
}

type Placed<'a> = (Event<'a>, Range<usize>);

struct TreeBuilder<'a, I> {
    text: &'a str,
    /// The end of the last token.
    at: usize,
    events: I,
}

impl<'a, I: Iterator<Item = Placed<'a>>> TreeBuilder<'a, I> {
    fn next_token(&self) -> usize {
        scalar::next_token(self.text, self.at)
    }

    /// Steps over a punctuation character if it comes next, and says where it was.
    fn take(&mut self, sign: char) -> Option<usize> {
        let at = Some(self.next_token()).filter(|&at| self.text[at..].starts_with(sign))?;
        self.at = at + 1;
        Some(at)
    }

    fn value(&mut self, (event, reported): Placed<'a>) -> Option<Syntax> {
        let (id, has_tag) = match &event {
            Event::Scalar(_, _, id, tag)
            | Event::SequenceStart(id, tag)
            | Event::MappingStart(id, tag) => (*id, tag.is_some()),
            _ => (0, false),
        };
        let (mut start, mut anchor) = (None, None);
        for _ in 0..usize::from(id != 0) + usize::from(has_tag) {
            let at = self.next_token();
            self.at = scalar::property_end(self.text, at);
            start.get_or_insert(at);
            if self.text[at..].starts_with('&') {
                anchor = Some(Anchor { id, range: at..self.at });
            }
        }
        let is_absent = matches!(&event, Event::Scalar(text, ScalarStyle::Plain, ..)
            if text.is_empty() || text == "~" && !self.text[self.next_token()..].starts_with('~'));
        let body = if is_absent { self.at } else { self.next_token() };
        let shape = match event {
            _ if is_absent => Shape::Absent,
            Event::Scalar(_, style, ..) => {
                let reported = reported.end.saturating_sub(body);
                self.at = body + scalar_length(&self.text[body..], style, reported);
                Shape::Scalar(style)
            }
            Event::Alias(id) => {
                self.at = reported.end;
                Shape::Alias(id)
            }
            Event::SequenceStart(..) => Shape::List(self.collection('[', false)?),
            Event::MappingStart(..) => Shape::Map(self.collection('{', true)?),
            _ => return None,
        };
        Some(Syntax { range: start.unwrap_or(body)..self.at, body, anchor, shape })
    }

    fn collection(&mut self, opener: char, has_keys: bool) -> Option<Collection> {
        let (start, is_flow) = (self.next_token(), self.take(opener).is_some());
        let mut members = Vec::new();
        loop {
            let event = self.events.next()?;
            if matches!(event.0, Event::SequenceEnd | Event::MappingEnd) {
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

    fn item(&mut self, event: Placed<'a>, is_flow: bool) -> Option<Member> {
        let start = if is_flow { self.next_token() } else { self.take('-')? };
        let (lead, mut value) = (self.at, self.value(event)?);
        if is_flow && matches!(&value.shape, Shape::Map(map) if !map.is_flow) {
            value.shape = Shape::Pair;
        }
        Some(Member { start, key: None, lead, value, comma: None })
    }

    fn entry(&mut self, event: Placed<'a>) -> Option<Member> {
        let name = match &event.0 {
            Event::Scalar(text, ScalarStyle::Plain, _, None) => scalar::resolve(text),
            Event::Scalar(text, _, _, None) => Some((**text).into()),
            Event::Scalar(text, _, _, Some(tag)) => tagged(text, tag),
            _ => return None,
        };
        let start = self.next_token();
        if self.text[start..].starts_with("? ") {
            self.take('?');
        }
        let key = WrittenKey { name: name.and_then(as_key), syntax: self.value(event)? };
        self.take(':');
        let (lead, event) = (self.at, self.events.next()?);
        Some(Member { start, key: Some(key), lead, value: self.value(event)?, comma: None })
    }
}
