//! Compares the lists, in which the project owns only its stamped lines.

use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::differences::ListMerge;
use super::listing::FolderListing;
use super::ownership::{Ownership, dispute};
use super::placement::OutputPlaces;
use super::{Differences, OutputChange, disk};
use crate::emit::WantedLists;
use crate::lists::merge::{self, Claimant, Conflict, Merged, WantedLines};
use crate::text::Span;
use crate::workspace::harness::WAIVERS;
use crate::workspace::{self, Disk, Failure, Files, SpecsFolder, paths};

pub fn compare(
    wanted: &WantedLists,
    project: &SpecsFolder,
    placement: &OutputPlaces,
    listing: &FolderListing,
    ownership: &Ownership,
    differences: &mut Differences,
) -> Result<(), Failure> {
    for (file, target) in &placement.lists {
        compare_one(&target.path, file, &wanted[file], target.span, ownership, differences)?;
    }
    // Any other list may still hold lines of the project's.
    let outputs = placement.paths_apart_from_plain_configs();
    let span = project.project.keys.lists_dir.span();
    for file in listing.files(&[".txt", ".yml"]).sorted_unstable() {
        let path = listing.folder.join(file);
        let is_waivers = path == project.waives_file || path.ends_with(WAIVERS);
        if !outputs.contains(path.as_path()) && !is_waivers && may_have_lines(&path, ownership) {
            compare_one(&path, file, &[], span, ownership, differences)?;
        }
    }
    Ok(())
}

/// Whether a list may hold the project's stamps. Those are ASCII, so they show in a file of any
/// encoding. A file that does not open may hold anything.
fn may_have_lines(path: &Path, ownership: &Ownership) -> bool {
    let claimant = Claimant { former: ownership.former_owner(), ..Claimant::new(ownership.owner) };
    workspace::read_ascii(&Disk, path)
        .is_none_or(|text| merge::has_stamps(&path.to_string_lossy(), &text, claimant))
}

fn compare_one(
    path: &Path,
    file: &str,
    wanted: &[WantedLines],
    span: Span,
    ownership: &Ownership,
    differences: &mut Differences,
) -> Result<(), Failure> {
    let old = match disk::read(path) {
        Ok(old) => old,
        Err(failure) if Disk.read(path).is_ok() => {
            differences.conflict(span, failure.to_string());
            return Ok(());
        }
        Err(failure) => return Err(failure),
    };
    let (owner, former) = (ownership.owner, ownership.former_owner());
    let shares_former = former.is_some_and(|it| ownership.namesake(it, path).is_some());
    let claimant = Claimant { owner, former, shares_former };
    let merged = merge::merge(file, old.as_deref().unwrap_or_default(), wanted, claimant);
    let Merged { text, had } = match merged {
        Ok(merged) => merged,
        Err(Conflict { list, message, help }) => {
            let message = format!("{}: {message}", paths::shown(path));
            differences.conflict(list.unwrap_or(span), message).help(help);
            return Ok(());
        }
    };
    // An empty file that someone else made stays.
    let new = Some(text).filter(|text| !text.is_empty() || old.as_deref() == Some(""));
    if new == old {
        return Ok(());
    }
    let names: FxHashSet<_> = wanted.iter().flat_map(WantedLines::names).collect();
    let drops_lines = had.iter().any(|(name, _)| !names.contains(name.as_str()));
    if drops_lines && let Some(other) = ownership.namesake(owner, path) {
        let (message, cure) = dispute(path, other);
        differences.conflict(span, message).help(cure);
    } else {
        let list = Some(ListMerge { file: file.into(), claimant, had });
        differences.changes.push(OutputChange { list, ..OutputChange::new(path.into(), old, new) });
    }
    Ok(())
}
