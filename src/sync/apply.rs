//! Makes the disk what the outputs say.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use rayon::prelude::*;

use super::write::{self, Worth};
use super::{Change, Differences, Lock};
use crate::emit::Outputs;
use crate::workspace::{Failure, OutputPaths, paths};

/// Carries out the changes. The caller holds the [`Lock`] under which they were found.
/// `done` is called once for each.
pub fn apply(
    differences: &Differences,
    outputs: &Outputs,
    output_paths: &OutputPaths,
    done: &(dyn Fn() + Sync),
) -> Result<(), Failure> {
    for leftover in &differences.leftovers {
        // It may be an edit of the waivers that is still under way, and that locks only its folder.
        let _lock =
            leftover.parent().filter(|folder| *folder != output_paths.boundary).map(Lock::on);
        fs::remove_file(leftover).or_else(|_| fs::remove_dir_all(leftover)).ok();
    }
    let (lists, whole): (Vec<_>, Vec<_>) =
        differences.changes.iter().partition(|change| change.list.is_some());
    // Stale files go first: where letter case is ignored, one may stand in a new file's place.
    let (stale, fresh): (Vec<_>, Vec<_>) =
        whole.into_iter().partition(|change| change.new.is_none());
    stale
        .par_iter()
        .try_for_each(|change| remove(&change.path, output_paths).inspect(|()| done()))?;

    // The stubs go last of all: their mark tells the next build what this project was called.
    let (stubs, fresh): (Vec<_>, Vec<_>) =
        fresh.into_iter().partition(|change| change.path == output_paths.stubs);
    let is_first_build = !output_paths.configs.exists();
    let (staged, single): (Vec<_>, Vec<_>) = fresh
        .into_iter()
        .partition(|change| is_first_build && change.path.starts_with(&output_paths.configs));
    stage(&staged, &output_paths.configs, done)?;
    let replace = |change: &&Change| {
        let text = change.new.as_deref().unwrap_or_default();
        write::replace(&change.path, text, Worth::Generated)
            .map_err(|error| Failure::io("write", &change.path, &error))
            .inspect(|()| done())
    };
    single.par_iter().try_for_each(replace)?;
    // Lists follow the configs, so that none ever names a test whose config is not there yet.
    lists
        .into_iter()
        .try_for_each(|change| merge_list(change, outputs, output_paths).inspect(|()| done()))?;
    stubs.iter().try_for_each(replace)
}

/// Fills a new folder under another name and then renames it, which is atomic for all its files
/// at once and spares a rename for each.
fn stage(changes: &[&Change], folder: &Path, done: &(dyn Fn() + Sync)) -> Result<(), Failure> {
    if changes.is_empty() {
        return Ok(());
    }
    let staging = write::temporary_for(folder);
    let create = |change: &&Change| {
        let path = staging.join(change.path.strip_prefix(folder).unwrap_or(&change.path));
        let written = write::create_new(&path).and_then(|mut file| {
            file.write_all(change.new.as_deref().unwrap_or_default().as_bytes())
        });
        written.map_err(|error| Failure::io("write", &change.path, &error)).inspect(|()| done())
    };
    let renamed =
        || fs::rename(&staging, folder).map_err(|error| Failure::io("write", folder, &error));
    changes
        .par_iter()
        .try_for_each(create)
        .and_then(|()| renamed())
        .inspect_err(|_| drop(fs::remove_dir_all(&staging)))
}

/// Merges into the list as it is now, since an editor or a bot takes no lock.
fn merge_list(
    change: &Change,
    outputs: &Outputs,
    output_paths: &OutputPaths,
) -> Result<(), Failure> {
    let (path, Some(merge)) = (&change.path, &change.list) else { return Ok(()) };
    let changed_under_us =
        |_| Failure(format!("{} changed during the build; build again", paths::shown(path)));
    let mut is_emptied = false;
    write::update(path, |current| {
        let new = if current == change.old.as_deref().unwrap_or_default() {
            change.new.clone()
        } else {
            let wanted = outputs.lists().remove(merge.file.as_str()).unwrap_or_default();
            merge.apply(Some(current), &wanted, outputs.owner).map_err(changed_under_us)?
        };
        is_emptied = new.is_none();
        Ok(new.unwrap_or_else(|| current.to_owned()))
    })?;
    if is_emptied { remove(path, output_paths) } else { Ok(()) }
}

/// Removes a file, and the folders under an output folder that this leaves empty.
fn remove(path: &Path, output_paths: &OutputPaths) -> Result<(), Failure> {
    let is_gone = |error: &io::Error| error.kind() == ErrorKind::NotFound;
    if let Some(error) = fs::remove_file(path).err().filter(|error| !is_gone(error)) {
        return Err(Failure::io("remove", path, &error));
    }
    let is_inside = |folder: &&Path| {
        [&output_paths.configs, &output_paths.lists]
            .iter()
            .any(|root| folder.starts_with(root) && folder != root)
    };
    path.ancestors().skip(1).take_while(is_inside).try_for_each(fs::remove_dir).ok();
    Ok(())
}
