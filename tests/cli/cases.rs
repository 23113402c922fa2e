//! The small inputs under `tests/cases/`, each with its stated result. The results are model-labelled.

use std::path::{Path, PathBuf};

use crate::support::{Folder, repository};

fn group(kind: &str) -> Vec<PathBuf> {
    let cases: Vec<_> = repository()
        .join("tests/cases")
        .join(kind)
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(!cases.is_empty());
    cases
}

fn cases(kind: &str) -> impl Iterator<Item = (PathBuf, Folder)> {
    group(kind).into_iter().map(|case| {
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

/// Judges a case that has `input/`, `expect.txt` and perhaps `fixed/`.
///
/// The first line of `expect.txt` is `clean`, `no-error`, or a level and rules such as `error a|b`.
/// The level may be `any`, the rules `*`, and `clean|` in front allows no finding at all. A warning
/// must come without errors. The second line holds arguments for `tcc check`.
fn judge(case: &Path) {
    let expectation = std::fs::read_to_string(case.join("expect.txt")).unwrap();
    let mut lines = expectation.lines();
    let (expected, arguments) = (lines.next().unwrap(), lines.next().unwrap());
    let wanted = expected.strip_prefix("clean|").unwrap_or(expected);
    let (level, rules) = wanted.split_once(' ').unwrap_or((wanted, ""));
    let is_wanted = |finding: &String| {
        let (its_level, its_rule) = finding.split_once(' ').unwrap();
        ["any", its_level].contains(&level)
            && (rules == "*" || rules.split('|').any(|rule| rule == its_rule))
    };
    let findings_in = |part: &str| {
        let folder = Folder::new();
        folder.git("init -q");
        folder.copy(&case.join(part), "input").findings(&format!("input {arguments}"))
    };
    let found = findings_in("input");
    let has_errors = found.iter().any(|finding| finding.starts_with("error "));
    let is_met = match expected {
        "no-error" => !has_errors,
        _ if found.is_empty() => expected.starts_with("clean"),
        _ => found.iter().any(is_wanted) && !(level == "warning" && has_errors),
    };
    assert!(is_met, "{}: expected {expected}, found {found:?}", case.display());
    if case.join("fixed").exists() {
        let left = findings_in("fixed");
        assert!(!left.iter().any(is_wanted), "{}: fixed/ has {left:?}", case.display());
    }
}

#[test]
fn mistakes_draw_their_findings() {
    group("mistakes").iter().for_each(|case| judge(case));
}

#[test]
fn tcc_agrees_with_the_engine() {
    group("engine").iter().for_each(|case| judge(case));
}

#[test]
fn only_what_is_ours_is_read() {
    group("reading").iter().for_each(|case| judge(case));
}

#[test]
fn every_layout_is_checked() {
    group("layouts").iter().for_each(|case| judge(case));
}

#[test]
fn the_python_is_held_to_lists_and_configs() {
    group("python").iter().for_each(|case| judge(case));
}

#[test]
fn no_error_is_false_and_no_fault_is_passed_over() {
    group("trust").iter().for_each(|case| judge(case));
}

#[test]
fn every_listed_case_is_held_to_its_machines() {
    group("runs").iter().for_each(|case| judge(case));
}
