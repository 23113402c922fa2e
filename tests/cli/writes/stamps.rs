//! The stamps of `.txt` lists, and upstream's check of the waivers.

use super::{QA, build, project};
use crate::support::upstream::{waivable_names, waived_name};
use crate::support::{Folder, stamped};

fn with_three_tests() -> Folder {
    let folder = project("");
    build(folder.append("specs/a.tcc", "test b: s { }\ntest c: s { }\n"));
    folder
}

fn without_b(folder: &Folder) -> String {
    build(folder.edit("specs/a.tcc", "test b: s { }\n", "")).read(QA)
}

#[track_caller]
fn passes_upstreams_check(folder: &Folder) {
    let (list, waivers) = (folder.read(QA), folder.read("specs/waives.txt"));
    let waived: Vec<_> = waivers.lines().map(waived_name).collect();
    let names = waivable_names(&list);
    assert!(!waived.is_empty() && waived.iter().all(|it| names.contains(it)), "{list}{waivers}");
}

#[test]
fn each_built_line_can_be_waived_upstream() {
    let folder = project("name = \"allow\"");
    let timed = "test b { use base, node_id = \"d/t.py::b\", lists = [qa], timeout_minutes = 9 }";
    let built = build(folder.append("specs/a.tcc", timed)).read(QA);
    folder.tcc("waive * --on B200 --bug 1").succeeds().says("added 2 waivers");
    passes_upstreams_check(&folder);
    assert_eq!(folder.read(QA), built);
    folder.tcc("check .").succeeds().says("no findings");
}

#[test]
fn a_waive_moves_the_comment_that_would_make_upstream_refuse_it() {
    let about = "# About `d/t.py::t[a]`: QA asked\n";
    for (line, after) in [
        ("d/t.py::t[a] # QA asked\n", format!("{about}d/t.py::t[a]\n")),
        ("d/t.py::t[a] # QA asked # tcc\n", about.to_owned() + &stamped("d/t.py::t[a]")),
        ("d/t.py::t[a] # tcc\n", stamped("d/t.py::t[a]")),
    ] {
        let folder = project("");
        folder.write(QA, line).tcc("waive a --bug 1").succeeds().says("moved the comment");
        assert_eq!(folder.read(QA), after);
        passes_upstreams_check(build(&folder));
    }
}

#[test]
fn a_line_that_loses_its_timeout_can_still_be_waived() {
    let folder = project("");
    folder
        .write(QA, "d/t.py::t[a] TIMEOUT (5) # slow\n")
        .write("specs/waives.txt", "d/t.py::t[a] SKIP (x)\n");
    passes_upstreams_check(build(&folder));
    assert!(folder.read(QA).starts_with("# About `d/t.py::t[a] TIMEOUT (5)`: slow\n"));
}

#[test]
fn a_waive_leaves_a_line_that_does_no_harm_or_that_it_cannot_mend() {
    let (noted, allowed) = ("x.py::x # why\n", "x.py::x # tcc: allow unknown_test soon\n");
    let folder = project("");
    folder.write(QA, noted).write(&QA.replace("n.txt", "m.txt"), "x.py::x TIMEOUT (5) # slow\n");
    folder.tcc("waive x.py::x --bug 1").succeeds().omits("upstream");
    assert_eq!(folder.read(QA), noted);
    let folder = project("");
    folder.write(QA, allowed).tcc("waive x.py::x --bug 1").succeeds().says("warning: upstream's");
    assert_eq!(folder.read(QA), allowed);
}

#[test]
fn a_line_put_among_tccs_lines_is_a_persons() {
    let folder = with_three_tests();
    folder.edit(QA, "\nd/t.py::t[b]", "\nd/o.py::by_hand\nd/t.py::t[b]");
    folder.tcc("build --check").succeeds();
    let [a, c] = ["d/t.py::t[a]", "d/t.py::t[c]"].map(stamped);
    assert_eq!(without_b(&folder), format!("{a}d/o.py::by_hand\n{c}"));
}

#[test]
fn a_sorted_list_is_no_drift_and_stays_sorted() {
    let folder = with_three_tests();
    let text = folder.read(QA) + "a.py::first\nz.py::last\n";
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    lines.sort_unstable();
    folder.write(QA, lines.concat()).tcc("build --check").succeeds();
    folder.tcc("rename c d").succeeds();
    lines.retain(|line| !line.contains("[b]"));
    assert_eq!(without_b(&folder), lines.concat().replace("[c]", "[d]"));
}

#[test]
fn a_stamp_stands_for_one_line() {
    let folder = with_three_tests();
    let twin = "d/t.py::t[b] TIMEOUT (5)\n";
    folder.write(QA, format!("{twin}{}", folder.read(QA))).tcc("build --check").succeeds();
    assert!(without_b(&folder).starts_with(&format!("{twin}# tcc owns d/t.py::t[a]")));
}

#[test]
fn a_stamp_or_a_line_that_was_deleted_comes_back() {
    for gone in ["# tcc owns d/t.py::t[b]\n", "d/t.py::t[b]\n"] {
        let folder = with_three_tests();
        let whole = folder.read(QA);
        folder.edit(QA, &format!("\n{gone}"), "\n").tcc("build --check").exits(1);
        assert_eq!(build(&folder).read(QA), whole);
    }
}

#[test]
fn a_build_does_not_override_a_marker_on_a_hand_written_line() {
    let lines = ["d/t.py::t[a] SKIP (hangs)", "full:B200/d/t.py::t[a] XFAIL"];
    for line in lines.into_iter().chain(["d/t.py::t[a] ${skipIf(True, 'why')}"]) {
        let (folder, text) = (project(""), format!("x.py::one\nx.py::two\n{line}\n"));
        folder.write(QA, &text).tcc("build --quiet --force").exits(1).says("line 3 marks");
        assert_eq!(folder.read(QA), text);
        // After tcc's line, it is the one that counts.
        folder.write(QA, stamped("d/t.py::t[a]") + &text);
        assert!(build(&folder).read(QA).ends_with(&text));
    }
    let folder = project("");
    let block = "version: 0.0.1\nl0:\n- condition: {}\n  tests:\n  - d/t.py::t[a] SKIP (hangs)\n";
    folder.edit("specs/main.tcc", "qa/n.txt", "l0.yml").write("generated/test_lists/l0.yml", block);
    folder.tcc("build").exits(1).says("line 5 marks d/t.py::t[a] SKIP");
}

#[test]
fn a_branch_of_an_earlier_format_merges_with_an_upgraded_one() {
    let folder = with_three_tests();
    let (upgraded, old) = (folder.read(QA), "d/t.py::t[a] # tcc\nd/t.py::t[b] # mine # tcc\n");
    folder.write(QA, format!("<<<<<<< HEAD\n{upgraded}=======\n{old}>>>>>>> old\n"));
    assert_eq!(build(&folder).read(QA), upgraded + "# About `d/t.py::t[b]`: mine\n");
}
