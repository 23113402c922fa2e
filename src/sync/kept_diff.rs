//! The record of text that is replaced without being shown.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::replacement::{Replacement, patch};
use crate::workspace::{Failure, git};

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const START: &str = "tcc-";
const END: &str = ".diff";

/// Whether the replacements take away a line that git could not give back.
pub fn is_beyond_git(replacements: &[&Replacement]) -> bool {
    let takes_a_line = |file: &&&Replacement| {
        let mut new = file.new_text().lines();
        file.old.iter().flat_map(|old| old.lines()).any(|line| !new.any(|kept| kept == line))
    };
    let files: Vec<_> = replacements.iter().filter(takes_a_line).map(|it| it.old_path()).collect();
    git::restorable(files.iter().copied()).len() < files.len()
}

/// Writes a patch where it is in nobody's way: in git's own folder, or else among temporary files.
pub fn save(root: &Path, replacements: &[&Replacement]) -> Result<PathBuf, Failure> {
    let patch = patch(root, replacements);
    let write_in = |folder: &Path| -> io::Result<PathBuf> {
        let mut file = tempfile::Builder::new().prefix(START).suffix(END).tempfile_in(folder)?;
        file.write_all(patch.as_bytes())?;
        Ok(file.keep()?.1)
    };
    let own = git::own_folder(root).inspect(|folder| sweep(folder));
    if let Some(file) = own.and_then(|folder| write_in(&folder).ok()) {
        return Ok(file);
    }
    let folder = std::env::temp_dir();
    write_in(&folder).map_err(|error| Failure::io("keep the diff in", &folder, error))
}

fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|file| file.modified()).ok();
        let is_old = age.and_then(|time| time.elapsed().ok()).is_some_and(|age| age > KEPT_FOR);
        let name = entry.file_name().into_string().unwrap_or_default();
        if is_old && name.starts_with(START) && name.ends_with(END) {
            fs::remove_file(entry.path()).ok();
        }
    }
}
