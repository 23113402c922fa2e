//! Each command finds the checkout, and knows when it has all the lists.

use super::{ID, WAIVES, listed};
use crate::support::{Folder, Run, TCC};

const STALE: [&str; 1] = ["error waiver_stale"];
const NONE: [&str; 0] = [];

/// The Python has the test `test_b`, and no list does.
fn with_a_stale_waiver() -> Folder {
    let folder = listed("def test_b(): ...", ID, "");
    folder.write(WAIVES, "test_x.py::test_b SKIP (https://nvbugs/2)\n");
    folder
}

#[test]
fn a_run_over_all_of_test_lists_finds_stale_waivers() {
    let folder = with_a_stale_waiver();
    for paths in [".", "test_lists", ". --base HEAD"] {
        assert_eq!(folder.findings(paths), STALE, "{paths}");
    }
    assert_eq!(folder.findings(&format!("{WAIVES} test_lists/test-db")), NONE);
    assert_eq!(folder.commit().findings(". --base HEAD"), NONE);
    assert_eq!(folder.remove("defs").findings("."), NONE);
}

#[test]
fn a_list_that_is_ignored_hidden_or_not_understood_makes_no_waiver_stale() {
    let folder = with_a_stale_waiver();
    folder.write("test_lists/qa/n.txt", "test_x.py::test_b\n").commit();
    assert_eq!(folder.write(".gitignore", "qa/\n").findings("."), NONE);
    folder.git("sparse-checkout set defs test_lists/test-db");
    assert!(!folder.path("test_lists/qa").exists());
    assert_eq!(folder.findings("."), NONE);

    let folder = with_a_stale_waiver();
    folder.write("test_lists/qa/n.yml", "jobs:\n  nightly: {run: [test_x.py::test_b]}\n");
    assert_eq!(folder.findings("."), ["warning unrecognised_file"]);
}

#[test]
fn waive_and_unwaive_need_no_flag_anywhere_in_a_checkout() {
    let folder = Folder::with_checkout();
    folder.write("docs/specs/api.md", "").commit();
    let id = "disaggregated/test_disaggregated.py::test_disaggregated_overlap[pp1]";
    for here in [".", "tests", "tests/integration/defs/disaggregated", "docs"] {
        let tcc = |arguments: &[&str]| {
            Run::of(folder.command(TCC).current_dir(folder.path(here)).args(arguments)).succeeds()
        };
        tcc(&["waive", id, "--bug", "9"]);
        assert_eq!(folder.git("status --porcelain"), format!(" M tests/integration/{WAIVES}\n"));
        tcc(&["unwaive", id]);
        assert_eq!(folder.git("status --porcelain"), "");
    }
    Folder::new().tcc("waive a --bug 1").exits(2).says("--waives-file");
}

#[test]
fn a_project_that_shares_the_lists_shares_their_waivers() {
    let folder = listed("@pytest.mark.skip", ID, "");
    folder.write("specs/project.tcc", "project { lists_dir = '../test_lists' }\n");
    folder.tcc(&format!("waive {ID} --bug 1")).succeeds().says(WAIVES);
    folder.tcc(&format!("unwaive {ID}")).succeeds().says("skipped by skip");
}
