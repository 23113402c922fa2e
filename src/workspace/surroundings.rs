//! Finds the checkout around a path, without a walk of it.

use std::path::{Path, PathBuf};

use super::files::Disk;
use super::harness::{LISTS, WAIVERS};
use super::paths;
use super::projects::{SPECS, holds_specs};

/// The ways to the lists from each folder of a TensorRT-LLM checkout that lies above them.
const WAYS_TO_LISTS: [&str; 3] = ["", "integration", "tests/integration"];

/// The places from which a command starts when it is told none. The folder of the tests follows
/// from that of the lists, as [`super::harness`] says.
pub struct Surroundings<'a> {
    /// The repository, or else the nearest folder above that has specs or lists.
    pub root: Option<&'a Path>,
    /// The nearest folder named `specs`, with links resolved. It may hold no specs.
    pub specs: Option<PathBuf>,
    /// Whether that lies above the repository.
    pub is_specs_foreign: bool,
    /// The harness's folder of lists.
    pub lists: Option<PathBuf>,
}

impl<'a> Surroundings<'a> {
    pub fn of(path: &'a Path) -> Self {
        let repository = paths::repository_of(path);
        let is_inside = |folder: &Path| repository.is_none_or(|root| folder.starts_with(root));
        let having = |name| path.ancestors().find(|folder| folder.join(name).is_dir());
        let (with_specs, with_lists) = (having(SPECS), having(LISTS));
        let with_project = || with_specs.filter(|folder| holds_specs(&Disk, &folder.join(SPECS)));
        let mut lists = (path.ancestors().take_while(|folder| is_inside(folder)))
            .flat_map(|folder| WAYS_TO_LISTS.map(|way| folder.join(way).join(LISTS)));
        Self {
            root: repository.or_else(with_project).or(with_lists),
            specs: with_specs.and_then(|folder| folder.join(SPECS).canonicalize().ok()),
            is_specs_foreign: !with_specs.is_none_or(is_inside),
            lists: lists.find(|folder| folder.is_dir()),
        }
    }

    pub fn here() -> Self {
        Self::of(paths::working_folder())
    }

    /// The nearest `specs` folder, unless it only happens to have that name.
    pub fn project(&self) -> Option<PathBuf> {
        self.specs.clone().filter(|specs| holds_specs(&Disk, specs))
    }

    /// The harness's waivers. The file need not be there.
    pub fn waivers(&self) -> Option<PathBuf> {
        Some(self.lists.as_ref()?.join(WAIVERS))
    }
}
