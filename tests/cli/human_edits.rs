//! Whatever people do to a built tree, a build refuses or keeps every word that they added. Only
//! in a config may a word go, and then the diff has it, even where that is not shown.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::{Folder, samples, stamped};

const SPEC: &str = "list qa { file = \"qa.txt\" }
    list weekly { file = \"weekly.txt\" }
    list ci { file = \"l0.yml\", gpu = \"B200\", gpu_count = 4, stage = \"pre_merge\" }
    list big { file = \"l0.yml\", gpu = \"B200\", gpu_count = 8, stage = \"post_merge\" }
    test a { use base, node_id = \"x.py::a\", lists = [qa, ci] }
    test b { use base, node_id = \"x.py::b\", lists = [qa, ci, big], timeout_minutes = 5 }\n";

const QA: &str = "test_lists/qa.txt";
const TEST_DB: &str = "test_lists/l0.yml";
const CONFIGS: [&str; 2] =
    ["test_configs/disagg_config_a.yaml", "test_configs/disagg_config_b.yaml"];

/// Whole outputs, and what a person might call a copy.
const COPIES: [(&str, &str); 3] = [
    ("test_configs/disagg_config_a.yaml", "test_configs/WORD.yaml"),
    ("disagg_params.py", "WORD.py"),
    ("waiver_stubs.txt", "WORD.txt"),
];

/// None, new values, a rename, a move, a removal, and the end of all lists.
const SPEC_CHANGES: [(&str, &str); 6] = [
    ("", ""),
    (
        "use base",
        "use base, server.hostname = \"other\", unset context.cache_transceiver_config.backend, context.cache_transceiver_config.backend = \"UCX\"",
    ),
    ("x.py::a", "x.py::renamed"),
    ("[qa, ci]", "[weekly, big]"),
    ("test b", "# test b"),
    (SPEC, "test t { use base }"),
];

/// What becomes of an entry of a `.txt` list, and of the `STAMP` above it.
const QA_EDITS: [&str; 14] = [
    "STAMP\nCODE # WORD",
    "STAMP # WORD\nCODE",
    "STAMP WORD\nCODE",
    "# WORD STAMP\nCODE",
    "STAMP\n# CODE # WORD",
    "STAMP\n# WORD\n\nCODE",
    "STAMP\ny.py::WORD\nCODE",
    "CODE\ny.py::WORD TIMEOUT (9)\nSTAMP",
    "STAMP\ny.py::WORD",
    "CODE # WORD # tcc",
    "STAMP\nCODE SKIP (WORD)",
    "STAMP\nCODE\nfull:WORD/CODE",
    "STAMP\nCODE\nCODE # WORD",
    "STAMP\n<<<<<<< HEAD\nCODE # WORD\n=======\nCODE # other_WORD\n>>>>>>> b",
];

/// What becomes of a line of a config. A key that the specs do not have is theirs to take away.
const CONFIG_EDITS: [&str; 7] = [
    "INDENTCODE # WORD",
    "INDENT# WORD\nINDENTCODE",
    "\n# WORD\n\nINDENTCODE",
    "INDENTWORD: 1\nINDENTCODE",
    "INDENTWORD: # other_WORD\nINDENT  - x\nINDENTCODE",
    "INDENT# CODE # WORD",
    "INDENTCODE [ # WORD",
];

/// What becomes of any line of a test-db file. `CODE` is the line without its indentation and its stamp.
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

#[derive(Clone, Copy, Debug)]
enum Place {
    Copy,
    Config,
    Qa,
    /// The QA list, which is then sorted.
    SortedQa,
    TestDb,
}

#[derive(Clone, Debug)]
struct Edit {
    place: Place,
    file: Index,
    line: Index,
    how: Index,
}

impl Edit {
    /// Adds `word` to one of the files.
    fn apply(&self, files: &mut Files, word: &str) {
        match self.place {
            Place::Copy => {
                let (output, copy) = self.file.get(&COPIES);
                files.insert(copy.replace("WORD", word), format!("{}# {word}\n", files[*output]));
            }
            Place::Config => self.in_config(files.get_mut(*self.file.get(&CONFIGS)).unwrap(), word),
            Place::Qa => self.in_qa_list(files.get_mut(QA).unwrap(), word),
            Place::SortedQa => {
                let mut lines: Vec<_> = files[QA].split_inclusive('\n').collect();
                lines.sort_unstable();
                files.insert(QA.into(), format!("{}z.py::{word}\n", lines.concat()));
            }
            Place::TestDb => self.in_test_db(files.get_mut(TEST_DB).unwrap(), word),
        }
    }

    fn in_config(&self, text: &mut String, word: &str) {
        let settings: Vec<_> =
            text.lines().filter(|line| line.contains(": ") && !line.contains('#')).collect();
        let line = *self.line.get(&settings);
        let (indent, code) = line.split_at(line.len() - line.trim_start().len());
        let edit = self.how.get(&CONFIG_EDITS).replace("INDENT", indent).replace("CODE", code);
        *text = text.replacen(
            &format!("\n{line}\n"),
            &format!("\n{}\n", edit.replace("WORD", word)),
            1,
        );
    }

    fn in_qa_list(&self, text: &mut String, word: &str) {
        let entry = *self.line.get(&["x.py::a", "x.py::b TIMEOUT (5)"]);
        let pair = stamped(entry);
        let edit = self.how.get(&QA_EDITS).replace("STAMP", pair.lines().next().unwrap());
        let edit = edit.replace("CODE", entry).replace("WORD", word) + "\n";
        *text = if text.contains(&pair) {
            text.replacen(&pair, &edit, 1)
        } else {
            format!("{text}# {word}\n")
        };
    }

    fn in_test_db(&self, text: &mut String, word: &str) {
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

/// Each with the path of its file.
fn added_words(files: &Files) -> impl Iterator<Item = (&str, &str)> {
    files.iter().flat_map(|(path, text)| {
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.filter(|word| word.contains("_word")).map(|word| (path.as_str(), word))
    })
}

#[test]
fn a_build_refuses_or_keeps_every_added_word() {
    const ROUNDS: usize = 200;
    let place = prop_oneof![
        1 => Just(Place::Copy),
        3 => Just(Place::Config),
        4 => Just(Place::Qa),
        1 => Just(Place::SortedQa),
        4 => Just(Place::TestDb),
    ];
    let edit = (place, any::<[Index; 3]>()).prop_map(|(place, [file, line, how])| Edit {
        place,
        file,
        line,
        how,
    });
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
        let (build, after) = (folder.tcc("build specs --quiet"), generated(&folder));
        let story = format!("{old:?} to {new:?}\n{}{}", build.stdout, build.stderr);
        if build.status != Some(0) {
            build.exits(1).says("help:");
            assert!(after == before, "{story}");
            continue;
        }
        let diff = build.stderr.split_whitespace().find(|word| word.ends_with(".diff"));
        let diff = diff.map(|file| folder.read(file)).unwrap_or_default();
        for (path, word) in added_words(&before) {
            let is_kept = added_words(&after).any(|(_, kept)| kept == word);
            assert!(
                is_kept || CONFIGS.contains(&path) && diff.contains(word),
                "{word} is lost: {story}"
            );
        }
        assert_eq!(folder.tcc("build specs --check").status, Some(0), "{story}");
        results.copy(&folder.path("generated"), &builds.to_string());
        builds += 1;
    }
    assert!(builds > ROUNDS * 2 / 3, "only {builds} builds were not refused");
    for (path, data) in results.load_yaml(".").as_object().unwrap() {
        // A person's copy is as they made it, and so is a config that no spec makes any more.
        let is_left = || results.read(path).contains("[ #");
        assert!(data.get("<error>").is_none() || is_left(), "{data}\n{}", results.read(path));
    }
}
