//! Test-db files: YAML blocks of tests, each under a condition on the machine and the stage.

use super::test_list::Dialect;
use crate::plan::{ListFile, Malformed, Stage};
use crate::source::FileId;
use crate::value::{Key, Map, Node, Value};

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
    if cases.iter().any(|item| item.value.as_map().is_some_and(|item| item.get("case").is_some())) {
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
    if blocks().next().is_none() || document.get("version").is_none() && !blocks().any(has_both) {
        return None;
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
    let mut fits = true;
    wanted.for_each_leaf(&mut |path, node| {
        let theirs = leaf(block, path);
        fits &= match (path[0].as_str(), path[path.len() - 1].as_str(), theirs) {
            ("wildcards", _, Some(theirs)) => {
                patterns(node).iter().all(|pattern| patterns(theirs).contains(pattern))
            }
            ("ranges", "gte", _) => {
                theirs.is_none_or(|theirs| theirs.value.as_number() <= node.value.as_number())
            }
            ("ranges", "lte", _) => {
                theirs.is_none_or(|theirs| theirs.value.as_number() >= node.value.as_number())
            }
            // A key that a block omits constrains nothing.
            _ => theirs.is_none_or(|theirs| theirs.value == node.value),
        };
    });
    fits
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
