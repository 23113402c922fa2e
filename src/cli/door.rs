//! How a command comes to write.

use std::ffi::OsString;
use std::path::Path;

use super::console;
use super::progress::Progress;
use crate::sync::{self, Invocation, Replacement, Writer};
use crate::words::{joined, shell_word};
use crate::workspace::{Failure, Hidden, paths};

pub struct Door(Invocation);

impl Door {
    /// The first of the `arguments` is the program's name.
    pub fn new(arguments: &[OsString]) -> Self {
        let words = arguments.iter().skip(1).map(|word| shell_word(&word.to_string_lossy()));
        Self(Invocation {
            command: format!("tcc {}", joined(words, " ")),
            folder: paths::working_folder().display().to_string(),
        })
    }

    /// Waits until no other run of tcc writes around these absolute paths.
    pub fn open(&self, places: &[impl AsRef<Path>]) -> Result<Writer, Failure> {
        let places: Vec<&Path> = places.iter().map(AsRef::as_ref).collect();
        let open = || Writer::open(&places, self.0.clone());
        let (writer, notes) = Progress::new(true).during("waiting for another tcc", open)?;
        notes.iter().for_each(console::note);
        Ok(writer)
    }
}

/// For replacements that are not shown: keeps and names their diff, unless git has all that they take.
pub fn keep_unseen(writer: &Writer, replacements: &[&Replacement]) -> Result<(), Failure> {
    if sync::is_beyond_git(replacements) {
        let file = paths::shown(&writer.keep_diff(replacements)?);
        console::note(format!("this replaces text that git does not have; the diff is in {file}"));
    }
    Ok(())
}

/// Names the files that a command would have worked on, had git not hidden them.
pub fn mention(left_out: &Hidden, undone: &str) {
    if let Some((_, problem, cure)) = left_out.complaint() {
        console::note(format!("{problem}, which tcc could not {undone}; {cure}"));
    }
}
