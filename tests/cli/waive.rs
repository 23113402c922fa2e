//! `tcc waive` and `tcc unwaive`.

use crate::support::pytest::DEFS;
use crate::support::{Folder, samples};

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
    run(&["waive", "m.py::m[y]", "--bug", "7"]).exits(2).says("did you mean `m.py::m[x]`?");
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
    folder.tcc("unwaive qwen3_5_4b_fp8_stress").succeeds().says("removed 1 waiver");
    folder.tcc("build specs").succeeds();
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

const SHARED: &str = "tests/integration/test_lists/waives.txt";
const NIGHTLY: &str = "tests/integration/test_lists/qa/n.txt";
const H100: &str = "DGX_H100-4_GPUs-PyTorch-1";

/// A checkout without specs or waivers, with a list of these IDs.
fn listing(ids: &[&str]) -> Folder {
    let folder = Folder::new();
    let lines: String = ids.iter().flat_map(|id| [id, "\n"]).collect();
    folder.write(NIGHTLY, lines).write(SHARED, "").write(&format!("{DEFS}/conftest.py"), "");
    folder
}

/// The waivers, each up to its marker.
fn waived(folder: &Folder) -> Vec<String> {
    folder.read(SHARED).lines().map(|it| it.split(" SKIP (").next().unwrap().into()).collect()
}

/// A report in which these cases failed, each given by its class and its name.
fn report(suite: &str, failures: &[(&str, &str)]) -> String {
    let case = |(class, name): &(&str, &str)| {
        format!("<testcase classname='{class}' name='{name}'><failure/></testcase>\n")
    };
    let cases: String = failures.iter().map(case).collect();
    format!("<testsuites><testsuite name='{suite}'>\n{cases}</testsuite></testsuites>\n")
}

#[test]
fn an_id_from_a_log_is_waived_on_the_platform_of_its_stage() {
    let (id, units) = ("d/t.py::TestA::test_a[x-1]", "unittest/u -k \"a b\"");
    let (on_h100, units_on_h100) =
        (format!("full:DGX_H100/{id}"), format!("full:DGX_H100/{units}"));
    for (text, expected) in [
        (format!("{H100}/{id}"), on_h100.as_str()),
        (format!("FAILED ../../{DEFS}/{H100}/{id} - ValueError: why? e.py::e[*]"), &on_h100),
        (format!("[10:00:00] {H100}/{id} <- ../base.py FAILED [ 50%]"), &on_h100),
        (format!("{H100}/test_a[x-1]"), &on_h100),
        (format!("{H100}/d/t.py::TestA::*"), &on_h100),
        (format!("{H100}/test_unittests.py::test_unittests_v2[{units}] FAILED"), &units_on_h100),
        (format!("full:sm90/{id} SKIP (x)"), &format!("full:sm90/{id}")),
        (format!("full:{H100}/{id}"), &format!("full:{H100}/{id}")),
        (format!("{DEFS}/{id}"), id),
        (format!("  - {units} TIMEOUT (5) # slow"), units),
        ("TestA::test_a[x-1]".into(), id),
        ("x-1".into(), id),
    ] {
        let folder = listing(&[id, "unittest/u", units]);
        folder.tcc_with(&["waive", &text, "--bug", "1"]).succeeds();
        assert_eq!(waived(&folder), [expected], "{text}");
        folder.tcc_with(&["unwaive", &text]).succeeds();
        assert_eq!(folder.read(SHARED), "", "{text}");
    }
}

#[test]
fn a_text_that_may_mean_more_or_another_test_waives_nothing() {
    let ids = ["d/t.py::TestA::test_a[x]", "d/t.py::TestA::test_b[x]", "t.py::c", "unittest/u"];
    let folder = listing(&ids);
    for (text, complaint) in [
        (
            "d/t.py::TestA::test_a",
            "is parametrized, so name one case, or all with 'd/t.py::TestA::test_a[*]'",
        ),
        ("B200/TestA", "is a class, so name one case, or all with 'full:B200/d/t.py::TestA::*'"),
        ("d/t.py", "is a file"),
        ("x", "several tests have a `x`"),
        ("other/t.py::c", "did you mean `t.py::c`?"),
        ("TestB::test_a[x]", "there is no test"),
        ("B200/t.py::TestA::test_a[x]", "there is no test"),
        ("unittest/u -k slow", "there is no test"),
        ("t.py::c d/t.py::TestA::test_a[x]", "there is no test"),
        ("unittest/u *", "matches no test"),
        ("", "is empty"),
    ] {
        folder.tcc_with(&["waive", "t.py::c", text, "--bug", "1"]).exits(2).says(complaint);
        assert_eq!(folder.read(SHARED), "", "{text}");
    }
}

#[test]
fn several_tests_are_waived_once_each() {
    let folder = listing(&["t.py::a", "t.py::b", "t.py::c"]);
    folder.write(SHARED, "full:sm90/t.py::c SKIP (https://nvbugs/1)\n");
    let log =
        format!("FAILED {H100}/t.py::a\r\n\r\nFAILED {H100}2/t.py::a\r\nERROR {H100}/t.py::c\r\n");
    folder
        .tcc_with(&["waive", &log, "B200/t.py::b", "t.py::b", "--bug", "1"])
        .says("already waived: full:sm90/t.py::c")
        .says("added 2 waivers");
    assert_eq!(waived(&folder), ["full:DGX_H100/t.py::a", "full:sm90/t.py::c", "t.py::b"]);

    folder
        .tcc(&format!("unwaive t.py::a {H100}/t.py::b"))
        .exits(2)
        .says("`t.py::b` is waived on all");
    folder.tcc(&format!("waive {H100}/t.py::a --on B200 --bug 1")).says("+full:B200/t.py::a");
    folder.tcc(&format!("unwaive {H100}/t.py::a b t.py::b")).says("removed 2 waivers");
    assert_eq!(waived(&folder), ["full:B200/t.py::a", "full:sm90/t.py::c"]);
}

/// Gives each ID the prefix that TensorRT-LLM's harness does.
const PREFIXING: &str = "\
import pytest

def pytest_addoption(parser):
    parser.addoption('--test-prefix')

@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if prefix := item.config.getoption('--test-prefix'):
        report.nodeid = f'{prefix}/{report.nodeid}'
    return report
";

const FAILING: &str = r#"
import pytest

@pytest.fixture
def broken():
    yield
    raise OSError

@pytest.mark.parametrize("n", ["fine", "1.5", "a/b.py", "c::d", "e f", "<&'\">", "[g]", "h*?"])
def test_a(n):
    assert n == "fine", "\x1b[31m\r"

def test_twice(broken):
    assert False

def test_skips():
    pytest.skip()

@pytest.mark.xfail
def test_excused():
    assert False

class TestOuter:
    def test_a(self):
        assert False

    class TestInner:
        def test_a(self, broken):
            pass

class TestHeir(TestOuter.TestInner):
    pass
"#;

#[test]
fn the_failures_of_pytest_s_own_report_are_waived() {
    let folder = listing(&[]);
    folder.write(&format!("{DEFS}/conftest.py"), PREFIXING);
    folder.write(&format!("{DEFS}/v1.2/test_x.py"), FAILING);
    let ids = folder.collected(DEFS);
    folder.write(NIGHTLY, ids.join("\n"));
    let passes = |id: &&String| ["[fine]", "skips", "excused"].iter().any(|it| id.contains(it));
    let mut failing = Vec::from_iter(ids.iter().filter(|id| !passes(id)));
    failing.sort();
    assert_eq!(failing.len(), 11);
    for (family, stage, scope) in [("xunit2", "", ""), ("xunit1", H100, "full:DGX_H100/")] {
        let options = [format!("-ojunit_family={family}"), format!("--test-prefix={stage}")];
        folder.pytest(DEFS, None, &["--junitxml=r.xml", &options[0], &options[1]]).exits(1);
        let waive = format!("waive --from {DEFS}/r.xml --bug 12");
        folder.write(SHARED, "").tcc(&waive).succeeds().says("added 11 waivers");
        assert_eq!(waived(&folder), Vec::from_iter(failing.iter().map(|id| [scope, id].concat())));
        folder.tcc(&waive).succeeds().says("already waived").says("added 0 waivers");
    }
}

#[test]
fn a_failure_that_no_waiver_answers_stops_all() {
    let folder = listing(&["test_x.py::test_a"]);
    folder.write(&format!("{DEFS}/test_x.py"), "def test_a(): 1 / 0\ndef test_b(): 1 / 0\n");
    folder.write(&format!("{DEFS}/d/test_y.py"), "import gone\n");
    folder.pytest(DEFS, None, &["--junitxml=r.xml", "--continue-on-collection-errors"]).exits(1);
    let waive = format!("waive --from {DEFS}/r.xml --bug 12");
    folder
        .tcc(&waive)
        .exits(2)
        .says("r.xml:1: `d.test_y` could not be collected")
        .says("no list names test_x.py::test_b");
    assert_eq!(folder.read(SHARED), "");
    folder.tcc(&format!("{waive} --ignore-unknown")).succeeds().says("passed over 2 failures");
    assert_eq!(waived(&folder), ["test_x.py::test_a"]);
}

#[test]
fn a_test_that_never_ended_has_its_stage_from_the_suite() {
    let folder = listing(&["accuracy/t.py::test_a"]);
    let case = "<testcase classname='' name='test_a' file='accuracy/t.py'><error/></testcase>";
    folder.write("r.xml", format!("\u{feff}<testsuite name='{H100}'>\r\n{case}\r\n</testsuite>"));
    folder.tcc("waive --from r.xml --bug 1").succeeds();
    assert_eq!(waived(&folder), ["full:DGX_H100/accuracy/t.py::test_a"]);
}

#[test]
fn a_unit_test_is_waived_without_the_rest_of_its_line() {
    let folder = listing(&["unittest/u -m gpu", "unittest/v/test_v.py::test_v[1]"]);
    let (wrapper, inner) =
        (format!("{H100}.test_unittests"), format!("{H100}.unittest.u.test_u.TestU"));
    let lines = [
        (wrapper.as_str(), "test_unittests_v2[unittest/u -m gpu]"),
        (&wrapper, "test_unittests_v2[unittest/v/test_v.py::test_v[1]]"),
    ];
    folder.write("r.xml", report("pytest", &lines));
    folder.write("sub.xml", report("pytest", &[(&inner, "test_a[1.5]")]));
    let whole = format!("{H100}/unittest/u -m gpu");
    folder.tcc("waive --from r.xml --bug 1").exits(2).says(&format!("name '{whole}' before"));
    folder.tcc("waive --from r.xml sub.xml --bug 1").succeeds();
    let one = "full:DGX_H100/unittest/u/test_u.py::TestU::test_a[1.5]";
    assert_eq!(waived(&folder), [one, "full:DGX_H100/unittest/v/test_v.py::test_v[1]"]);
    folder.tcc(&format!("unwaive {one}")).says("goes with the line unittest/u -m gpu");

    folder.append(SHARED, "unittest/u/test_u.py SKIP (https://nvbugs/1)\n");
    folder.tcc("waive --from sub.xml --bug 1").says("already waived: unittest/u/test_u.py SKIP");
    folder.tcc_with(&["waive", &whole, "--from", "r.xml", "--bug", "1"]).says("added 1 waiver");
}

#[test]
fn a_file_that_is_no_report_is_refused() {
    let folder = listing(&["t.py::a"]);
    let whole = report("pytest", &[("t", "a")]);
    for (text, complaint) in [
        (&whole[..whole.len() - 9], "r.xml is no JUnit report, since its XML is broken"),
        ("", "its XML is broken"),
        ("FAILED t.py::a", "at 1:1"),
        ("<html/>", "it starts with <html>"),
    ] {
        folder.write("r.xml", text).tcc("waive --from r.xml --bug 1").exits(2).says(complaint);
    }
    folder
        .write("r.xml", report("pytest", &[]))
        .tcc("waive --from r.xml --bug 1")
        .says("no case of");
    folder.tcc("waive --from gone.xml --bug 1").exits(2).says("cannot read gone.xml");
    assert_eq!(folder.read(SHARED), "");
}

#[test]
fn any_failures_of_a_large_report_are_waived_and_no_others() {
    let names =
        Vec::from_iter((0..4000).map(|n| (format!("m{}", n % 7), format!("t{}[{n}]", n % 50))));
    let ids = Vec::from_iter(names.iter().map(|(module, name)| format!("d/{module}.py::{name}")));
    let folder = listing(&Vec::from_iter(ids.iter().map(String::as_str)));
    for failed in samples(proptest::sample::subsequence(Vec::from_iter(0..ids.len()), 2000), 2) {
        let classes = Vec::from_iter(failed.iter().map(|&n| format!("d.{}", names[n].0)));
        let cases =
            classes.iter().zip(&failed).map(|(class, &n)| (class.as_str(), names[n].1.as_str()));
        folder.write("r.xml", report("pytest", &Vec::from_iter(cases)));
        folder.tcc("waive --from r.xml --bug 1").succeeds();
        let mut expected = Vec::from_iter(failed.iter().map(|&n| ids[n].clone()));
        expected.sort();
        assert_eq!(waived(&folder), expected);
        folder.tcc("unwaive --bug 1").succeeds();
    }
}

#[test]
fn a_unit_test_s_id_must_fit_on_a_line() {
    let folder = listing(&["unittest/u"]);
    for name in ["test_a[a#b]", "test_a[${x}]", "test_a[a SKIP]", "test_a[a&#10;b]"] {
        folder.write("r.xml", report("pytest", &[("unittest.u.test_u", name)]));
        folder.tcc("waive --from r.xml --bug 1").exits(2).says("r.xml:2: no waiver can name");
    }
    folder.tcc("waive unittest/u/test_u.py::test_a --bug 1").succeeds();
    assert_eq!(waived(&folder), ["unittest/u/test_u.py::test_a"]);
}

#[test]
fn waivers_apart_from_the_lists_are_known_by_name() {
    let folder = Folder::new();
    folder.write("lists/n.txt", "t.py::a\n").write("apart/skips", "t.py::gone[x] SKIP (y)\n");
    let places = "--waives-file apart/skips --lists-dir lists";
    folder.tcc(&format!("rename t.py::gone t.py::lost {places}")).succeeds();
    folder.tcc(&format!("unwaive lost[x] {places}")).succeeds().says("removed 1 waiver");
}
