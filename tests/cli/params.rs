//! The generated module, under real pytest.

use serde_json::json;

use crate::support::pytest::STRESS_FUNCTION;
use crate::support::{Folder, literal, samples};

const PREFIX: &str =
    "disaggregated/test_disaggregated.py::test_disaggregated_stress_test[input8k-output1k-conc512-";

fn stress_checkout(has_harness: bool) -> Folder {
    let folder = Folder::with_shipped_specs();
    if has_harness {
        folder
            .edit(
                "specs/project.tcc",
                "release = \"1.3\"",
                "release = \"1.3\", marks_from = \"defs.conftest\"",
            )
            .add_harness("defs");
    }
    folder
        .write("defs/disaggregated/test_disaggregated.py", STRESS_FUNCTION)
        .tcc("build specs")
        .succeeds();
    folder
}

#[test]
fn pytest_collects_the_ids_that_the_list_names() {
    let folder = stress_checkout(false);
    let list = folder.read("generated/test_lists/qa/llm_function_stress.txt");
    let listed: Vec<_> = list.lines().filter(|line| line.starts_with(PREFIX)).collect();
    assert_eq!(listed.len(), 9);
    assert_eq!(folder.collected("defs"), listed);
}

#[test]
fn each_machine_runs_the_cases_that_fit_it() {
    let machines = [
        (
            Some("8 H100 9.0"),
            "gpt_oss_120b_eagle_triton gpt_oss_120b_triton qwen3_5_4b_fp8 qwen3_32b_fp8",
        ),
        (
            Some("8 B200 10.0"),
            "deepseek_r1_v2_fp4 deepseek_r1_v2_fp4_mtp gpt_oss_120b_trtllm gpt_oss_120b_eagle_trtllm glm5_nvfp4_tp4_ep4_dp qwen3_32b_fp8",
        ),
        (Some("4 B200 10.0"), "gpt_oss_120b_trtllm"),
        (None, ""),
    ];
    for folder in [stress_checkout(false), stress_checkout(true)] {
        for (gpus, names) in machines {
            let expected: Vec<_> =
                names.split_whitespace().map(|name| format!("{PREFIX}{name}_stress]")).collect();
            assert_eq!(folder.passed("defs", gpus), expected, "on {gpus:?}");
        }
    }
}

#[test]
fn marks_work_without_the_harness() {
    let folder = Folder::with_spec(
        "suite s { function = \"test_x.py::test_x\", timeout_minutes = 2, use base }
         test roomy: s { marks { skip_less_device_memory = 80000, skip_device_not_contain = [\"H100\"], nightly = true } }
         test cramped: s { marks.skip_less_device_memory = 140000 }
         test newer: s { marks.skip_pre_blackwell = true }",
    );
    let function = "import disagg_params\n@disagg_params.s\ndef test_x(test_config, request):\n    \
                    assert request.node.get_closest_marker('timeout').args == (120,)\n";
    folder
        .write("defs/test_x.py", function)
        .write("defs/pytest.ini", "[pytest]\nmarkers = timeout\n")
        .tcc("build specs")
        .succeeds();
    assert_eq!(folder.passed("defs", Some("2 H100 9.0")), ["test_x.py::test_x[roomy]"]);
}

#[test]
fn cases_carry_their_paths_and_variables() {
    let folder = Folder::with_shipped_specs();
    folder
        .edit(
            "specs/harmony.tcc",
            "  lists =",
            "  generation.env.CACHE = \"${{LLM_MODELS_ROOT}}/$UNSET_IN_TESTS\"\n  lists =",
        )
        .tcc("build specs")
        .succeeds();
    let cases = folder.script("load_cases.py", &["generated"]);
    let vocabulary = "/models/datasets/tiktoken_vocab";
    let harmony = &cases["gpt_oss_120b_harmony"];
    assert_eq!(
        harmony["env"],
        json!({ "LLM_MODELS_ROOT": "/models", "TIKTOKEN_RS_CACHE_DIR": vocabulary, "TIKTOKEN_ENCODINGS_BASE": vocabulary })
    );
    assert_eq!(harmony["generation_env"]["CACHE"], "/models/$UNSET_IN_TESTS");
    let mixed = &cases["req10k-conc512-qwen3_32b_fp8_mixed_stress"];
    assert_eq!(
        mixed["config_file"],
        folder
            .path("generated/test_configs/disagg_config_qwen3_32b_fp8_stress.yaml")
            .to_str()
            .unwrap()
    );
    assert_eq!(
        (&mixed["speculative_model_path"], &mixed["request_count"]),
        (&json!("Zhi-Create-Qwen3-32B-Eagle3"), &json!(10000))
    );
}

#[test]
fn python_reads_back_every_string_and_float() {
    let values: Vec<_> = crate::yaml::tricky_strings()
        .into_iter()
        .zip(samples(crate::yaml::floats(), 1000))
        .collect();
    let test = |(n, (text, number)): (usize, &(String, f64))| {
        format!("test t{n}: s {{ params {{ text = {}, number = {number:?} }} }}\n", literal(text))
    };
    let tests: String = values.iter().enumerate().map(test).collect();
    let folder = Folder::with_spec(&format!(
        "suite s {{ function = \"t.py::t\", use base, params {{ text: string, number: float }} }}\n{tests}"
    ));
    folder.tcc("build specs --quiet").succeeds();
    let cases = folder.script("load_cases.py", &["generated"]);
    for (n, (text, number)) in values.iter().enumerate() {
        let case = &cases[format!("t{n}")];
        assert_eq!((&case["text"], &case["number"]), (&json!(text), &json!(number)));
    }
}
