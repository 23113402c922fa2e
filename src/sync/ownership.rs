//! Whose a stamped file or line is.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::disk;
use super::update_in_place::Headers;
use crate::stamp::{FileStamp, Owner, StampEvidence};
use crate::text::without_bom;
use crate::workspace::{self, Disk, Hidden, Neighbour, OutputPaths, Reach, SpecsFolder, paths};

/// What a stamp says about the file that it stands in.
pub enum Claim {
    Ours,
    /// The stamp has the project's name, but cannot show that the file is no copy.
    Probable,
    /// The stamp was written for a file in another place, so this one is a person's.
    Copy,
    /// The file is another project's, which this text describes.
    Other(String),
    /// The file is either ours, or that of the project in this folder.
    Disputed(PathBuf),
}

/// What the project was at its last whole build, before any change of its name, folder or header.
struct Former {
    owner: Owner,
    folder: Option<PathBuf>,
    header: String,
}

pub struct Ownership<'a> {
    pub owner: Owner,
    /// The project's header, as comment lines.
    header: String,
    project: &'a SpecsFolder,
    former: Option<Former>,
    /// The other projects. Finding them takes a walk of the repository, which most builds can do without.
    neighbours: OnceCell<Vec<Neighbour>>,
    is_inhabited: RefCell<FxHashMap<PathBuf, bool>>,
}

impl<'a> Ownership<'a> {
    pub fn new(project: &'a SpecsFolder) -> Self {
        let mut ownership = Self {
            owner: project.project.owner(),
            header: project.project.header(),
            project,
            former: None,
            neighbours: OnceCell::new(),
            is_inhabited: RefCell::default(),
        };
        let OutputPaths { stubs, params, .. } = &project.output_paths;
        ownership.former = [stubs, params].into_iter().find_map(|path| ownership.former_in(path));
        ownership
    }

    /// Reads what the project was from the stamp at `path`. A build writes the stubs last, so their
    /// stamp stays the old one until all else has moved.
    fn former_in(&self, path: &Path) -> Option<Former> {
        let text = disk::read(path).ok()??;
        let (stamp, line) = FileStamp::find(&text)?;
        let header = without_bom(&text[..line.start]).replace("\r\n", "\n");
        let folder = match self.project.output_paths.provenance(path, &stamp) {
            StampEvidence::Project(folder) => Some(folder),
            StampEvidence::Copy => return None,
            StampEvidence::Unproven => None,
        };
        let is_ours = match &folder {
            Some(folder) if *folder == self.project.path => true,
            Some(folder) if self.is_inhabited(folder) => false,
            _ if stamp.owner == self.owner => true,
            _ => !stamp.owner.has_name() && self.namesake(stamp.owner, path).is_none(),
        };
        is_ours.then_some(Former { owner: stamp.owner, folder, header })
    }

    pub fn headers(&self) -> Headers<'_> {
        let former = self.former.as_ref().map_or(&self.header, |former| &former.header);
        Headers { present: &self.header, former }
    }

    /// The name that the project has given up since its last build.
    pub fn former_owner(&self) -> Option<Owner> {
        Some(self.former.as_ref()?.owner).filter(|owner| *owner != self.owner)
    }

    /// Says whose the file at `path` is, given its `stamp`.
    pub fn claim(&self, path: &Path, stamp: &FileStamp) -> Claim {
        let former = self.former.as_ref().and_then(|former| former.folder.as_ref());
        let is_ours = |folder: &PathBuf| *folder == self.project.path || former == Some(folder);
        match self.project.output_paths.provenance(path, stamp) {
            StampEvidence::Copy => return Claim::Copy,
            StampEvidence::Project(folder) if is_ours(&folder) => return Claim::Ours,
            StampEvidence::Project(folder) if self.is_inhabited(&folder) => {
                let project = stamp.owner.describe();
                return Claim::Other(format!("{project}, in {}", paths::shown(&folder)));
            }
            StampEvidence::Project(_) | StampEvidence::Unproven => {}
        }
        if stamp.owner != self.owner && Some(stamp.owner) != self.former_owner() {
            return Claim::Other(stamp.owner.describe());
        }
        self.namesake(stamp.owner, path)
            .map_or(Claim::Probable, |other| Claim::Disputed(other.into()))
    }

    /// The folder of another project that stamps its output with `name`, and writes at `path` too.
    pub fn namesake(&self, name: Owner, path: &Path) -> Option<&Path> {
        let neighbours = self.neighbours.get_or_init(|| {
            workspace::neighbours(&self.project.path).into_iter().filter(has_been_built).collect()
        });
        let is_it = |other: &&Neighbour| other.owner == name && other.output_paths.cover(path);
        neighbours.iter().find(is_it).map(|other| other.specs.as_path())
    }

    /// Whether `folder` holds specs that are not this project's, even if a sparse checkout hides them.
    fn is_inhabited(&self, folder: &Path) -> bool {
        let mut known = self.is_inhabited.borrow_mut();
        *known.entry(folder.to_owned()).or_insert_with(|| {
            (workspace::specs_under(&Disk, folder, Reach::Whole).into_iter())
                .chain(Hidden::around(folder).specs_in(folder).files)
                .any(|spec| !spec.starts_with(&self.project.path))
        })
    }
}

/// Whether a project has output of its own. A copy of a specs folder that nobody builds has none to lose.
fn has_been_built(neighbour: &Neighbour) -> bool {
    let Neighbour { specs, output_paths, .. } = neighbour;
    [&output_paths.stubs, &output_paths.params].into_iter().any(|path| {
        let text = disk::read(path).ok().flatten().unwrap_or_default();
        match FileStamp::find(&text).map(|(stamp, _)| output_paths.provenance(path, &stamp)) {
            Some(StampEvidence::Project(folder)) => folder == *specs,
            Some(StampEvidence::Unproven) => true,
            Some(StampEvidence::Copy) | None => false,
        }
    })
}

/// The message and the cure where two projects cannot be told apart.
pub fn dispute(path: &Path, other: &Path) -> (String, &'static str) {
    let message = format!(
        "{} may hold output of the project in {}, whose stamps are the same as this one's",
        paths::shown(path),
        paths::shown(other)
    );
    (message, "give each project a `name` of its own in `project { }`, or folders of its own")
}
