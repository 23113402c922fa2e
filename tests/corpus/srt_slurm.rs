//! Real srt-slurm recipes of schema 2, and what the launcher's rules make of both schemas.

use serde_json::Value as Json;

use crate::support::Folder;
use crate::with_corpus;

/// The recipes of schema 2 that are no families, in `plain/`.
fn plain_recipes() -> Folder {
    let folder = Folder::new();
    for (name, bytes) in with_corpus("srt-slurm-2/trtllm").files("corpus") {
        let text = String::from_utf8(bytes).unwrap();
        if !text.lines().any(|line| line.starts_with("base:")) {
            folder.write(&format!("plain/{name}"), text);
        }
    }
    assert_eq!(folder.files("plain").len(), 6);
    folder
}

fn findings(folder: &Folder, path: &str) -> Vec<Json> {
    folder.tcc(&format!("check {path} --format json")).json()["findings"]
        .as_array()
        .unwrap()
        .clone()
}

#[test]
fn schema_2_is_read_without_an_error() {
    let report = plain_recipes().tcc("check plain --format json").succeeds().json();
    assert_eq!(report["files"], 6);
}

#[test]
fn the_launcher_refuses_no_maintained_recipe() {
    for part in ["srt-slurm", "srt-slurm-2"] {
        let mut found = findings(&with_corpus(part), "corpus");
        found.retain(|it| {
            ["launcher_refuses", "outdated_format", "invalid_value"]
                .iter()
                .any(|rule| it["rule"] == *rule)
        });
        assert!(found.is_empty(), "{found:#?}");
    }
}

#[test]
fn a_misspelt_key_is_found_at_its_line() {
    let folder = plain_recipes();
    for (name, bytes) in folder.files("plain") {
        let text = String::from_utf8(bytes).unwrap();
        for (right, wrong) in [(" max_batch_size:", " max_batch_sise:"), (" workers:", " wokrers:")]
        {
            let is_it = |line: &str| line.contains(right) && !line.starts_with('#');
            let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
            let at = lines.iter().position(|line| is_it(line)).unwrap();
            lines[at] = lines[at].replace(right, wrong);
            let mut errors =
                findings(folder.write("planted.yaml", lines.join("\n")), "planted.yaml");
            errors.retain(|it| it["level"] == "error");
            assert!(matches!(&errors[..], [only] if only["line"] == at + 1), "{name}: {errors:#?}");
        }
    }
}

#[test]
fn schema_2_comes_back_from_import() {
    let folder = plain_recipes();
    folder.tcc("import plain --into specs").succeeds().says("imported 6 files");
    folder.tcc("build specs --quiet --out generated").succeeds();
    assert!(folder.load_yaml("generated/test_configs") == folder.load_yaml("plain"));
}
