//! A stage is what the Jenkins table and its name say.

use super::{LISTS, is_said_to_run, pre_merge_on, write_block};
use crate::support::Folder;
use crate::support::pytest::DEFS;

const TEST: &str = "test_x.py::test_a";

/// One test with a mark, in one block of `l0_toy`.
fn checkout(mark: &str, gpus: u32, condition: &str) -> Folder {
    let folder = Folder::new();
    folder.write(
        &format!("{DEFS}/test_x.py"),
        format!("import pytest\n\n@pytest.mark.{mark}\ndef test_a(): ...\n"),
    );
    write_block(&folder, "l0_toy", gpus, condition, TEST);
    folder
}

#[track_caller]
fn runs_on(folder: &Folder, stage: &str) -> bool {
    is_said_to_run(folder, &format!("{stage}/{TEST}"))
}

#[test]
fn a_stage_runs_only_its_context() {
    let table = r#"x86TestConfigs = [
    "A10-PyTorch-1": ["pool", "l0_toy", 1, 1, 1],
    "A100X-PyTorch-1": ["pool", "l0_a100", 1, 1, 1],
]
"#;
    // The wildcard matches an A100 too.
    let folder = checkout("timeout(60)", 1, &pre_merge_on("a10"));
    folder.write("jenkins/L0_Test.groovy", table);
    assert!(runs_on(&folder, "A10-PyTorch-1"));
    assert!(!runs_on(&folder, "A100X-PyTorch-1"));
}

#[test]
fn the_name_of_a_stage_gives_its_compute_capability() {
    for (capability, runs) in [("10.7", false), ("9.0", true)] {
        let terms = format!("terms: {{compute_capability: '{capability}', stage: post_merge}}");
        let folder = checkout("timeout(60)", 1, &terms);
        assert_eq!(runs_on(&folder, "DGX_H100-PyTorch-Post-Merge-1"), runs, "{capability}");
    }
}

#[test]
fn a_ray_test_runs_only_under_ray() {
    let folder = checkout("ray", 4, &pre_merge_on("h100"));
    assert!(!runs_on(&folder, "DGX_H100-4_GPUs-PyTorch-1"));
    assert!(runs_on(&folder, "DGX_H100-4_GPUs-PyTorch-Ray-1"));
}

#[test]
fn a_perf_line_with_a_modifier_lists_its_file() {
    let file = "\
metadata: {model_name: toy, supported_gpus: [GB200]}
benchmark: {mode: e2e, concurrency_list: '4', input_length: 16, output_length: 16}
hardware: {gpus_per_node: 4, num_ctx_servers: 1, num_gen_servers: 1}
worker_config:
  ctx: {cache_transceiver_config: {backend: NIXL}}
  gen: {cache_transceiver_config: {backend: NIXL}}
";
    Folder::new()
        .write("tests/scripts/perf-sanity/disaggregated/toy.yaml", file)
        .write(
            &format!("{LISTS}/qa/perf.txt"),
            "perf/test_perf_sanity.py::test_e2e[disagg_upload-e2e-time_breakdown-toy]\n",
        )
        .tcc("list .")
        .succeeds()
        .says("qa/perf.txt");
}
