//! The shipped specs against the upstream files that they stand for.

use serde_json::{Value as Json, json};

use crate::support::pytest::STRESS_FUNCTION;
use crate::support::{Folder, code_blocks};
use crate::{shared, with_corpus};

const UPSTREAM_FILES: [(&str, &str); 9] = [
    ("deepseek_r1_v2_fp4", "ctxtp4_gentp4_deepseek_r1_v2_fp4_tllm"),
    ("deepseek_r1_v2_fp4_mtp", "ctxtp4_gentp4_deepseek_r1_v2_fp4_tllm_mtp"),
    ("gpt_oss_120b_trtllm", "ctxtp2_gentp2_gptoss_tllm"),
    ("gpt_oss_120b_eagle_triton", "ctxtp2_gentp2_gptoss_eagle_triton"),
    ("gpt_oss_120b_eagle_trtllm", "ctxtp2_gentp2_gptoss_eagle_trtllm"),
    ("gpt_oss_120b_triton", "ctxtp2_gentp2_gptoss_triton"),
    ("qwen3_5_4b_fp8", "ctxtp1_gentp1_qwen3_5_4b_fp8_tllm"),
    ("glm5_nvfp4_tp4_ep4_dp", "ctxtp4ep4_gentp4ep4_glm5_nvfp4_dp_tllm"),
    ("qwen3_32b_fp8", "ctxtp1_gentp4_qwen3_32b_fp8"),
];

/// Drops addresses, outdated spellings and the graph sizes that the engine never captures.
fn modernise(value: &mut Json) {
    let Some(map) = value.as_object_mut() else { return };
    map.retain(|key, _| !["port", "urls", "eagle3_one_model"].contains(&key.as_str()));
    if map.get("decoding_type") == Some(&json!("Eagle")) {
        map["decoding_type"] = json!("Eagle3");
    }
    let limit = map.get("max_batch_size").and_then(Json::as_i64);
    if let Some(sizes) = map
        .get_mut("cuda_graph_config")
        .and_then(|graphs| graphs.get_mut("batch_sizes")?.as_array_mut())
    {
        sizes.retain(|size| size.as_i64() <= limit);
    }
    map.values_mut().for_each(modernise);
}

#[test]
fn the_nine_stress_configs_equal_upstreams() {
    let folder = Folder::with_shipped_specs();
    folder.tcc("build specs").succeeds();
    let (ours, mut theirs) = (
        folder.load_yaml("generated/test_configs"),
        with_corpus("trtllm/test_configs").load_yaml("corpus"),
    );
    modernise(&mut theirs);
    for (name, file) in UPSTREAM_FILES {
        let expected = &theirs[format!("disagg_config_{file}.yaml")];
        assert!(expected.is_object());
        assert_eq!(&ours[format!("disagg_config_{name}_stress.yaml")], expected, "{name}");
    }
}

#[test]
fn upstreams_graph_sizes_fail_the_build() {
    let folder = Folder::with_shipped_specs();
    let sizes = "[1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 768, 1024]";
    folder.edit("specs/profiles.tcc", "powers_of_two(max_batch_size)", sizes);
    folder
        .tcc("build specs")
        .exits(1)
        .says(sizes)
        .says("max_batch_size = 128")
        .says("1 error; nothing was written");
    assert!(!folder.path("generated").exists());
}

#[test]
fn pytest_collects_upstreams_node_ids() {
    let folder = Folder::with_shipped_specs();
    folder
        .write("defs/disaggregated/test_disaggregated.py", STRESS_FUNCTION)
        .tcc("build specs")
        .succeeds();
    let list = with_corpus("trtllm/test_lists").read("corpus/qa/llm_function_stress.txt");
    assert_eq!(
        folder.collected("defs"),
        list.lines()
            .filter(|line| line.contains("::test_disaggregated_stress_test["))
            .collect::<Vec<_>>()
    );
}

#[test]
fn the_designs_example_gets_its_marks() {
    let (folder, design) =
        (Folder::new(), std::fs::read_to_string(shared("design/language.md")).unwrap());
    folder.write(
        "specs/main.tcc",
        code_blocks(&design)[0]
            .1
            .replace("release = \"1.3\"", "release = \"1.3\", marks_from = \"defs.conftest\""),
    );
    folder.tcc("build specs").succeeds().omits("warning[");
    let module = folder.read("generated/disagg_params.py");
    for (name, mark) in [
        ("glm5_nvfp4_tp4_ep4_dp", "skip_pre_blackwell"),
        ("gpt_oss_120b_eagle_triton", "skip_no_hopper"),
    ] {
        assert!(module.contains(&format!("{name}_stress\",\n            marks=[pytest.mark.skip_less_device(8), _harness.{mark},")), "{module}");
    }
}
