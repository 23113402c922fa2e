//! What `tcc list`, `show`, `diff` and `report` learn from the Python tests.

use serde_json::{Value as Json, json};

use crate::support::Folder;
use crate::support::editor::Editor;
use crate::support::pytest::DEFS;

const PYTHON: &str = "tests/integration/defs/disaggregated/test_disaggregated.py";
const CONFIGS: &str = "tests/integration/defs/disaggregated/test_configs";
const FILE: &str = "disaggregated/test_disaggregated.py";

#[track_caller]
fn listed(folder: &Folder, options: &str, name: &str) -> Json {
    let all = folder.tcc(&format!("list . --format json {options}")).succeeds().json();
    all["tests"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap().clone()
}

/// The sections of the diff that have anything.
fn changes(folder: &Folder, paths: &str) -> Json {
    let mut diff = folder.tcc(&format!("diff {paths} --base HEAD --format json")).succeeds().json();
    diff.as_object_mut().unwrap().retain(|_, it| it.as_array().is_some_and(|it| !it.is_empty()));
    diff
}

/// A spec for the test `test_disaggregated_mid_eagle`, whose function stays as it is.
fn adopt(folder: &Folder) {
    folder.write(
        "specs/project.tcc",
        format!(
            "project {{ configs_dir = \"../{CONFIGS}\", lists_dir = \"../tests/integration/test_lists\"
               marks_from = \"defs.conftest\" }}
             model mid {{ path = \"Acme/Mid-32B-FP8\" }}
             test eagle {{
               model = mid, node_id = \"{FILE}::test_disaggregated_mid_eagle\"
               workers.cache_transceiver_config.backend = \"NIXL\"
               env {{ FAST = \"1\" }}, timeout_minutes = 7, marks {{ skip_x86 = true }}
             }}"
        ),
    );
}

#[test]
fn a_hand_written_test_has_its_ids_marks_model_lists_and_waivers() {
    let folder = Folder::with_checkout();
    std::fs::rename(folder.path(DEFS), folder.path("tests/integration/python")).unwrap();
    assert_eq!(listed(&folder, "", "disagg_config_overlap_pp4")["traced"], false);
    let test = listed(&folder, "--tests-dir tests/integration/python", "disagg_config_overlap_pp4");
    assert_eq!(
        json!([test["node_ids"], test["marks"], test["model"], test["lists"], test["traced"]]),
        json!([
            [format!("{FILE}::test_disaggregated_overlap[pp4]")],
            ["skip_less_device(8)"],
            "Acme/Tiny-1B",
            ["test-db/l0_dgx_h100.yml"],
            true
        ])
    );
    assert_eq!(test["waivers"][0]["reason"], "https://nvbugs/1000001");
}

#[test]
fn marks_narrow_the_gpus_of_a_hand_written_test() {
    let folder = Folder::with_checkout();
    folder.tcc("list . --gpu B200").says("big_fp4");
    folder.tcc("list . --gpu H100").says("mid_eagle").omits("big_fp4");
}

#[test]
fn a_config_is_unused_only_if_all_ids_are_known() {
    let folder = Folder::with_checkout();
    folder.write(
        &format!("{CONFIGS}/spare.yaml"),
        folder.read(&format!("{CONFIGS}/disagg_config.yaml")),
    );
    folder.tcc("list .").omits("?:");
    folder.tcc("show spare").says("none, so no list names it");
    folder.append(PYTHON, "\n@pytest.mark.parametrize('x', os.listdir())\ndef test_any(x): ...\n");
    folder.tcc("list .").says("?: it is not known what runs");
    folder.tcc("show spare").says("unknown");
}

#[test]
fn lines_give_a_perf_sanity_file_its_ids() {
    let folder = Folder::with_checkout();
    for (name, end) in
        [("b200_tiny", "disagg_upload-e2e-b200_tiny"), ("tiny:tp1", "aggr_upload-tiny-tp1")]
    {
        let id = format!("perf/test_perf_sanity.py::test_e2e[{end}]");
        assert_eq!(listed(&folder, "", name)["node_ids"], json!([id]));
        folder.tcc(&format!("show {id}")).says(&format!("test {name}")).says("l0_dgx_b200.yml:");
    }
}

#[test]
fn diff_tells_an_edit_to_the_python() {
    let eagle = format!("{FILE}::test_disaggregated_mid_eagle");
    let change = |old: &str, new: &str| {
        let folder = Folder::with_checkout();
        folder.commit().edit(PYTHON, old, new);
        changes(&folder, ".")
    };
    assert_eq!(change("# The score is low", "# It is low"), json!({}));
    assert_eq!(
        change("@skip_pre_hopper\n", "@skip_no_hopper\n")["tests"],
        json!([{
            "what": "marks",
            "old": "skip_less_device(8), skip_pre_hopper",
            "new": "skip_less_device(8), skip_no_hopper",
            "tests": [eagle],
        }])
    );
    assert_eq!(
        change("path(\"Acme/Mid-32B-FP8\")", "path(\"Acme/New\")")["tests"],
        json!([{ "what": "model", "old": "Acme/Mid-32B-FP8", "new": "Acme/New", "tests": [eagle] }])
    );
    let gone = change("def test_disaggregated_mid_eagle", "def mid_eagle");
    assert_eq!(
        json!([gone["tests"][0]["what"], gone["tests"][0]["old"]]),
        json!(["node ID", eagle])
    );
}

#[test]
fn diff_tells_a_mark_of_a_test_without_a_config() {
    let folder = Folder::with_checkout();
    let file = format!("{DEFS}/accuracy/test_disaggregated_serving.py");
    folder.commit().edit(&file, "skip_less_device(2)", "skip_less_device(8)");
    folder.tcc("diff . --base HEAD").says("marks: ").says("TestLite::test_auto_dtype[UCX-True]");
}

#[test]
fn a_case_that_a_spec_adopts_is_not_added() {
    let folder = Folder::with_checkout();
    adopt(folder.commit());
    for paths in ["", "."] {
        let found = changes(&folder, paths);
        assert_eq!(
            json!([found["added"], found["renamed"], found["removed"]]),
            json!([null, null, null])
        );
    }
}

#[test]
fn the_three_commands_of_adoption_add_and_lose_nothing() {
    let folder = Folder::with_checkout();
    folder
        .commit()
        .tcc(&format!("import {DEFS}/disaggregated --into specs --patch adopt.patch"))
        .succeeds();
    folder.git("apply adopt.patch");
    folder.tcc("build specs").succeeds();
    for paths in ["", "."] {
        let mut found = changes(&folder, paths);
        found.as_object_mut().unwrap().remove("tests");
        assert_eq!(found, json!({ "partly_compared": [PYTHON] }), "{paths}");
    }
    folder.commit().append(PYTHON, "\ndef test_more(): run_disaggregated_test('', 'basic')\n");
    assert_eq!(changes(&folder, "")["tests"][0]["new"], format!("{FILE}::test_more"));
}

#[test]
fn python_that_does_not_parse_is_left_out_of_a_diff() {
    for has_specs in [false, true] {
        let folder = Folder::with_checkout();
        if has_specs {
            adopt(&folder);
        }
        folder.commit().append(PYTHON, "def (\n");
        let mut found = changes(&folder, ".");
        assert!(found["notes"].to_string().contains("Python that could not be read"));
        found.as_object_mut().unwrap().retain(|key, _| key != "notes" && key != "values");
        assert_eq!(found, json!({ "partly_compared": [PYTHON] }));
    }
}

#[test]
fn what_a_function_does_not_receive_is_not_shown_as_applied() {
    let folder = Folder::with_checkout();
    adopt(&folder);
    let shown =
        folder.tcc("show eagle").says("skip_less_device(8), skip_pre_hopper").omits("skip_x86");
    let (applied, ignored) = shown.stdout.split_once("not applied").unwrap();
    assert!(
        ["FAST", "timeout_minutes"].iter().all(|it| ignored.contains(it) && !applied.contains(it))
    );

    let spec = folder.read("specs/project.tcc");
    let mut editor = Editor::new(&folder, "specs/project.tcc");
    let hover =
        editor.type_text(&spec.replace("test eagle", "test ea‸gle")).ask("hover").to_string();
    assert!(hover.contains("ignored: env") && !hover.contains("skip_x86"), "{hover}");

    let other =
        spec.replace("\"1\"", "\"2\"").replace("= 7", "= 8").replace("skip_x86", "skip_arm");
    folder.commit().write("specs/project.tcc", other);
    assert_eq!(changes(&folder, ""), json!({}));
}
