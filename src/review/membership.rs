//! The tests of a list, which may be named as the specs declare it or by its file.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::ci::Listing;
use crate::plan::List;
use crate::text::{FileId, Span};
use crate::words::{all_of, did_you_mean};
use crate::workspace::{Checkout, Failure, paths};

pub struct Membership {
    /// The declarations that are meant.
    declared: FxHashSet<Span>,
    /// The files that are meant, for the lines that people wrote there.
    files: FxHashSet<FileId>,
}

impl Membership {
    /// `wanted` is a declared name, or else a file: its path, the end of its path, or its stem.
    pub fn of(wanted: &str, checkout: &Checkout) -> Result<Self, Failure> {
        let named = checkout.plan.lists().filter(|list| list.name == wanted);
        let declared: FxHashSet<_> = named.map(|list| list.span).collect();
        if !declared.is_empty() {
            return Ok(Self { declared, files: FxHashSet::default() });
        }
        let whole = paths::resolve(Path::new(wanted)).ok();
        let is_meant = |path: &Path| {
            !wanted.is_empty()
                && (path.ends_with(wanted) || path.with_extension("").ends_with(wanted))
                || whole.is_some() && paths::resolve(path).ok() == whole
        };
        let declared = declared_files(checkout).filter(|(_, path)| is_meant(path));
        let declared: FxHashSet<_> = declared.map(|(list, _)| list.span).collect();
        let files = checkout.plan.list_files.iter();
        let files: FxHashSet<_> = files.filter(|it| is_meant(&it.path)).map(|it| it.file).collect();
        if declared.is_empty() && files.is_empty() {
            return Err(Failure::Unknown {
                kind: "list",
                name: wanted.into(),
                cure: cure(wanted, checkout),
            });
        }
        Ok(Self { declared, files })
    }

    pub fn has(&self, listing: &Listing) -> bool {
        listing.list().is_some_and(|list| self.declared.contains(&list.span))
            || listing.entry().is_some_and(|entry| self.files.contains(&entry.span.file))
    }
}

/// Each declared list, with the absolute path of its file.
fn declared_files(checkout: &Checkout) -> impl Iterator<Item = (&List, PathBuf)> {
    checkout.projects.iter().flat_map(|specs| {
        specs.project.lists.iter().map(|list| (list, specs.output_paths.lists.join(&*list.file)))
    })
}

fn cure(wanted: &str, checkout: &Checkout) -> String {
    let plan = &checkout.plan;
    let files = plan.list_files.iter().map(|list| list.path.as_path());
    let files: Vec<_> = files.chain(plan.lists().map(|list| Path::new(&*list.file))).collect();
    let names = plan.lists().map(|list| list.name.as_str());
    let mut choices: Vec<_> =
        names.chain(files.iter().filter_map(|it| it.file_name()?.to_str())).collect();
    let mut seen = FxHashSet::default();
    choices.retain(|&choice| seen.insert(choice));
    let stems = files.iter().filter_map(|file| file.file_stem()?.to_str());
    let last = wanted.rsplit('/').next().unwrap_or(wanted);
    match did_you_mean(last, choices.iter().copied().chain(stems)) {
        Some(near) if !choices.contains(&last) => near,
        _ if choices.is_empty() => "none is declared or found in these paths".into(),
        _ => format!("these paths have {}", all_of(choices)),
    }
}
