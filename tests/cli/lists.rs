//! Lists that tcc shares with hand-written lines.

use proptest::prelude::*;
use serde_json::{Value as Json, json};

use crate::support::{Folder, Run, build, samples, stamped};

const QA: &str = "generated/test_lists/qa/nightly.txt";
const DB: &str = "generated/test_lists/test-db/l0_b200.yml";

const LISTS: &str = "list qa { file = \"qa/nightly.txt\" }
    list ci { file = \"test-db/l0_b200.yml\", gpu = \"B200\", gpu_count = 4, stage = \"pre_merge\" }\n";

const BLOCKS: &str = "\
# A licence.
version: 0.0.1
l0_b200:
- condition:
    ranges: {system_gpu_count: {gte: 2, lte: 2}}
    wildcards: {gpu: ['*b200*']}
    terms: {stage: pre_merge}
  tests:
  - x.py::small
- condition:
    ranges: {system_gpu_count: {gte: 4, lte: 4}}
    wildcards: {gpu: '*B200*', cpu: x86_64}
    terms: {stage: pre_merge}
  tests:
    # Indented further.
    - x.py::theirs TIMEOUT (5)  # slow
    - x.py::old  # why it is here
";

fn test(name: &str, list: &str) -> String {
    format!("test {name} {{ use base, node_id = \"x.py::{name}\", lists = [{list}] }}\n")
}

#[test]
fn a_line_is_adopted_where_it_stands_and_leaves_only_its_note() {
    let folder =
        Folder::with_spec(&format!("{LISTS}{}{}", test("old", "qa, ci"), test("new", "qa")));
    folder.edit("specs/main.tcc", "node_id", "timeout_minutes = 90, isolation = true, node_id");
    folder
        .write(QA, "x.py::old\n# Theirs.\nx.py::theirs\n")
        .write(DB, BLOCKS)
        .tcc("build specs")
        .succeeds();
    assert_eq!(
        folder.read(QA),
        stamped("x.py::old TIMEOUT (90)") + "# Theirs.\nx.py::theirs\n" + &stamped("x.py::new")
    );
    assert_eq!(
        folder.read(DB),
        BLOCKS
            .replace("old  # why it is here", "old TIMEOUT (90) ISOLATION  # why it is here # tcc")
    );
    folder.write("specs/main.tcc", "test t { use base }").tcc("build specs").succeeds();
    assert_eq!(folder.read(QA), "# Theirs.\nx.py::theirs\n");
    assert_eq!(
        folder.read(DB),
        BLOCKS.replace("- x.py::old  # why", "# About `x.py::old TIMEOUT (90) ISOLATION`: why")
    );
}

#[test]
fn the_nearest_block_is_offered_to_paste() {
    let folder = Folder::with_spec(&format!("{LISTS}{}", test("new", "ci")));
    let refusal = folder.write(DB, BLOCKS).tcc("build specs --force --format json").exits(1).json();
    let help = refusal["findings"][0]["help"].as_str().unwrap();
    let condition = &help[help.find("condition {").unwrap()..=help.rfind('}').unwrap()];
    assert_eq!(condition, "condition {\n  wildcards.cpu = \"x86_64\"\n}");
    folder
        .edit("specs/main.tcc", "gpu_count = 4,", &format!("gpu_count = 4, {condition},"))
        .tcc("build specs")
        .succeeds();
    assert_eq!(folder.read(DB), format!("{BLOCKS}    - x.py::new # tcc\n"));
}

#[test]
fn the_nearest_block_is_one_that_could_run_the_test() {
    let block = |(gpus, terms): &(u8, &str)| {
        format!(
            "- condition:\n    ranges: {{system_gpu_count: {{gte: {gpus}, lte: {gpus}}}}}\n    \
             wildcards: {{gpu: ['*b200*']}}\n    terms: {{stage: pre_merge, {terms}}}\n  tests:\n  - x.py::a\n"
        )
    };
    let refusal = |asked: &str, blocks: &[(u8, &str)]| {
        let lists = LISTS.replace("gpu_count = 4,", &format!("gpu_count = 4, {asked}"));
        let folder = Folder::with_spec(&format!("{lists}{}", test("new", "ci")));
        let blocks: String = blocks.iter().map(block).collect();
        folder.write(DB, format!("version: 0.0.1\nl0_b200:\n{blocks}")).tcc("build specs").exits(1)
    };
    let (ray, cpp) = ((4, "orchestrator: ray, backend: pytorch"), (4, "backend: cpp"));
    let mpi = "orchestrator: mpi";
    refusal("", &[ray, cpp, (2, mpi), (8, mpi)]).says("on line 21");
    refusal("", &[(4, "auto_trigger: deepseek"), (4, "auto_trigger: others")]).says("on line 9");
    refusal("condition.terms.orchestrator = 'ray',", &[(4, mpi), ray]).says("on line 9");
    refusal("", &[ray, cpp])
        .says("all for another stage, backend or orchestrator")
        .omits("nearest");
}

#[test]
fn a_block_of_our_own_stays_while_others_use_it() {
    let spec = LISTS.replace("gpu_count = 4", "gpu_count = 8, new_block = true");
    let folder = Folder::with_spec(&format!("{spec}{}", test("new", "ci")));
    folder.write(DB, BLOCKS).tcc("build specs").succeeds();
    folder
        .append(DB, "  - x.py::guest\n")
        .write("specs/main.tcc", spec)
        .tcc("build specs")
        .succeeds();
    let block = &folder.load_yaml("generated")["test_lists/test-db/l0_b200.yml"]["l0_b200"][2];
    assert_eq!(
        (&block["tests"], &block["condition"]["ranges"]["system_gpu_count"]["gte"]),
        (&json!(["x.py::guest"]), &8.into())
    );
    folder.edit(DB, "  - x.py::guest\n", "").tcc("build specs").succeeds();
    assert_eq!(folder.read(DB), BLOCKS);
}

#[test]
fn a_block_that_loses_its_last_entry_keeps_a_list() {
    let spec = LISTS.replace("gpu_count = 4", "gpu_count = 2");
    let folder = Folder::with_spec(&format!("{spec}{}", test("small", "ci")));
    folder.write(DB, BLOCKS).tcc("build specs").succeeds();
    let adopted = folder.read(DB);
    folder.write("specs/main.tcc", &spec).tcc("build specs").succeeds();
    assert_eq!(
        folder.load_yaml("generated")["test_lists/test-db/l0_b200.yml"]["l0_b200"][0]["tests"],
        json!([])
    );
    folder.tcc("build specs --check").succeeds();
    folder.append("specs/main.tcc", &test("small", "ci")).tcc("build specs").succeeds();
    assert_eq!(folder.read(DB), adopted);
}

#[test]
fn a_broken_list_is_left_alone() {
    let folder = Folder::with_spec(&format!("{LISTS}{}", test("new", "ci")));
    let broken =
        BLOCKS.replace("  - x.py::small", "<<<<<<< HEAD\n  - x.py::small\n=======\n>>>>>>> other");
    folder
        .write(DB, &broken)
        .tcc("build specs --force")
        .exits(1)
        .says("line 9: this is a merge conflict");
    assert_eq!(folder.read(DB), broken);
}

#[test]
fn adding_and_removing_tests_restores_every_byte() {
    let lines = proptest::collection::vec(
        prop_oneof!["y\\.py::[a-c]{1,3}( TIMEOUT \\(5\\))?", "# [a-zé ]{0,8}", "[ \t]{0,2}"],
        1..6,
    );
    let ending = proptest::sample::select(vec!["\n", "\r\n"]);
    let spec = LISTS.replace("gpu_count = 4", "gpu_count = 4, new_block = true");
    for (lines, ending, has_final_newline, has_bom) in
        samples((lines, ending, any::<bool>(), any::<bool>()), 24)
    {
        let saved = |text: &str| {
            [if has_bom { "\u{feff}" } else { "" }, text, if has_final_newline { "\n" } else { "" }]
                .concat()
                .replace('\n', ending)
        };
        let (qa, db) =
            (saved(&format!("y.py::first\n{}x", lines.join("\n"))), saved(BLOCKS.trim_end()));
        let folder =
            Folder::with_spec(&format!("{spec}{}{}", test("a", "qa, ci"), test("b", "qa, ci")));
        folder.write(QA, &qa).write(DB, &db).tcc("build specs").succeeds();
        let added = format!("\n{}{}", stamped("x.py::a"), stamped("x.py::b").trim_end());
        assert!(folder.read(QA).contains(&added.replace('\n', ending)));
        folder.tcc("build specs --check").succeeds();
        folder.write("specs/main.tcc", "test t { use base }").tcc("build specs").succeeds();
        assert_eq!((folder.read(QA), folder.read(DB)), (qa, db));
    }
}

#[test]
fn branches_that_add_tests_in_different_places_merge_cleanly() {
    let folder = Folder::with_shipped_specs();
    folder.tcc("build specs").succeeds();
    folder.commit();
    for (branch, before) in [
        ("early", "test deepseek_r1_v2_fp4_mtp_stress"),
        ("late", "test glm5_nvfp4_tp4_ep4_dp_stress"),
    ] {
        folder.git(&format!("checkout -q -b {branch} main"));
        let new = format!(
            "test {branch}: stress {{ use deepseek_r1, params {{ request_count = 1, accuracy_threshold = 0.5 }} }}\n\n{before}"
        );
        folder.edit("specs/stress.tcc", before, &new).tcc("build specs").succeeds();
        folder.commit();
    }
    folder.git("merge -q early -m merge");
    folder.tcc("build specs --check").succeeds();
    folder.tcc("build specs --out ../fresh").succeeds();
    assert!(folder.files("generated") == folder.files("../fresh"));
}

#[test]
fn a_build_settles_a_conflict_only_among_its_own_lines() {
    let spec = |names: &[&str]| {
        LISTS.to_owned() + &names.iter().map(|name| test(name, "qa, ci")).collect::<String>()
    };
    let folder = Folder::with_spec(&spec(&["a"]));
    folder.write(QA, "y.py::theirs\n").tcc("build specs").succeeds();
    folder.commit();
    for branch in ["b", "c"] {
        folder.git(&format!("checkout -q -b {branch} main"));
        folder.write("specs/main.tcc", spec(&["a", branch])).tcc("build specs").succeeds();
        folder.commit();
    }
    let mut merge = folder.command("git");
    merge.args(["-c", "user.name=t", "-c", "user.email=t@example.com", "merge", "b"]);
    Run::of(&mut merge).exits(1);
    let conflicted = folder.read(QA);
    assert!(conflicted.contains("<<<<<<<") && folder.read(DB).contains("<<<<<<<"));

    folder.write("specs/main.tcc", spec(&["a", "b", "c"])).tcc("build specs --check").exits(1);
    folder.tcc("build specs").succeeds();
    let own = ["x.py::a", "x.py::c", "x.py::b"].map(stamped).concat();
    assert_eq!(folder.read(QA), format!("y.py::theirs\n{own}"));
    let db = &folder.load_yaml("generated")["test_lists/test-db/l0_b200.yml"];
    assert_eq!(db["l0_b200"][0]["tests"], json!(["x.py::a", "x.py::c", "x.py::b"]));

    let foreign = conflicted.replace("=======", "y.py::more\n=======");
    folder.write(QA, &foreign).tcc("build specs").exits(1).says("line 4: this is a merge conflict");
    assert_eq!(folder.read(QA), foreign);
}

/// A project whose test `a` is in both lists.
fn project() -> Folder {
    Folder::with_spec(&format!("{LISTS}{}", test("a", "qa, ci")))
}

fn built() -> Folder {
    let folder = project();
    build(&folder);
    folder
}

#[track_caller]
fn refuses(folder: &Folder, message: &str) {
    let before = folder.files("generated");
    folder.tcc("build specs --force").exits(1).says(message);
    assert!(folder.files("generated") == before);
}

fn rename(folder: &Folder) -> &Folder {
    build(folder.edit("specs/main.tcc", "x.py::a", "x.py::b"))
}

fn blocks(folder: &Folder) -> Json {
    folder.load_yaml("generated")["test_lists/test-db/l0_b200.yml"]["l0_b200"].take()
}

#[test]
fn a_line_that_was_commented_out_keeps_its_note() {
    for lead in ["# ", "#", "# hangs, see bug 55: "] {
        let folder = built();
        build(folder.edit(QA, "\nx.py", &format!("\n{lead}x.py")));
        assert_eq!(folder.read(QA), format!("{lead}x.py::a\n{}", stamped("x.py::a")));
        build(folder.edit(DB, "  - x.py", &format!("  {lead}- x.py")));
        build(folder.write("specs/main.tcc", "test t { use base }"));
        assert_eq!(folder.read(QA), format!("{lead}x.py::a\n"));
        assert_eq!(folder.read(DB), format!("  {lead}- x.py::a # tcc\n"));
    }
}

#[test]
fn a_note_on_a_stamp_or_its_line_outlives_a_rename() {
    for noted in [
        "# tcc owns x.py::a\nx.py::a # QA asked\n",
        "# tcc owns x.py::a  # QA asked\nx.py::a\n",
        "x.py::a # QA asked # tcc\n",
        "x.py::a # tcc  # QA asked\n",
        "x.py::a#QA asked # tcc\n",
    ] {
        let folder = built();
        let drift = folder.write(QA, noted).tcc("build specs --check").omits("warning");
        drift.exits((!noted.contains("owns")).into());
        let renamed = rename(&folder).read(QA);
        assert_eq!(renamed, format!("# About `x.py::a`: QA asked\n{}", stamped("x.py::b")));
    }
}

#[test]
fn words_that_run_on_from_the_stamp_stay() {
    let folder = built();
    build(folder.edit(QA, "x.py::a", "x.py::a for now"));
    assert_eq!(
        rename(&folder).read(QA),
        format!("# tcc owns x.py::a for now\n{}", stamped("x.py::b"))
    );
}

#[test]
fn an_upgrade_lets_no_note_swallow_the_next_line() {
    let folder = built();
    build(folder.write(QA, "x.py::a # C:\\ # tcc\ny.py::y\n"));
    assert_eq!(folder.read(QA), "# tcc owns x.py::a\nx.py::a # C:\\ #\ny.py::y\n");
}

#[test]
fn notes_outlive_their_block_and_their_file() {
    let folder = built();
    folder.edit(DB, "gte: 4 # tcc", "gte: 4 # one node # tcc");
    folder.edit(DB, "0.0.1 # tcc", "0.0.1 # tcc # C:\\");
    build(folder.edit("specs/main.tcc", "gpu_count = 4", "gpu_count = 8"));
    assert_eq!(blocks(&folder).as_array().unwrap().len(), 1);
    build(folder.write("specs/main.tcc", "test t { use base }"));
    assert_eq!(
        folder.read(DB),
        "# About `version: 0.0.1`: C:\\ #\n        # About `gte: 4`: one node\n"
    );
}

#[test]
fn a_stamped_line_that_was_edited_is_refused() {
    for edited in
        ["x.py::a SKIP (bug)", "x.py::a XFAIL", "full:B200/x.py::a", "x.py::a TIMEOUT (5) slow"]
    {
        refuses(built().edit(QA, "\nx.py::a", &format!("\n{edited}")), "its stamp, on line 1,");
        refuses(built().write(QA, format!("{edited} # tcc\n")), "was edited by hand");
        refuses(built().edit(DB, "x.py::a", edited), "was edited by hand");
    }
}

#[test]
fn both_sides_of_a_conflict_between_notes_stay() {
    for base in ["", "||||||| base\nx.py::a\n"] {
        let (folder, stamp) = (built(), "# tcc owns x.py::a\n");
        let sides = format!("x.py::a # slow\n{base}=======\nx.py::a # flaky\n");
        build(folder.write(QA, format!("{stamp}<<<<<<< HEAD\n{sides}>>>>>>> other\n")));
        assert_eq!(folder.read(QA), format!("{stamp}x.py::a # slow\n# About `x.py::a`: flaky\n"));
    }
    let folder = built();
    let sides =
        "<<<<<<< HEAD\n  tests: # slow # tcc\n=======\n  tests: # flaky # tcc\n>>>>>>> other";
    let text = build(folder.edit(DB, "  tests: # tcc", sides)).read(DB);
    assert!(text.contains("slow") && text.contains("flaky"), "{text}");
    assert_eq!(blocks(&folder), blocks(&built()));
}

#[test]
fn a_broken_file_is_written_anew_only_if_nothing_is_lost() {
    let folder = built();
    let sound = folder.read(DB);
    build(folder.edit(DB, "  tests: # tcc", " tests: # mine # tcc"));
    assert_eq!(folder.read(DB), format!(" # About `tests:`: mine\n{sound}"));
    refuses(folder.edit(DB, "pre_merge", "[pre_merge, nightly"), "repair the file by hand");
}

#[test]
fn a_term_added_to_a_generated_block_leaves_valid_yaml() {
    let folder = built();
    folder.edit(DB, "  tests:", "      backend: pytorch\n  tests:");
    folder.tcc("build specs --check").succeeds();
    let blocks = blocks(rename(&folder));
    assert_eq!(blocks[0]["condition"]["terms"]["backend"], "pytorch");
    assert_eq!((&blocks[0]["tests"], &blocks[1]["tests"]), (&json!([]), &json!(["x.py::b"])));
}

const CONDITION: &str = "condition: {ranges: {system_gpu_count: {gte: 4, lte: 4}}, \
    wildcards: {gpu: ['*b200*']}, terms: {stage: pre_merge}}";

#[test]
fn a_folded_entry_leaves_valid_yaml() {
    let spellings = [
        ">-\n    o.py::f",
        "|-\n    o.py::f\n",
        "\"o.py::\\\n    f\"",
        "'o.py::f'",
        "&first o.py::f",
        "\n    o.py::f",
    ];
    for entry in spellings {
        for block in [
            format!("- tests:\n  - {entry}\n  {CONDITION}\n"),
            format!("- {CONDITION}\n  tests: &all\n  - {entry}\n...\n"),
        ] {
            let folder = project();
            let text = format!("---\nversion: 0.0.1\nl0_b200:\n{block}");
            folder.write(DB, &text).tcc("build specs").succeeds();
            assert_eq!(blocks(&folder)[0]["tests"], json!(["o.py::f", "x.py::a"]), "{text}");
            assert_eq!(folder.read(DB).replace("  - x.py::a # tcc\n", ""), text);
        }
    }
}

#[test]
fn an_edit_that_would_change_others_data_is_refused() {
    let top = format!("version: 0.0.1\nl0_b200:\n- {CONDITION}\n  tests:");
    // The blank line is part of the string.
    refuses(project().write(DB, format!("{top}\n  - |+\n    o.py::f\n\n")), "block on line 3");
    refuses(project().write(DB, format!("{top} [o.py::f]\n")), "not one to a line");
    refuses(project().write(DB, "{version: 0.0.1}\n"), "would not load");
}

#[test]
fn a_file_that_is_no_list_is_never_edited() {
    for (list, text) in [
        (QA, "Generated lines look like this:\nx.py::z # tcc\n"),
        (QA, "pytest>=8\nPyYAML # tcc\n"),
        (QA, "x.py::y SKIP (https://nvbugs/1)\nfull:B200/x.py::z SKIP (slow)\n"),
        (DB, "model: Foo # tcc\n"),
        (DB, "version: 2 # tcc\n"),
        (DB, "steps:\n- script: make # tcc\n  condition: always()\n"),
        (DB, "kind: A # tcc\n--- # tcc\nkind: B # tcc\n"),
    ] {
        refuses(project().write(list, text), "it is no test");
        let other = list.replace("nightly", "other").replace("l0_b200", "other");
        assert_eq!(build(project().write(&other, text)).read(&other), text);
    }
}
