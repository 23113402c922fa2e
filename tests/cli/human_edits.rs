//! Whatever people do to a built tree, a build refuses or keeps every word that they added.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::{Folder, samples};

const SPEC: &str = "list qa { file = \"qa.txt\" }
    list weekly { file = \"weekly.txt\" }
    list ci { file = \"l0.yml\", gpu = \"B200\", gpu_count = 4, stage = \"pre_merge\" }
    list big { file = \"l0.yml\", gpu = \"B200\", gpu_count = 8, stage = \"post_merge\" }
    test a { use base, node_id = \"x.py::a\", lists = [qa, ci] }
    test b { use base, node_id = \"x.py::b\", lists = [qa, ci, big], timeout_minutes = 5 }\n";

const LISTS: [&str; 2] = ["test_lists/qa.txt", "test_lists/l0.yml"];

/// Whole outputs, and what a person might call a copy.
const COPIES: [(&str, &str); 3] = [
    ("test_configs/disagg_config_a.yaml", "test_configs/WORD.yaml"),
    ("disagg_params.py", "WORD.py"),
    ("waiver_stubs.txt", "WORD.txt"),
];

/// None, a rename, a move, a removal, and the end of all lists.
const SPEC_CHANGES: [(&str, &str); 5] = [
    ("", ""),
    ("x.py::a", "x.py::renamed"),
    ("[qa, ci]", "[weekly, big]"),
    ("test b", "# test b"),
    (SPEC, "test t { use base }"),
];

/// What becomes of any line. `CODE` is the line without its indentation and its mark.
const LINE_EDITS: [&str; 7] = [
    "# WORD: INDENTCODE # tcc",
    "INDENT# CODE # WORD # tcc",
    "INDENTCODE # WORD # tcc",
    "INDENTCODE # tcc # WORD",
    "INDENTCODE # tcc WORD",
    "INDENT# WORD\n\nINDENTCODE # tcc",
    "<<<<<<< HEAD\nINDENTCODE # WORD # tcc\n=======\nINDENTCODE # other_WORD # tcc\n>>>>>>> b",
];

/// What becomes of an entry, whose `INDENT` includes its dash.
const ENTRY_EDITS: [&str; 5] = [
    "INDENTCODE SKIP (WORD) # tcc",
    "INDENTfull:WORD/CODE # tcc",
    "INDENTCODE # tcc\nINDENTy.py::WORD",
    "INDENTy.py::WORD TIMEOUT (9)\nINDENTCODE # tcc",
    "INDENTCODE # WORD",
];

const YAML_ENTRY_EDITS: [&str; 4] = [
    "INDENT\"CODE\" # WORD # tcc",
    "INDENTCODE # tcc\nINDENT>-\n    y.py::WORD",
    "INDENT>-\n    CODE\n  # WORD",
    "INDENTCODE # tcc\nINDENTy.py::WORD\n    TIMEOUT (9)",
];

const TERM_EDITS: [&str; 2] =
    ["INDENTCODE # tcc\nINDENTWORD: x", "INDENTCODE # tcc\nINDENTWORD: [\n        x,\n      ]"];

type Files = BTreeMap<String, String>;

#[derive(Clone, Debug)]
struct Edit {
    is_copy: bool,
    file: Index,
    line: Index,
    how: Index,
}

impl Edit {
    /// Adds `word` to one of the files.
    fn apply(&self, files: &mut Files, word: &str) {
        if self.is_copy {
            let (output, copy) = self.file.get(&COPIES);
            files.insert(copy.replace("WORD", word), format!("{}# {word}\n", files[*output]));
            return;
        }
        let text = files.get_mut(*self.file.get(&LISTS)).unwrap();
        let mut lines: Vec<String> = text.lines().map(Into::into).collect();
        let is_untouched = |line: &&mut String| line.ends_with(" # tcc") && !line.contains("word");
        let mut untouched: Vec<_> = lines.iter_mut().filter(is_untouched).collect();
        if untouched.is_empty() {
            return text.push_str(&format!("# {word}\n"));
        }
        let line = self.line.get_mut(&mut untouched);
        **line = self.edited(line.trim_end_matches(" # tcc")).replace("WORD", word);
        *text = lines.join("\n") + "\n";
    }

    fn edited(&self, line: &str) -> String {
        let is_entry = line.contains(".py::");
        let kinds: [(bool, &[&str]); 4] = [
            (true, &LINE_EDITS),
            (is_entry, &ENTRY_EDITS),
            (is_entry && line.starts_with("  - "), &YAML_ENTRY_EDITS),
            (line.contains("stage:"), &TERM_EDITS),
        ];
        let edits: Vec<_> = kinds.iter().filter(|kind| kind.0).flat_map(|kind| kind.1).collect();
        let edit = **self.how.get(&edits);
        let code = line.trim_start();
        let code = if LINE_EDITS.contains(&edit) { code } else { code.trim_start_matches("- ") };
        edit.replace("INDENT", &line[..line.len() - code.len()]).replace("CODE", code)
    }
}

fn generated(folder: &Folder) -> Files {
    let files = folder.files("generated").into_iter();
    files.map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap())).collect()
}

fn added_words(files: &Files) -> impl Iterator<Item = &str> {
    let words =
        files.values().flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'));
    words.filter(|word| word.contains("_word"))
}

#[test]
fn a_build_refuses_or_keeps_every_added_word() {
    const ROUNDS: usize = 100;
    let edit = (proptest::bool::weighted(0.1), any::<[Index; 3]>())
        .prop_map(|(is_copy, [file, line, how])| Edit { is_copy, file, line, how });
    let round =
        (proptest::collection::vec(edit, 1..4), select(&SPEC_CHANGES), select(&["\n", "\r\n"]));
    let (first, results) = (Folder::with_spec(SPEC), Folder::new());
    first.tcc("build specs").succeeds();
    let mut builds = 0;
    for (edits, (old, new), ending) in samples(round, ROUNDS) {
        let mut before = generated(&first);
        for (position, edit) in edits.iter().enumerate() {
            edit.apply(&mut before, &format!("my_word{position}"));
        }
        let folder = Folder::with_spec(&SPEC.replacen(old, new, 1));
        for (path, text) in &mut before {
            *text = text.replace('\n', ending);
            folder.write(&format!("generated/{path}"), text);
        }
        let (build, after) = (folder.tcc("build specs"), generated(&folder));
        let story = format!("{old:?} to {new:?}\n{}{}", build.stdout, build.stderr);
        if build.status != Some(0) {
            build.exits(1).says("help:");
            assert!(after == before, "{story}");
            continue;
        }
        for word in added_words(&before) {
            assert!(added_words(&after).any(|kept| kept == word), "{word} is lost: {story}");
        }
        assert_eq!(folder.tcc("build specs --check").status, Some(0), "{story}");
        results.copy(&folder.path("generated"), &builds.to_string());
        builds += 1;
    }
    assert!(builds > ROUNDS * 2 / 3, "only {builds} builds were not refused");
    for (path, data) in results.load_yaml(".").as_object().unwrap() {
        assert!(data.get("<error>").is_none(), "{data}\n{}", results.read(path));
    }
}
