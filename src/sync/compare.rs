//! Finds what differs between the outputs and the disk, without writing anything.

use std::collections::BTreeSet;
use std::path::Path;

use super::listing::FolderListing;
use super::ownership::Ownership;
use super::placement::OutputPlaces;
use super::{
    Differences, OutputChange, disk, hidden_files, lists, permission, stale_lists, whole_files,
};
use crate::diagnostic::Findings;
use crate::emit::Outputs;
use crate::lists::merge::WantedLines;
use crate::text::Sources;
use crate::workspace::{Failure, Hidden, SpecsFolder};

/// Compares a project's outputs with the disk. `force` allows overwriting whole files that are not
/// known to be the project's.
pub fn compare(
    outputs: &Outputs,
    project: &SpecsFolder,
    sources: &Sources,
    hidden: &Hidden,
    force: bool,
) -> Result<Differences, Failure> {
    let output_paths = &project.output_paths;
    let mut differences = Differences {
        changes: Vec::new(),
        findings: Findings::default(),
        sources: sources.clone(),
        leftovers: Vec::new(),
        files: 0,
    };
    let (tests, wanted) = (outputs.configs(), outputs.lists());
    let beside: BTreeSet<&Path> = [&output_paths.params, &output_paths.stubs]
        .into_iter()
        .filter_map(|file| file.parent())
        .collect();
    let beside: Vec<_> = beside
        .into_iter()
        .map(|folder| FolderListing::of(folder, false))
        .collect::<Result<_, _>>()?;
    let folders = output_paths.config_folders();
    let configs: Vec<_> =
        folders.iter().map(|folder| FolderListing::of(folder, true)).collect::<Result<_, _>>()?;
    let lists = FolderListing::of(&output_paths.lists, true)?;

    let placement = OutputPlaces::of(project, (&tests, &configs), (&wanted, &lists));
    let placement = match placement {
        Ok(placement) => placement,
        Err(findings) => return Ok(Differences { findings, ..differences }),
    };
    let ownership = Ownership::new(project);
    let headers = ownership.headers();
    let found = whole_files::survey(outputs, project, &placement, &configs, &beside, &headers)?;
    permission::judge(found, &ownership, force, &mut differences);
    lists::compare(&wanted, project, &placement, &lists, &ownership, &mut differences)?;
    if !force {
        stale_lists::spare_copies(&wanted, output_paths, &mut differences);
    }
    hidden_files::check(project, hidden, &mut differences);

    let has_lines = |lists: &&Vec<WantedLines>| lists.iter().any(|list| !list.entries.is_empty());
    differences.files = tests.len() + 2 + wanted.values().filter(has_lines).count();
    let listings = beside.into_iter().chain(configs).chain([lists]);
    differences.leftovers = listings.flat_map(|listing| listing.leftovers).collect();
    // The boundary itself is never staged, and what lies beside it is out of bounds.
    let staging = folders.into_iter().filter(|folder| *folder != output_paths.boundary);
    differences.leftovers.extend(staging.map(disk::temporary_for));
    // The module is the longest and the least telling, so a diff that is cut loses it first.
    let rank = |OutputChange { file, .. }: &OutputChange| {
        (file.kind(), file.path.as_os_str() == output_paths.params.as_os_str())
    };
    differences.changes.sort_unstable_by(|a, b| {
        (rank(a), a.file.path.as_os_str()).cmp(&(rank(b), b.file.path.as_os_str()))
    });
    differences.findings.sort();
    Ok(differences)
}
