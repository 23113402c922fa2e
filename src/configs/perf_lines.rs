//! The node IDs of hand-written perf-sanity files: the lines of lists that name their stems.

use rustc_hash::FxHashMap;

use super::{aggregated_perf, perf_ids, perf_sanity};
use crate::plan::{NodeId, Plan, Test};
use crate::text::Sources;

/// Such an ID runs every server of an aggregated file, or the one that it names after the stem.
const AGGREGATED_PREFIXES: [&str; 2] = ["aggr_upload", "aggr"];

pub fn add_listed_ids(Plan { tests, list_files, .. }: &mut Plan, sources: &Sources) {
    let entries = list_files.iter().flat_map(|list| &list.entries);
    let lines: FxHashMap<_, _> = entries.map(|it| (it.name.as_str(), it)).collect();
    for test in tests.iter_mut().filter(|it| it.is_hand_written() && it.node_ids.is_empty()) {
        let name = sources[test.span.file].path.file_name().and_then(|name| name.to_str());
        let Some(stem) = name.and_then(|name| name.strip_suffix(".yaml")) else { continue };
        let listed = possible_ids(test, stem).into_iter().filter_map(|id| lines.get(id.as_str()));
        test.node_ids = listed.map(|it| NodeId { text: it.name.clone(), span: it.span }).collect();
    }
}

fn possible_ids(test: &Test, stem: &str) -> Vec<String> {
    if *test.format == perf_sanity::FORMAT {
        return perf_ids::all_of(stem).collect();
    }
    let server = test.part().filter(|_| *test.format == aggregated_perf::FORMAT);
    let ends = server.into_iter().flat_map(|server| [stem.to_owned(), format!("{stem}-{server}")]);
    ends.flat_map(|end| AGGREGATED_PREFIXES.map(|prefix| perf_ids::id(prefix, &end))).collect()
}
