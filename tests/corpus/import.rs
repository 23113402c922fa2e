//! Real files come back from import and build equal as data, from much less text.

use crate::support::Folder;
use crate::{shared, with_corpus};

#[track_caller]
fn comes_back(part: &str, files: usize, most_percent: usize) {
    let folder = with_corpus(part);
    folder.tcc("import corpus --into specs").succeeds().says(&format!("imported {files} files"));
    folder.tcc("build specs --quiet --out generated").succeeds();
    folder.tcc("fmt --check").succeeds();
    assert!(folder.load_yaml("generated/test_configs") == folder.load_yaml("corpus"));
    let text = |name: &str| {
        String::from_utf8(folder.files(name).into_values().flatten().collect()).unwrap()
    };
    let (specs, corpus) = (text("specs"), text("corpus"));
    assert!(
        100 * specs.len() <= most_percent * corpus.len(),
        "{} of {} bytes",
        specs.len(),
        corpus.len()
    );
    for comment in corpus.lines().map(str::trim).filter(|line| line.starts_with('#')) {
        assert!(specs.contains(comment), "{comment}");
    }
}

#[test]
fn disaggregated_configs() {
    comes_back("trtllm/test_configs", 64, 75);
}

#[test]
fn perf_sanity_files() {
    comes_back("trtllm/perf_sanity", 12, 100);
}

#[test]
fn srt_slurm_recipes() {
    comes_back("srt-slurm", 335, 30);
}

#[test]
fn taking_the_configs_over_in_place_adds_one_line_to_each() {
    let folder = Folder::new();
    folder.copy(&shared("corpus/trtllm/test_configs"), "generated/test_configs").commit();
    folder.tcc("import generated/test_configs --into specs").succeeds();
    folder.tcc("build specs --quiet").succeeds();
    assert_eq!(folder.git("diff --shortstat"), " 64 files changed, 64 insertions(+)\n");
}

#[test]
fn the_configs_are_adopted_among_upstreams_lists_and_waivers() {
    const CONFIGS: &str = "tests/integration/defs/disaggregated/test_configs";
    let folder = Folder::new();
    folder.copy(&shared("corpus/trtllm/test_configs"), CONFIGS);
    folder.copy(&shared("corpus/trtllm/test_lists"), "tests/integration/test_lists").commit();
    let import = format!("import {CONFIGS} --into specs --patch adopt.patch");
    folder.tcc(&import).succeeds().says("imported 64 files");
    folder.tcc("build specs --quiet").succeeds();
    folder.tcc("build specs --check").succeeds();
    assert_eq!(folder.git("diff --shortstat"), " 64 files changed, 64 insertions(+)\n");
}

#[test]
fn multi_node_files_are_taken_over_where_they_lie() {
    for (part, files) in [("trtllm/perf_sanity", 12), ("srt-slurm", 335)] {
        let folder = with_corpus(part);
        let before = folder.commit().load_yaml("corpus");
        folder.tcc("import corpus --into specs").succeeds();
        folder.tcc("build specs --quiet").succeeds();
        let stat = format!(" {files} files changed, {files} insertions(+)\n");
        assert_eq!(folder.git("diff --shortstat"), stat);
        assert!(
            folder.load_yaml("corpus") == before && !folder.path("generated/test_configs").exists()
        );
    }
}
