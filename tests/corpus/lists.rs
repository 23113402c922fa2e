//! The shipped specs among upstream's own lists and waivers.

use crate::support::{Folder, repository};
use crate::with_corpus;

fn sharing_upstreams_lists() -> Folder {
    let folder = with_corpus("trtllm/test_lists");
    let places =
        "release = \"1.3\", lists_dir = \"../corpus\", waives_file = \"../corpus/waives.txt\"";
    folder
        .copy(&repository().join("specs"), "specs")
        .edit("specs/project.tcc", "release = \"1.3\"", places)
        .commit();
    folder.tcc("build specs").succeeds().omits("warning[");
    folder
}

#[test]
fn a_build_changes_only_its_own_tests_lines() {
    let folder = sharing_upstreams_lists();
    let counts = "10\t0\tcorpus/qa/llm_function_stress.txt\n2\t1\tcorpus/test-db/l0_dgx_b200.yml\n";
    assert_eq!(folder.git("diff --numstat"), counts);
    let before = folder.files("corpus");
    folder.write("specs/new.tcc", "test new { use gpt_oss(\"TRTLLM\"), node_id = \"x.py::new\", lists = [b200_pre_merge] }").tcc("build specs").succeeds();
    assert!(
        folder.load_yaml("corpus")["test-db/l0_dgx_b200.yml"]["l0_dgx_b200"][1]["tests"]
            .as_array()
            .unwrap()
            .contains(&"x.py::new".into())
    );
    folder.remove("specs/new.tcc").tcc("build specs").succeeds();
    assert!(folder.files("corpus") == before);
}

#[test]
fn waivers_come_and_go_without_a_trace() {
    let folder = sharing_upstreams_lists();
    let before = folder.read("corpus/waives.txt");
    folder
        .tcc("waive glm5_nvfp4_tp4_ep4_dp_stress --on B200,GB200 --bug https://nvbugs/6621362")
        .succeeds();
    let between = folder.read("corpus/waives.txt");
    assert!(between.lines().is_sorted() && between.lines().count() == before.lines().count() + 2);
    folder
        .tcc("unwaive glm5_nvfp4_tp4_ep4_dp_stress")
        .succeeds()
        .says("no pre-merge stage runs it")
        .says("qwen3_5_4b_fp8_stress] SKIP (https://nvbugs/6621362)");
    assert_eq!(folder.read("corpus/waives.txt"), before);
    folder
        .edit("specs/stress.tcc", "qwen3_5_4b_fp8_stress", "qwen35_stress")
        .tcc("build specs")
        .exits(1)
        .says("waiver_stale")
        .says("conc512-qwen35_stress]");
}
