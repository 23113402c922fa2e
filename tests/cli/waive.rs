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
        .says("write `full:DGX_B200/`");
    folder.tcc("unwaive gpt_oss_120b_harmony").says("(pre-merge,").omits("no pre-merge");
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

fn with_waivers(text: &str) -> Folder {
    let folder = Folder::with_spec(
        "list qa { file = \"qa/n.txt\" }\ntest m { use base, node_id = \"m.py::m\", lists = [qa] }",
    );
    folder.write("specs/waives.txt", text);
    folder
}

#[test]
fn a_file_in_conflict_or_of_another_kind_is_refused() {
    let conflict = "<<<<<<< HEAD\nm.py::m SKIP (x)\n=======\nm.py::m SKIP (y)\n>>>>>>> o\n";
    for (text, complaint) in [
        (format!("\u{feff}{conflict}"), "waives.txt:1: this is a marker of a merge conflict"),
        ("m.py::m SKIP (x)\r\n>>>>>>> o\r\n".into(), "waives.txt:2: this is a marker"),
        (
            "# QA\na.py::a\nb.py::b TIMEOUT (5)\nm.py::m SKIP (x)\n".into(),
            "waives.txt:2: this is no waiver",
        ),
        ("numpy==2\n".into(), "waives.txt:1: this is no waiver"),
    ] {
        let folder = with_waivers(&text);
        for command in ["waive m --on B200 --bug 1", "unwaive m"] {
            folder.tcc(command).exits(2).says(complaint);
            assert_eq!(folder.read("specs/waives.txt"), text);
        }
    }
    with_waivers("a.py::a SKIP no brackets\n").tcc("waive m --bug 1").succeeds();
}

#[test]
fn a_line_that_cites_two_bugs_goes_with_the_second() {
    let folder = with_waivers("m.py::m SKIP (https://nvbugs/12,https://nvbugs/99)  # ask Kim\r\n");
    folder.tcc("unwaive --bug 12").succeeds().says("another bug still needs").omits("qa/n.txt");
    assert_eq!(folder.read("specs/waives.txt"), "m.py::m SKIP (https://nvbugs/99)  # ask Kim\r\n");
    folder.tcc("unwaive m --bug 99").succeeds().says("# ask Kim").says("removed 1 waiver");
    assert_eq!(folder.read("specs/waives.txt"), "");
    for rest in ["(https://nvbugs/99)", "# also https://nvbugs/99"] {
        with_waivers(&format!("m.py::m SKIP (https://nvbugs/12) {rest}\n"))
            .tcc("unwaive --bug 12")
            .exits(2)
            .says("waives.txt:1: another bug is cited");
    }
}

#[test]
fn a_new_waiver_does_not_come_between_a_comment_and_its_line() {
    let (first, rest) = ("a.py::a SKIP (x)\n", "# about z\nz.py::z SKIP (x)\n");
    let folder = with_waivers(&[first, rest].concat());
    folder.tcc("waive m --reason x").succeeds();
    assert_eq!(folder.read("specs/waives.txt"), [first, "m.py::m SKIP (x)\n", rest].concat());
}

fn with_a_sweep() -> Folder {
    let folder = Folder::with_spec(
        "list qa { file = \"qa/n.txt\" }\n\
         suite s { use base, function = \"t.py::t\", lists = [qa] }\n\
         for n in [1, 2, 10] { test \"sweep{n}\": s { } }\n\
         test sweep_unlisted: s { lists = [] }\n\
         test other: s { }\n",
    );
    folder.write("generated/test_lists/qa/hand.txt", "h.py::h[a-1]\nh.py::h[a]\nh.py::h[*]\n");
    folder
}

#[test]
fn a_pattern_waives_and_unwaives_the_tests_that_it_names() {
    let folder = with_a_sweep();
    folder.tcc("waive sweep1 --bug 1").succeeds().omits("matches");
    folder
        .tcc("waive sweep* --bug 1")
        .succeeds()
        .says("`sweep*` matches 3 listed tests:\n  sweep1\n  sweep2\n  sweep10\n")
        .says("passed over sweep_unlisted, which no list names")
        .says("already waived: t.py::t[sweep1]")
        .says("added 2 waivers");
    folder.tcc("build").succeeds();
    folder.tcc("unwaive sweep?").says("`sweep?` matches 2 waived tests:\n  sweep1\n  sweep2\n-");
    assert_eq!(folder.read("specs/waives.txt"), "t.py::t[sweep10] SKIP (https://nvbugs/1)\n");
}

#[test]
fn a_pattern_matches_node_ids_with_their_brackets_as_text() {
    let folder = with_a_sweep();
    folder.tcc("waive h.py::h[*] --reason x").succeeds().omits("matches").says("added 1 waiver");
    folder.tcc("waive *[a*] --on B200 --reason x").says(":\n  h.py::h[a-1]\n  h.py::h[a]\n+");
    folder.tcc("waive t.py::t[o*] --reason x").says("1 listed test:\n  other\n");
    folder.append("specs/waives.txt", "z.py::gone[a] SKIP (x)\n");
    folder.tcc("unwaive *[a] --on all").succeeds().says("1 waived test:\n  z.py::gone[a]\n");
    folder.tcc("unwaive *").succeeds().says("removed 4 waivers");
}

#[test]
fn a_pattern_that_matches_nothing_is_an_error() {
    let folder = with_a_sweep();
    folder.tcc("waive other --on B200 --bug 1").succeeds();
    let before = folder.read("specs/waives.txt");
    for (command, complaint) in [
        ("waive nothing* --bug 1", "`nothing*` matches no test\n"),
        ("waive a-* --bug 1", "a whole name or node ID, as `*a-*` does"),
        ("waive *unlisted --bug 1", "matches only sweep_unlisted, which no list names"),
        ("unwaive nothing*", "matches `nothing*`\n"),
        ("unwaive sweep?", "only what is not waived: sweep1 and sweep2"),
        ("unwaive o* --on H100", "the tests are waived on B200"),
    ] {
        folder.tcc(command).exits(2).says(complaint);
    }
    assert_eq!(folder.read("specs/waives.txt"), before);
}
