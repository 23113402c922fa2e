//! Makes the disk what the outputs say.

use std::fs;
use std::io::Write;
use std::path::Path;

use rayon::prelude::*;

use super::differences::ListMerge;
use super::disk::{self, Worth};
use super::{Differences, Replacement, Writer, shared_file};
use crate::emit::Outputs;
use crate::lists::merge;
use crate::workspace::{Failure, OutputPaths};

impl Writer {
    /// Carries out the changes of a build. `done` is called once for each.
    ///
    /// It needs no journal: in this order, the next build finds whatever a kill has left undone.
    pub fn apply(
        &self,
        differences: &Differences,
        outputs: &Outputs,
        output_paths: &OutputPaths,
        done: &(dyn Fn() + Sync),
    ) -> Result<(), Failure> {
        for leftover in &differences.leftovers {
            fs::remove_file(leftover).or_else(|_| fs::remove_dir_all(leftover)).ok();
        }
        let whole = differences.changes.iter().filter(|change| change.list.is_none());
        // Stale files go first: where letter case is ignored, one may stand in a new file's place.
        let (stale, mut fresh): (Vec<_>, Vec<_>) =
            whole.map(|change| &change.file).partition(|file| file.new.is_none());
        let remove_stale =
            |file: &&Replacement| remove(&file.path, output_paths).inspect(|()| done());
        stale.par_iter().try_for_each(remove_stale)?;

        // The stubs go last of all: their stamp tells the next build what this project was called.
        let stubs: Vec<_> = fresh.extract_if(.., |file| file.path == output_paths.stubs).collect();
        for folder in output_paths.config_folders().into_iter().filter(|folder| !folder.exists()) {
            let inside = fresh.extract_if(.., |file| file.path.starts_with(folder));
            stage(&inside.collect::<Vec<_>>(), folder, done)?;
        }
        let replace = |file: &&Replacement| {
            disk::replace(&file.path, file.new_text(), Worth::Generated).inspect(|()| done())
        };
        fresh.par_iter().try_for_each(replace)?;
        // Lists follow the configs, so that none ever names a test whose config is not there yet.
        for change in &differences.changes {
            if let Some(list) = &change.list {
                merge_list(&change.file, list, outputs, output_paths).inspect(|()| done())?;
            }
        }
        stubs.iter().try_for_each(replace)
    }
}

/// Fills a new folder under another name and then renames it, which is atomic for all its files
/// at once and spares a rename for each.
fn stage(files: &[&Replacement], folder: &Path, done: &(dyn Fn() + Sync)) -> Result<(), Failure> {
    if files.is_empty() {
        return Ok(());
    }
    let staging = disk::temporary_for(folder);
    let create = |file: &&Replacement| {
        let path = staging.join(file.path.strip_prefix(folder).unwrap_or(&file.path));
        let text = file.new_text().as_bytes();
        let written = disk::create_new(&path).and_then(|mut new| new.write_all(text));
        written.map_err(|error| Failure::io("write", &file.path, error)).inspect(|()| done())
    };
    let renamed =
        || fs::rename(&staging, folder).map_err(|error| Failure::io("write", folder, error));
    let staged = files.par_iter().try_for_each(create).and_then(|()| renamed());
    staged.inspect_err(|_| drop(fs::remove_dir_all(&staging)))
}

/// Merges into the list as it is now, since an editor or a bot takes no lock.
fn merge_list(
    Replacement { path, old, new, .. }: &Replacement,
    list: &ListMerge,
    outputs: &Outputs,
    output_paths: &OutputPaths,
) -> Result<(), Failure> {
    let mut is_emptied = false;
    shared_file::update(path, |current| {
        let text = if current == old.as_deref().unwrap_or_default() {
            new.clone().unwrap_or_default()
        } else {
            let wanted = outputs.lists().remove(list.file.as_str()).unwrap_or_default();
            let merged = merge::merge(&list.file, current, &wanted, list.claimant);
            merged.map_err(|_| Failure::ChangedMeanwhile(path.into()))?.text
        };
        is_emptied = text.is_empty();
        Ok(if is_emptied { current.to_owned() } else { text })
    })?;
    if is_emptied { remove(path, output_paths) } else { Ok(()) }
}

/// Removes a file, and the folders under an output folder that this leaves empty.
fn remove(path: &Path, output_paths: &OutputPaths) -> Result<(), Failure> {
    disk::remove(path)?;
    let roots = [output_paths.config_folders(), vec![&output_paths.lists]].concat();
    let is_inside = |folder: &&Path| {
        !roots.contains(folder) && roots.iter().any(|root| folder.starts_with(root))
    };
    path.ancestors().skip(1).take_while(is_inside).try_for_each(fs::remove_dir).ok();
    Ok(())
}
