//! The node IDs of a perf-sanity file. pytest makes them from its name, so no Python names it.

use std::sync::LazyLock;

use itertools::iproduct;

use super::{aggregated_perf, launcher, perf_sanity};
use crate::diagnostic::{Findings, code};
use crate::plan::{Launch, NodeId, Role, Test, node_id};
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

/// What an ID selects, as the runner reads it.
#[derive(Clone, Copy)]
pub struct PerfId<'a> {
    /// Such as `e2e`. The ID of an aggregated file has none.
    mode: Option<&'a str>,
    pub stem: &'a str,
    /// The one server of an aggregated file that it runs.
    pub server: Option<&'a str>,
    /// All that follows its prefix.
    rest: &'a str,
}

impl<'a> PerfId<'a> {
    pub fn parse(id: &'a str) -> Option<Self> {
        let case = id.strip_prefix(FUNCTION)?.strip_prefix('[')?.strip_suffix(']')?;
        let after = |start: &str| case.strip_prefix(start)?.strip_prefix('-');
        if let Some(stem) = STARTS.iter().rev().find_map(|start| after(start)) {
            return Some(Self { mode: case.split('-').nth(1), stem, server: None, rest: stem });
        }
        let rest = after("aggr_upload").or(after("aggr"))?;
        let (stem, server) = rest.split_once('-').map_or((rest, None), |(a, b)| (a, Some(b)));
        Some(Self { mode: None, stem, server, rest })
    }

    pub fn is_aggregated(self) -> bool {
        self.mode.is_none()
    }

    /// The stems that it may mean, if it starts with a mode that tcc does not know, or none does.
    pub fn other_stems(self) -> impl Iterator<Item = &'a str> {
        self.rest.match_indices('-').map(move |(at, _)| &self.rest[at + 1..]).chain([self.stem])
    }

    /// Whether it runs this test, given that the test's file has its stem.
    pub fn selects(self, test: &Test) -> bool {
        let format =
            if self.is_aggregated() { &aggregated_perf::FORMAT } else { &perf_sanity::FORMAT };
        test.format == format
            && self.server.is_none_or(|name| test.part().is_some_and(|it| it == name))
    }

    /// The GPUs of the workers that it starts.
    pub fn gpus_used(self, launch: &Launch) -> Option<i64> {
        let only = |role| launch.gpus_each(launch.worker(role)?);
        match self.mode {
            Some("ctx_only") => only(Role::Context),
            Some("gen_only" | "gen_only_no_context") => only(Role::Generation),
            _ => launch.gpus_used(),
        }
    }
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
    test.node_ids.iter().filter_map(|id| PerfId::parse(&id.text)?.mode)
}

/// The ID that the test gets if it names none; `None` if pytest does not collect its file.
pub fn usual_id(test: &Test) -> Option<String> {
    Some(id(usual_prefix(test), stem(test)?))
}

/// The perf-sanity IDs in `node_id` that do not select the test's file.
pub fn stray_ids(test: &Test) -> impl Iterator<Item = &Node> {
    let is_own = |text| {
        PerfId::parse(text).is_some_and(|id| Some(id.stem) == stem(test) && id.selects(test))
    };
    let is_stray = move |text| node_id::function_of(text) == FUNCTION && !is_own(text);
    test.keys.node_id.items().iter().filter(move |item| item.value.as_str().is_some_and(is_stray))
}
