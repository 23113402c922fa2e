//! Tells a list from the other files that may lie in the lists folder.

use super::line::Line;
use crate::formats::mako::{Part, Template};
use crate::formats::test_db;
use crate::formats::test_list::is_conflict_marker;
use crate::value::{Map, Node};

/// A sentence speaks against a list more than a stray word does.
const WEIGHT_OF_A_SENTENCE: usize = 3;

/// Why a text file is no QA list. One that a spec names gets the benefit of the doubt.
pub fn unlike_a_qa_list(lines: &[Line], is_named: bool) -> Option<String> {
    let (mut runs, mut waivers, mut against, mut first_stranger) = (0, 0, 0, None);
    let mut template = Template::default();
    for (position, line) in lines.iter().enumerate() {
        let code = line.code.trim_start();
        if template.next(code) != Part::Text || code.is_empty() || is_conflict_marker(code) {
            continue;
        }
        if !names_a_test(code) {
            against += if code.contains(' ') { WEIGHT_OF_A_SENTENCE } else { 1 };
            first_stranger.get_or_insert(position + 1);
        } else if line.owner.is_none() && (code.contains(" SKIP") || code.contains(" XFAIL")) {
            waivers += 1;
        } else {
            runs += 1;
        }
    }
    match first_stranger {
        Some(line) if against >= runs + waivers + usize::from(is_named) => {
            Some(format!("it is no test list: line {line} names no test"))
        }
        _ => (waivers > runs && (runs == 0 || !is_named))
            .then(|| "it is no test list: its lines waive tests".into()),
    }
}

fn names_a_test(code: &str) -> bool {
    let word = code.split_whitespace().next().unwrap_or("");
    let path = word.split([':', '[']).next().unwrap_or(word);
    let is_folder = || {
        path.contains('/') && path.chars().all(|c| c.is_ascii_alphanumeric() || "_-/".contains(c))
    };
    word.starts_with("full:") || path.ends_with(".py") || is_folder()
}

/// Whether a document is a test-db file, or the top of one that has no blocks yet.
pub fn is_test_db(document: &Map, context: &str) -> bool {
    let version = document.get("version");
    let is_block = |node: &Node| {
        node.value.as_map().is_some_and(|block| {
            let has_condition = block.get("condition").map(|node| node.value.as_map().is_some());
            match block.get("tests") {
                Some(_) => has_condition.is_some() || version.is_some(),
                None => has_condition == Some(true) && version.is_some(),
            }
        })
    };
    let is_top = |name: &str, node: &Node| match name {
        "version" => node.value.as_str().is_some(),
        _ => {
            name == context
                && (node.value.is_null() || node.value.as_list().is_some_and(<[_]>::is_empty))
        }
    };
    test_db::contexts(document).any(|(_, _, blocks)| blocks.iter().any(is_block))
        || document.iter().all(|(name, node)| is_top(name.as_str(), node))
}

/// Whether YAML that does not load was meant for a test-db file.
pub fn resembles_a_test_db(lines: &[Line]) -> bool {
    lines.iter().filter_map(|line| line.code.trim_start().strip_prefix("- ")).any(|item| {
        item == "condition:" || item.starts_with("condition: {") || item.contains(".py::")
    })
}
