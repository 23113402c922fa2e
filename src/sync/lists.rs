//! Compares the lists, in which the project owns only its marked lines.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::listing::Listing;
use super::merge::{Merge, Takeover, name_on};
use super::ownership::{Ownership, dispute};
use super::placement::Placement;
use super::{Change, Differences, write};
use crate::emit::WantedLists;
use crate::formats::list_merge::{Conflict, Wanted};
use crate::formats::mark::Owner;
use crate::source::Span;
use crate::workspace::{self, Disk, Failure, Files, SpecsFolder, paths};

pub fn compare(
    wanted: &WantedLists,
    project: &SpecsFolder,
    placement: &Placement,
    listing: &Listing,
    ownership: &Ownership,
    differences: &mut Differences,
) -> Result<(), Failure> {
    let mut comparer = Comparer { ownership, differences };
    for (file, target) in &placement.lists {
        comparer.list(&target.path, file, &wanted[file], target.span)?;
    }
    // Any other list may still hold lines of the project's.
    let outputs = placement.paths_apart_from_plain_configs();
    let owners = [Some(ownership.owner), ownership.former_owner()];
    let mut others: Vec<_> = listing.files(&[".txt", ".yml"]).collect();
    others.sort_unstable();
    for (file, path) in others.into_iter().map(|file| (file, listing.folder.join(file))) {
        let is_waivers = path == project.waives_file || path.ends_with("waives.txt");
        if !outputs.contains(path.as_path()) && !is_waivers && may_have_lines(&path, owners) {
            comparer.list(&path, file, &[], project.project.keys.lists_dir.span())?;
        }
    }
    Ok(())
}

/// Marks are ASCII, so they show in a file of any encoding. One that does not open may hold anything.
fn may_have_lines(path: &Path, owners: [Option<Owner>; 2]) -> bool {
    workspace::read_ascii(&Disk, path).is_none_or(|text| {
        owners.into_iter().flatten().any(|owner| owner.lines_in(&text).next().is_some())
    })
}

struct Comparer<'a> {
    ownership: &'a Ownership<'a>,
    differences: &'a mut Differences,
}

impl Comparer<'_> {
    fn list(
        &mut self,
        path: &Path,
        file: &str,
        wanted: &[Wanted],
        span: Span,
    ) -> Result<(), Failure> {
        let old = match write::read(path) {
            Ok(old) => old,
            Err(failure) if Disk.read(path).is_ok() => {
                self.differences.conflict(span, failure.0).help("a list must be UTF-8 text");
                return Ok(());
            }
            Err(failure) => return Err(failure),
        };
        let owner = self.ownership.owner;
        let takeover = self.ownership.former_owner().map(|former| Takeover {
            name: former.0.map(Into::into),
            is_shared: self.ownership.namesake(former, path).is_some(),
        });
        let merge = Merge { file: file.into(), takeover };
        match merge.apply(old.as_deref(), wanted, owner) {
            Ok(new) if new == old => {}
            Ok(new)
                if drops_lines(owner, old.as_deref(), new.as_deref())
                    && let Some(other) = self.ownership.namesake(owner, path) =>
            {
                let (message, cure) = dispute(path, other);
                self.differences.conflict(span, message).help(cure);
            }
            Ok(new) => {
                self.differences
                    .changes
                    .push(Change { list: Some(merge), ..Change::new(path.into(), old, new) });
            }
            Err(Conflict { list, message, help }) => {
                let span = wanted.get(list).map_or(span, |wanted| wanted.list.span);
                let message = format!("{}: {message}", paths::shown(path));
                self.differences.conflict(span, message).help(help);
            }
        }
        Ok(())
    }
}

/// Whether a test that `owner` had marked in `old` has no such line in `new`.
fn drops_lines(owner: Owner, old: Option<&str>, new: Option<&str>) -> bool {
    let kept: FxHashSet<&str> = owner.lines_in(new.unwrap_or_default()).map(name_on).collect();
    owner.lines_in(old.unwrap_or_default()).any(|line| !kept.contains(name_on(line)))
}
