//! Real files come back from import and build equal as data, from much less text.

use crate::support::Folder;
use crate::{shared, with_corpus};

#[track_caller]
fn comes_back(part: &str, files: usize, most_percent: usize) {
    let folder = with_corpus(part);
    folder.tcc("import corpus --into specs").succeeds().says(&format!("imported {files} files"));
    folder.tcc("build specs --quiet").succeeds();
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
