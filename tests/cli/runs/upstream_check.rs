//! What fails upstream's own list check is a finding.

use super::{CLEAN, LISTS};
use crate::support::Folder;
use crate::support::pytest::DEFS;

const WAIVED: [(&str, &str); 2] = [
    ("qa/nightly.txt", "a/test_x.py::test_a\n"),
    ("waives.txt", "a/test_x.py::test_a SKIP (https://nvbugs/1)\n"),
];

/// The findings after one edit of lists that had none.
#[track_caller]
fn findings_after(lists: &[(&str, &str)], list: &str, old: &str, new: &str) -> Vec<String> {
    let folder = Folder::new();
    folder.write(&format!("{DEFS}/a/test_x.py"), "def test_a():\n    pass\n");
    for (name, text) in lists {
        folder.write(&format!("{LISTS}/{name}"), text);
    }
    assert_eq!(folder.findings("."), CLEAN);
    folder.edit(&format!("{LISTS}/{list}"), old, new).findings(".")
}

#[test]
fn a_waived_qa_line_may_not_end_in_a_comment() {
    let found = findings_after(&WAIVED, "qa/nightly.txt", "\n", " # asked for by QA\n");
    assert_eq!(found.len(), 1, "{found:?}");
}

#[test]
fn the_waivers_may_hold_no_comment_line() {
    let found = findings_after(&WAIVED, "waives.txt", "a/", "# Known failures.\na/");
    assert_eq!(found.len(), 1, "{found:?}");
}

#[test]
fn a_qa_list_of_cases_is_held_to_the_python() {
    let lists = [("qa/nightly.yml", "tests:\n- case: a/test_x.py::test_a\n")];
    let found = findings_after(&lists, "qa/nightly.yml", "test_a", "test_ab");
    assert_eq!(found, ["error unknown_test"]);
}

#[test]
fn the_shape_of_lists_and_waivers_is_held_to_what_the_check_takes() {
    let block =
        |context: &str| format!("{context}:\n- condition: {{}}\n  tests:\n  - test_x.py::test_a\n");
    let sound = format!("version: 0.0.1\n{}", block("l0_a"));
    for (file, text) in [
        ("test-db/l0_a.yml", sound.replace("0.0.1", "0.0.2")),
        ("test-db/l0_a.yml", block("l0_a")),
        ("test-db/l0_a.yml", format!("{sound}- condition: {{}}\n  tests:\n")),
        ("test-db/l0_b.yml", format!("{sound}{}", block("l0_b"))),
        ("waives.txt", "test_x.py::test_a XFAIL (https://nvbugs/1)\n".into()),
    ] {
        let folder = Folder::new();
        folder.write("tests/integration/defs/test_x.py", "def test_a(): ...\n");
        assert_eq!(folder.write(&format!("{LISTS}/test-db/l0_a.yml"), &sound).findings("."), CLEAN);
        folder.write(&format!("{LISTS}/{file}"), &text);
        assert_eq!(folder.findings("."), ["warning list_check_fails"], "{text}");
    }
}
