//! `diff` and `show` know what the Python sets and skips.

use super::is_said_to_run;
use crate::support::pytest::DEFS;
use crate::support::{Folder, repository};

/// The sound form of one of the cases.
fn checkout(case: &str) -> Folder {
    let folder = Folder::new();
    folder.copy(&repository().join("tests/cases/runs").join(case).join("fixed"), ".").commit();
    folder
}

#[test]
fn diff_tells_of_a_changed_parameter() {
    checkout("python_workload_does_not_fit")
        .edit(
            &format!("{DEFS}/disaggregated/test_disaggregated.py"),
            "accuracy_threshold=0.75",
            "accuracy_threshold=0.25",
        )
        .tcc("diff . --base HEAD")
        .succeeds()
        .says("accuracy_threshold")
        .says("0.75")
        .says("0.25");
}

#[test]
fn show_knows_of_a_skip_on_a_parameter() {
    const TEST: &str = "DGX_B200-2_GPUs-PyTorch-1/accuracy/test_scores.py::TestFoo::test_score";
    let folder = checkout("llm_keyword_is_wrong");
    folder.edit(
        &format!("{DEFS}/accuracy/test_scores.py"),
        "        cache = ",
        "        if pp > 1:\n            pytest.skip('not yet')\n        cache = ",
    );
    assert!(!is_said_to_run(&folder, &format!("{TEST}[pp2] SKIPPED")));
    assert!(is_said_to_run(&folder, &format!("{TEST}[tp2]")));
}
