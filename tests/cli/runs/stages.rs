//! A stage is what the Jenkins table and its name say.

use super::{CLEAN, LISTS, is_said_to_run, pre_merge_on, write_block};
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

/// One test that needs `mark`, in a block of eight GB200, and a script with this in its function.
fn with_script(mark: &str, script: &str) -> Folder {
    let folder = Folder::new();
    let source = format!("import pytest\n\n@pytest.mark.{mark}\ndef test_a(): ...\n");
    let script = format!("def jobs() {{\n  def quote = ~/it's/\n{script}\n}}\n");
    folder.write("tests/integration/defs/test_x.py", source);
    folder.write("jenkins/lib/Stages.groovy", format!("\u{feff}{}", script.replace('\n', "\r\n")));
    write_block(&folder, "l0_wide", 8, &pre_merge_on("gb200"), "test_x.py::test_a");
    folder
}

#[test]
fn each_kind_of_table_has_its_own_nodes() {
    let row = |table, more| {
        format!("{table} = [\n'GB200-8_GPUs-PyTorch-1': ['pool', 'l0_wide', 1, 1, 8{more}],\n]")
    };
    let built = "all += buildStageConfigs(\n\"GB200-8_GPUs-PyTorch\", \"pool\", // why\n\"l0_wide\", 3, 8, 2\n)";
    for (script, is_one_node) in [
        (row("SBSATestConfigs", ""), true),
        (row("SBSASlurmTestConfigs", ", true"), true),
        (row("SBSASlurmTestConfigs", ", 2, true"), false),
        (row("multiNodesSBSAConfigs", ""), false),
        (built.into(), false),
    ] {
        let expected = if is_one_node { &[][..] } else { &["error list_would_skip"] };
        assert_eq!(with_script("skip_less_device(8)", &script).findings("."), expected, "{script}");
        assert_eq!(with_script("skip_less_mpi_world_size(8)", &script).findings("."), CLEAN);
    }
}

#[test]
fn a_row_in_a_comment_is_no_stage_but_other_code_may_run_a_context() {
    let other = "t = ['A10-PyTorch-1': ['pool', 'l0_a10', 1, 1]]";
    let row = "'GB200-8_GPUs-PyTorch-1': ['pool', 'l0_wide', 1, 1, 8]";
    for hidden in [format!("// {row}"), format!("/*\n{row}\n*/"), format!("\"\"\"\n{row}\n\"\"\"")]
    {
        let folder = with_script("timeout(9)", &format!("{other}\n{hidden}"));
        assert_eq!(folder.findings("."), ["warning block_never_selected"], "{hidden}");
        assert!(!is_said_to_run(&folder, "test_x.py::test_a"));
    }
    assert_eq!(with_script("timeout(9)", &format!("{other}\nrun('l0_wide')")).findings("."), CLEAN);
}

#[test]
fn a_chip_beside_its_product_does_not_hide_the_gpu() {
    let folder = Folder::new();
    let source = "from defs.conftest import skip_no_hopper\n\n@skip_no_hopper\ndef test_a(): ...\n";
    folder.write("tests/integration/defs/test_x.py", source);
    write_block(
        &folder,
        "l0_gb202",
        1,
        "wildcards: {gpu: ['*gb202*', '*5090*']}",
        "test_x.py::test_a",
    );
    assert_eq!(folder.findings("."), ["error list_would_skip"]);
}
