//! What earlier releases wrote and offered keeps working. Nothing under `tests/released/` ever changes.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use crate::support::{Folder, repository};

fn folders_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let folders: Vec<_> = paths.filter(|path| path.is_dir()).collect();
    assert!(!folders.is_empty(), "{} holds no folder", folder.display());
    folders
}

fn releases() -> Vec<PathBuf> {
    folders_in(&repository().join("tests/released"))
}

fn texts(list: &Json) -> impl Iterator<Item = &str> {
    list.as_array().unwrap().iter().map(|item| item.as_str().unwrap())
}

#[test]
fn stored_projects_are_no_drift_and_are_not_rewritten() {
    let projects: Vec<_> = releases().iter().flat_map(|release| folders_in(release)).collect();
    let folder = Folder::new();
    for (number, project) in projects.iter().enumerate() {
        folder.copy(project, &number.to_string());
    }
    folder.commit();
    for (number, project) in projects.iter().enumerate() {
        folder.tcc(&format!("build {number}/specs --check")).succeeds();
        folder.tcc(&format!("build {number}/specs")).succeeds();
        assert_eq!(folder.git("status --porcelain"), "", "{}", project.display());
    }
}

#[test]
fn stale_output_of_an_earlier_release_is_still_removed() {
    let folder = Folder::new();
    folder.copy(&repository().join("tests/released/aeaa788/named"), ".").commit();
    folder.edit("specs/main.tcc", "[1, 2]", "[2]");
    folder.edit("lists/qa/nightly.txt", " # asked for by QA", "").tcc("build").succeeds();
    assert!(!folder.path("configs/ctxtp1_gentp1.yaml").exists());
    assert!(!folder.read("lists/test-db/l0_dgx_h100.yml").contains("[t1]"));
}

#[test]
fn a_stored_report_is_replaced() {
    let folder = Folder::with_spec("test newer_than_the_page { use base }");
    for release in releases() {
        folder.write("page", std::fs::read(release.join("report.html")).unwrap());
        folder.tcc("report -o page").succeeds();
        assert!(folder.read("page").contains("newer_than_the_page"));
    }
}

#[test]
fn commands_flags_and_rule_names_remain() {
    let folder = Folder::new();
    for release in releases() {
        let surface = std::fs::read(release.join("surface.json")).unwrap();
        let surface: Json = serde_json::from_slice(&surface).unwrap();
        for (command, flags) in surface["flags"].as_object().unwrap() {
            let help = folder.tcc_with(&[command, "--help"]).succeeds().stdout;
            let words: Vec<_> = help.split(|c: char| !c.is_ascii_lowercase() && c != '-').collect();
            for flag in texts(flags) {
                assert!(words.contains(&flag), "{command} lost {flag}");
            }
        }
        for rule in texts(&surface["rules"]) {
            folder.tcc_with(&["explain", rule]).succeeds();
        }
    }
}

#[test]
fn json_fields_remain() {
    let folder = Folder::with_spec("test a { use base }");
    folder.commit().edit(
        "specs/main.tcc",
        " }",
        ", generation.cuda_graph_config.batch_sizes = [2, 1] }",
    );
    let promises = [
        (
            "check",
            "errors warnings tests files passed_over fixed",
            "findings",
            "rule level message file line column related notes help fixable tests",
        ),
        ("build", "findings errors warnings tests written", "changes", "file state"),
        (
            "list",
            "",
            "tests",
            "name model format topology gpu_count gpus node_ids file lists waivers",
        ),
        (
            "diff --base HEAD",
            "base notes outputs_changed added removed renamed tests waivers_added waivers_removed \
             coverage_lost coverage_gained gpu_hours",
            "values",
            "",
        ),
    ];
    for (command, fields, list, fields_of_an_item) in promises {
        let printed = folder.tcc(&format!("{command} --format json")).succeeds().json();
        for (object, fields) in [(&printed, fields), (&printed[list][0], fields_of_an_item)] {
            assert!(object.is_object(), "{command} printed no {list}");
            for field in fields.split_whitespace() {
                assert!(object.get(field).is_some(), "{command} lost {field}");
            }
        }
    }
}
