//! The small inputs under `tests/cases/`, each with its stated result. The results are model-labelled.

use std::path::PathBuf;

use crate::support::{Folder, repository};

fn cases(kind: &str) -> impl Iterator<Item = (PathBuf, Folder)> {
    let cases: Vec<_> = repository()
        .join("tests/cases")
        .join(kind)
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(!cases.is_empty());
    cases.into_iter().map(|case| {
        let folder = Folder::new();
        folder.copy(&case, ".");
        (case, folder)
    })
}

#[test]
fn specs_build_to_their_expected_configs() {
    for (case, folder) in cases("language") {
        folder.tcc("build specs").succeeds();
        let expected: serde_json::Value =
            serde_json::from_str(&folder.read("expected.json")).unwrap();
        assert_eq!(folder.load_yaml("generated/test_configs"), expected, "{}", case.display());
    }
}

#[test]
fn refused_specs_show_the_marked_line() {
    for (_, folder) in cases("refused") {
        let spec = folder.read("specs/main.tcc");
        folder
            .tcc("build specs")
            .exits(1)
            .says(spec.lines().find(|line| line.ends_with("# <- here")).unwrap())
            .says("1 error");
        assert!(!folder.path("generated").exists());
    }
}

#[test]
fn mistakes_draw_their_findings() {
    for (case, folder) in cases("mistakes") {
        let expectation = folder.read("expect.txt");
        let mut lines = expectation.lines();
        let (expected, arguments) = (lines.next().unwrap(), lines.next().unwrap());
        let found = folder.findings(&format!("input {arguments}"));
        let is_met = match expected.split_once(' ') {
            Some((level, rules)) => {
                rules.split('|').any(|rule| found.contains(&format!("{level} {rule}")))
            }
            None => found.is_empty(),
        };
        assert!(is_met, "{}: expected {expected}, found {found:?}", case.display());
    }
}
