//! What the rules find in real files, and above all what they do not.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use crate::support::Folder;
use crate::{shared, with_corpus};

/// The stems of the files that have findings which pass.
fn files_with(report: &Json, passes: impl Fn(&Json) -> bool) -> BTreeSet<String> {
    let findings = report["findings"].as_array().unwrap().iter().filter(|finding| passes(finding));
    findings
        .map(|finding| {
            finding["file"]
                .as_str()
                .unwrap()
                .replace("corpus/", "")
                .replace("disagg_config_", "")
                .replace(".yaml", "")
        })
        .collect()
}

fn with_rule(report: &Json, rule: &str) -> Vec<String> {
    files_with(report, |finding| finding["rule"] == rule).into_iter().collect()
}

fn with_errors(report: &Json) -> Vec<String> {
    files_with(report, |finding| finding["level"] == "error").into_iter().collect()
}

#[test]
fn disaggregated_configs() {
    let report = with_corpus("trtllm/test_configs").tcc("check corpus --format json").json();
    assert_eq!(report["files"], 64);
    assert_eq!(with_rule(&report, "graph_size_above_batch").len(), 11);
    let misnamed = [
        "ctxtp2_gentp2_gptoss_eagle_triton",
        "ctxtp2_gentp2_gptoss_eagle_trtllm",
        "ctxtp2_gentp2_gptoss_tllm_eagle",
        "ctxtp4_gentp2cp2_deepseek_r1_fp4_tllm_gen_helix",
    ];
    assert_eq!(with_rule(&report, "name_contradicts_content"), misnamed);
    assert_eq!(with_errors(&report), ["for_benchmark", "load_balance", "mixed", "ngram"]);
}

#[test]
fn test_lists() {
    let folder = with_corpus("trtllm/test_lists");
    assert_eq!(folder.findings("corpus"), ["warning waiver_redundant"]);
    folder.tcc("check corpus").says("checked 6 files").says("this waiver for H20 is hidden");
}

#[test]
fn srt_slurm_recipes() {
    let report = with_corpus("srt-slurm").tcc("check corpus --format json").succeeds().json();
    assert_eq!(report["files"], 335);
    assert_eq!(with_rule(&report, "graph_size_above_batch").len(), 29);
    assert_eq!(
        with_rule(&report, "draft_tokens_above_budget"),
        ["b200-fp8/8k1k/stp/ctx2_gen1_dep8_batch640_eplb0_mtp0_640"]
    );
    assert_eq!(with_rule(&report, "resources_mismatch"), [""; 0]);
}

#[test]
fn perf_sanity_files() {
    let report = with_corpus("trtllm/perf_sanity").tcc("check corpus --format json").json();
    assert_eq!(report["files"], 12);
    let faulty =
        ["draft_tokens_above_budget", "moe_backend_unsupported"].map(|it| with_rule(&report, it));
    // The first has 128 requests for each rank, which its budget holds.
    assert_eq!(with_errors(&report), faulty[1]);
    assert!(matches!(&faulty[0][..], [file] if file.contains("1k1k_con2048")));
    assert!(matches!(&faulty[1][..], [file] if file.starts_with("h200_nemotron")));
}

#[test]
fn model_configs() {
    let facts = [
        ("Qwen--Qwen3-235B-A22B", "bf16 none gqa 64 4 94 128 0 40960"),
        ("Qwen--Qwen3-32B-FP8", "fp8_block none gqa 64 8 64 0 0 40960"),
        ("Qwen--Qwen3-8B", "bf16 none gqa 32 8 36 0 0 40960"),
        ("Qwen--Qwen3.5-27B", "bf16 none gqa 24 4 64 0 1 262144"),
        ("deepseek-ai--DeepSeek-R1", "fp8_block none mla 128 128 61 256 1 163840"),
        ("deepseek-ai--DeepSeek-V4-Pro", "fp8_block none mla 128 1 61 384 1 1048576"),
        ("meta-llama--Llama-4-Maverick-17B-128E-Instruct", "bf16 none gqa 40 8 48 128 0 1048576"),
        ("meta-llama--Meta-Llama-3.1-8B", "bf16 none gqa 32 8 32 0 0 131072"),
        ("mistralai--Mixtral-8x7B-v0.1", "bf16 none gqa 32 8 32 8 0 32768"),
        ("moonshotai--Kimi-K2-Instruct", "fp8_block none mla 64 64 61 384 0 131072"),
        ("nvidia--DeepSeek-V3.1-NVFP4", "nvfp4 fp8 mla 128 128 61 256 1 163840"),
        ("nvidia--GLM-5-NVFP4", "nvfp4 fp8 mla 64 64 78 256 1 202752"),
        ("nvidia--Llama-3.1-70B-Instruct-FP8", "fp8 fp8 gqa 64 8 80 0 0 131072"),
        ("nvidia--NVIDIA-Nemotron-3-Super-120B-A12B-NVFP4", "nvfp4 fp8 gqa 32 2 88 512 1 262144"),
        ("openai--gpt-oss-120b", "mxfp4 none gqa 64 8 36 128 0 131072"),
        ("openai--gpt-oss-20b", "mxfp4 none gqa 64 8 24 32 0 131072"),
    ];
    assert_eq!(shared("corpus/model-configs").read_dir().unwrap().count(), facts.len());
    let keys = "{n.quant} {n.kv_quant} {n.attention} {n.heads} {n.kv_heads} {n.layers} {n.experts} {n.mtp_layers} {n.max_positions}";
    for (name, expected) in facts {
        let spec = format!(
            "model n {{ path = \"n\", hf_config = \"hf/config.json\" }}\ntest t {{ use base, assert \"{keys}\" == \"{expected}\", \"{keys}\" }}"
        );
        Folder::with_spec(&spec)
            .copy(&shared("corpus/model-configs").join(name), "specs/hf")
            .tcc("check specs")
            .succeeds();
    }
}

#[test]
fn every_option_of_the_reference_is_in_the_tables() {
    let (reference, page) = (
        shared("reference/engine-options.tsv"),
        crate::support::repository().join("docs/options.md"),
    );
    let page = std::fs::read_to_string(page).unwrap();
    for path in std::fs::read_to_string(reference)
        .unwrap()
        .lines()
        .skip(1)
        .filter_map(|row| row.split('\t').next())
    {
        assert!(page.contains(&format!("| `{path}` |")), "{path}");
    }
}

#[test]
fn a_first_run_can_be_read() {
    for (part, most) in [("", 250), ("srt-slurm", 100)] {
        let said = with_corpus(part).tcc("check corpus").stdout;
        assert!(said.lines().count() <= most && said.contains("`--fix` corrects"), "{said}");
    }
}

#[test]
fn list_has_every_waiver() {
    let folder = with_corpus("trtllm");
    let waivers = folder.read("corpus/test_lists/waives.txt").matches(" SKIP").count();
    folder.tcc("list corpus --waived").succeeds().says(&format!(" tests, with {waivers} waivers"));
}
