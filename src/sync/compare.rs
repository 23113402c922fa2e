//! Finds what differs between the outputs and the disk, without writing anything.

use std::collections::BTreeSet;
use std::path::Path;

use super::listing::Listing;
use super::ownership::Ownership;
use super::placement::Placement;
use super::renewal::Headers;
use super::{Change, Differences, abandoned, judgement, lists, unseen, whole_files, write};
use crate::diagnostic::Findings;
use crate::emit::Outputs;
use crate::source::Sources;
use crate::workspace::{Failure, SpecsFolder};

/// `force` allows overwriting whole files that are not known to be the project's.
pub fn compare(
    outputs: &Outputs,
    project: &SpecsFolder,
    sources: &Sources,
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
    let beside: Vec<_> =
        beside.into_iter().map(|folder| Listing::of(folder, false)).collect::<Result<_, _>>()?;
    let (configs, lists) =
        (Listing::of(&output_paths.configs, true)?, Listing::of(&output_paths.lists, true)?);

    let placement = Placement::of(project, (&tests, &configs), (&wanted, &lists));
    let placement = match placement {
        Ok(placement) => placement,
        Err(findings) => return Ok(Differences { findings, ..differences }),
    };
    let ownership = Ownership::new(project, outputs.owner);
    let present = outputs.header.as_str();
    let headers = Headers { present, former: ownership.former_header().unwrap_or(present) };
    let found = whole_files::survey(outputs, project, &placement, &configs, &beside, &headers)?;
    judgement::judge(found, &ownership, force, &mut differences);
    lists::compare(&wanted, project, &placement, &lists, &ownership, &mut differences)?;
    if !force {
        abandoned::spare_copies(&wanted, output_paths, outputs.owner, &mut differences);
    }
    unseen::check(project, &mut differences);

    let has_lines = |lists: &&Vec<crate::formats::list_merge::Wanted>| {
        lists.iter().any(|list| !list.entries.is_empty())
    };
    differences.files = tests.len() + 2 + wanted.values().filter(has_lines).count();
    let listings = beside.into_iter().chain([configs, lists]);
    differences.leftovers = listings.flat_map(|listing| listing.leftovers).collect();
    // The boundary itself is never staged, and what lies beside it is out of bounds.
    let staging = Some(&output_paths.configs).filter(|configs| **configs != output_paths.boundary);
    differences.leftovers.extend(staging.map(|configs| write::temporary_for(configs)));
    // The module is the longest and the least telling, so a diff that is cut loses it first.
    let rank = |change: &Change| {
        (change.kind(), change.path.as_os_str() == output_paths.params.as_os_str())
    };
    differences
        .changes
        .sort_unstable_by(|a, b| (rank(a), a.path.as_os_str()).cmp(&(rank(b), b.path.as_os_str())));
    differences.findings.sort();
    Ok(differences)
}
