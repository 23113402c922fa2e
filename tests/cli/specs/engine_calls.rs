//! Cases that hand their options to a made-up engine, as pytest runs them and as tcc follows them.

use serde_json::{Value as Json, json};

use super::LISTS;
use crate::support::pytest::DEFS;
use crate::support::{Folder, Run, code_blocks, python, repository};

const MODULE: &str = "accuracy/test_llm_api_pytorch.py";
const SPEC: &str = "specs/accuracy.tcc";
const IMPORTS: &str = "\
import pytest
from tensorrt_llm import LLM
from tensorrt_llm.llmapi import KvCacheConfig, MoeConfig

from ..conftest import llm_models_root, skip_no_hopper, skip_pre_blackwell, skip_pre_hopper
from .accuracy_core import GSM8K, LlmapiAccuracyTestHarness
from .test_disaggregated_serving import front, launch_disaggregated_llm
";
const REFERENCE: &str = "GPT-OSS/120B-MXFP4:\n  - quant_algo: W4A16_MXFP4\n    accuracy: 90\n";

fn manual() -> String {
    std::fs::read_to_string(repository().join("docs/aggregated.md")).unwrap()
}

/// The stand-in checkout, with one of the manual's classes as its accuracy module.
fn checkout(class: usize) -> Folder {
    let (folder, page) = (Folder::with_stand_in(), manual());
    let mut classes = code_blocks(&page).into_iter().filter(|(language, _)| *language == "python");
    folder
        .edit("tensorrt_llm/llmapi/llm.py", "Acme/Open-120B", "gpt_oss/gpt-oss-120b")
        .append(&format!("{DEFS}/accuracy/references/gsm8k.yaml"), REFERENCE)
        .write(
            &format!("{DEFS}/{MODULE}"),
            [IMPORTS, classes.nth(class).unwrap().1, "\n"].concat(),
        );
    folder
}

/// The checkout with the shipped matrix built into it.
fn with_matrix() -> Folder {
    let folder = checkout(1);
    for file in [SPEC, "specs/models.tcc"] {
        folder.write(file, std::fs::read(repository().join(file)).unwrap());
    }
    folder.write(
        "specs/project.tcc",
        format!(
            "project {{
               marks_from = \"defs.conftest\", lists_dir = \"../{LISTS}\", rules.unused_declaration = \"off\"
               params_file = \"../{DEFS}/accuracy/disagg_params.py\"
             }}"
        ),
    );
    folder.edit(&format!("{DEFS}/{MODULE}"), "\n\n", "\n\nfrom . import disagg_params\n");
    folder.tcc("build specs").succeeds();
    folder
}

/// Runs the module on four GPUs. Returns the IDs that pass and what the engine got, each sorted.
fn run(folder: &Folder, sm: &str) -> (Vec<String>, Vec<Json>) {
    let mut command = folder.write("record", "").command(python());
    command.args(["-m", "pytest", "--strict-markers", "-p", "no:cacheprovider", "-rp", MODULE]);
    command.envs([("LLM_MODELS_ROOT", "/models"), ("ACME_GPUS", "4"), ("ACME_SM", sm)]);
    command.env("ACME_RECORD", folder.path("record")).current_dir(folder.path(DEFS));
    let output = Run::of(&mut command).succeeds().stdout;
    let passed = output.lines().filter_map(|line| line.strip_prefix("PASSED ")).map(String::from);
    let record = folder.read("record");
    let launches = record.lines().map(|line| serde_json::from_str(line).unwrap());
    let mut runs: Vec<(String, Json)> = passed.zip(launches).collect();
    runs.sort_by(|a, b| a.0.cmp(&b.0));
    runs.into_iter().unzip()
}

#[test]
fn the_shipped_matrix_runs_as_the_python_that_it_replaces() {
    let shipped = std::fs::read_to_string(repository().join(SPEC)).unwrap();
    assert!(manual().contains(shipped.split_once("\n\n").unwrap().1));
    let (by_hand, matrix) = (checkout(0), with_matrix());
    for (sm, count) in [("80", 0), ("90", 6), ("100", 6)] {
        let runs = run(&matrix, sm);
        assert_eq!((runs.0.len(), &runs), (count, &run(&by_hand, sm)), "SM {sm}");
    }
    let (ids, launches) = run(&matrix, "90");
    assert_eq!(ids[1], format!("{MODULE}::TestGPTOSS::test_4gpus[dp4-triton]"));
    let options = json!({
        "tensor_parallel_size": 4,
        "moe_expert_parallel_size": 4,
        "enable_attention_dp": true,
        "max_batch_size": 128,
        "kv_cache_config": { "free_gpu_memory_fraction": 0.7 },
        "moe_config": { "backend": "TRITON" },
    });
    let expected =
        json!({ "models": ["gpt_oss/gpt-oss-120b"], "sections": { "aggregated": options } });
    assert_eq!(launches[1], expected);
}

#[test]
fn a_case_that_starts_just_its_spec_is_one_test() {
    let folder = with_matrix();
    folder.tcc("check --deny-warnings").succeeds().says("known for 109 listed cases");
    folder.tcc("list --model gpt").says("gpt_oss_dp4_triton").says("9 of");
}

#[test]
fn the_options_of_a_spec_need_a_reference() {
    let folder = with_matrix();
    folder.edit(SPEC, "tp = 4,", "tp = 4, kv_cache_config.dtype = \"fp8\",");
    // The Python is not the project's, so it stops no build.
    folder.tcc("build specs").succeeds();
    assert_eq!(folder.findings(""), ["error reference_missing"]);
    folder.tcc("check").says("kv_cache_quant_algo: FP8");
}

#[test]
fn a_case_is_held_to_the_stage_of_a_hand_written_line() {
    let folder = with_matrix();
    let line = format!("  - {MODULE}::TestGPTOSS::test_4gpus[tp4-cutlass]\n");
    folder.append(&format!("{LISTS}/test-db/l0_a10.yml"), &line);
    folder.tcc("check").exits(1).says("needs 4 GPUs, but this block runs on 1");
    folder.edit(SPEC, "lists =", "gpu_count = 1, gpus = [\"A10\"]\n  lists =");
    assert!(folder.findings("").contains(&"error gpu_mark_mismatch".into()));
}

#[test]
fn what_the_python_adds_is_judged_with_the_spec() {
    let (folder, module) = (with_matrix(), format!("{DEFS}/{MODULE}"));
    folder.edit(
        &module,
        "**test_config",
        "cuda_graph_config={'batch_sizes': [128, 256]}, **test_config",
    );
    assert_eq!(folder.findings(""), ["warning graph_size_above_batch"]);
    folder.edit(
        &module,
        "cuda_graph_config={'batch_sizes': [128, 256]}, **test_config.options()",
        "",
    );
    assert!(folder.findings("").contains(&"warning setting_not_applied".into()));
}

#[test]
fn gpus_that_the_python_adds_are_held_to_the_mark() {
    let (folder, module) = (with_matrix(), format!("{DEFS}/{MODULE}"));
    folder.edit(&module, "**test_config", "pipeline_parallel_size=2, **test_config");
    assert_eq!(folder.findings(""), ["warning gpu_mark_mismatch"]);
    folder.tcc("check").says("asks for 4 GPUs, but the test takes 8").says("sizes in the spec");
}

/// Python reads the options from the file, and tcc takes them from the spec.
#[test]
fn tcc_knows_the_options_that_a_launcher_gets() {
    let folder = with_matrix();
    folder.write(
        SPEC,
        format!(
            "list qa {{ file = \"qa/split.txt\" }}
             model tiny {{ path = \"Acme/Tiny-1B\" }}
             suite split {{ function = \"{MODULE}::test_split\", lists = [qa], model = tiny }}
             test a: split {{
               server {{ max_seq_len = 512, free_gpu_memory_fraction = 0.5 }}
               workers.cache_transceiver_config.backend = \"NIXL\"
               generation {{ tp = 2, max_batch_size = 8 }}
             }}"
        ),
    );
    let function = "import pytest\n\nfrom . import disagg_params\n{IMPORTS}
@disagg_params.split
def test_split(test_config):
    context, generation = test_config.options('context'), test_config.options('generation')
    with launch_disaggregated_llm(front(), context, generation, f'{llm_models_root()}/Acme/Tiny-1B') as llm:
        GSM8K('acme/Tiny-1B').evaluate(llm)
";
    let module = format!("{DEFS}/{MODULE}");
    folder.write(&module, function.replace("{IMPORTS}", IMPORTS)).tcc("build specs").succeeds();
    folder.tcc("check --deny-warnings").succeeds();
    let given = run(&folder, "90").1.remove(0)["sections"].take();
    assert_eq!(given["context"]["kv_cache_config"]["free_gpu_memory_fraction"], 0.5);
    assert_eq!(given["generation"]["max_seq_len"], 512);
    assert_eq!(given["generation"]["max_batch_size"], 8);

    // The slip shows only to a reader who knows the inherited value.
    let slip = "    context['max_batch_size'] = -context['max_seq_len']\n    with";
    folder.edit(&module, "    with", slip).tcc("check").exits(1).says("-512");
    folder.edit(&module, slip, "    with").edit(&module, "acme/Tiny-1B", "acme/Other");
    assert_eq!(folder.findings(""), ["error reference_missing"]);
}
