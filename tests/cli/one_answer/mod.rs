//! Every command gives the same answer to "does this stage run this case?".

mod checkout;
mod random;
mod unread;
mod verdict;

use serde_json::Value as Json;

use crate::support::Folder;

const ID: &str = "test_x.py::test_a";
const PYTHON: &str = "defs/test_x.py";
const WAIVES: &str = "test_lists/waives.txt";
const DGX_B200: &str = "test_lists/test-db/l0_dgx_b200.yml";

/// A block of a test-db file.
fn block(gpu: &str, count: i64, stage: &str, lines: &[impl AsRef<str>]) -> String {
    let lines: String = lines.iter().map(|line| format!("  - {}\n", line.as_ref())).collect();
    format!(
        "- condition:\n    ranges: {{system_gpu_count: {{gte: {count}, lte: {count}}}}}\n    \
         wildcards: {{gpu: ['*{gpu}*']}}\n    terms: {{stage: {stage}}}\n  tests:\n{lines}"
    )
}

/// One test with this `decorator`, which a pre-merge stage of DGX_B200 lists by `line`.
fn listed(decorator: &str, line: &str, waivers: &str) -> Folder {
    let folder = Folder::new();
    folder
        .write(PYTHON, format!("import pytest\n\n{decorator}\ndef test_a(): ...\n"))
        .write(
            DGX_B200,
            format!("version: 0.0.1\nl0_dgx_b200:\n{}", block("b200", 4, "pre_merge", &[line])),
        )
        .write(WAIVES, waivers)
        .commit();
    folder
}

fn diff(folder: &Folder) -> Json {
    folder.tcc("diff . --base HEAD --format json").succeeds().json()
}

fn loses_coverage(folder: &Folder) -> bool {
    diff(folder)["coverage_lost"] != Json::Array(Vec::new())
}
