//! Test-db files: YAML blocks of tests, each under a condition on the machine and the stage.

use std::path::Path;

use super::recognition::{Signature, Sketch};
use super::test_list::{Dialect, names_a_test};
use crate::plan::{Context, ListFile, Malformed, Stage};
use crate::source::FileId;
use crate::value::{Key, Map, Node, Value};

pub const SIGNATURE: Signature = Signature {
    noun: "a test-db file",
    keys: &["condition"],
    words: &["tests", "ranges", "wildcards", "terms"],
    in_broken_text,
    needs: "give each block a `condition` map, and `tests` such as `dir/test_file.py::test_name`",
};

/// What a condition is made of.
pub const PARTS: [&str; 3] = ["ranges", "wildcards", "terms"];

fn in_broken_text(sketch: Sketch) -> bool {
    let names_one = |value: &str| names_a_test(value.trim_start_matches(['[', '"', '\'']));
    let has_condition = sketch.lines().any(|line| {
        line.key == Some("condition") && (line.value.is_empty() || line.value.starts_with('{'))
    });
    sketch.has("tests")
        && sketch.lines().any(|line| match line.key {
            Some("case") => names_one(line.value),
            Some(key) if PARTS.contains(&key) => has_condition,
            _ => has_condition && names_one(line.value),
        })
}

fn is_a_test(node: &Node) -> bool {
    node.value.as_str().is_some_and(names_a_test)
}

/// Charts, dbt models and CI jobs have a `condition` or `tests` too, with other things in them.
fn is_surely_a_block(block: &Map, has_version: bool) -> bool {
    let has_parts = |node: &Node| {
        node.value.as_map().is_some_and(|map| PARTS.iter().any(|part| map.get(part).is_some()))
    };
    let (condition, tests) = (block.get("condition"), block.get("tests"));
    if condition.is_some_and(has_parts) {
        return has_version || tests.is_some();
    }
    tests.is_some_and(|tests| tests.one_or_many().iter().any(is_a_test))
        && (condition.is_some_and(|node| node.value.as_map().is_some() || node.value.is_null())
            || has_version && (block.len() == 1 || block.iter().any(|(_, node)| has_parts(node))))
}

/// The lists of blocks in a document, by the name of their context.
pub fn contexts(document: &Map) -> impl Iterator<Item = (&Key, &Node, &[Node])> {
    let is_block = |node: &Node| {
        node.value
            .as_map()
            .is_some_and(|block| block.get("condition").is_some() || block.get("tests").is_some())
    };
    document.iter().filter_map(move |(name, node)| {
        Some((name, node, node.value.as_list().filter(|blocks| blocks.iter().any(is_block))?))
    })
}

/// Reads a test-db file or a QA multi-node list; `None` if the document is neither.
pub fn read(file: FileId, path: &str, document: &Map) -> Option<ListFile> {
    let mut list = ListFile::empty(file);
    let cases = document.get("tests").and_then(|tests| tests.value.as_list()).unwrap_or_default();
    if cases.iter().filter_map(|item| item.value.as_map()?.get("case")).any(is_a_test) {
        for case in cases {
            // One case may run under several launches, so each is a block.
            list.blocks.push((Map::default(), Stage::Qa));
            add_entry(
                &mut list,
                case.value.as_map().and_then(|item| item.get("case")).unwrap_or(case),
            );
        }
        return Some(list);
    }
    let has_both = |block: &Node| {
        block
            .value
            .as_map()
            .is_some_and(|block| block.get("condition").is_some() && block.get("tests").is_some())
    };
    let blocks = || contexts(document).flat_map(|(_, _, blocks)| blocks);
    let has_version = document.get("version").is_some();
    if !blocks().filter_map(|it| it.value.as_map()).any(|it| is_surely_a_block(it, has_version)) {
        return None;
    }
    let stem = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
    for (name, node, blocks) in contexts(document) {
        let first = list.contexts.last().map_or(0, |previous| previous.blocks.end);
        list.contexts.push(Context {
            name: name.as_str().into(),
            span: node.origin.key,
            stem: stem.as_ref().into(),
            blocks: first..first + blocks.len(),
        });
    }
    for node in blocks() {
        let block = node.value.as_map().unwrap_or(Map::EMPTY);
        let condition = block.section("condition");
        list.blocks.push((condition.clone(), Stage::of(path, condition)));
        match block.get("tests").map(|tests| &tests.value).filter(|_| has_both(node)) {
            Some(tests) if let Some(tests) = tests.as_list() => {
                tests.iter().for_each(|test| add_entry(&mut list, test))
            }
            // All its entries may be commented out.
            Some(Value::Null) => {}
            _ => flag(
                &mut list,
                node,
                "a block needs a `condition` map and a `tests` list",
                "add what is missing, and check the indentation",
            ),
        }
    }
    Some(list)
}

fn add_entry(list: &mut ListFile, node: &Node) {
    match &node.value {
        Value::Str(line) => list.add_line(line, node.span(), Dialect::TestDb),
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
