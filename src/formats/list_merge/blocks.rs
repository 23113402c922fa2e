//! Where the blocks and entries of a list file lie, by line. A QA list is one block.

use crate::formats::lines::Lines;
use crate::formats::test_list::{self, Dialect};
use crate::formats::{test_db, yaml};
use crate::source::{FileId, Span};
use crate::value::{Map, Node, Value};

pub struct Outline<'a> {
    pub blocks: Vec<Block<'a>>,
    /// The lines of the top-level keys.
    pub scaffold: Vec<usize>,
    /// The line before which a new block goes.
    pub end: usize,
    /// What precedes the `-` of a block, if the file has a context for blocks.
    block_indent: Option<String>,
    has_version: bool,
}

#[derive(Default)]
pub struct Block<'a> {
    pub condition: Map,
    /// Its first line; a QA list has none.
    pub header: Option<usize>,
    /// The lines of its keys and its condition.
    pub scaffold: Vec<usize>,
    /// The line of every entry.
    pub entry_lines: Vec<usize>,
    /// The entries that could be the project's: a plain name, alone on its line.
    pub entries: Vec<(&'a str, usize)>,
    /// The line of a `[]` that stands for no entries.
    pub placeholder: Option<usize>,
    /// What precedes a new entry; `None` if lines cannot be added.
    pub indent: Option<String>,
    /// The line before which a last entry goes.
    pub end: usize,
}

impl<'a> Outline<'a> {
    pub fn read(path: &str, lines: &Lines<'a>) -> Result<Self, String> {
        let mut outline = Self {
            blocks: Vec::new(),
            scaffold: Vec::new(),
            end: lines.count(),
            block_indent: None,
            has_version: false,
        };
        if path.ends_with(".txt") {
            if let Some((position, _)) =
                lines.iter().find(|(_, line)| test_list::is_conflict_marker(line))
            {
                return Err(format!("line {}: this is a merge conflict", position + 1));
            }
            let entries = lines
                .iter()
                .filter_map(|(position, line)| Some((plain_name(line, Dialect::Qa)?, position)));
            outline.blocks.push(Block {
                entries: entries.collect(),
                indent: Some(String::new()),
                end: lines.count(),
                ..Block::default()
            });
            return Ok(outline);
        }
        let root = yaml::read(FileId::default(), lines.text).map_err(|problem| {
            format!(
                "line {}: {}",
                lines.line_of(problem.finding.span().start()) + 1,
                problem.finding.message
            )
        })?;
        let document = match &root.root {
            Value::Null => Map::EMPTY,
            Value::Map(document) if !lines.text.trim_start().starts_with('{') => document,
            _ => return Err("it is no test-db file".into()),
        };
        outline.has_version = document.get("version").is_some();
        outline.scaffold =
            document.iter().map(|(_, node)| lines.line_of(node.origin.key.start())).collect();
        for (name, context, blocks) in test_db::contexts(document) {
            outline.blocks.extend(blocks.iter().map(|block| Block::read(block, lines)));
            if outline.block_indent.is_none() || name.as_str() == stem(path) {
                let first = lines.get(lines.line_of(context.span().start()));
                let indent = &first[..first.len() - first.trim_start().len()];
                outline.block_indent =
                    Some(indent.to_owned()).filter(|_| first.trim_start().starts_with('-'));
                outline.end = last_line(context.span(), lines) + 1;
            }
        }
        match document.get(stem(path)).filter(|_| outline.block_indent.is_none()) {
            None if outline.blocks.is_empty()
                && document.len() <= usize::from(outline.has_version) => {}
            // A context that has no blocks yet.
            Some(Node { value: Value::Null, origin }) if origin.span == origin.key => {
                (outline.block_indent, outline.end) =
                    (Some(String::new()), lines.line_of(origin.key.start()) + 1);
            }
            _ if outline.block_indent.is_some() => {}
            _ => return Err("it has no list of `- condition:` blocks to add to".into()),
        }
        Ok(outline)
    }

    /// The lines of new blocks, with the top of the file if it lacks one.
    pub fn new_blocks(&self, path: &str, blocks: &[(&Map, Vec<String>)]) -> Vec<String> {
        let mut text = String::new();
        if self.block_indent.is_none() && !blocks.is_empty() {
            text += if self.has_version { "" } else { "version: 0.0.1\n" };
            yaml::write_string(&mut text, stem(path));
            text += ":\n";
        }
        for (condition, entries) in blocks {
            text += if condition.is_empty() { "- condition: " } else { "- condition:\n" };
            yaml::write(&mut text, condition, 4);
            text += "  tests:\n";
            text.extend(entries.iter().flat_map(|entry| ["  - ", entry, "\n"]));
        }
        text.lines()
            .map(|line| [self.block_indent.as_deref().unwrap_or(""), line].concat())
            .collect()
    }
}

impl<'a> Block<'a> {
    fn read(node: &Node, lines: &Lines<'a>) -> Self {
        let map = node.value.as_map().unwrap_or(Map::EMPTY);
        let (first, last) =
            (lines.line_of(node.origin.key.start()), last_line(node.origin.key, lines));
        let mut block = Self {
            condition: map.section("condition").clone(),
            header: Some(first),
            end: last + 1,
            ..Self::default()
        };
        if let Some(tests) = map.get("tests") {
            block.read_tests(tests, lines);
        }
        let is_scaffold = |line: &usize| {
            block.entry_lines.binary_search(line).is_err()
                && block.placeholder != Some(*line)
                && !lines.get(*line).trim_start().starts_with('#')
        };
        block.scaffold = (first..=last).filter(is_scaffold).collect();
        block
    }

    fn read_tests(&mut self, tests: &Node, lines: &Lines<'a>) {
        let key_line = lines.line_of(tests.origin.key.start());
        // An alias puts the entries somewhere else.
        if tests.span().start() < tests.origin.key.start() {
            return;
        }
        self.end = last_line(tests.span(), lines) + 1;
        let items = tests.value.as_list().unwrap_or_default();
        let is_bare_key = test_list::body(lines.get(key_line)).ends_with(':');
        if items.is_empty() && is_bare_key {
            self.placeholder = tests.value.as_list().map(|_| self.end - 1);
            let is_ours = self
                .placeholder
                .is_none_or(|line| crate::formats::mark::Owner::of_line(lines.get(line)).is_some());
            self.indent = lines
                .get(key_line)
                .find("tests")
                .filter(|_| is_ours)
                .map(|column| format!("{}- ", " ".repeat(column)));
        }
        for item in items {
            let line = lines.line_of(item.origin.key.start());
            self.entry_lines.push(line);
            let Some(entry) = lines.get(line).trim_start().strip_prefix("- ") else { continue };
            let whole = lines.get(line);
            self.indent = Some(whole[..whole.len() - entry.len()].to_owned());
            if item.value.as_str() == Some(test_list::body(entry)) {
                self.entries.extend(plain_name(entry, Dialect::TestDb).map(|name| (name, line)));
            }
        }
    }
}

/// The name on a line that runs a test everywhere, as the project's own lines do.
fn plain_name(line: &str, dialect: Dialect) -> Option<&str> {
    let line = test_list::parse(line, dialect).ok()??;
    (line.scope.is_none() && matches!(line.marker, None | Some("TIMEOUT"))).then_some(line.name)
}

fn last_line(span: Span, lines: &Lines) -> usize {
    lines.line_of(span.end().saturating_sub(1).max(span.start()))
}

fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
