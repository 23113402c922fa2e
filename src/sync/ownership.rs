//! Whose a marked file or line is.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::write;
use crate::formats::mark::{FileMark, Owner};
use crate::source::BOM;
use crate::workspace::{self, Disk, Neighbour, OutputPaths, Reach, SpecsFolder, git, paths};

/// What a mark says about the file that it stands in.
pub enum Claim {
    Ours,
    /// The mark has the project's name, but cannot show that the file is no copy.
    Probable,
    /// The mark was written for a file in another place, so this one is a person's.
    Copy,
    /// Another project's, which this describes.
    Other(String),
    /// Either ours or that of the project in this folder.
    Disputed(PathBuf),
}

/// What the project was at its last whole build, before any change of its name, folder or header.
struct Former {
    name: Option<String>,
    folder: Option<PathBuf>,
    header: String,
}

pub struct Ownership<'a> {
    pub owner: Owner<'a>,
    project: &'a SpecsFolder,
    former: Option<Former>,
    /// Finding them takes a walk of the repository, which most builds can do without.
    neighbours: OnceCell<Vec<Neighbour>>,
    is_inhabited: RefCell<FxHashMap<PathBuf, bool>>,
}

impl<'a> Ownership<'a> {
    pub fn new(project: &'a SpecsFolder, owner: Owner<'a>) -> Self {
        let mut ownership = Self {
            owner,
            project,
            former: None,
            neighbours: OnceCell::new(),
            is_inhabited: RefCell::default(),
        };
        let OutputPaths { stubs, params, .. } = &project.output_paths;
        ownership.former = [stubs, params].into_iter().find_map(|path| ownership.former_in(path));
        ownership
    }

    /// A build writes the stubs last, so their mark stays the old one until all else has moved.
    fn former_in(&self, path: &Path) -> Option<Former> {
        let text = write::read(path).ok()??;
        let (mark, line) = FileMark::find(&text)?;
        let header = text[..line.start].trim_start_matches(BOM).replace("\r\n", "\n");
        let folder = match &mark.address {
            Some(address) => Some(self.project.output_paths.project_at(path, address)?),
            None => None,
        };
        let is_ours = match &folder {
            Some(folder) if *folder == self.project.path => true,
            Some(folder) if self.is_inhabited(folder) => false,
            _ if mark.owner == self.owner => true,
            _ => mark.owner.0.is_none() && self.namesake(mark.owner, path).is_none(),
        };
        is_ours.then(|| Former { name: mark.owner.0.map(Into::into), folder, header })
    }

    pub fn former_header(&self) -> Option<&str> {
        Some(&self.former.as_ref()?.header)
    }

    /// The name that the project has given up since its last build.
    pub fn former_owner(&self) -> Option<Owner<'_>> {
        let former = self.former.as_ref()?;
        Some(Owner(former.name.as_deref())).filter(|owner| *owner != self.owner)
    }

    pub fn claim(&self, path: &Path, mark: &FileMark) -> Claim {
        if let Some(address) = &mark.address {
            let Some(folder) = self.project.output_paths.project_at(path, address) else {
                return Claim::Copy;
            };
            let former = self.former.as_ref().and_then(|former| former.folder.as_ref());
            if folder == self.project.path || former == Some(&folder) {
                return Claim::Ours;
            }
            if self.is_inhabited(&folder) {
                let project = mark.owner.describe();
                return Claim::Other(format!("{project}, in {}", paths::shown(&folder)));
            }
        }
        if mark.owner != self.owner && Some(mark.owner) != self.former_owner() {
            return Claim::Other(mark.owner.describe());
        }
        self.namesake(mark.owner, path)
            .map_or(Claim::Probable, |other| Claim::Disputed(other.into()))
    }

    /// The folder of another project that marks its output with `name`, and writes at `path` too.
    pub fn namesake(&self, name: Owner, path: &Path) -> Option<&Path> {
        let neighbours = self.neighbours.get_or_init(|| {
            let mut neighbours = workspace::neighbours(&self.project.path);
            neighbours.retain(has_been_built);
            neighbours
        });
        let is_it =
            |other: &&Neighbour| other.name.as_deref() == name.0 && other.output_paths.cover(path);
        neighbours.iter().find(is_it).map(|other| other.specs.as_path())
    }

    /// Whether `folder` holds specs that are not this project's, even if a sparse checkout hides them.
    fn is_inhabited(&self, folder: &Path) -> bool {
        let mut known = self.is_inhabited.borrow_mut();
        *known.entry(folder.to_owned()).or_insert_with(|| {
            let hidden = git::hidden(folder, &[&folder.to_owned()]).into_iter();
            (workspace::specs_under(&Disk, folder, Reach::Whole).into_iter())
                .chain(hidden.filter(|path| paths::has_extension(path, &["tcc"])))
                .any(|spec| !spec.starts_with(&self.project.path))
        })
    }
}

/// A copy of a specs folder that nobody builds has no output to lose.
fn has_been_built(neighbour: &Neighbour) -> bool {
    let Neighbour { specs, output_paths, .. } = neighbour;
    [&output_paths.stubs, &output_paths.params].into_iter().any(|path| {
        let text = write::read(path).ok().flatten().unwrap_or_default();
        FileMark::find(&text).is_some_and(|(mark, _)| {
            mark.address.is_none_or(|it| output_paths.project_at(path, &it).as_ref() == Some(specs))
        })
    })
}

/// The message and the cure where two projects cannot be told apart.
pub fn dispute(path: &Path, other: &Path) -> (String, &'static str) {
    let message = format!(
        "{} may hold output of the project in {}, whose marks are the same as this one's",
        paths::shown(path),
        paths::shown(other)
    );
    (message, "give each project a `name` of its own in `project { }`, or folders of its own")
}
