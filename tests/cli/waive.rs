//! `tcc waive` and `tcc unwaive`.

use crate::support::Folder;

const WAIVES: &str = "a.py::a SKIP (https://nvbugs/7)  # a note\r\nz.py::z SKIP (slow)";

#[test]
fn a_test_is_waived_by_name_and_unwaived_without_a_trace() {
    let folder = Folder::with_shipped_specs();
    folder
        .write("specs/waives.txt", WAIVES)
        .tcc("waive qwen3_32b_fp8_stress --on H100,B200 --bug 7")
        .succeeds()
        .says("added 2 waivers");
    let text = folder.read("specs/waives.txt");
    assert!(
        text.lines().is_sorted()
            && text.contains("\r\nfull:B200/disaggregated/test_disaggregated.py::"),
        "{text}"
    );
    folder.tcc("build specs").succeeds().omits("warning[");
    folder
        .tcc("waive qwen3_32b_fp8_stress --on B200 --reason again")
        .says("already waived")
        .says("does not name again");
    folder.tcc("waive qwen3_32b_fp8_stress --on B200 --bug 7").omits("warning");
    folder
        .tcc("unwaive qwen3_32b_fp8_stress --on B200")
        .succeeds()
        .says("no pre-merge stage runs it")
        .says("still waived on H100")
        .says("  a.py::a SKIP");
    folder.tcc("unwaive qwen3_32b_fp8_stress").succeeds();
    assert_eq!(folder.read("specs/waives.txt"), WAIVES);
    folder
        .tcc("waive gpt_oss_120b_harmony --on B200 --reason flaky")
        .says("does not cover `DGX_B200`");
    folder.tcc("unwaive gpt_oss_120b_harmony").says("(pre-merge)").omits("no pre-merge");
}

#[test]
fn any_listed_id_is_waived_without_specs() {
    let folder = Folder::new();
    folder.write("lists/waives.txt", WAIVES).write("lists/qa/a.txt", "m.py::m[x] TIMEOUT (5)\n");
    let run = |command: &[&str]| {
        folder.tcc_with(
            &[command, &["--waives-file", "lists/waives.txt", "--lists-dir", "lists"]].concat(),
        )
    };
    run(&["waive", "m.py::m[y]", "--bug", "7"]).exits(2).says("did you mean m.py::m[x]?");
    for reason in ["a #b", "a (b)", "${x}", "a\nb", "was XFAIL"] {
        run(&["waive", "m.py::m[x]", "--reason", reason]).exits(2).says("cannot carry");
    }
    assert_eq!(folder.read("lists/waives.txt"), WAIVES);
    run(&["waive", "m.py::m[x]", "--bug", "https://nvbugspro.nvidia.com/bug/7"]).succeeds();
    run(&["unwaive", "--bug", "https://nvbugs/7"]).succeeds().says("removed 2 waivers");
    assert_eq!(folder.read("lists/waives.txt"), "z.py::z SKIP (slow)");
}

#[test]
fn renaming_a_waived_test_fails_the_build_and_offers_the_new_id() {
    let folder = Folder::with_shipped_specs();
    folder.tcc("waive qwen3_5_4b_fp8_stress --bug 7").succeeds();
    folder.tcc("build specs").succeeds();
    folder.edit("specs/stress.tcc", "qwen3_5_4b_fp8_stress", "qwen3_5_4b_stress");
    folder
        .tcc("build specs")
        .exits(1)
        .says("error[waiver_stale]")
        .says("conc512-qwen3_5_4b_stress]; else remove");
    folder.tcc("unwaive qwen3_5_4b_fp8_stress").exits(2).says("conc512-qwen3_5_4b_fp8_stress]?");
}

#[test]
fn renaming_the_function_of_a_waived_test_fails_the_build() {
    let folder = Folder::with_shipped_specs();
    folder.tcc("waive qwen3_5_4b_fp8_stress --bug 7").succeeds();
    folder.tcc("build specs").succeeds();
    folder.edit("specs/stress.tcc", "::test_disaggregated_stress_test", "::test_stress");
    folder.tcc("build specs").exits(1).says("error[waiver_stale]");
}
