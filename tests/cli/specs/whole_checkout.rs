//! Specs narrow no command, and what CI runs is the file on disk.

use super::{CLEAN, DISAGGREGATED, LISTS, adopt, adopted, config};
use crate::support::{Folder, Run, TCC, build};

const BUILT: &str = "generated/test_configs/disagg_config_a.yaml";

#[test]
fn a_command_without_a_path_takes_the_whole_checkout() {
    let folder = adopted();
    folder.append(&format!("{LISTS}/qa/llm_function_core.txt"), "perf/test_gone.py::test_a\n");
    folder.write("elsewhere/mine.yaml", config(&[]));
    assert_eq!(folder.findings("specs"), CLEAN);
    for from in [".", "specs", DISAGGREGATED] {
        let tcc = |arguments: &[&str]| {
            Run::of(folder.command(TCC).current_dir(folder.path(from)).args(arguments))
        };
        assert_eq!(tcc(&["check", "--format", "json"]).findings(), ["error unknown_test"]);
        tcc(&["list"]).says("mine");
        tcc(&["diff", "--base", "HEAD"]).says("mine");
    }
    folder.tcc("report -o report.html").succeeds();
    assert!(folder.read("report.html").contains("mine"));
}

#[test]
fn a_generated_config_that_differs_from_its_spec_is_a_warning() {
    let folder = Folder::with_spec("test a { use base }");
    build(&folder).append(BUILT, "# A comment is no drift.\n");
    assert_eq!(folder.findings("."), CLEAN);
    folder.append(BUILT, "  tensor_parallel_size: 8\n");
    assert_eq!(folder.findings("."), ["warning drift"]);
    folder.tcc("check .").says("`generation_servers.tensor_parallel_size`").says("tcc build");
    assert_eq!(build(&folder).findings("."), CLEAN);
    folder.edit("specs/main.tcc", "base", "base, context.tp = 2");
    assert_eq!(folder.findings("."), ["warning drift"]);
}

#[test]
fn a_config_or_a_line_that_is_gone_since_the_build_is_a_warning() {
    let list = format!("{LISTS}/qa/llm_function_stress.txt");
    let config = format!("{DISAGGREGATED}/test_configs/disagg_config_overlap.yaml");
    let folder = adopted();
    folder.write("specs/new.tcc", "test unbuilt: stress { use open_stress }");
    assert_eq!(folder.findings(""), CLEAN);
    folder.remove("specs/new.tcc").remove(&config);
    assert_eq!(folder.findings(""), ["warning drift"]);
    folder.tcc("diff --base HEAD").says("disagg_config_overlap.yaml is not what the specs say");
    build(&folder).write(&list, folder.read(&list).replace("big_fp4_stress", "big_fp4_stres"));
    assert_eq!(folder.findings(""), ["warning drift"]);
    folder.tcc("diff --base HEAD").says("qa/llm_function_stress.txt is not what the specs say");
    assert_eq!(folder.findings("specs"), CLEAN);
}

#[test]
fn an_error_that_stops_no_build_stops_no_review() {
    let folder = Folder::with_checkout();
    let config = format!("{DISAGGREGATED}/test_configs/disagg_config.yaml");
    adopt(folder.append(&config, "  moe_config: {backend: DEEPGEMM}\n").commit(), DISAGGREGATED);
    assert!(folder.findings("").contains(&"error moe_backend_unsupported".into()));
    folder.tcc("diff --base HEAD").succeeds();
    folder.tcc("report -o report.html").succeeds();
}

#[test]
fn diff_tells_of_a_hand_edit_of_a_generated_config() {
    let folder = Folder::with_spec("test a { use base }");
    build(&folder).commit().append(BUILT, "  tensor_parallel_size: 8\n");
    folder.tcc("diff --base HEAD").succeeds().says("tensor_parallel_size").says("tcc build");

    let folder = adopted();
    let file = format!("{DISAGGREGATED}/test_configs/disagg_config_overlap_pp4.yaml");
    folder.edit(&file, "pipeline_parallel_size: 4", "pipeline_parallel_size: 2");
    folder.tcc("diff --base HEAD").says("overlap_pp4").says("4 -> 2");
}

#[test]
fn a_build_only_counts_the_warnings_of_tests_that_it_does_not_change() {
    let slow =
        |name: &str| format!("test {name} {{ use base, generation.max_batch_size = 256 }}\n");
    let folder = Folder::with_spec(&slow("a"));
    folder.tcc("build").succeeds().says("warning[graphs_below_batch]");
    folder.tcc("build").succeeds().omits("warning[").says("1 warning");
    folder.append("specs/main.tcc", &slow("b"));
    folder.tcc("build").succeeds().says("role of b").omits("role of a");
    assert_eq!(folder.tcc("build --format json").findings().len(), 2);
    assert_eq!(folder.findings("").len(), 2);
}
