//! `tcc rename`, and the editor's rename of a test.

use proptest::prelude::*;
use serde_json::{Value as Json, json};

use crate::support::editor::Editor;
use crate::support::pytest::DEFS;
use crate::support::{Folder, PRELUDE, samples};

const SPEC: &str = "specs/main.tcc";
const WAIVES: &str = "specs/waives.txt";
const BUILT: &str = "generated/test_lists/qa/n.txt";
const BY_HAND: &str = "generated/test_lists/qa/other.txt";
const TEST_DB: &str = "generated/test_lists/test-db/l0.yml";
const CONFIG: &str = "generated/test_configs/disagg_config_a.yaml";

const HEAD: &str = "list qa { file = \"qa/n.txt\" }\n\
    suite s { use base, function = \"d/t.py::t\", lists = [qa] }\n";

fn built(tests: &str) -> Folder {
    let folder = Folder::with_spec(&[HEAD, tests].concat());
    folder.tcc("build").succeeds();
    folder
}

fn test_db(entries: &str) -> String {
    format!(
        "version: 0.0.1\nl0:\n- condition:\n    terms: {{stage: pre_merge}}\n  tests:\n{entries}"
    )
}

/// A project in which people have written wherever they can about the test `name`.
fn lived_in(name: &str) -> Folder {
    let folder = built(&format!("test {name}: s {{ }} # mine\ntest ab: s {{ }}\n"));
    let id = format!("d/t.py::t[{name}]");
    let mut waivers = [
        format!("{id} SKIP (https://nvbugs/1)  # ask Kim\n"),
        "d/t.py::t[ab] SKIP (x)\n".into(),
        format!("full:B200/{id} XFAIL (y)\n"),
    ];
    waivers.sort();
    folder
        .write(WAIVES, waivers.concat())
        .write(BY_HAND, format!("{id} TIMEOUT (90) # by hand\nd/t.py::t[ab]\ne/{id}\nd/t.py::t\n"))
        .write(
            TEST_DB,
            test_db(&format!("  - \"{id} TIMEOUT (5) ISOLATION\" # é\n  - 'full:sm90/{id}'\n")),
        )
        .edit(BUILT, &format!("\n{id}"), &format!("\n{id} # QA asked"))
        .append(&CONFIG.replace("_a.", &format!("_{name}.")), "# tuned by Kim\n");
    folder
}

#[track_caller]
fn assert_same(folder: &Folder, expected: &Folder) {
    let texts = |folder: &Folder| -> Vec<_> {
        folder.files("").into_iter().map(|(path, bytes)| (path, String::from_utf8(bytes))).collect()
    };
    assert_eq!(texts(folder), texts(expected));
}

#[track_caller]
fn refuses(folder: &Folder, names: [&str; 2], why: &str) {
    let before = folder.files("");
    folder.tcc_with(&["rename", names[0], names[1]]).exits(2).says(why);
    assert!(folder.files("") == before);
}

#[test]
fn a_rename_and_a_build_leave_all_as_if_the_test_had_always_had_the_name() {
    let folder = lived_in("a");
    folder
        .tcc("rename a z --dry-run")
        .succeeds()
        .says("+full:B200/d/t.py::t[z] XFAIL (y)")
        .says("+++ generated/test_configs/disagg_config_z.yaml")
        .says("would rename `a` to `z` in 6 files");
    assert_same(&folder, &lived_in("a"));
    folder.tcc("rename a z").succeeds().says("-test a: s").says("now run `tcc build specs`");
    folder.tcc("build").succeeds().says("2 files updated").omits("stray_mark");
    let expected = lived_in("z");
    expected.edit(BY_HAND, "e/d/t.py::t[z]", "e/d/t.py::t[a]");
    assert_same(&folder, &expected);
}

#[test]
fn a_diff_tells_of_the_rename_and_not_of_the_lines_that_followed_it() {
    let folder = lived_in("a");
    folder.edit(WAIVES, "d/t.py::t[a] SKIP (https://nvbugs/1)  # ask Kim\n", "").commit();
    folder.tcc("rename a z").succeeds();
    folder.tcc("build").succeeds();
    let diff = || folder.tcc("diff . --base HEAD --format json").succeeds().json();
    let found = diff();
    assert_eq!(found["renamed"], json!([{ "old": "a", "new": "z" }]));
    for key in ["waivers_added", "waivers_removed", "list_lines", "coverage_lost"] {
        assert_eq!(found[key], json!([]), "{key}");
    }

    folder.edit(WAIVES, "full:B200/d/t.py::t[z] XFAIL (y)\n", "");
    folder.edit(BY_HAND, "TIMEOUT (90)", "TIMEOUT (60)");
    let found = diff();
    assert_eq!(found["waivers_removed"][0]["runs_pre_merge"], true);
    assert_eq!(found["list_lines"][0]["old"]["settings"], json!(["TIMEOUT (90)"]));
    assert_eq!(found["list_lines"][0]["lines"][0]["node_id"], "d/t.py::t[z]");
}

#[test]
fn endings_and_byte_order_marks_stay() {
    let [folder, expected] = ["a", "z"].map(|name| {
        let folder = lived_in(name);
        folder.edit(BY_HAND, &format!("e/d/t.py::t[{name}]\n"), "");
        for file in [SPEC, WAIVES, BY_HAND, TEST_DB, &CONFIG.replace("_a.", &format!("_{name}."))] {
            let text = folder.read(file).replace('\n', "\r\n");
            folder.write(file, format!("\u{feff}{}", text.trim_end()));
        }
        folder
    });
    folder.tcc("rename a z").succeeds();
    folder.tcc("build").succeeds();
    assert_same(&folder, &expected);
}

#[test]
fn a_waiver_stays_under_its_comment_and_an_unsorted_file_in_its_order() {
    for text in [
        "a.py::a SKIP (x)\n# about it\nd/t.py::t[@] SKIP (x)\nm.py::m SKIP (x)\n",
        "z.py::z SKIP (x)\nd/t.py::t[@] SKIP no brackets\n",
    ] {
        let folder = built("test a: s { }\n");
        folder.write(WAIVES, text.replace('@', "a").replace("m.py::m", "d/t.py::t[m]"));
        folder.tcc("rename a z").succeeds();
        assert_eq!(folder.read(WAIVES), text.replace('@', "z").replace("m.py::m", "d/t.py::t[m]"));
    }
}

#[test]
fn every_id_that_follows_from_the_name_changes() {
    let perf = "use base, format = \"perf-sanity\", gpus = [\"GB200\"], lists = [qa]";
    for (test, ids) in [
        (": s { id = \"x-{upper(name)}-{name}\" }".to_owned(), &["d/t.py::t[x-%-@]"][..]),
        (
            format!(
                " {{ {perf}, file = \"p/{{name}}.yaml\", id_prefixes = [\"disagg-e2e\", \"disagg-gen_only\"] }}"
            ),
            &[
                "perf/test_perf_sanity.py::test_e2e[disagg-e2e-@]",
                "perf/test_perf_sanity.py::test_e2e[disagg-gen_only-@]",
            ],
        ),
        (" { use base, lists = [qa], node_id = \"h.py::h[{name}]\" }".into(), &["h.py::h[@]"]),
    ] {
        let waivers = |name: &str| {
            let lines: String = ids.iter().map(|id| format!("{id} SKIP (x)\n")).collect();
            lines.replace('@', name).replace('%', &name.to_uppercase())
        };
        let folder = built(&format!("test a{test}\n"));
        folder.write(WAIVES, waivers("a")).tcc("rename a z").succeeds();
        assert_eq!(folder.read(WAIVES), waivers("z"));
        folder.tcc("build").succeeds().omits("created").omits("removed");
    }
}

#[test]
fn a_node_id_and_a_file_that_are_written_out_stay() {
    let folder =
        built("test a { use base, lists = [qa], node_id = \"h.py::h[a]\", file = \"a.yaml\" }\n");
    folder.write(WAIVES, "h.py::h[a] SKIP (x)\n");
    folder.tcc("rename a z").succeeds().says("no node ID follows").says("in 1 file;");
    folder.tcc("build").succeeds().omits("created");
}

#[test]
fn settings_that_change_with_the_name_are_warned_of() {
    let folder = built("test a: s { workers.max_batch_size = 8 if name == \"a\" else 4 }\n");
    folder.tcc("rename a z").succeeds().says("depend on its name");
    folder.tcc("rename z y").succeeds().omits("warning");
}

#[test]
fn quotes_are_kept_and_added_where_the_name_needs_them() {
    for (old, new, written) in [
        ("\"a\"", "z", "\"z\""),
        ("'a'", "z-1", "'z-1'"),
        ("a", "z-1.5", "\"z-1.5\""),
        ("a", "8k", "\"8k\""),
    ] {
        let folder = built(&format!("if true {{ test {old}: s {{ }} }}\n"));
        folder.tcc(&format!("rename a {new}")).succeeds();
        assert_eq!(folder.read(SPEC), format!("{HEAD}if true {{ test {written}: s {{ }} }}\n"));
    }
}

#[test]
fn each_use_of_the_test_follows_and_none_of_a_profile() {
    let spec = |[declared, bare, quoted]: [&str; 3]| {
        format!(
            "profile p {{ }}\nif true {{ test {declared}: s {{ use p }} }} else {{ test {declared}: s {{ }} }}\n\
             test b: s {{ use {bare} }}\ntest c: s {{ use {quoted} }}\n"
        )
    };
    for (new, names) in
        [("z", ["z", "z", "\"z\""]), ("z-1", ["\"z-1\""; 3]), ("p", ["p", "\"p\"", "\"p\""])]
    {
        let folder = built(&spec(["a", "a", "\"a\""]));
        folder.tcc(&format!("rename a {new}")).succeeds();
        assert_eq!(folder.read(SPEC), [HEAD, &spec(names)].concat());
    }
    let folder = built("profile a { }\ntest a: s { }\ntest b: s { use a }\n");
    folder.tcc("rename a z").succeeds();
    assert!(folder.read(SPEC).ends_with("profile a { }\ntest z: s { }\ntest b: s { use a }\n"));
    let folder = built("test a1: s { }\nfor n in [1] { test \"b{n}\": s { use \"a{n}\" } }\n");
    refuses(&folder, ["a1", "z"], "main.tcc:4: unknown test `a1`");
}

#[test]
fn a_function_that_is_named_after_the_test_takes_all_its_cases_along() {
    let folder = built(
        "suite own { use base, function = \"t.py::test_{name}\", lists = [qa] }\n\
         test a: own { }\ntest ab: own { }\n",
    );
    folder.write(BY_HAND, "t.py::test_a\nt.py::test_a[x]\nt.py::test_ab\n");
    refuses(&folder, ["a", "z-1"], "Python function");
    folder.tcc("rename a z").says("rename the pytest function t.py::test_a to t.py::test_z");
    assert_eq!(folder.read(BY_HAND), "t.py::test_z\nt.py::test_z[x]\nt.py::test_ab\n");
}

#[test]
fn a_name_that_cannot_be_changed_or_taken_is_refused() {
    let folder = built(
        "test alpha: s { }\ntest b: s { id = \"c\" }\nfor n in [1] { test \"n{n}\": s { } }\n",
    );
    refuses(&folder, ["alpah", "z"], "did you mean `alpha`?");
    refuses(&folder, ["d/t.py::t[alpha]", "z"], "the node ID of `alpha`");
    refuses(&folder, ["n1", "z"], "the template \"n{n}\" at specs/main.tcc:5");
    for taken in ["alpha", "b", "n1"] {
        refuses(&folder, ["alpha", taken], "has that name");
    }
    for unfit in ["", "a b", "é", "a\" { } test \"c", "{1}", "../x", "a\nb"] {
        refuses(&folder, ["alpha", unfit], "cannot be the name of a test");
    }
    refuses(&folder, ["alpha", "c"], "d/t.py::t[c]");
    refuses(&folder, ["alpha", "B"], "disagg_config_");
    refuses(folder.append(SPEC, "test {"), ["alpha", "z"], "correct the specs first");
}

#[test]
fn a_file_that_cannot_follow_stops_all() {
    let conflict = "<<<<<<< HEAD\nd/t.py::t[a] SKIP (x)\n=======\n>>>>>>> o\n";
    let utf16: Vec<u8> = "d/t.py::t[a]\n".bytes().flat_map(|byte| [byte, 0]).collect();
    for (file, content, why) in [
        (WAIVES, conflict.into(), "waives.txt:1: this is a marker of a merge conflict"),
        (TEST_DB, test_db(conflict).into(), "l0.yml:6: this is a marker"),
        (TEST_DB, test_db("  - d/t.py::t[a]\n  - \"\n").into(), "this list cannot be read"),
        (BY_HAND, utf16, "UTF-16"),
        (BY_HAND, "d/t.py::t[z]\n".into(), "other.txt:1: this line names d/t.py::t[z] already"),
        (
            BY_HAND,
            "# tcc:qa owns d/t.py::t[a]\nd/t.py::t[a]\n".into(),
            "the tcc project `qa` lists",
        ),
        ("generated/test_configs/disagg_config_z.yaml", "mine: 1\n".into(), "is in the way"),
        ("generated/test_lists/qa/.n.txt.tcc-tmp/x", Vec::new(), "cannot write"),
    ] {
        refuses(built("test a: s { }\n").write(file, content), ["a", "z"], why);
    }
}

#[test]
fn faults_that_are_not_the_test_s_do_not_stop_it() {
    let folder = built("test a: s { }\n");
    folder
        .append(SPEC, "test b: s { workers.max_bach_size = 1 }\n")
        .write(WAIVES, "d/t.py::t[gone] SKIP (x)\n")
        .write(BY_HAND, "<<<<<<< HEAD\nx.py::x\n=======\n>>>>>>> o\n");
    folder.tcc("rename a z").succeeds();
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_only_within_bounds() {
    let folder = built("test a: s { }\n");
    folder.write("../outside.txt", "d/t.py::t[a]\n").write("inside.txt", "d/t.py::t[a]\n").commit();
    let link =
        |to: &str| std::os::unix::fs::symlink(folder.path(to), folder.path(BY_HAND)).unwrap();
    link("../outside.txt");
    refuses(&folder, ["a", "z"], "out of bounds");
    folder.remove(BY_HAND);
    link("inside.txt");
    folder.tcc("rename a z").succeeds();
    assert!(folder.path(BY_HAND).is_symlink() && folder.read("inside.txt") == "d/t.py::t[z]\n");
}

#[test]
fn another_project_is_left_alone_and_what_still_has_the_name_is_shown() {
    let folder = built("test a: s { }\n");
    folder
        .write(
            "other/specs/main.tcc",
            [PRELUDE, HEAD, "test a: s { }\ntest only: s { }\n"].concat(),
        )
        .write("use.py", "import disagg_params\ncase = disagg_params.CASES['a']\n")
        .write("unrelated.py", "letter = 'a'\nfile = 'my_disagg_config_a.yaml'\n")
        .write(BY_HAND, "x.py::x\n# d/t.py::t[a]\n")
        .commit();
    folder.tcc("build other/specs").succeeds();
    refuses(&folder, ["only", "z"], "give `--specs other/specs`");
    let other = folder.files("other");
    folder.tcc("rename a z").says("use.py:2: case =").says("other.txt:2: # d/").omits("unrelated");
    assert!(folder.files("other") == other);
    folder.tcc("rename only y --specs other/specs").succeeds().says("`tcc build other/specs`");
}

#[test]
fn a_config_moves_only_if_it_is_the_test_s_own() {
    for (text, moves) in [(None, true), (Some("mine: 1\n"), false)] {
        let folder = built("test a: s { }\n");
        let config = folder.read(CONFIG);
        let unmarked = format!("# not yet taken over\n{}", config.split_once('\n').unwrap().1);
        folder.write(CONFIG, text.unwrap_or(&unmarked)).tcc("rename a z").succeeds();
        folder.tcc("build").succeeds();
        assert_eq!(folder.path(CONFIG).exists(), !moves);
        assert_eq!(folder.read(&CONFIG.replace("_a.", "_z.")).contains("not yet"), moves);
    }
}

fn editing(folder: &Folder, moves_files: bool) -> Editor {
    let (mut editor, mut capabilities) =
        (Editor::uninitialized(folder, SPEC), Editor::all_capabilities());
    if moves_files {
        capabilities["workspace"]["workspaceEdit"] =
            json!({ "documentChanges": true, "resourceOperations": ["create", "rename"] });
    }
    editor.initialize(capabilities);
    editor.open("");
    editor
}

fn complaint(editor: &mut Editor, method: &str) -> String {
    let params =
        json!({ "textDocument": { "uri": editor.uri }, "position": editor.cursor, "newName": "z" });
    editor.request(&format!("textDocument/{method}"), params)["error"]["message"].to_string()
}

/// Carries out a workspace edit on the disk, as an editor would that then saves all.
fn apply(edit: &Json) {
    let path = |uri: &str| uri.strip_prefix("file://").unwrap().to_owned();
    let change = |uri: &str, edits: &Json| {
        let mut text = std::fs::read_to_string(path(uri)).unwrap();
        for edit in edits.as_array().unwrap().iter().rev() {
            let [start, end] = ["start", "end"].map(|end| {
                let number = |key: &str| edit["range"][end][key].as_u64().unwrap() as usize;
                let above = text.split_inclusive('\n').take(number("line"));
                above.map(str::len).sum::<usize>() + number("character")
            });
            text.replace_range(start..end, edit["newText"].as_str().unwrap());
        }
        std::fs::write(path(uri), text).unwrap();
    };
    edit["changes"].as_object().into_iter().flatten().for_each(|(uri, edits)| change(uri, edits));
    for step in edit["documentChanges"].as_array().into_iter().flatten() {
        match step["oldUri"].as_str().zip(step["newUri"].as_str()) {
            Some((old, new)) => std::fs::rename(path(old), path(new)).unwrap(),
            None => change(step["textDocument"]["uri"].as_str().unwrap(), &step["edits"]),
        }
    }
}

#[test]
fn the_editor_renames_as_the_command_does_with_what_is_unsaved() {
    for (text, with_cursor) in [("test a:", "test ‸a:"), ("use a ", "use ‸a ")] {
        let [folder, expected] = ["a"; 2].map(lived_in);
        let mut editor = editing(&folder, true);
        let unsaved = format!("# unsaved\n{}test c: s {{ use a }}\n", folder.read(SPEC));
        let edit = editor.type_text(&unsaved.replace(text, with_cursor)).ask("rename");
        folder.write(SPEC, &unsaved);
        apply(&edit);
        expected.write(SPEC, &unsaved).tcc("rename a renamed").succeeds();
        assert_same(&folder, &expected);
    }
}

#[test]
fn an_editor_that_cannot_move_files_loses_no_comment() {
    let folder = built("test \"a\": s { }\n");
    let (mut editor, config) = (editing(&folder, false), folder.read(CONFIG));
    let range = editor.type_text(&format!("{HEAD}test \"‸a\": s {{ }}\n")).ask("prepareRename");
    assert_eq!((&range["start"]["character"], &range["end"]["character"]), (&json!(6), &json!(7)));
    folder.append(CONFIG, "# tuned\n");
    assert!(complaint(&mut editor, "rename").contains("use `tcc rename`"));
    folder.write(CONFIG, config);
    apply(&editor.ask("rename"));
    folder.tcc("build").succeeds().says("1 file created").says("1 file removed").omits("warning");
}

#[test]
fn the_editor_refuses_a_name_from_a_loop() {
    let folder = built("");
    let mut editor = editing(&folder, true);
    editor.type_text(&format!("{HEAD}for n in [1] {{ test \"s‸weep{{n}}\": s {{ }} }}\n"));
    for method in ["prepareRename", "rename"] {
        assert!(complaint(&mut editor, method).contains("comes from the template"));
    }
    editor.type_text(&format!("{HEAD}for n in [1] {{ test \"sweep{{‸n}}\": s {{ }} }}\n"));
    assert_eq!(editor.ask("rename")["changes"][&editor.uri].as_array().unwrap().len(), 2);
}

const SHARED: &str = "tests/integration/test_lists/waives.txt";
const NIGHTLY: &str = "tests/integration/test_lists/qa/n.txt";
const L0: &str = "tests/integration/test_lists/test-db/l0.yml";

/// A checkout without specs, in which the function `name` is listed and waived beside `test_ab`.
fn by_hand(name: &str) -> Folder {
    let (folder, id) = (Folder::new(), format!("a/test_x.py::{name}"));
    let python = format!(
        "import pytest\n@pytest.mark.parametrize('n', ['one', 'two'])\ndef {name}(n): ...\n\
         def test_ab(): ...\n"
    );
    let mut waivers = [
        "# Ask before you add a line.\n".into(),
        format!("{id}[one] SKIP (https://nvbugs/11)  # ask Kim\n"),
        "a/test_x.py::test_ab SKIP (https://nvbugs/12)\n".into(),
        format!("full:B200/{id}[two] SKIP (https://nvbugs/13)\n"),
    ];
    waivers.sort();
    folder
        .write(&format!("{DEFS}/a/test_x.py"), python)
        .write(NIGHTLY, format!("{id}[one] TIMEOUT (90)\r\na/test_x.py::test_ab\r\n{id}[two]"))
        .write(L0, test_db(&format!("  - {id}[two] ISOLATION # slow\n")))
        .write(SHARED, waivers.concat());
    folder
}

#[test]
fn the_lines_of_a_hand_written_function_move_before_or_after_the_python() {
    let (python, expected) = (format!("{DEFS}/a/test_x.py"), by_hand("test_z"));
    let rename = "rename a/test_x.py::test_a a/test_x.py::test_z";
    let before = by_hand("test_a");
    before.tcc(&format!("{rename} --dry-run")).says("+a/test_x.py::test_z[one] TIMEOUT (90)");
    assert_same(&before, &by_hand("test_a"));
    before.tcc(rename).succeeds().says("the Python has no a/test_x.py::test_z[one] yet");
    assert_same(before.edit(&python, "test_a(", "test_z("), &expected);

    let after = by_hand("test_a");
    after.edit(&python, "test_a(", "test_z(").tcc(rename).says("in 3 files\n").omits("warning");
    assert_same(&after, &expected);
    assert_eq!(after.findings("."), by_hand("test_a").findings("."));
    refuses(&after, ["a/test_x.py::test_a", "a/test_x.py::test_z"], "there is no test");
}

#[test]
fn a_case_a_class_or_a_file_takes_just_its_own_lines_along() {
    let lines = [
        "d/t.py::A::t[x]",
        "d/t.py::A::t[x-1]",
        "d/t.py::AB::t",
        "d/t.py::u[d/t.py::A]",
        "e/d/t.py::A::t[x]",
        "unittest/t.py -k \"A\"",
    ];
    for (old, new, changed) in [
        ("d/t.py::A::t[x]", "d/t.py::A::t[y z]", &[(0, "d/t.py::A::t[y z]")][..]),
        ("d/t.py::AB::t", "d/t.py::t[ab]", &[(2, "d/t.py::t[ab]")]),
        ("d/t.py::A", "d/t.py::A::B", &[(0, "d/t.py::A::B::t[x]"), (1, "d/t.py::A::B::t[x-1]")]),
        (&format!("{DEFS}/e/d/t.py"), &format!("{DEFS}/f/t.py"), &[(4, "f/t.py::A::t[x]")]),
        ("unittest/t.py", "unittest/u/t.py", &[(5, "unittest/u/t.py -k \"A\"")]),
    ] {
        let (folder, mut expected) = (Folder::new(), lines);
        folder.write(NIGHTLY, lines.join("\n")).write(&format!("{DEFS}/conftest.py"), "");
        folder.tcc_with(&["rename", old, new]).succeeds();
        changed.iter().for_each(|&(position, line)| expected[position] = line);
        assert_eq!(folder.read(NIGHTLY), expected.join("\n"));
    }
}

#[test]
fn a_node_id_that_cannot_move_is_refused() {
    let (folder, a) = (by_hand("test_a"), "a/test_x.py::test_a");
    let (one, two) = (format!("{a}[one]"), format!("{a}[two]"));
    refuses(&folder, ["test_a", "test_z"], "give whole node IDs, as in `a/test_x.py::test_a`");
    refuses(&folder, [a, "test_z"], "give two IDs of one kind");
    refuses(&folder, [a, "a/test_x.py::test_z[x]"], "give two IDs of one kind");
    refuses(&folder, [a, "a/test_x.py::test z"], "it should look like");
    refuses(&folder, [a, a], "the same");
    refuses(&folder, [&one, &format!("{a}[a#b]")], "cuts a line at `#`");
    refuses(&folder, [&one, &format!("{a}[a: b]")], "would make the entry a map");
    refuses(&folder, [&one, &two], "waives.txt:2: this line would repeat");
    refuses(folder.write(SHARED, ""), [&one, &two], "n.txt:1: this line would repeat");
    folder.write(L0, test_db(&format!("  - '{one}'\n")));
    refuses(&folder, [&one, &format!("{a}[it's]")], "l0.yml:6: the new ID would not be read");
    folder.append(&format!("{DEFS}/a/test_x.py"), "def test_new(): ...\n");
    refuses(&folder, ["a/test_x.py::test_new", a], "nothing to move");
}

#[test]
fn stamped_lines_are_left_to_their_spec() {
    let folder = built("test a: s { }\n");
    let built = folder.read(BUILT);
    folder.append(BUILT, "d/t.py::t[mine]\n").write(WAIVES, "d/t.py::t[a] SKIP (x)\n");
    folder.write(NIGHTLY, "d/t.py::t[other]\n");
    folder.tcc("rename d/t.py::t d/t.py::u").succeeds().says("the specs give `a` the old ID");
    assert_eq!(folder.read(BUILT), built + "d/t.py::u[mine]\n");
    assert_eq!(folder.read(NIGHTLY), "d/t.py::u[other]\n");
    assert_eq!(folder.read(WAIVES), "d/t.py::u[a] SKIP (x)\n");
    folder.edit(SPEC, "d/t.py::t", "d/t.py::u").tcc("build").succeeds();
}

#[test]
fn a_rename_there_and_back_gives_the_same_bytes() {
    let id = "(d|d/d)/(t|tt)\\.py::(A::|AB::)?(a|ab)(\\[(x|x-1|a/t\\.py::a)\\])?";
    let line = (id, "(full:B200/)?", "( TIMEOUT \\(5\\))?( # a note)?");
    let lines = prop::collection::vec(line, 1..12);
    let form = ("\u{feff}?", "\r?\n", any::<bool>());
    for (lines, (bom, ending, is_ended), depth) in samples((lines, form, 0..4_usize), 40) {
        let saved = |text: String| {
            let text = if is_ended { &text } else { text.trim_end() };
            [bom.clone(), text.replace('\n', &ending)].concat()
        };
        let listed = |lead: &str| -> String {
            lines.iter().map(|(id, scope, rest)| format!("{lead}{scope}{id}{rest}\n")).collect()
        };
        let mut waivers =
            Vec::from_iter(lines.iter().map(|(id, scope, _)| format!("{scope}{id} SKIP (x)\n")));
        waivers.sort();
        let folder = Folder::new();
        folder.write(NIGHTLY, saved(listed(""))).write(L0, saved(test_db(&listed("  - "))));
        let before = folder.write(SHARED, saved(waivers.concat())).files("");

        let id = lines[0].0.as_str();
        let function = id.split('[').next().unwrap();
        let groups = function.rmatch_indices("::").map(|(end, _)| &function[..end]);
        let old = [id, function].into_iter().chain(groups).take(depth + 1).last().unwrap();
        let new = old.replacen("d/", "moved/", 1);
        folder.tcc_with(&["rename", old, &new]).succeeds().says("in 3 files");
        let moved = folder.read(SHARED);
        assert!(moved.trim_start_matches(&bom).lines().is_sorted(), "{moved}");
        folder.tcc_with(&["rename", &new, old]).succeeds();
        assert!(folder.files("") == before, "{old} in {lines:?}");
    }
}
