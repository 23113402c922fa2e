//! The record of text that is replaced without being shown.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::replacement::{Replacement, patch};
use crate::workspace::{Failure, git};

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const ENDING: &str = ".diff";

/// Whether the replacements take away a line that git could not give back.
pub fn is_beyond_git(replacements: &[&Replacement]) -> bool {
    let takes_a_line = |file: &&&Replacement| {
        let mut new = file.new.as_deref().unwrap_or_default().lines();
        file.old.iter().flat_map(|old| old.lines()).any(|line| !new.any(|kept| kept == line))
    };
    let files: Vec<_> = replacements.iter().filter(takes_a_line).map(|it| it.old_path()).collect();
    git::restorable(files.iter().copied()).len() < files.len()
}

/// Writes a patch where it is in nobody's way: in git's own folder, or else among temporary files.
pub fn save(root: &Path, replacements: &[&Replacement]) -> Result<PathBuf, Failure> {
    let own = git::folder_for_tcc(root).inspect(|folder| sweep(folder));
    let folder = own.unwrap_or_else(std::env::temp_dir);
    let write = || -> io::Result<PathBuf> {
        fs::create_dir_all(&folder)?;
        let mut file =
            tempfile::Builder::new().prefix("tcc-").suffix(ENDING).tempfile_in(&folder)?;
        file.write_all(patch(root, replacements).as_bytes())?;
        Ok(file.keep()?.1)
    };
    write().map_err(|error| Failure::io("keep the diff in", &folder, &error))
}

fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|file| file.modified()).ok();
        let is_old = age.and_then(|time| time.elapsed().ok()).is_some_and(|age| age > KEPT_FOR);
        if is_old && entry.file_name().to_string_lossy().ends_with(ENDING) {
            fs::remove_file(entry.path()).ok();
        }
    }
}
