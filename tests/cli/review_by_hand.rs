//! `tcc diff`, `list`, `show` and `report` on files that people wrote.

use serde_json::{Value as Json, json};

use crate::support::Folder;

const CONFIG: &str = "model: Acme/Foo
context_servers:
  cache_transceiver_config: {backend: NIXL}
generation_servers:
  cache_transceiver_config: {backend: NIXL}
  max_batch_size: 128
";

const TEST_DB: &str = "version: 0.0.1
l0_h100:
- condition:
    wildcards: {gpu: ['*h100*']}
    terms: {stage: pre_merge}
  tests:
  - d/t.py::z
  - d/t.py::gone
- condition:
    wildcards: {gpu: ['*h100*']}
    terms: {stage: post_merge}
  tests:
  - d/t.py::late TIMEOUT (30)
";

const L0: &str = "lists/test-db/l0_h100.yml";

fn by_hand() -> Folder {
    let folder = Folder::new();
    folder
        .write("configs/foo.yaml", CONFIG)
        .write("lists/qa/nightly.txt", "d/t.py::x\nd/t.py::y TIMEOUT (90)\n")
        .write(L0, TEST_DB)
        .write("lists/waives.txt", "d/t.py::x SKIP (https://nvbugs/1)\n")
        .commit();
    folder
}

/// The sections of the diff that have anything.
fn changes(folder: &Folder, paths: &str) -> Json {
    let mut diff = folder.tcc(&format!("diff {paths} --base HEAD --format json")).succeeds().json();
    diff.as_object_mut().unwrap().retain(|_, it| it.as_array().is_some_and(|it| !it.is_empty()));
    diff
}

#[test]
fn diff_reviews_a_checkout_without_specs() {
    let folder = by_hand();
    folder.edit("configs/foo.yaml", "128", "64").write("lists/waives.txt", "");
    folder.edit(L0, "  - d/t.py::gone\n", "");
    let expected = "\
Coverage lost
  node ID d/t.py::gone

Waivers removed
  d/t.py::x on all: https://nvbugs/1
    no pre-merge stage runs it, so this change's CI proves nothing about it; it is in qa/nightly.txt

Bugs of the removed waivers
  https://nvbugs/1 has no waiver left

List lines
  left lists/test-db/l0_h100.yml (pre-merge)
    d/t.py::gone

Changed values
  max_batch_size: 128 -> 64 at configs/foo.yaml:6, for generation
    1 test: foo
";
    for paths in [".", "", "configs lists"] {
        assert_eq!(folder.tcc(&format!("diff {paths} --base HEAD")).succeeds().stdout, expected);
    }
    folder.tcc("diff lists/waives.txt --base HEAD").says("Waivers removed").omits("pre-merge");
}

#[test]
fn lines_change_their_stage_timeout_and_condition() {
    let folder = by_hand();
    folder.edit(L0, "  - d/t.py::z\n", "").append(L0, "  - d/t.py::z\n").edit(L0, "(30)", "(45)");
    folder.edit(L0, "*h100*", "*h200*").append("lists/qa/nightly.txt", "d/t.py::new[`<b>@all]\n");
    folder
        .tcc("diff --base HEAD")
        .says("pre-merge -> post-merge\n    d/t.py::z: no pre-merge stage runs it now\n")
        .says("post-merge, TIMEOUT (30) -> post-merge, TIMEOUT (45)\n    d/t.py::late\n")
        .says("\"*h100*\" -> pre-merge, wildcards.gpu = \"*h200*\"\n    d/t.py::gone\n")
        .omits("Coverage");
    folder.tcc("diff --base HEAD --format markdown").says("  - `` d/t.py::new[`<b>@all] ``\n");
    assert_eq!(
        changes(&folder, ".")["list_lines"][0],
        json!({
            "list": "lists/qa/nightly.txt",
            "old": null,
            "new": { "stage": "QA", "settings": [] },
            "lines": [{ "node_id": "d/t.py::new[`<b>@all]", "place": "lists/qa/nightly.txt:3", "loses_pre_merge": false }],
        })
    );
}

#[test]
fn layout_and_comments_are_no_change() {
    let folder = by_hand();
    folder.write("configs/foo.yaml", format!("# Why.\n{CONFIG}").replace('\n', "\r\n"));
    folder.edit(L0, "d/t.py::late TIMEOUT (30)", "\"d/t.py::late TIMEOUT(30)\" # Slow.");
    folder.git("mv lists/qa/nightly.txt lists/qa/weekly.txt");
    folder.tcc("diff --base HEAD").succeeds().says("No config, list line or waiver changes");
}

#[test]
fn coverage_goes_with_the_last_config_or_the_last_unwaived_line() {
    let folder = by_hand();
    folder.write("configs/ucx.yaml", CONFIG.replace("NIXL", "UCX")).commit();
    folder.remove("configs/ucx.yaml").remove("configs/foo.yaml").write("configs/bar.yaml", CONFIG);
    folder.append("lists/waives.txt", "d/t.py::y SKIP (a)\nfull:B200/d/t.py::z SKIP (b)\n");
    let found = changes(&folder, ".");
    assert_eq!(
        found["coverage_lost"],
        json!([
            { "kind": "transceiver", "value": "UCX", "tests": ["ucx"] },
            { "kind": "node ID", "value": "d/t.py::y", "tests": [] },
        ])
    );
    assert_eq!(found["renamed"], json!([{ "old": "configs/foo.yaml", "new": "configs/bar.yaml" }]));
    assert_eq!(found["removed"], json!(["ucx"]));
}

#[test]
fn a_file_that_cannot_be_read_is_counted_and_not_called_gone() {
    let folder = by_hand();
    folder.append("configs/foo.yaml", "  oops: [\n").append(L0, "  - [\n");
    folder.write("configs/slip.yaml", format!("{CONFIG}  max_bach_size: 1\n"));
    let found = changes(&folder, ".");
    assert_eq!(Vec::from_iter(found.as_object().unwrap().keys()), ["notes", "added", "new_tests"]);
    assert_eq!(found["added"], json!(["slip"]));
    assert!(found["notes"][0].as_str().unwrap().contains("2 files that could not be read"));
    for command in ["list", "show slip", "report -o report.html"] {
        folder.tcc(command).succeeds().says("2 files could not be read");
    }
}

#[test]
fn adopting_files_changes_nothing() {
    for waives in ["", "waives_file = \"../lists/waives.txt\""] {
        let folder = by_hand();
        let as_built = CONFIG.replace("servers:\n", "servers:\n  num_instances: 1\n");
        folder.write("configs/foo.yaml", as_built + "hostname: localhost\nbackend: pytorch\n");
        folder.write("configs/stays.yaml", CONFIG.replace("Acme/Foo", "Acme/Bar")).commit();
        let spec = format!(
            "project {{ configs_dir = \"../configs\", lists_dir = \"../lists\"\n{waives}\n}}
             model foo {{ path = \"Acme/Foo\", quant = \"fp8\" }}
             list qa {{ file = \"qa/nightly.txt\" }}
             test other_name {{
               model = foo, file = \"foo.yaml\"
               node_id = \"d/t.py::y\", lists = [qa], timeout_minutes = 90
               workers.cache_transceiver_config.backend = \"NIXL\"
               generation.max_batch_size = 128
             }}"
        );
        folder.write("specs/main.tcc", spec).tcc("build --force").succeeds();
        assert!(folder.read("lists/qa/nightly.txt").contains("# tcc"));
        for paths in ["", "."] {
            assert_eq!(changes(&folder, paths), json!({}), "{paths} {waives}");
        }
        folder.edit("specs/main.tcc", "128", "64").edit("specs/main.tcc", "90", "20");
        folder.tcc("build").succeeds();
        folder.tcc("diff --base HEAD").says("128 -> 64 at specs/main.tcc:").says("TIMEOUT (20)");
    }
}

#[test]
fn an_import_changes_nothing() {
    let folder = by_hand();
    folder.write("specs/project.tcc", "project { configs_dir = \"../configs\" }\n");
    folder.tcc("import configs --into specs").succeeds();
    assert_eq!(changes(&folder, "."), json!({}));
    folder.tcc("build").succeeds();
    for paths in ["", "."] {
        assert_eq!(changes(&folder, paths), json!({}), "{paths}");
    }
}

#[test]
fn the_base_is_where_the_branch_began() {
    let folder = Folder::with_spec("test a { use base }");
    folder.commit().git("branch topic");
    folder.write("specs/b.tcc", "test b { use base }\n").commit().git("checkout -q topic");
    assert_eq!(folder.tcc("diff --base main --format json").json()["removed"], json!([]));
}

#[test]
fn list_show_and_report_need_no_specs() {
    let folder = by_hand();
    let test = &folder.tcc("list . --format json").succeeds().json()["tests"][0];
    assert_eq!(
        json!([test["name"], test["model"], test["file"], test["hand_written"]]),
        json!(["foo", "Acme/Foo", "configs/foo.yaml", true])
    );
    for test in ["configs/foo.yaml", "foo", "foo configs"] {
        folder
            .tcc(&format!("show {test}"))
            .succeeds()
            .says("max_batch_size = 128")
            .says("foo.yaml:6");
    }
    folder.tcc("report . -o report.html").succeeds();
    for part in ["Acme", "nightly.txt", "t.py::x <span>on all"] {
        assert!(folder.read("report.html").contains(part), "{part}");
    }
    Folder::new().tcc("list").exits(2).says("found no");
}

#[test]
fn equal_stems_go_by_their_paths() {
    let folder = by_hand();
    folder.write("more/foo.yaml", CONFIG.replace("128", "7"));
    folder.tcc("list").says("\nconfigs/foo.yaml ").says("\nmore/foo.yaml ");
    folder.tcc("show foo").exits(2).says("`configs/foo.yaml` or `more/foo.yaml`");
    assert_eq!(changes(&folder, ".")["added"], json!(["more/foo.yaml"]));
}
