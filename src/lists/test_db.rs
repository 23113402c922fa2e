//! Test-db files: YAML blocks of tests, each under a condition on the machine and the stage.

use super::kind::{self, contexts, is_a_test};
use super::parts::Parts;
use super::test_list::Dialect;
use crate::plan::{Context, EntryStamp, ListBlock, ListFile, Malformed, Stage};
use crate::text::{FileId, Source};
use crate::value::{Key, Map, Node, Value};

/// Reads a test-db file or a QA multi-node list; `None` if the document is neither.
pub fn read(file: FileId, source: &Source, document: &Map, is_named: bool) -> Option<ListFile> {
    let mut list = ListFile::empty(file);
    let cases = document.get("tests").and_then(|tests| tests.value.as_list()).unwrap_or_default();
    if cases.iter().filter_map(|item| item.value.as_map()?.get("case")).any(is_a_test) {
        for case in cases {
            // One case may run under several launches, so each is a block.
            list.blocks.push(ListBlock::of_qa());
            let entry = case.value.as_map().and_then(|item| item.get("case")).unwrap_or(case);
            add_entry(&mut list, entry, source);
        }
        return Some(list);
    }
    let stem = source.path.file_stem().unwrap_or_default().to_string_lossy();
    if !kind::is_test_db(document, &stem, is_named) {
        return None;
    }
    for (name, node, blocks) in contexts(document) {
        list.contexts.push(Context {
            name: name.as_str().into(),
            span: node.origin.key,
            stem: stem.as_ref().into(),
            blocks: list.blocks.len()..list.blocks.len() + blocks.len(),
        });
        blocks.iter().for_each(|block| add_block(&mut list, block, source));
    }
    Some(list)
}

fn add_block(list: &mut ListFile, node: &Node, source: &Source) {
    let block = node.value.as_map().unwrap_or(Map::EMPTY);
    let condition = block.section("condition").clone();
    let stage = Stage::of(&source.path.to_string_lossy(), &condition);
    list.blocks.push(ListBlock { condition, stage, node: Some(node.clone()) });
    match block.get("condition").and(block.get("tests")).map(|tests| &tests.value) {
        Some(tests) if let Some(tests) = tests.as_list() => {
            tests.iter().for_each(|test| add_entry(list, test, source))
        }
        // All its entries may be commented out.
        Some(Value::Null) => {}
        _ => flag(
            list,
            node,
            "a block needs a `condition` map and a `tests` list",
            "add what is missing, and check the indentation",
        ),
    }
}

fn add_entry(list: &mut ListFile, node: &Node, source: &Source) {
    match &node.value {
        Value::Str(text) => {
            let line = source.line_of(node.origin.key.start());
            let Some(entry) = list.add_line(text, line, node.span(), Dialect::TestDb) else {
                return;
            };
            let parts = Parts::of(&source.text[source.line_range(line)], Dialect::TestDb);
            let written = parts.code.trim_start().strip_prefix("- ").map(str::trim_start);
            entry.is_plain &= written.is_some_and(|it| it.trim_matches(['"', '\'']) == *text);
            entry.stamp = parts.owner.map(|owner| EntryStamp { owner, line });
        }
        Value::Map(_) => flag(
            list,
            node,
            "`: ` makes this entry a map, not a test's name",
            "remove the space after the colon",
        ),
        _ => flag(
            list,
            node,
            "this entry is no test's name",
            "write `- dir/test_file.py::test_name[id]`",
        ),
    }
}

fn flag(list: &mut ListFile, node: &Node, problem: &str, cure: &'static str) {
    list.malformed.push(Malformed {
        span: node.span(),
        problem: problem.into(),
        cure,
        name: Default::default(),
    });
}

/// Whether two conditions say the same. A wildcard alone is a list of one, and has no letter case.
pub fn is_same_condition(a: &Map, b: &Map) -> bool {
    disagreements(a, b) == 0 && disagreements(b, a) == 0
}

/// Whether the stage that `wanted` describes runs a block with the condition `block`.
pub fn fits(wanted: &Map, block: &Map) -> bool {
    demands(wanted).all(|ours| {
        // A key that a block omits constrains nothing.
        ours.counterpart(block).is_none_or(|theirs| match ours.part.as_str() {
            "wildcards" => patterns(ours.node).iter().all(|it| patterns(theirs).contains(it)),
            "ranges" => Interval::of(theirs).holds(Interval::of(ours.node)),
            _ => theirs.value == ours.node.value,
        })
    })
}

/// Whether some stage surely meets both conditions.
pub fn overlap(a: &Map, b: &Map) -> bool {
    // Where each asks for something of its own, such as a GPU and an SM, no machine may have both.
    let is_met_within = |wide: &Map, narrow: &Map| {
        demands(wide).all(|ours| {
            ours.counterpart(narrow).is_some_and(|theirs| match ours.part.as_str() {
                "wildcards" => patterns(ours.node).iter().any(|it| patterns(theirs).contains(it)),
                "ranges" => Interval::of(theirs).meets(Interval::of(ours.node)),
                _ => theirs.value == ours.node.value,
            })
        })
    };
    is_met_within(a, b) || is_met_within(b, a)
}

/// What a condition asks of one fact of the machine or the stage.
struct Demand<'a> {
    part: &'a Key,
    fact: &'a Key,
    node: &'a Node,
}

impl Demand<'_> {
    fn counterpart<'a>(&self, condition: &'a Map) -> Option<&'a Node> {
        leaf(condition, &[self.part, self.fact])
    }
}

fn demands(condition: &Map) -> impl Iterator<Item = Demand<'_>> {
    condition.iter().flat_map(|(part, facts)| {
        let facts = facts.value.as_map().unwrap_or(Map::EMPTY);
        facts.iter().map(move |(fact, node)| Demand { part, fact, node })
    })
}

/// The numbers that a range admits, ends included. `None` is an end that is left open.
#[derive(Clone, Copy)]
struct Interval {
    least: Option<f64>,
    most: Option<f64>,
}

impl Interval {
    fn of(range: &Node) -> Self {
        let bound = |name| range.value.as_map()?.get(name).map(|node| &node.value);
        // Ints count things, so nothing lies between two of them.
        let end = |inclusive, exclusive, step: f64, next: fn(f64) -> f64| match bound(exclusive) {
            Some(value) if value.as_int().is_some() => Some(value.as_number()? + step),
            Some(value) => value.as_number().map(next),
            None => bound(inclusive)?.as_number(),
        };
        Self {
            least: end("gte", "gt", 1.0, f64::next_up),
            most: end("lte", "lt", -1.0, f64::next_down),
        }
    }

    /// Whether the ends that `other` has lie within its own.
    fn holds(self, other: Self) -> bool {
        is_ordered(self.least, other.least) && is_ordered(other.most, self.most)
    }

    fn meets(self, other: Self) -> bool {
        is_ordered(self.least, other.most) && is_ordered(other.least, self.most)
    }
}

fn is_ordered(low: Option<f64>, high: Option<f64>) -> bool {
    low.zip(high).is_none_or(|(low, high)| low <= high)
}

/// How many values of `a` are absent or different in `b`.
pub fn disagreements(a: &Map, b: &Map) -> usize {
    let mut count = 0;
    a.for_each_leaf(&mut |path, node| count += usize::from(!agrees(path, node, b)));
    count
}

/// Whether `condition` has the value of `node` at `path`.
pub fn agrees(path: &[&Key], node: &Node, condition: &Map) -> bool {
    leaf(condition, path).is_some_and(|theirs| match path[0].as_str() {
        "wildcards" => patterns(theirs) == patterns(node),
        _ => theirs.value == node.value,
    })
}

pub fn leaf<'a>(map: &'a Map, path: &[&Key]) -> Option<&'a Node> {
    let (last, parents) = path.split_last()?;
    parents.iter().try_fold(map, |map, key| map.find(key)?.value.as_map())?.find(last)
}

fn patterns(node: &Node) -> Vec<String> {
    let mut patterns: Vec<_> =
        node.one_or_many().iter().map(|item| item.value.to_string().to_lowercase()).collect();
    patterns.sort_unstable();
    patterns
}
