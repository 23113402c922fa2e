//! The lines on which a list's blocks and entries lie. A QA list is one block.

use std::ops::RangeInclusive;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Claimant, NoOutline};
use crate::lists::parts::Parts;
use crate::lists::test_list::Dialect;
use crate::lists::{kind, qa_list, test_db};
use crate::plan::{Entry, ListFile};
use crate::text::{FileId, Lines, Source, Span, is_conflict_marker};
use crate::value::{Map, Node, Value};
use crate::yaml::{self, Sketch};

/// A file that may be a list, split into lines.
pub struct ListText<'a> {
    path: &'a str,
    pub dialect: Dialect,
    pub claimant: Claimant,
    /// Whether a spec names the file.
    pub is_named: bool,
    pub whole: &'a str,
    raw: Lines<'a>,
    pub lines: Vec<Parts<'a>>,
}

impl<'a> ListText<'a> {
    pub fn new(path: &'a str, whole: &'a str, claimant: Claimant, is_named: bool) -> Self {
        let dialect = if path.ends_with(".txt") { Dialect::Qa } else { Dialect::TestDb };
        let raw = Lines::new(whole);
        let lines = raw.iter().map(|(_, line)| Parts::of(line, dialect)).collect();
        Self { path, dialect, claimant, is_named, whole, raw, lines }
    }

    /// The same file with another text.
    pub fn replaced_by<'b>(&'b self, whole: &'b str) -> ListText<'b> {
        ListText::new(self.path, whole, self.claimant, self.is_named)
    }

    pub fn has_own_stamp(&self) -> bool {
        self.lines.iter().any(|line| self.claimant.owns(line.owner))
    }

    /// The name under which a test-db file has its blocks.
    fn context(&self) -> &'a str {
        Path::new(self.path).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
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

pub struct Outline<'a> {
    pub text: &'a ListText<'a>,
    pub list: ListFile,
    /// The position among the list's entries of the one that starts on a line.
    entry_at: FxHashMap<usize, usize>,
    pub blocks: Vec<OutlineBlock>,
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
pub struct OutlineBlock {
    /// The block's keys other than `tests`.
    pub keys: Map,
    /// The block's first line. A QA list has none.
    pub header: Option<usize>,
    /// The lines of its keys and its condition.
    pub scaffold: Vec<usize>,
    pub items: Vec<OutlineItem>,
    /// The line of a `[]` that stands for no entries.
    pub placeholder: Option<usize>,
    /// What precedes a new entry; `None` if lines cannot be added.
    pub indent: Option<String>,
    /// The line before which a last entry goes.
    pub end: usize,
}

/// What stands in an entry's place, whether or not it names a test.
pub struct OutlineItem {
    pub value: Value,
    pub lines: RangeInclusive<usize>,
}

impl OutlineItem {
    pub fn line(&self) -> usize {
        *self.lines.start()
    }
}

impl<'a> Outline<'a> {
    pub fn read(text: &'a ListText<'a>) -> Result<Self, NoOutline> {
        if text.dialect == Dialect::Qa { Self::of_qa_list(text) } else { Self::of_yaml(text) }
    }

    fn new(text: &'a ListText<'a>, list: ListFile) -> Self {
        Self {
            text,
            entry_at: list.entries.iter().map(|entry| entry.line).zip(0..).collect(),
            list,
            blocks: Vec::new(),
            other_keys: Map::default(),
            scaffold: Vec::new(),
            end: text.lines.len(),
            repeats_a_key: false,
            block_indent: None,
        }
    }

    fn of_qa_list(text: &'a ListText<'a>) -> Result<Self, NoOutline> {
        let name = Path::new(text.path).file_name().unwrap_or_default().to_string_lossy();
        let no_list = |why| Err(NoOutline::NoList(format!("it is no test list: {why}")));
        match kind::of_text(&name, text.raw.text, text.is_named) {
            Ok(Dialect::Waivers) => return no_list("its lines waive tests".to_owned()),
            Err(line) => return no_list(format!("line {line} names no test")),
            Ok(_) => {}
        }
        let lines = || text.lines.iter().map(|line| line.code).enumerate();
        if let Some((line, _)) = lines().find(|(_, code)| is_conflict_marker(code)) {
            return Err(NoOutline::Broken(format!("line {}: this is a merge conflict", line + 1)));
        }
        let items = lines().filter(|(_, code)| !code.is_empty());
        let item = |(at, code): (usize, &str)| OutlineItem { value: code.into(), lines: at..=at };
        let block = OutlineBlock {
            items: items.map(item).collect(),
            indent: Some(String::new()),
            end: text.lines.len(),
            ..OutlineBlock::default()
        };
        let list = qa_list::read(FileId::default(), text.raw.text);
        Ok(Self { blocks: vec![block], ..Self::new(text, list) })
    }

    fn of_yaml(text: &'a ListText<'a>) -> Result<Self, NoOutline> {
        let source = Source::new(text.path.into(), String::new(), text.raw.text.into());
        let read = yaml::read(FileId::default(), &source.text).map_err(|problem| {
            let line = text.first_line(problem.finding.span()) + 1;
            let message = format!("line {line}: {}", problem.finding.message);
            match kind::resembles_a_test_db(Sketch(&source.text)) {
                true => NoOutline::Broken(message),
                false => NoOutline::NoList(format!("it is no test-db file: {message}")),
            }
        })?;
        let no_list = || NoOutline::NoList("it is no test-db file".into());
        let document = read.root.as_map().or(read.root.is_null().then_some(Map::EMPTY));
        let document = document.ok_or_else(no_list)?;
        let list = test_db::read(FileId::default(), &source, document, text.is_named);
        let list = list.ok_or_else(no_list)?;
        let blocks =
            list.blocks.iter().map(|block| Some(OutlineBlock::of(block.node.as_ref()?, text)));
        let contexts: FxHashSet<_> = list.contexts.iter().map(|it| it.name.clone()).collect();
        let end_marker = text.lines.iter().position(|line| line.code == "...");
        let mut outline = Self {
            blocks: blocks.collect::<Option<_>>().ok_or_else(no_list)?,
            other_keys: document.filtered(|name| !contexts.contains(name.as_str())),
            scaffold: document.iter().map(|(_, node)| text.first_line(node.origin.key)).collect(),
            end: end_marker.unwrap_or(text.lines.len()),
            repeats_a_key: !read.duplicates.is_empty(),
            ..Self::new(text, list)
        };
        for (name, context) in document.iter().filter(|(key, _)| contexts.contains(key.as_str())) {
            if outline.block_indent.is_none() || name.as_str() == text.context() {
                outline.block_indent = text.dash_indent(text.first_line(context.origin.key));
                outline.end = text.last_line(context.span()) + 1;
            }
        }
        match document.get(text.context()) {
            _ if outline.block_indent.is_some() => {}
            None if outline.blocks.is_empty() => {}
            // A context that has no blocks yet.
            Some(Node { value: Value::Null, origin }) if origin.span == origin.key => {
                (outline.block_indent, outline.end) = (Some(""), text.first_line(origin.key) + 1);
            }
            _ => {
                let message = "it has no list of `- condition:` blocks to add to";
                return Err(NoOutline::Broken(message.into()));
            }
        }
        Ok(outline)
    }

    /// The entry that starts on a line.
    pub fn entry(&self, line: usize) -> Option<&Entry> {
        Some(&self.list.entries[*self.entry_at.get(&line)?])
    }

    /// Returns the entry of an item, if it is plain enough to be a project's.
    pub fn plain_entry(&self, item: &OutlineItem) -> Option<&Entry> {
        self.entry(item.line()).filter(|entry| entry.is_plain())
    }

    /// Whether the line is the project's: by its own stamp, or as an entry that a stamp names.
    pub fn is_ours(&self, line: usize) -> bool {
        let of_line = || self.text.lines.get(line)?.owner;
        self.text.claimant.owns(self.entry(line).and_then(Entry::owner).or_else(of_line))
    }

    /// Whether the project wrote every line of a block, its entries aside.
    pub fn is_generated(&self, block: &OutlineBlock) -> bool {
        block.header.is_some_and(|line| self.is_ours(line))
            && block.scaffold.iter().all(|&line| self.is_ours(line))
    }

    /// Returns the lines of new blocks, with the top of the file if it lacks one.
    pub fn new_blocks<'b>(
        &self,
        blocks: impl ExactSizeIterator<Item = (&'b Map, Vec<String>)>,
    ) -> Vec<String> {
        let mut text = String::new();
        if self.block_indent.is_none() && blocks.len() > 0 {
            text += if self.other_keys.get("version").is_some() { "" } else { "version: 0.0.1\n" };
            yaml::write_string(&mut text, self.text.context());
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

impl OutlineBlock {
    pub fn condition(&self) -> &Map {
        self.keys.section("condition")
    }

    fn of(node: &Node, text: &ListText) -> Self {
        let map = node.value.as_map().unwrap_or(Map::EMPTY);
        let place = node.origin.key;
        let (first, last) = (text.first_line(place), text.last_line(place));
        let mut block = Self {
            keys: map.filtered(|key| key.as_str() != "tests"),
            header: Some(first),
            end: last + 1,
            ..Self::default()
        };
        // An alias puts the entries somewhere else.
        let is_here = |tests: &&Node| place.start() <= tests.span().start();
        if let Some(tests) = map.get("tests").filter(is_here) {
            block.add_tests(tests, text);
        }
        let is_item = |line: &usize| {
            let next = block.items.partition_point(|item| item.lines.end() < line);
            block.items.get(next).is_some_and(|item| item.lines.contains(line))
        };
        let is_scaffold = |line: &usize| {
            !text.code(*line).is_empty() && !is_item(line) && block.placeholder != Some(*line)
        };
        block.scaffold = (first..=last).filter(is_scaffold).collect();
        block
    }

    fn add_tests(&mut self, tests: &Node, text: &ListText) {
        let key_line = text.first_line(tests.origin.key);
        self.end = text.last_line(tests.span()) + 1;
        let item = |Node { value, origin }: &Node| OutlineItem {
            value: value.clone(),
            lines: text.first_line(origin.key)..=text.last_line(origin.key),
        };
        self.items = tests.value.as_list().unwrap_or_default().iter().map(item).collect();
        if !self.items.is_empty() {
            self.indent = text.dash_indent(key_line).map(|indent| format!("{indent}- "));
        } else if text.code(key_line).ends_with(':') {
            self.placeholder = tests.value.as_list().map(|_| self.end - 1);
            let has_room = match self.placeholder {
                Some(line) => text.lines[line].owner.is_some(),
                None => tests.value.is_null(),
            };
            let column = text.code(key_line).find("tests").filter(|_| has_room);
            self.indent = column.map(|column| format!("{}- ", " ".repeat(column)));
        }
    }
}
