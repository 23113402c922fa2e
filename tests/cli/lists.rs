//! Lists that tcc shares with hand-written lines.

use proptest::prelude::*;

use crate::support::{Folder, Run, samples};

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
fn a_line_is_adopted_where_it_stands_and_goes_with_its_test() {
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
        "x.py::old TIMEOUT (90) # tcc\n# Theirs.\nx.py::theirs\nx.py::new # tcc\n"
    );
    assert_eq!(
        folder.read(DB),
        BLOCKS
            .replace("old  # why it is here", "old TIMEOUT (90) ISOLATION  # why it is here # tcc")
    );
    folder.write("specs/main.tcc", "test t { use base }").tcc("build specs").succeeds();
    assert_eq!(folder.read(QA), "# Theirs.\nx.py::theirs\n");
    assert_eq!(folder.read(DB), BLOCKS.replace("    - x.py::old  # why it is here\n", ""));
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
        (&serde_json::json!(["x.py::guest"]), &8.into())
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
        serde_json::json!([])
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
        assert!(folder.read(QA).contains(&format!("{ending}x.py::a # tcc{ending}x.py::b # tcc")));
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
    assert_eq!(folder.read(QA), "y.py::theirs\nx.py::a # tcc\nx.py::c # tcc\nx.py::b # tcc\n");
    let db = &folder.load_yaml("generated")["test_lists/test-db/l0_b200.yml"];
    assert_eq!(db["l0_b200"][0]["tests"], serde_json::json!(["x.py::a", "x.py::c", "x.py::b"]));

    let foreign = conflicted.replace("=======", "y.py::more\n=======");
    folder.write(QA, &foreign).tcc("build specs").exits(1).says("line 3: this is a merge conflict");
    assert_eq!(folder.read(QA), foreign);
}
