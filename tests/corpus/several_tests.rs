//! Real families of recipes, and real aggregated perf-sanity files.

use crate::support::Folder;
use crate::with_corpus;

/// The families among the recipes of schema 2, in `corpus/`.
fn families() -> Folder {
    let folder = Folder::new();
    for (name, bytes) in with_corpus("srt-slurm-2/trtllm").files("corpus") {
        if String::from_utf8_lossy(&bytes).lines().any(|line| line == "base:") {
            folder.write(&format!("corpus/{name}"), bytes);
        }
    }
    folder
}

fn aggregated() -> Folder {
    with_corpus("trtllm/perf_sanity_aggregated")
}

#[test]
fn each_test_is_read_without_an_error() {
    for (folder, tests) in [(families(), 15), (aggregated(), 2)] {
        folder.tcc("check corpus").succeeds().says("checked 2 files");
        folder.tcc("list corpus").succeeds().says(&format!("{tests} of {tests} tests"));
    }
}

#[test]
fn a_misspelt_key_is_one_finding_at_its_line() {
    const KEYS: [&str; 3] = ["tensor_parallel_size:", "max_num_tokens:", "enable_block_reuse:"];
    for folder in [families(), aggregated()] {
        for name in folder.files("corpus").into_keys() {
            let text = folder.read(&format!("corpus/{name}"));
            let places: Vec<_> = KEYS.iter().flat_map(|key| text.match_indices(key)).collect();
            assert!(!places.is_empty(), "{name}");
            for (at, _) in places {
                folder.write("planted.yaml", [&text[..at], "x", &text[at..]].concat());
                let line = text[..at].matches('\n').count() + 1;
                let report = folder.tcc("check planted.yaml --format json").exits(1).json();
                let findings = report["findings"].as_array().unwrap().iter();
                let unknown = findings.filter(|it| it["rule"] == "unknown_option");
                let errors = unknown.filter(|it| it["level"] == "error");
                assert_eq!(errors.map(|it| &it["line"]).collect::<Vec<_>>(), [line], "{name}");
            }
        }
    }
}

#[test]
fn each_variant_comes_back_from_import_and_build() {
    let folder = families();
    let before = folder.files("corpus");
    assert_eq!(folder.script("expand_families.py", &["corpus", "expected"]), 15);
    folder.tcc("import corpus --into specs").succeeds().says("imported 15 tests");
    folder.tcc("build specs --quiet --out generated").succeeds();
    folder.tcc("fmt --check").succeeds();
    assert!(folder.load_yaml("generated/test_configs") == folder.load_yaml("expected"));
    assert!(folder.files("corpus") == before);
    let specs = String::from_utf8(folder.files("specs").into_values().flatten().collect()).unwrap();
    let corpus = String::from_utf8(before.into_values().flatten().collect()).unwrap();
    for comment in corpus.lines().map(str::trim).filter(|line| line.starts_with('#')) {
        assert!(specs.contains(comment), "{comment}");
    }
}
