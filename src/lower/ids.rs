//! The node IDs by which pytest, lists and waivers know a test.

use crate::configs;
use crate::diagnostic::{Findings, code};
use crate::eval::Ledger;
use crate::plan::{NodeId, Suite, Test, TestOrigin, node_id};
use crate::value::{Node, Value};

pub const FUNCTION_SHAPE: &str = "`function` should look like `dir/test_file.py::test_name`";

pub fn is_function(text: &str) -> bool {
    text.contains(".py::") && !text.contains('[') && node_id::unfit(text).is_none()
}

pub fn assign_ids(ledger: &mut Ledger, test: &mut Test, suite: Option<&Suite>) {
    let reported = ledger.findings().len();
    let lists = test.keys.lists.node().filter(|_| !test.keys.lists.items().is_empty());
    let prefixes = test.keys.id_prefixes.node();
    let is_named = suite.is_some() || test.keys.node_id.is_set();
    let is_derivable = !is_named && lists.or(prefixes).is_some();
    let derived = is_derivable.then(|| derived_ids(ledger, test)).flatten();
    let has_case = is_named || derived.is_some();
    if let Some(prefixes) = prefixes.filter(|_| derived.is_none() && test.is_whole) {
        let message = "`id_prefixes` is only for a perf-sanity test without a suite or a `node_id`";
        ledger.invalid_spec(prefixes.origin.key, message, "remove it");
    }
    let mut ids = written_ids(ledger, test, suite);
    ids.extend(derived.into_iter().flatten());
    ids.retain(|id| fits_a_list(ledger, test, id));
    if let Some(lists) = lists.filter(|_| !has_case && test.is_whole) {
        let message = format!("test `{}` has no node ID to put in a list", test.name);
        let help = "give it a suite, or set `node_id` to the hand-written pytest case that uses \
                    its config";
        ledger.invalid_spec(lists.span(), &message, help);
    }
    if let TestOrigin::Spec(block) = &mut test.origin {
        block.stated_ids = ids.len();
    }
    test.node_ids = ids;
    // A test that has lost its ID is not whole. Otherwise its waivers would be reported as stale.
    test.is_whole &= ledger.findings().len() == reported && has_case != test.node_ids.is_empty();
}

/// The IDs that the pipeline of the test's format makes by itself, if it makes any.
fn derived_ids(ledger: &mut Ledger, test: &Test) -> Option<Vec<NodeId>> {
    let mut findings = Findings::default();
    let ids = configs::layout(test.format).node_ids(test, &mut findings);
    for finding in findings.0 {
        ledger.record(finding);
    }
    ids
}

fn written_ids(ledger: &mut Ledger, test: &Test, suite: Option<&Suite>) -> Vec<NodeId> {
    let (id, written) = (test.keys.id.node(), test.keys.node_id.node());
    if let Some(suite) = suite {
        if let Some(written) = written {
            let message = "a test with a suite gets its node ID from the suite";
            let help = "set `id` for the text in its brackets";
            ledger.invalid_spec(written.origin.key, message, help);
        }
        return id_in_suite(ledger, test, suite).into_iter().collect();
    }
    if let Some(id) = id.filter(|_| test.is_whole) {
        let help = "name a suite, or give the whole `node_id`";
        ledger.invalid_spec(id.origin.key, "`id` needs a suite", help);
    }
    let node_id =
        |item: &Node| Some(NodeId { text: item.value.as_text()?.clone(), span: item.span() });
    written.into_iter().flat_map(Node::one_or_many).filter_map(node_id).collect()
}

fn id_in_suite(ledger: &mut Ledger, test: &Test, suite: &Suite) -> Option<NodeId> {
    let function = match suite.has_function_per_test {
        true => own_function(ledger, test)?,
        false => Some(suite.function.as_str()).filter(|function| !function.is_empty())?,
    };
    let id = test.keys.id.node();
    let text = match id {
        Some(id) => [function, "[", id.value.as_str()?, "]"].concat(),
        None if suite.has_function_per_test => function.into(),
        None => [function, "[", &test.name, "]"].concat(),
    };
    let span = id.filter(|id| id.origin.via.is_none()).map_or(test.span, Node::span);
    Some(NodeId { text: text.into(), span })
}

/// What the suite's `function` comes to for this test.
fn own_function<'t>(ledger: &mut Ledger, test: &'t Test) -> Option<&'t str> {
    let Some(node) = test.keys.all.get("function") else {
        let message = "the test unsets its suite's `function`";
        ledger.invalid_spec(test.span, message, "remove the `unset`");
        return None;
    };
    let function = node.value.as_str()?;
    if is_function(function) {
        return Some(function);
    }
    if is_function(&function.replace(test.name.as_str(), "name")) {
        let message = format!("`{}` cannot be part of the name of a Python function", test.name);
        ledger
            .error(code::INVALID_SPEC, test.span, message)
            .related(node.span(), "the suite names the function after the test")
            .help("keep to letters, digits and `_`");
    } else {
        ledger.error(code::INVALID_SPEC, node.span(), FUNCTION_SHAPE);
    }
    None
}

fn fits_a_list(ledger: &mut Ledger, test: &Test, id: &NodeId) -> bool {
    let Some(problem) = node_id::unfit(&id.text) else { return true };
    let text = Value::Str(id.text.clone()).brief();
    let message = format!("a test list cannot carry the node ID {text}: {problem}");
    let span = test.keys.id.node().map_or(id.span, Node::span);
    ledger.invalid_spec(span, &message, "keep to letters, digits and `_ . - / =`");
    false
}
