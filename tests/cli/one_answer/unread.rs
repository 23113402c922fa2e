//! No command says something untrue of a list that it could not read whole.

use super::{DGX_B200, ID, WAIVES, listed, loses_coverage};

const CAVEAT: &str = "What runs is not known for sure";

fn in_conflict(line: &str) -> String {
    format!("<<<<<<< ours\n{line}\n=======\n>>>>>>> theirs\n")
}

#[test]
fn a_malformed_waiver_leaves_its_test_in_doubt() {
    let folder = listed("", ID, "");
    folder.write(WAIVES, format!("{ID} SKIP https://nvbugs/2\n"));
    folder.tcc("diff . --base HEAD").succeeds().says(CAVEAT).says(WAIVES);
    folder.tcc(&format!("show {ID}")).says("runs, unless").says("waives.txt:1").says(CAVEAT);
}

#[test]
fn waivers_in_conflict_neither_stop_a_test_nor_let_it_run() {
    let folder = listed("", ID, "");
    folder.write(WAIVES, in_conflict(&format!("{ID} SKIP (r)")));
    assert!(!loses_coverage(&folder));
    folder.tcc(&format!("show {ID}")).says("runs, unless waived");
    for command in ["diff . --base HEAD", "list .", "report . -o page.html"] {
        folder.tcc(command).says(CAVEAT);
    }
    assert!(folder.read("page.html").contains(CAVEAT));
}

#[test]
fn nothing_is_guessed_past_an_unreadable_list() {
    for damage in [" x: [\n".to_owned(), in_conflict("  - test_x.py::test_b")] {
        let folder = listed("", ID, &format!("{ID} SKIP (r)\n"));
        folder.append(DGX_B200, &damage);
        assert_eq!(folder.findings("."), ["error syntax_error"], "{damage}");
        folder.tcc(&format!("show {ID}")).says(CAVEAT).omits("no stage runs it");
        folder.tcc(&format!("waive {ID} --bug 1")).exits(2).says(CAVEAT);
        folder.tcc(&format!("unwaive {ID}")).succeeds().says(CAVEAT).omits("no pre-merge");
        folder.tcc("diff . --base HEAD").says("Coverage is not compared").omits("pre-merge");
    }
}
