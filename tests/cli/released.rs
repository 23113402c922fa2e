//! What earlier releases wrote and offered keeps working. Nothing under `tests/released/` ever changes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use crate::support::{Folder, files_under, repository};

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

/// Each file's lines, less tcc's stamps and its Python module.
fn substance(project: &Path) -> BTreeMap<String, Vec<String>> {
    let without_stamp = |line: &str| match line.rsplit_once(" # tcc") {
        _ if line.starts_with('#') && line.contains(" tcc") => None,
        Some((line, name)) if !name.contains(' ') => Some(line.to_owned()),
        _ => Some(line.to_owned()),
    };
    let files = files_under(project).into_iter().filter(|(path, _)| !path.ends_with("params.py"));
    let lines =
        |bytes| String::from_utf8(bytes).unwrap().lines().filter_map(without_stamp).collect();
    files.map(|(path, bytes)| (path, lines(bytes))).collect()
}

#[test]
fn one_build_upgrades_a_stored_project_and_changes_only_stamps_and_the_module() {
    let projects: Vec<_> = releases().iter().flat_map(|release| folders_in(release)).collect();
    let folder = Folder::new();
    for (number, project) in projects.iter().enumerate() {
        folder.copy(project, &number.to_string());
    }
    folder.commit();
    for (number, project) in projects.iter().enumerate() {
        folder.tcc(&format!("build {number}/specs")).succeeds();
        folder.tcc(&format!("build {number}/specs --check")).succeeds();
        assert_eq!(substance(&folder.path(&number.to_string())), substance(project));
    }
    for (path, bytes) in folder.files(".").into_iter().filter(|(path, _)| !path.ends_with(".yml")) {
        let is_outdated = |line: &&str| {
            line.contains(" # tcc") || line.starts_with("# Generated") && !line.contains(" as ")
        };
        assert_eq!(String::from_utf8(bytes).unwrap().lines().find(is_outdated), None, "{path}");
    }
}

#[test]
fn an_upgraded_checkout_runs_the_same_tests() {
    let [before, after] = [(); 2].map(|()| Folder::new());
    for folder in [&before, &after] {
        folder.copy(&repository().join("tests/released/de5f8c7/adopted"), ".");
    }
    after.tcc("build").succeeds();
    after.runs_the_same_tests_as(&before, "8 B200 10.0");
}

#[test]
fn stale_lines_of_format_2_are_still_removed() {
    let folder = Folder::new();
    folder.copy(&repository().join("tests/released/de5f8c7/named"), ".").commit();
    folder.edit("specs/main.tcc", "test wide", "test broad").tcc("build").succeeds();
    let lines = folder.read("lists/qa/nightly.txt");
    assert!(["[broad]", "test_by_hand", "asked for by QA"].iter().all(|it| lines.contains(it)));
    assert!(!lines.contains("[wide]"));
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
    let stored = repository().join("tests/released/de5f8c7/report.html");
    folder.write("page", std::fs::read(stored).unwrap()).tcc("report -o page").succeeds();
    assert!(folder.read("page").contains("newer_than_the_page"));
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
