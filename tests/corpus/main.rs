//! tcc on real files by other people, which are not part of this repository.
//!
//! They are read from `../shared`, or from the folder that `TCC_SHARED` names.

#[path = "../support/mod.rs"]
mod support;

mod check;
mod fix;
mod import;
mod lists;
mod options_files;
mod schema;
mod several_tests;
mod srt_slurm;
mod stress;

use std::path::PathBuf;

fn shared(path: &str) -> PathBuf {
    let root = std::env::var_os("TCC_SHARED")
        .map_or(support::repository().join("../shared"), PathBuf::from);
    root.join(path)
        .canonicalize()
        .unwrap_or_else(|error| panic!("these tests need {}: {error}", root.join(path).display()))
}

/// A working folder with a copy of a part of the corpus in `corpus/`.
fn with_corpus(part: &str) -> support::Folder {
    let folder = support::Folder::new();
    folder.copy(&shared("corpus").join(part), "corpus");
    folder
}
