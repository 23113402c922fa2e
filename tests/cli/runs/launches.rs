//! Launches in Python: their slips, and what the other commands make of them.

use serde_json::json;

use super::{CLEAN, LISTS, pre_merge_on, write_block};
use crate::support::Folder;

const MODULE: &str = "tests/integration/defs/accuracy/test_x.py";
const ROWS: &str = "tests/integration/defs/accuracy/references/gsm8k.yaml";
const CASE: &str = "accuracy/test_x.py::TestFoo::test_a";
const SOURCE: &str = r#"import pytest
from tensorrt_llm import LLM
from tensorrt_llm.llmapi import CudaGraphConfig, KvCacheConfig, MoeConfig
from tensorrt_llm.quantization import QuantAlgo

from ..conftest import get_sm_version, llm_models_root, skip_pre_hopper
from .core import GSM8K


class TestFoo:
    MODEL_NAME = "acme/Foo"

    @skip_pre_hopper
    @pytest.mark.skip_less_device(2)
    @pytest.mark.parametrize("tp,pp", [(2, 1), (1, 2), (8, 1)], ids=["tp2", "pp2", "tp8"])
    def test_a(self, tp, pp):
        cache = KvCacheConfig(enable_block_reuse=False)
        options = dict(max_batch_size=8, cuda_graph_config=CudaGraphConfig(batch_sizes=[1, 8]))
        options["moe_config"] = MoeConfig(backend="CUTLASS" if get_sm_version() < 100 else "AUTO")
        with LLM(f"{llm_models_root()}/Foo", tensor_parallel_size=tp, pipeline_parallel_size=pp,
                 kv_cache_config=cache, **options) as llm:
            assert llm.args.quant_config.quant_algo == QuantAlgo.FP8_BLOCK_SCALES
            GSM8K(self.MODEL_NAME).evaluate(llm)
"#;

/// Two of the three cases are listed, each for H100, for B200 and in QA.
fn checkout() -> Folder {
    let folder = Folder::new();
    folder
        .write("tensorrt_llm/version.py", "__version__ = '1.3.0rc14'\n")
        .write(MODULE, SOURCE)
        .write("tests/integration/defs/accuracy/core.py", "class GSM8K:\n    DATASET = 'gsm8k'\n")
        .write(ROWS, "acme/Foo:\n  - quant_algo: FP8_BLOCK_SCALES\n    accuracy: 80.1\n")
        .write(&format!("{LISTS}/qa/core.txt"), format!("{CASE}[tp2]\n{CASE}[pp2]\n"));
    for gpu in ["h100", "b200"] {
        let ids = format!("{CASE}[tp2]\n  - {CASE}[pp2]");
        write_block(&folder, &format!("l0_dgx_{gpu}"), 2, &pre_merge_on(gpu), &ids);
    }
    folder
}

#[test]
fn each_slip_is_one_finding_however_many_runs_it_reaches() {
    assert_eq!(checkout().findings("."), CLEAN);
    let skip = "        cache =";
    for (old, new, finding) in [
        ("enable_block_reuse", "enable_block_resue", "error unknown_option"),
        ("max_batch_size=8", "max_batch_size='many'", "error invalid_value"),
        ("[1, 8]", "[1, 8, 16]", "warning graph_size_above_batch"),
        ("**options", "moe_expert_parallel_size=4, **options", "error moe_split_mismatch"),
        ("\"CUTLASS\" if", "\"DEEPGEMM\" if", "error moe_backend_unsupported"),
        ("< 100 else \"AUTO\"", "> 0 else \"AUTO\"", "error moe_backend_unsupported"),
        ("skip_less_device(2)", "skip_less_device(1)", "warning gpu_mark_mismatch"),
        ("    @pytest.mark.skip_less_device(2)\n", "", "warning gpu_mark_mismatch"),
        ("skip_less_device(2)", "skip_less_device(4)", "error list_would_skip"),
        (
            "@skip_pre_hopper",
            "@pytest.mark.skipif(get_sm_version() != 90)",
            "error list_would_skip",
        ),
        ("@skip_pre_hopper", "@pytest.mark.skip", "warning list_would_skip"),
        ("    @skip_pre_hopper\n", "", "warning quant_unsupported"),
        (
            skip,
            "        if get_sm_version() <= 90: pytest.skip()\n        cache =",
            "error list_would_skip",
        ),
        (
            skip,
            "        if get_sm_version() <= 90: pytest.skip('nvbugs/1')\n        cache =",
            "warning list_would_skip",
        ),
        ("\"acme/Foo\"", "\"acme/Fo\"", "error reference_missing"),
        ("reuse=False", "reuse=False, dtype='fp8'", "error reference_missing"),
        ("evaluate(llm)", "evaluate(llm, extra_acc_spec='beams')", "error reference_missing"),
        ("import GSM8K", "import GSM8K, MMLU", "error unbound_mark"),
    ] {
        assert_eq!(checkout().edit(MODULE, old, new).findings("."), [finding], "{new}");
    }
}

#[test]
fn the_checkpoints_format_comes_from_the_best_source() {
    let findings = |folder: &Folder| folder.edit(MODULE, "\"CUTLASS\"", "\"AUTO\"").findings(".");
    let without_assertion = || {
        let folder = checkout();
        folder.edit(
            MODULE,
            "assert llm.args.quant_config.quant_algo == QuantAlgo.FP8_BLOCK_SCALES",
            "pass",
        );
        folder
    };
    let of_rows = without_assertion();
    of_rows.edit(ROWS, "FP8_BLOCK_SCALES", "NVFP4");
    assert_eq!(findings(&of_rows), ["error quant_unsupported"]);
    of_rows.tcc("check .").says("weights in nvfp4");

    let of_name = without_assertion();
    of_name.edit(ROWS, "quant_algo: FP8_BLOCK_SCALES", "dtype: auto").edit(
        MODULE,
        "/Foo\", t",
        "/Foo-MXFP4\", t",
    );
    assert_eq!(findings(&of_name), CLEAN);
    of_name.edit(MODULE, "@skip_pre_hopper", "@pytest.mark.skipif(get_sm_version() < 89)");
    of_name.tcc("check .").succeeds().says("only the model's name tells its format");

    let of_specs = checkout();
    of_specs.write("specs/m.tcc", "model foo { path = \"Foo\", quant = \"nvfp4\", experts = 8 }\n");
    assert!(findings(&of_specs).contains(&"error quant_unsupported".into()));
}

#[test]
fn a_launch_that_is_meant_to_fail_or_cannot_be_followed_is_not_judged() {
    for (old, new) in [
        ("        with LLM(", "        with pytest.raises(ValueError), LLM("),
        ("    @skip_pre_hopper", "    @pytest.mark.xfail\n    @skip_pre_hopper"),
        ("        with LLM(", "        tune(options)\n        with LLM("),
    ] {
        let folder = checkout();
        folder.edit(MODULE, "max_batch_size", "max_bach_size").edit(MODULE, old, new);
        folder.tcc("check . --deny-warnings").succeeds().says("for 0 listed cases, and not for 2");
    }
}

#[test]
fn an_allow_works_where_the_finding_points_and_fix_leaves_python_alone() {
    let folder = checkout();
    folder.edit(
        MODULE,
        "@skip_pre_hopper",
        "@skip_pre_hopper\n    @pytest.mark.skip  # tcc: allow list_would_skip soon",
    );
    assert_eq!(folder.findings("."), CLEAN);

    let folder = checkout();
    let before = folder.edit(MODULE, "\"AUTO\"", "\"auto\"").read(MODULE);
    folder.tcc("check . --fix").says("fixed 0").omits("corrects this");
    assert_eq!(folder.read(MODULE), before);
}

#[test]
fn a_further_line_under_an_old_skip_is_new() {
    let (folder, list) = (checkout(), format!("{LISTS}/test-db/l0_dgx_h100.yml"));
    folder.edit(MODULE, "skip_less_device(2)", "skip_less_device(4)").commit();
    assert_eq!(folder.findings(". --base HEAD"), CLEAN);
    folder.edit(&list, &format!("  - {CASE}[pp2]\n"), "");
    assert_eq!(folder.findings(". --base HEAD"), CLEAN);
    folder.append(&list, &format!("  - {CASE}[tp8]\n"));
    assert!(folder.findings(". --base HEAD").contains(&"error list_would_skip".into()));
}

#[test]
fn list_and_show_have_each_variant_of_a_launch() {
    let folder = checkout();
    let listed = folder.tcc("list . --where moe_config.backend=CUTLASS --format json").json();
    let names =
        Vec::from_iter(listed["tests"].as_array().unwrap().iter().map(|test| &test["name"]));
    assert_eq!(
        json!(names),
        json!(["TestFoo::test_a[tp2] (SM 90)", "TestFoo::test_a[pp2] (SM 90)"])
    );
    let shown = folder.tcc(&format!("show DGX_B200-2_GPUs-PyTorch-1/{CASE}[pp2]")).succeeds();
    shown.says("moe_config.backend = \"AUTO\"").says("test_x.py:19").omits("CUTLASS");
}

#[test]
fn diff_tells_one_edit_once_and_says_when_it_loses_sight() {
    let folder = checkout();
    folder.commit().edit(MODULE, "max_batch_size=8", "max_batch_size=16");
    let changes = folder.tcc("diff . --base HEAD --format json").json();
    assert_eq!(changes["values"].as_array().unwrap().len(), 1, "{changes}");
    folder.tcc("diff . --base HEAD").says("max_batch_size: 8 -> 16").says("4 tests");

    folder.edit(MODULE, "        with LLM(", "        tune(options)\n        with LLM(");
    let changes = folder.tcc("diff . --base HEAD --format json").json();
    assert_eq!(
        (&changes["removed"], &changes["tests"][0]["new"]),
        (&json!([]), &json!("not known"))
    );
}

#[test]
fn a_variant_has_only_the_gpus_and_lists_that_launch_it() {
    let folder = checkout();
    for filter in ["--gpu H100", "--list l0_dgx_h100"] {
        let listed = folder.tcc(&format!("list . {filter} --format json")).succeeds().json();
        let tests = listed["tests"].as_array().unwrap();
        assert_eq!(tests.len(), 2, "{listed}");
        for test in tests {
            assert!(test["name"].as_str().unwrap().ends_with("(SM 90)"), "{test}");
            assert!(!test["gpus"].to_string().contains("B200"), "{test}");
            assert!(!test["lists"].to_string().contains("b200"), "{test}");
        }
    }
}

#[test]
fn waive_takes_the_names_that_list_prints() {
    for name in ["TestFoo::test_a[tp2]", "TestFoo::test_a[tp2] (SM 90)"] {
        let folder = checkout();
        folder.write(&format!("{LISTS}/waives.txt"), "");
        let waive = ["waive", name, "--bug", "1234567"];
        folder.tcc_with(&waive).succeeds().says(&format!("+{CASE}[tp2] SKIP"));

        folder.write(&MODULE.replace("test_x", "test_y"), SOURCE);
        let twin = CASE.replace("test_x", "test_y");
        folder.write(&format!("{LISTS}/qa/more.txt"), format!("{twin}[tp2]\n"));
        folder.tcc_with(&waive).says("several files have").says(&twin);
    }
}

#[test]
fn a_field_of_a_default_section_can_be_set() {
    let folder = checkout();
    let line = "        cache.mamba_state_config.periodic_snapshot_intervall = 256\n";
    folder.edit(MODULE, "        options = ", &format!("{line}        options = "));
    folder.write("tensorrt_llm/version.py", "__version__ = '1.4.0rc4'\n");
    folder.tcc("check .").says("did you mean `periodic_snapshot_interval`");
}

#[test]
fn a_misspelt_mark_is_one_finding() {
    let folder = checkout();
    folder.edit(MODULE, "skip_less_device", "skip_less_devise");
    assert_eq!(folder.findings("."), ["warning unbound_mark"]);
}

#[test]
fn diff_tells_of_lines_that_lose_their_stage() {
    const TABLE: &str = "jenkins/L0_Test.groovy";
    let row = |gpu: &str| {
        let context = gpu.to_lowercase();
        format!("    \"DGX_{gpu}-2_GPUs-PyTorch-1\": [\"pool\", \"l0_dgx_{context}\", 1, 1, 2],\n")
    };
    let mark = "@pytest.mark.skip_less_device_memory(100000)";
    for (file, old, new) in [(TABLE, &*row("H100"), ""), (MODULE, "@skip_pre_hopper", mark)] {
        let folder = checkout();
        folder
            .write(TABLE, format!("x86TestConfigs = [\n{}{}]\n", row("H100"), row("B200")))
            .commit();
        let told = folder.edit(file, old, new).tcc("diff . --base HEAD").succeeds();
        assert!(!told.stdout.contains("DGX_B200"), "{}", told.stdout);
        told.says("l0_dgx_h100.yml: pre-merge, in DGX_H100-2_GPUs-PyTorch -> pre-merge");
    }
}

#[test]
fn a_call_that_does_not_fit_its_helper_removes_no_test() {
    let folder = checkout();
    let helper = "(self, tp, pp):\n        self.run(tp, pp=pp)\n\n    def run(self, tp, pp):";
    folder.edit(MODULE, "(self, tp, pp):", helper).commit();
    let told = folder.edit(MODULE, "pp=pp", "stages=pp").tcc("diff . --base HEAD").succeeds();
    assert!(!told.stdout.contains("Tests removed"), "{}", told.stdout);
    told.says("launch: known -> not known");
}
