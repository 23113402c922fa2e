//! Finds the folder of a project's specs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::failure::Failure;
use super::files::{Disk, Files, Reach};
use super::paths;
use super::surroundings::Surroundings;
use crate::text::has_extension;

pub const SPECS: &str = "specs";

pub fn is_spec(path: &Path) -> bool {
    has_extension(path, &["tcc"])
}

/// The whole project's folder: the one given, or else the nearest.
pub fn find_specs(given: Option<&Path>) -> Result<PathBuf, Failure> {
    let Some(given) = given else {
        return Surroundings::here().specs.ok_or(Failure::NoSpecsFolder);
    };
    whole_project(given.canonicalize().map_err(|error| Failure::io("open", given, error))?)
}

/// The `.tcc` files anywhere under `folder`.
pub fn specs_under(files: &dyn Files, folder: &Path, reach: Reach) -> Vec<PathBuf> {
    let mut found = files.walk(folder, reach).unwrap_or_default();
    found.retain(|path| is_spec(path));
    found
}

pub fn holds_specs(files: &dyn Files, folder: &Path) -> bool {
    !specs_under(files, folder, Reach::Whole).is_empty()
}

/// `specs`, an absolute path that need not exist, unless it is more or less than one project.
pub fn whole_project(specs: PathBuf) -> Result<PathBuf, Failure> {
    if specs.is_file() && !is_spec(&specs) {
        return Err(Failure::unfit(&specs, "is not a folder of specs"));
    }
    // The folder above a project, such as its repository.
    let inner = specs.join(SPECS);
    if inner.is_dir() && !has_own_specs(&specs) && !specs.ends_with(SPECS) {
        return Err(Failure::AboveProject(specs, inner));
    }
    let whole = project_of(&specs);
    if whole != specs {
        return Err(Failure::PartOfProject(specs, whole));
    }
    Ok(specs)
}

fn has_own_specs(folder: &Path) -> bool {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries
        .map(|entry| entry.file_name())
        .any(|name| !name.as_encoded_bytes().starts_with(b".") && is_spec(Path::new(&name)))
}

/// As [`ProjectFinder::project_of`], for a single path.
pub fn project_of(path: &Path) -> PathBuf {
    ProjectFinder::default().project_of(path)
}

/// Looks at each folder once, however many specs ask.
#[derive(Default)]
pub struct ProjectFinder {
    specs_under: HashMap<PathBuf, Vec<PathBuf>>,
    has_own_specs: HashMap<PathBuf, bool>,
}

impl ProjectFinder {
    /// The folder of the project that a spec, or a folder of specs, belongs to.
    ///
    /// That is the nearest folder named `specs` that has more of them, or else the highest of an
    /// unbroken line of folders that hold specs. A repository's root ends the search.
    pub fn project_of(&mut self, path: &Path) -> PathBuf {
        let start =
            if is_spec(path) && !path.is_dir() { path.parent().unwrap_or(path) } else { path };
        let root = paths::repository_of(start);
        let above = start.ancestors().take_while(|it| root.is_none_or(|root| it.starts_with(root)));
        if let Some(specs) = above.clone().find(|folder| folder.ends_with(SPECS))
            && (specs == start || self.has_specs_beside(specs, start))
        {
            return specs.to_owned();
        }
        let holds_specs = |folder: &&Path| {
            *self.has_own_specs.entry(folder.into()).or_insert_with(|| has_own_specs(folder))
        };
        above.skip(1).take_while(holds_specs).last().unwrap_or(start).to_owned()
    }

    fn has_specs_beside(&mut self, specs: &Path, part: &Path) -> bool {
        let all = self.specs_under.entry(specs.into());
        let all = all.or_insert_with(|| specs_under(&Disk, specs, Reach::Whole));
        all.iter().any(|spec| !spec.starts_with(part))
    }
}
