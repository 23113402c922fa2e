//! Where the blocks and entries of a list file lie, by line. A QA list is one block.

use std::ops::RangeInclusive;

use super::line::{Line, plain_name};
use super::{Refusal, kind};
use crate::formats::lines::Lines;
use crate::formats::mark::Owner;
use crate::formats::test_list::{self, Dialect};
use crate::formats::{test_db, yaml};
use crate::source::{FileId, Span};
use crate::value::{Map, Node, Value};

/// A list file, split into lines.
pub struct Source<'a> {
    pub dialect: Dialect,
    /// The name under which a test-db file has its blocks.
    context: &'a str,
    pub whole: &'a str,
    raw: Lines<'a>,
    pub lines: Vec<Line<'a>>,
}

impl<'a> Source<'a> {
    pub fn new(path: &'a str, whole: &'a str) -> Self {
        let dialect = if path.ends_with(".txt") { Dialect::Qa } else { Dialect::TestDb };
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let context = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let raw = Lines::new(whole);
        let lines = raw.iter().map(|(_, line)| Line::new(line, dialect)).collect();
        Self { dialect, context, whole, raw, lines }
    }

    fn code(&self, line: usize) -> &'a str {
        self.lines.get(line).map_or("", |line| line.code)
    }

    pub fn is_comment(&self, line: usize) -> bool {
        self.raw.get(line).trim_start().starts_with('#')
    }

    pub fn first_line(&self, span: Span) -> usize {
        self.raw.line_of(span.start())
    }

    /// The span of a folded or literal string runs on to whatever follows it.
    fn last_line(&self, span: Span) -> usize {
        let length = self.raw.text[span.range()].trim_end().len();
        self.raw.line_of(span.start() + length.saturating_sub(1))
    }

    /// The indentation of the `-` that starts the value of the key on `key_line`.
    fn dash_indent(&self, key_line: usize) -> Option<&'a str> {
        let first = self.lines.iter().skip(key_line + 1).find(|line| !line.code.is_empty())?;
        (first.code.split_whitespace().next() == Some("-")).then(|| first.indent())
    }
}

#[derive(Default)]
pub struct Outline<'a> {
    pub blocks: Vec<Block<'a>>,
    /// The top-level keys that hold no blocks.
    pub other_keys: Map,
    /// The lines of the top-level keys.
    pub scaffold: Vec<usize>,
    /// The line before which a new block goes.
    pub end: usize,
    pub repeats_a_key: bool,
    /// What precedes the `-` of a block, if the file has a context for blocks.
    block_indent: Option<&'a str>,
}

#[derive(Default)]
pub struct Block<'a> {
    /// Its keys other than `tests`.
    pub keys: Map,
    /// Its first line; a QA list has none.
    pub header: Option<usize>,
    /// The lines of its keys and its condition.
    pub scaffold: Vec<usize>,
    pub entries: Vec<Entry<'a>>,
    /// The line of a `[]` that stands for no entries.
    pub placeholder: Option<usize>,
    /// What precedes a new entry; `None` if lines cannot be added.
    pub indent: Option<String>,
    /// The line before which a last entry goes.
    pub end: usize,
}

pub struct Entry<'a> {
    pub value: Value,
    pub lines: RangeInclusive<usize>,
    /// Its node ID, if it could be a project's: a plain name, alone on its line.
    pub name: Option<&'a str>,
}

impl Entry<'_> {
    pub fn line(&self) -> usize {
        *self.lines.start()
    }
}

/// A list file as one project sees it.
pub struct View<'a> {
    pub source: &'a Source<'a>,
    pub outline: &'a Outline<'a>,
    pub owner: Owner<'a>,
}

impl View<'_> {
    pub fn is_ours(&self, line: usize) -> bool {
        self.source.lines.get(line).is_some_and(|line| line.owner == Some(self.owner))
    }

    /// Whether the project wrote all of a block that is not an entry.
    pub fn is_generated(&self, block: &Block) -> bool {
        block.header.is_some_and(|line| self.is_ours(line))
            && block.scaffold.iter().all(|&line| self.is_ours(line))
    }
}

impl<'a> Outline<'a> {
    pub fn read(source: &Source<'a>) -> Result<Self, Refusal> {
        if source.dialect == Dialect::Qa { Self::of_qa_list(source) } else { Self::of_yaml(source) }
    }

    fn of_qa_list(source: &Source<'a>) -> Result<Self, Refusal> {
        let lines = || source.lines.iter().map(|line| line.code).enumerate();
        if let Some((line, _)) = lines().find(|(_, code)| test_list::is_conflict_marker(code)) {
            return Err(Refusal::Broken(format!("line {}: this is a merge conflict", line + 1)));
        }
        let entries = lines().filter(|(_, code)| !code.is_empty()).map(|(line, code)| Entry {
            value: code.into(),
            lines: line..=line,
            name: plain_name(code, Dialect::Qa),
        });
        let (entries, indent, end) = (entries.collect(), Some(String::new()), source.lines.len());
        let block = Block { entries, indent, end, ..Block::default() };
        Ok(Self { blocks: vec![block], end, ..Self::default() })
    }

    fn of_yaml(source: &Source<'a>) -> Result<Self, Refusal> {
        let read = yaml::read(FileId::default(), source.raw.text).map_err(|problem| {
            let line = source.first_line(problem.finding.span()) + 1;
            let message = format!("line {line}: {}", problem.finding.message);
            match kind::resembles_a_test_db(&source.lines) {
                true => Refusal::Broken(message),
                false => Refusal::NoList(format!("it is no test-db file: {message}")),
            }
        })?;
        let document = match &read.root {
            Value::Null => Map::EMPTY,
            Value::Map(document) if kind::is_test_db(document, source.context) => document,
            _ => return Err(Refusal::NoList("it is no test-db file".into())),
        };
        let end_marker = source.lines.iter().position(|line| line.code == "...");
        let mut outline = Self {
            scaffold: document.iter().map(|(_, node)| source.first_line(node.origin.key)).collect(),
            end: end_marker.unwrap_or(source.lines.len()),
            repeats_a_key: !read.duplicates.is_empty(),
            ..Self::default()
        };
        let mut contexts = rustc_hash::FxHashSet::default();
        for (name, context, blocks) in test_db::contexts(document) {
            contexts.insert(name);
            outline.blocks.extend(blocks.iter().map(|block| Block::read(block, source)));
            if outline.block_indent.is_none() || name.as_str() == source.context {
                outline.block_indent = source.dash_indent(source.first_line(context.origin.key));
                outline.end = source.last_line(context.span()) + 1;
            }
        }
        outline.other_keys = document.filtered(|name| !contexts.contains(name));
        match document.get(source.context) {
            _ if outline.block_indent.is_some() => {}
            None if outline.blocks.is_empty() => {}
            // A context that has no blocks yet.
            Some(Node { value: Value::Null, origin }) if origin.span == origin.key => {
                (outline.block_indent, outline.end) = (Some(""), source.first_line(origin.key) + 1);
            }
            _ => {
                let message = "it has no list of `- condition:` blocks to add to";
                return Err(Refusal::Broken(message.into()));
            }
        }
        Ok(outline)
    }

    /// The lines of new blocks, with the top of the file if it lacks one.
    pub fn new_blocks(&self, source: &Source, blocks: &[(&Map, Vec<String>)]) -> Vec<String> {
        let mut text = String::new();
        if self.block_indent.is_none() && !blocks.is_empty() {
            text += if self.other_keys.get("version").is_some() { "" } else { "version: 0.0.1\n" };
            yaml::write_string(&mut text, source.context);
            text += ":\n";
        }
        for (condition, entries) in blocks {
            text += if condition.is_empty() { "- condition: " } else { "- condition:\n" };
            yaml::write(&mut text, condition, 4);
            text += "  tests:\n";
            text.extend(entries.iter().flat_map(|entry| ["  - ", entry, "\n"]));
        }
        text.lines().map(|line| [self.block_indent.unwrap_or(""), line].concat()).collect()
    }
}

impl<'a> Block<'a> {
    pub fn condition(&self) -> &Map {
        self.keys.section("condition")
    }

    fn read(node: &Node, source: &Source<'a>) -> Self {
        let map = node.value.as_map().unwrap_or(Map::EMPTY);
        let place = node.origin.key;
        let (first, last) = (source.first_line(place), source.last_line(place));
        let mut block = Self {
            keys: map.filtered(|key| key.as_str() != "tests"),
            header: Some(first),
            end: last + 1,
            ..Self::default()
        };
        // An alias puts the entries somewhere else.
        let is_here = |tests: &&Node| place.start() <= tests.span().start();
        if let Some(tests) = map.get("tests").filter(is_here) {
            block.read_tests(tests, source);
        }
        let is_entry = |line: &usize| {
            let next = block.entries.partition_point(|entry| entry.lines.end() < line);
            block.entries.get(next).is_some_and(|entry| entry.lines.contains(line))
        };
        let is_scaffold = |line: &usize| {
            !source.code(*line).is_empty() && !is_entry(line) && block.placeholder != Some(*line)
        };
        block.scaffold = (first..=last).filter(is_scaffold).collect();
        block
    }

    fn read_tests(&mut self, tests: &Node, source: &Source<'a>) {
        let key_line = source.first_line(tests.origin.key);
        self.end = source.last_line(tests.span()) + 1;
        let items = tests.value.as_list().unwrap_or_default();
        self.entries = items.iter().map(|item| Entry::read(item, source)).collect();
        if !items.is_empty() {
            self.indent = source.dash_indent(key_line).map(|indent| format!("{indent}- "));
        } else if source.code(key_line).ends_with(':') {
            self.placeholder = tests.value.as_list().map(|_| self.end - 1);
            let has_room = match self.placeholder {
                Some(line) => source.lines[line].owner.is_some(),
                None => tests.value.is_null(),
            };
            let column = source.code(key_line).find("tests").filter(|_| has_room);
            self.indent = column.map(|column| format!("{}- ", " ".repeat(column)));
        }
    }
}

impl<'a> Entry<'a> {
    fn read(item: &Node, source: &Source<'a>) -> Self {
        let first = source.first_line(item.origin.key);
        let written = source.code(first).trim_start().strip_prefix("- ").map(str::trim_start);
        let name = written
            .map(unquoted)
            .filter(|text| item.value.as_str() == Some(text))
            .and_then(|text| plain_name(text, Dialect::TestDb));
        Self { value: item.value.clone(), lines: first..=source.last_line(item.origin.key), name }
    }
}

fn unquoted(text: &str) -> &str {
    let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or(inside('\'')).unwrap_or(text)
}
