//! The node IDs of a perf-sanity file. pytest makes them from its name, so no Python names it.

use std::sync::LazyLock;

use itertools::iproduct;

use super::launcher;
use crate::diagnostic::{Findings, code};
use crate::plan::{NodeId, Test, node_id};
use crate::value::Node;
use crate::words::Hint;

const FUNCTION: &str = "perf/test_perf_sanity.py::test_e2e";

const END_TO_END: &str = "disagg_upload-e2e";
const GENERATION_ONLY: &str = "disagg_upload-gen_only";

/// What an ID may start with. With `_upload`, the results go to CI's database.
const PREFIXES: [&str; 8] = [
    END_TO_END,
    GENERATION_ONLY,
    "aggr_upload-ctx_only",
    "aggr_upload-gen_only_no_context",
    "disagg-e2e",
    "disagg-gen_only",
    "aggr-ctx_only",
    "aggr-gen_only_no_context",
];

/// What may follow a prefix. It changes what is recorded, and not the load.
const MODIFIERS: [&str; 2] = ["", "-time_breakdown"];

/// All that may stand before the stem in an ID.
static STARTS: LazyLock<Vec<String>> =
    LazyLock::new(|| iproduct!(MODIFIERS, PREFIXES).map(|(end, it)| [it, end].concat()).collect());

/// The name of the test's file without its ending; `None` for a file that pytest does not collect.
fn stem(test: &Test) -> Option<&str> {
    test.file.rsplit('/').next()?.strip_suffix(".yaml")
}

pub fn id(prefix: &str, stem: &str) -> String {
    format!("{FUNCTION}[{prefix}-{stem}]")
}

/// Every ID that selects the disaggregated file of this stem.
pub fn all_of(stem: &str) -> impl Iterator<Item = String> {
    STARTS.iter().map(move |prefix| id(prefix, stem))
}

/// Whether `id` runs something of a file with this stem.
pub fn has_stem(id: &str, stem: &str) -> bool {
    let case = id.strip_prefix(FUNCTION).unwrap_or_default();
    case.contains(&format!("-{stem}]"))
        || case.starts_with("[aggr") && case.contains(&format!("-{stem}-"))
}

pub const UNCOLLECTED: &str = "the perf-sanity pipeline finds only files that end in .yaml";

pub fn derive(test: &Test, findings: &mut Findings) -> Vec<NodeId> {
    let Some(stem) = stem(test) else {
        // An empty name has had its error.
        if !test.file.is_empty() {
            findings.error(code::INVALID_SPEC, test.keys.file.span(), UNCOLLECTED);
        }
        return Vec::new();
    };
    let written = test.keys.id_prefixes.items().iter().filter_map(|item| {
        let prefix = item.value.as_str()?;
        if !STARTS.iter().any(|start| start == prefix) {
            let message = format!("{} starts no ID of perf-sanity", item.value.brief());
            let near = Hint::near(prefix, STARTS.iter().map(String::as_str));
            let cure = near.unwrap_or_else(|| Hint::among(prefix, PREFIXES));
            findings.error(code::INVALID_SPEC, item.span(), message).help(cure);
        }
        Some(prefix)
    });
    let prefixes = match test.keys.id_prefixes.is_set() {
        true => written.collect(),
        false => vec![usual_prefix(test)],
    };
    let node_id = |prefix| NodeId { text: id(prefix, stem).into(), span: test.span };
    prefixes.into_iter().map(node_id).collect()
}

fn usual_prefix(test: &Test) -> &'static str {
    match launcher::in_extra(test, "benchmark", "mode").and_then(|mode| mode.value.as_str()) {
        Some("gen_only" | "gen_only_no_context") => GENERATION_ONLY,
        _ => END_TO_END,
    }
}

/// What each of the test's IDs measures, such as `e2e`. The runner goes by this, not by the file.
pub fn modes(test: &Test) -> impl Iterator<Item = &str> + Clone {
    test.node_ids.iter().filter_map(|id| id.text.strip_prefix(FUNCTION)?.split('-').nth(1))
}

/// The ID that the test gets if it names none; `None` if pytest does not collect its file.
pub fn usual_id(test: &Test) -> Option<String> {
    Some(id(usual_prefix(test), stem(test)?))
}

/// The perf-sanity IDs in `node_id` that do not select the test's file.
pub fn stray_ids(test: &Test) -> impl Iterator<Item = &Node> {
    let is_own = |text| stem(test).is_some_and(|stem| all_of(stem).any(|id| id == text));
    let is_stray = move |text| node_id::function_of(text) == FUNCTION && !is_own(text);
    test.keys.node_id.items().iter().filter(move |item| item.value.as_str().is_some_and(is_stray))
}
