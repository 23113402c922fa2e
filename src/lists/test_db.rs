//! Test-db files: YAML blocks of tests, each under a condition on the machine and the stage.

use super::kind::{self, contexts, is_a_test};
use super::parts::Parts;
use super::test_list::Dialect;
use crate::plan::{Context, EntryStamp, ListBlock, ListFile, Malformed, Stage};
use crate::text::{FileId, Source};
use crate::value::{Map, Node, Value};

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
    list.version = document.get("version").cloned();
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
            entry.has_plain_form &= written.is_some_and(|it| it.trim_matches(['"', '\'']) == *text);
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
