//! The other projects of a repository, and the specs that a project does not read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::files::{Disk, Reach};
use super::loader::load_project;
use super::output_paths::{OutputPaths, boundary};
use super::projects::{ProjectFinder, specs_under};
use crate::stamp::Owner;

/// Another project, as far as its stamps and places go.
pub struct Neighbour {
    pub specs: PathBuf,
    pub owner: Owner,
    pub output_paths: OutputPaths,
}

/// The projects that may write where the one in `specs` does.
pub fn neighbours(specs: &Path) -> Vec<Neighbour> {
    let (all, mut finder) =
        (specs_under(&Disk, boundary(specs), Reach::Checkout), ProjectFinder::default());
    let others = all.iter().filter(|spec| !spec.starts_with(specs));
    let projects: BTreeSet<PathBuf> = others.map(|spec| finder.project_of(spec)).collect();
    let neighbour = |folder: PathBuf| {
        let other = load_project(&Disk, &folder).ok()?.projects.pop()?;
        Some(Neighbour {
            specs: folder,
            owner: other.project.owner(),
            output_paths: other.output_paths,
        })
    };
    projects.into_iter().filter(|folder| !specs.starts_with(folder)).filter_map(neighbour).collect()
}

/// What under `folder` might be meant as specs, hidden or not: `.tcc` anywhere in a name, in any
/// letter case, and links that lead nowhere.
pub fn resembling_specs(folder: &Path) -> Vec<PathBuf> {
    let entries = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .filter_entry(|entry| entry.file_name() != ".git")
        .sort_by_file_path(Path::cmp)
        .build();
    let resembles = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        !path.exists() || path.is_file() && name.contains(".tcc")
    };
    entries.flatten().map(ignore::DirEntry::into_path).filter(resembles).collect()
}
