//! Slips of a word or a number that cost a whole run, each beside what only looks like it.

use crate::support::Folder;

const TEST: &str = "d/test_x.py::test_a";

fn block(condition: &str) -> String {
    format!("- condition: {{{condition}}}\n  tests:\n  - {TEST}\n")
}

fn in_test_db(contexts: &str) -> Vec<String> {
    Folder::new().write("l0_a.yml", format!("version: 0.0.1\n{contexts}")).findings("l0_a.yml")
}

fn as_waiver(name: &str) -> Vec<String> {
    let text = format!("a/test_a.py::test_a SKIP (slow)\n{name} SKIP (slow)\n");
    Folder::new().write("waives.txt", text).findings("waives.txt")
}

#[test]
fn two_blocks_repeat_a_test_only_if_a_stage_surely_runs_both() {
    let cases = [
        ("ranges: {n: {gte: 2, lte: 4}}", "ranges: {n: {gte: 4}}", true),
        ("ranges: {n: {gte: 2, lte: 4}}", "ranges: {n: {gt: 4}}", false),
        ("ranges: {n: {lt: 5}}", "ranges: {n: {gt: 4}}", false),
        ("ranges: {sm: {lt: 9.0}}", "ranges: {sm: {gte: 8.9}}", true),
        ("ranges: {sm: {lt: 9.0}}", "ranges: {sm: {gte: 9.0}}", false),
        ("terms: {stage: pre_merge}", "terms: {stage: pre_merge, orchestrator: mpi}", true),
        ("terms: {stage: pre_merge}", "terms: {stage: post_merge}", false),
        ("wildcards: {gpu: ['*h100*', '*h200*']}", "wildcards: {gpu: '*H200*'}", true),
        ("wildcards: {gpu: '*h100*'}", "wildcards: {gpu: '*h200*'}", false),
        ("wildcards: {gpu: '*a100*'}", "ranges: {sm: {gte: 9.0}}", false),
    ];
    for (a, b, repeats) in cases {
        let expected = Vec::from_iter(repeats.then_some("error duplicate_entry"));
        for (a, b) in [(block(a), block(b)), (block(b), block(a))] {
            assert_eq!(in_test_db(&format!("l0_a:\n{a}{b}")), expected, "{a}{b}");
            assert_eq!(in_test_db(&format!("l0_a:\n{a}l0_b:\n{b}")), [""; 0], "{a}{b}");
        }
    }
}

#[test]
fn overlapping_lists_of_a_spec_still_build() {
    let spec = format!(
        "list a {{ file = \"l0_a.yml\", gpu = \"H100\" }}
        list b {{ file = \"l0_a.yml\", gpu = \"H100\", stage = \"pre_merge\" }}
        test t {{ use base, node_id = \"{TEST}\", lists = [a, b] }}"
    );
    Folder::with_spec(&spec).tcc("build specs").succeeds().says("gets this test twice");
}

#[test]
fn a_block_that_no_stage_asks_for_is_found() {
    let findings = |context, condition| in_test_db(&format!("{context}:\n{}", block(condition)));
    let found = ["warning block_never_selected"];
    assert_eq!(findings("l0_b", "terms: {stage: pre_merge}"), found);
    assert_eq!(findings("l0_a", "terms: {stage: premerge}"), found);
    assert_eq!(findings("l0_a", "terms: {stage: pre_merge}, rangs: {n: {gte: 1}}"), found);
    assert_eq!(findings("l0_a", "terms: {stage: nightly}"), [""; 0]);
}

#[test]
fn a_prefix_must_be_of_a_pipeline_that_runs_the_test() {
    let findings = |prefix, in_qa: bool, in_ci: bool, flags| {
        let folder = Folder::new();
        folder.write("waives.txt", format!("full:{prefix}/{TEST} SKIP (slow)\n"));
        if in_qa {
            folder.write("qa/nightly.txt", TEST);
        }
        if in_ci {
            folder.write("l0_a.yml", format!("l0_a:\n{}", block("terms: {stage: pre_merge}")));
        }
        folder.findings(&format!(". {flags}"))
    };
    let found = ["warning waiver_misses_platform"];
    assert_eq!(findings("H100", false, true, "--all-lists"), found);
    assert_eq!(findings("DGX_H100", true, false, "--all-lists"), found);
    assert_eq!(findings("H100", true, true, "--all-lists"), [""; 0]);
    assert_eq!(findings("B300", false, true, "--all-lists"), [""; 0]);
    assert_eq!(findings("H100", false, true, ""), [""; 0]);
}

#[test]
fn only_two_colons_follow_a_file() {
    for name in ["d/test_x.py/TestA::test_a", "d/test_x.py:test_a"] {
        assert_eq!(as_waiver(name), ["error malformed_line"], "{name}");
    }
    assert_eq!(as_waiver("d/test_x.py::test_a[b.py/test_c.py:1]"), [""; 0]);
}

#[test]
fn an_id_may_hold_unpaired_brackets() {
    for name in ["d/test_x.py::test_a[str-[]", "unittest/test_x.py -k \"a[b\""] {
        assert_eq!(as_waiver(name), [""; 0], "{name}");
    }
    for name in ["d/test_x.py::test_a[b", "d/test_x.py::test_a[b[0]-c"] {
        assert_eq!(as_waiver(name), ["error malformed_line"], "{name}");
    }
}

#[test]
fn a_name_is_held_to_the_transceiver_that_is_sure() {
    let cases = [
        ("a_ccb-NIXL", "UCX", "", true),
        ("a_ccb-UCX", "DEFAULT", "", false),
        ("a_ccb-DEFAULT", "DEFAULT", "TRTLLM_USE_UCX_KVCACHE = \"1\"", false),
        ("a_ccb-NIXL", "NIXL", "TRTLLM_USE_UCX_KVCACHE = \"1\"", false),
        ("a_nixl", "DEFAULT", "TRTLLM_USE_UCX_KVCACHE = \"1\"", true),
        ("a_nixl", "DEFAULT", "TRTLLM_USE_UCX_KVCACHE = \"0\"", false),
        ("a_ucx", "NIXL", "", false),
    ];
    for (name, backend, env, lies) in cases {
        let spec = format!(
            "test \"{name}\" {{ use base, workers.cache_transceiver_config.backend = \"{backend}\", env {{ {env} }} }}"
        );
        let expected = Vec::from_iter(lies.then_some("warning name_contradicts_content"));
        assert_eq!(Folder::with_spec(&spec).findings("specs"), expected, "{spec}");
    }
}

#[test]
fn a_written_null_is_a_value() {
    let findings = |value: &str| {
        let text = format!(
            "cache_transceiver_config: {{backend: NIXL}}\ncontext_servers: {{num_instances: 1}}\ngeneration_servers:\n  max_seq_len:{value}\n  num_instances: 1\n"
        );
        Folder::new().write("a.yaml", text).findings("a.yaml")
    };
    assert_eq!(findings(" # from the template"), ["warning limit_without_value"]);
    assert_eq!(findings(" null"), [""; 0]);
}
