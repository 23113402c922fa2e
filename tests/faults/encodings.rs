//! Files as people save them give the clean result, or a message that names the cause.

use serde_json::Value as Json;

use crate::support::{Folder, PRELUDE};

const SPEC: &str = "# Café.
list qa { file = \"qa.txt\" }
test t {
  use base # A note.
  node_id = \"x.py::t\", lists = [qa]
  env.A = \"é\"
}
";

/// Hand-written files, each with a finding on its last line.
const HAND_WRITTEN: [(&str, &str); 4] = [
    (
        "config.yaml",
        "model: m # Café.\ncontext_servers:\n  num_instances: 1\ngeneration_servers:\n  max_batch_size: many\n",
    ),
    (
        "l0.yml",
        "version: 0.0.1 # Café.\nl0:\n- condition:\n    terms: {stage: pre_merge}\n  tests:\n  - x.py::a\n  - x.py::a\n",
    ),
    ("qa.txt", "x.py::a\n# Café.\nx.py::a\n"),
    ("waives.txt", "x.py::a SKIP (slow)\n# Café.\nx.py::b SKIP\n"),
];

type Save<T> = fn(&str) -> T;

const HARMLESS: [(&str, Save<String>); 6] = [
    ("CRLF", |text| text.replace('\n', "\r\n")),
    ("mixed endings", |text| text.replacen('\n', "\r\n", 2)),
    ("a BOM", |text| format!("\u{feff}{text}")),
    ("no final newline", |text| text.trim_end().into()),
    ("blanks at line ends", |text| text.replace('\n', "  \n")),
    ("blank lines at the end", |text| format!("{text}\n \n")),
];

/// Each with the words that name it.
const UNREADABLE: [(&str, Save<Vec<u8>>); 5] = [
    ("UTF-16", |text| utf16(&format!("\u{feff}{text}"), u16::to_le_bytes)),
    ("UTF-16", |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes)),
    ("UTF-16", |text| utf16(text, u16::to_le_bytes)),
    ("is not UTF-8", |text| text.chars().map(|c| u8::try_from(c).unwrap()).collect()),
    ("lone CR", |text| text.replace('\n', "\r").into()),
];

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn a_spec_builds_and_formats_the_same_however_it_is_saved() {
    let clean = Folder::with_spec(SPEC);
    clean.tcc("build specs").succeeds();
    clean.tcc("fmt").succeeds();
    let tabs: Save<String> = |text| text.replace("  ", "\t").replace(" =", "\t=");
    for (how, save) in HARMLESS.into_iter().chain([("tabs", tabs)]) {
        let folder = Folder::with_spec(&save(SPEC));
        folder.tcc("build specs").succeeds();
        assert!(folder.files("generated") == clean.files("generated"), "{how}");
        folder.tcc("fmt").succeeds();
        let formatted = folder.read("specs/main.tcc").replace(['\u{feff}', '\r'], "");
        assert_eq!(formatted, clean.read("specs/main.tcc"), "{how}");
    }
}

#[test]
fn a_hand_written_file_has_the_same_findings_however_it_is_saved() {
    for (file, text) in HAND_WRITTEN {
        let findings = |text: &str| -> Json {
            Folder::new().write(file, text).tcc("check . --format json").json()["findings"].take()
        };
        let clean = findings(text);
        let last_line = text.lines().count();
        assert!(clean.as_array().unwrap().iter().any(|it| it["line"] == last_line), "{clean:#}");
        for (how, save) in HARMLESS {
            assert_eq!(findings(&save(text)), clean, "{file} with {how}");
        }
    }
}

#[test]
fn a_config_imports_the_same_however_it_is_saved() {
    let imported = |text: &str| {
        let folder = Folder::new();
        folder.write("a.yaml", text).tcc("import a.yaml --into specs").succeeds();
        folder.files("specs")
    };
    let config = HAND_WRITTEN[0].1.replace("many", "8");
    let clean = imported(&config);
    for (how, save) in HARMLESS {
        assert!(imported(&save(&config)) == clean, "{how}");
    }
}

#[test]
fn other_encodings_are_named() {
    for (cause, save) in UNREADABLE {
        for (file, text) in HAND_WRITTEN.into_iter().chain([("specs/main.tcc", SPEC)]) {
            Folder::new().write(file, save(text)).tcc("check .").exits(1).says(file).says(cause);
        }
    }
}

#[test]
fn the_names_in_an_unreadable_spec_draw_no_more_errors() {
    for (_, save) in UNREADABLE {
        let folder = Folder::with_spec(SPEC);
        folder.write("specs/base.tcc", save(&format!("# é\n{PRELUDE}")));
        assert_eq!(folder.findings("specs"), ["error unreadable_file"]);
    }
}

#[test]
fn a_file_in_another_encoding_is_never_rewritten() {
    for (cause, save) in UNREADABLE {
        for (file, text, arguments, status) in [
            ("specs/main.tcc", SPEC, "fmt", 1),
            ("generated/test_lists/qa.txt", HAND_WRITTEN[2].1, "build --force", 1),
            ("specs/waives.txt", HAND_WRITTEN[3].1, "waive t --bug 7", 2),
        ] {
            let folder = Folder::with_spec(SPEC);
            let before = folder.write(file, save(text)).files(".");
            folder.tcc(arguments).exits(status).says(cause);
            assert!(folder.files(".") == before, "`{arguments}` wrote");
        }
    }
}

#[test]
fn tabs_in_yaml_are_named() {
    for (file, text) in &HAND_WRITTEN[..2] {
        for tabbed in [text.replace("\n  ", "\n\t"), text.replace(": ", ":\t")] {
            Folder::new().write(file, tabbed).tcc("check .").exits(1).says(" tab");
        }
    }
}

#[test]
fn empty_files_hold_nothing() {
    for empty in ["", "\n", "\u{feff}", "# Nothing yet."] {
        let folder = Folder::with_spec(SPEC);
        let list = "generated/test_lists/qa.txt";
        for file in ["specs/empty.tcc", "specs/waives.txt", "empty.yaml", list] {
            folder.write(file, empty);
        }
        folder.tcc("build specs").succeeds().says("1 test:");
        assert!(folder.read(list).contains("# tcc owns x.py::t"));
        folder.tcc("waive t --reason slow").succeeds();
        folder.tcc("check .").succeeds();
        folder.tcc("unwaive t").succeeds();
        folder.tcc("import empty.yaml --into specs").exits(2).says("found no config");
    }
}

#[test]
fn paths_may_hold_spaces_and_accents() {
    let (folder, specs) = (Folder::new(), "Zoë's tests/mes spécs");
    folder.write(&format!("{specs}/été 1/à b.tcc"), format!("{PRELUDE}{SPEC}"));
    let drift = folder.tcc_with(&["build", specs, "--check"]).exits(1).stdout;
    let cure = drift.rsplit('`').nth(1).and_then(|cure| cure.strip_prefix("tcc ")).unwrap();
    crate::tcc_after(&folder, "export LC_ALL=C", cure).succeeds();
    folder.tcc_with(&["build", specs, "--check"]).succeeds();
    let case = &folder.script("load_cases.py", &["Zoë's tests/generated"])["t"];
    assert!(folder.read(case["config_file"].as_str().unwrap()).contains("from été 1/à b.tcc"));
}
