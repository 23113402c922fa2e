//! `tcc diff`, `list` and `show`, in real git repositories.

use serde_json::{Value as Json, json};

use crate::support::Folder;

fn committed() -> Folder {
    let folder = Folder::with_shipped_specs();
    folder.tcc("waive gpt_oss_120b_harmony --bug 1").succeeds();
    folder.tcc("waive qwen3_5_4b_fp8_stress --bug 2").succeeds();
    folder.commit();
    folder
}

fn diff(folder: &Folder) -> Json {
    folder.tcc("diff --base HEAD --format json").succeeds().json()
}

fn fields(changes: &Json, names: &[&str]) -> Json {
    changes
        .as_array()
        .unwrap()
        .iter()
        .map(|change| names.iter().map(|name| change[name].clone()).collect::<Json>())
        .collect()
}

#[test]
fn one_value_in_a_shared_profile_is_one_change() {
    let folder = committed();
    folder.edit("specs/profiles.tcc", "max_batch_size = 128", "max_batch_size = 64");
    let values = &diff(&folder)["values"];
    assert_eq!(
        fields(values, &["path", "old", "new", "place"]),
        json!([["max_batch_size", "128", "64", "specs/profiles.tcc:6"]])
    );
    assert_eq!(values[0]["tests"].as_array().unwrap().len(), 12);
    insta::assert_snapshot!(folder.tcc("diff --base HEAD").succeeds().stdout);
    assert_eq!(folder.git("status --porcelain"), " M specs/profiles.tcc\n");
}

#[test]
fn tests_come_go_and_change() {
    let folder = Folder::with_shipped_specs();
    folder.remove("specs/accuracy.tcc").commit();
    folder.edit("specs/stress.tcc", "glm5_nvfp4_tp4_ep4_dp_stress", "glm5_stress").edit(
        "specs/stress.tcc",
        "for moe in [\"TRITON\", \"TRTLLM\"]",
        "for moe in [\"TRITON\", \"CUTLASS\"]",
    );
    folder
        .edit(
            "specs/stress.tcc",
            "  workers { tp = 1 }",
            "  workers { tp = 2 }, marks.nightly = true, lists = [qa_stress, b200_post_merge]",
        )
        .edit("specs/stress.tcc", "\"H200\"]", "\"B200\"]");
    let found = diff(&folder);
    assert_eq!(
        [&found["added"], &found["removed"]],
        [
            &json!(["gpt_oss_120b_eagle_cutlass_stress"]),
            &json!(["gpt_oss_120b_eagle_trtllm_stress"])
        ]
    );
    assert_eq!(
        found["renamed"],
        json!([{ "old": "glm5_nvfp4_tp4_ep4_dp_stress", "new": "glm5_stress" }])
    );
    assert_eq!(
        fields(&found["tests"], &["what"]),
        json!([["node ID"], ["GPU count"], ["marks"], ["lists"]])
    );
    assert_eq!(
        fields(&found["gpu_hours"], &["list", "old", "new"]),
        json!([["b200_post_merge", 8.0, 22.0], ["qa_stress", 211.0, 218.0]])
    );
    assert!(
        fields(&found["coverage_gained"], &["kind", "value"])
            .as_array()
            .unwrap()
            .contains(&json!(["MoE backend", "CUTLASS"]))
    );
}

#[test]
fn waivers_change_coverage_and_say_what_proves_them() {
    let folder = committed();
    folder
        .write("specs/waives.txt", "")
        .tcc("waive deepseek_r1_v2_fp4_mtp_stress --bug 3")
        .succeeds();
    let found = diff(&folder);
    assert_eq!(fields(&found["waivers_added"], &["reason"]), json!([["https://nvbugs/3"]]));
    assert_eq!(
        fields(&found["waivers_removed"], &["reason", "runs_pre_merge"]),
        json!([["https://nvbugs/1", true], ["https://nvbugs/2", false]])
    );
    assert_eq!(
        fields(&found["coverage_lost"], &["kind", "value"]),
        json!([["speculation", "MTP"]])
    );
    assert_eq!(
        fields(&found["coverage_gained"], &["kind", "value"]),
        json!([["model", "Qwen3.5-4B-FP8"]])
    );
    folder.tcc("diff --base HEAD --format markdown").says("no pre-merge stage runs it");
}

#[test]
fn multi_node_values_carry_what_is_derived_from_them() {
    let folder = committed();
    folder.edit("specs/sweep_srt_slurm.tcc", "context { tp = 4,", "context { tp = 8,").edit(
        "specs/sweep_perf_sanity.tcc",
        "multi_round = 5",
        "multi_round = 9",
    );
    assert_eq!(
        fields(&diff(&folder)["values"], &["path"]),
        json!([["tensor_parallel_size"], ["benchmark.multi_round"]])
    );
    folder.tcc("diff --base HEAD").says("with it, roles.prefill.nodes: 1 -> 2");
    folder
        .tcc("show ctx1_gen1_dep16_batch128")
        .succeeds()
        .says("nodes       6")
        .says("benchmark.type = \"sa-bench\"");
}

#[test]
fn unusual_bases_get_sensible_answers() {
    let folder = Folder::new();
    folder.commit().copy(&crate::support::repository().join("specs"), "specs");
    folder.tcc("diff --base HEAD").succeeds().says("The base has no specs").says("Tests added");
    folder
        .commit()
        .append("specs/models.tcc", "# Only a comment.\n")
        .tcc("diff --base HEAD")
        .succeeds()
        .says("alters no output");
    folder.tcc("diff --base nope").exits(2).says("no revision `nope`");
    folder.git(&format!("clone -q --depth 1 file://{} shallow", folder.root.display()));
    folder.tcc("diff shallow/specs --base HEAD~1").exits(2).says("shallow clone");
    Folder::with_shipped_specs().tcc("diff --base HEAD").exits(2).says("not in a git repository");
}

#[test]
fn markdown_fits_a_comment_and_keeps_text_as_text() {
    let spec = |note: &str| {
        format!(
            "for n in steps(1, 3000, 1) {{ test \"a_long_name_{{n}}\" {{ use base, env.NOTE = \"{note} {{n}}\" }} }}"
        )
    };
    let folder = Folder::with_spec(&spec("plain"));
    folder.commit().write("specs/main.tcc", spec(&format!("`<script>@all{}", "x".repeat(200))));
    let comment = folder
        .tcc("diff --base HEAD --format markdown")
        .succeeds()
        .says("more; `tcc diff` lists them all")
        .says("`` \"`<script>@all");
    assert!(comment.stdout.len() < 65_536);
}

#[test]
fn list_filters_and_show_explains() {
    let folder = committed();
    let names = |filters: &str| {
        fields(
            &folder.tcc(&format!("list --format json {filters}")).succeeds().json()["tests"],
            &["name"],
        )
    };
    assert_eq!(names("--waived --gpu H100"), json!([["qwen3_5_4b_fp8_stress"]]));
    assert_eq!(names("--list b200_pre_merge"), json!([["gpt_oss_120b_harmony"]]));
    assert_eq!(names("--model deepseek --name mtp_"), json!([["deepseek_r1_v2_fp4_mtp_stress"]]));
    folder.tcc("list --list qa_stres").exits(2).says("did you mean `qa_stress`?");
    insta::assert_snapshot!("list", folder.tcc("list --model gpt").stdout);
    insta::assert_snapshot!("show", folder.tcc("show gpt_oss_120b_eagle_triton_stress").stdout);
    folder.tcc("show qwen3_32b_stress").exits(2).says("did you mean `qwen3_32b_fp8_stress`?");
}

#[test]
fn a_list_that_moves_to_another_stage_names_its_tests() {
    let folder = Folder::with_spec(
        "list ci { file = 'l0.yml', gpu = 'H100', gpu_count = 4, stage = 'pre_merge' }
         test t { use base, node_id = 'x.py::t', lists = [ci] }",
    );
    folder.commit().edit("specs/main.tcc", "pre_merge", "post_merge");
    let stage = |name: &str| format!("ci {{ terms.stage = \"{name}\" }}");
    assert_eq!(
        fields(&diff(&folder)["tests"], &["what", "old", "new", "tests"]),
        json!([["list", stage("pre_merge"), stage("post_merge"), ["t"]]])
    );
}

#[test]
fn a_report_replaces_only_a_page_that_tcc_wrote() {
    let folder = Folder::with_spec("test t { use base }");
    let similar = b"<!doctype html>\n<html lang=\"en\">\n<head>\n<title>Test coverage</title>\n";
    for theirs in [&b"<p>my page</p>\n"[..], similar, b"caf\xe9"] {
        for file in ["index.html", "page"] {
            folder.write(file, theirs);
            for path in [file.to_owned(), format!("absent/../{file}")] {
                folder.tcc(&format!("report -o {path}")).exits(2).says("name another file");
            }
            assert_eq!(folder.files(".")[file], theirs);
        }
    }
    folder.write("empty.html", "");
    for file in ["empty.html", "new/page"] {
        folder.tcc(&format!("report -o {file}")).succeeds();
        let page = folder.read(file);
        folder.write(file, page.replace('\n', "\r\n")).tcc(&format!("report -o {file}")).succeeds();
        assert_eq!(folder.read(file), page);
    }
}
