//! Where files come from: the disk, a git revision, or an editor's unsaved buffers.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::{git, paths};
use crate::limits;

pub trait Files: Sync {
    /// A file's bytes, or for one past the size limit just enough of them to show that.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The files under `folder` that are not hidden or in a hidden folder, in byte order of path.
    fn walk(&self, folder: &Path, reach: Reach) -> io::Result<Vec<PathBuf>>;

    /// As a walk of the checkout, with the files that git tracks although it would ignore them.
    fn survey(&self, folder: &Path) -> io::Result<Survey> {
        Ok(Survey { files: self.walk(folder, Reach::Checkout)?, closed: Vec::new() })
    }

    fn is_folder(&self, path: &Path) -> bool;

    fn has(&self, path: &Path) -> bool {
        !self.read(path).is_err_and(|error| error.kind() == ErrorKind::NotFound)
    }
}

/// All that a folder holds of a checkout.
#[derive(Default)]
pub struct Survey {
    pub files: Vec<PathBuf>,
    /// The folders that cannot be opened.
    pub closed: Vec<PathBuf>,
}

impl Survey {
    fn with(mut self, more: impl Iterator<Item = PathBuf>) -> Self {
        self.files.extend(more);
        sort(&mut self.files);
        self.files.dedup();
        self
    }
}

/// How much of a folder a walk takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Everything, links followed: for a project's own folders, where a miss would be a fault.
    Whole,
    /// What belongs to the checkout: nothing that git ignores, that lies in a nested repository, or
    /// that a link to a folder leads to.
    Checkout,
}

/// Decides which links to folders one walk follows.
pub struct Links {
    root: PathBuf,
    followed: Mutex<BTreeSet<PathBuf>>,
}

impl Links {
    /// `root` is the real path of the walk's folder.
    pub fn under(root: PathBuf) -> Self {
        Self { root, followed: Mutex::default() }
    }

    /// A link into the tree, or above it, leads only to what is walked anyway, or in circles.
    pub fn follows(&self, target: PathBuf) -> bool {
        !target.starts_with(&self.root)
            && !self.root.starts_with(&target)
            && self.followed.lock().unwrap_or_else(PoisonError::into_inner).insert(target)
    }
}

pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // Opening a pipe would wait for ever.
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let most = limits::FILE_BYTES as u64 + 1;
        let mut bytes = Vec::with_capacity(metadata.len().min(most) as usize);
        File::open(path)?.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn walk(&self, folder: &Path, reach: Reach) -> io::Result<Vec<PathBuf>> {
        Ok(walk(folder, reach)?.files)
    }

    fn survey(&self, folder: &Path) -> io::Result<Survey> {
        // Git works in a process of its own meanwhile.
        let (survey, tracked) =
            rayon::join(|| walk(folder, Reach::Checkout), || git::tracked_but_ignored(folder));
        let is_there = |path: &PathBuf| is_visible_under(folder, path) && path.is_file();
        Ok(survey?.with(tracked.into_iter().filter(is_there)))
    }

    fn has(&self, path: &Path) -> bool {
        !fs::metadata(path).is_err_and(|error| error.kind() == ErrorKind::NotFound)
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }
}

fn walk(folder: &Path, reach: Reach) -> io::Result<Survey> {
    let links = Links::under(folder.canonicalize()?);
    let is_entered = move |entry: &ignore::DirEntry| {
        !entry.path_is_symlink()
            || !entry.path().is_dir()
            || entry.path().canonicalize().is_ok_and(|target| links.follows(target))
    };
    let (is_whole, is_in_git) = (reach == Reach::Whole, paths::repository_of(folder).is_some());
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(!is_whole).ignore(false).hidden(true).follow_links(is_whole);
    // A tree without its `.git` keeps its own `.gitignore`, and none from above.
    walk.require_git(is_in_git).parents(!is_whole && is_in_git);
    if is_whole {
        walk.sort_by_file_name(Ord::cmp).filter_entry(is_entered);
    } else if is_in_git {
        walk.filter_entry(|entry| {
            entry.file_type().is_none_or(|kind| !kind.is_dir())
                || !entry.path().join(".git").exists()
        });
    }
    let (mut files, mut closed) = (Vec::new(), Vec::new());
    for entry in walk.build() {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => {}
            Ok(entry) => files.push(entry.into_path()),
            // A link that leads nowhere is listed, so that reading it says what is wrong.
            Err(ignore::Error::WithPath { path, .. }) if path.is_symlink() && !path.exists() => {
                files.extend(Some(path).filter(|path| is_visible_under(folder, path)));
            }
            Err(error) if is_whole && error.is_io() => return Err(io::Error::other(error)),
            Err(error) => closed.extend(closed_folder(&error)),
        }
    }
    sort(&mut files);
    Ok(Survey { files, closed })
}

/// The folder that a walk could not open, if that is what `error` is about.
fn closed_folder(error: &ignore::Error) -> Option<PathBuf> {
    match error {
        ignore::Error::WithDepth { err, .. } => closed_folder(err),
        ignore::Error::WithPath { path, err } if err.is_io() && path.is_dir() => Some(path.clone()),
        _ => None,
    }
}

/// The disk, with some files' texts in place of, or besides, what it has.
#[derive(Clone, Default)]
pub struct Overlay(pub BTreeMap<PathBuf, String>);

impl Overlay {
    /// What the disk has under `folder`, which need not be there, with the overlay's own files.
    fn over(&self, folder: &Path, on_disk: io::Result<Survey>) -> io::Result<Survey> {
        let mut own = self.0.keys().filter(|path| is_visible_under(folder, path)).peekable();
        match on_disk {
            Err(error) if own.peek().is_none() => Err(error),
            on_disk => Ok(on_disk.unwrap_or_default().with(own.cloned())),
        }
    }
}

impl Files for Overlay {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(path).map_or_else(|| Disk.read(path), |text| Ok(text.clone().into_bytes()))
    }

    fn walk(&self, folder: &Path, reach: Reach) -> io::Result<Vec<PathBuf>> {
        Ok(self.over(folder, walk(folder, reach))?.files)
    }

    fn survey(&self, folder: &Path) -> io::Result<Survey> {
        self.over(folder, Disk.survey(folder))
    }

    fn has(&self, path: &Path) -> bool {
        self.0.contains_key(path) || Disk.has(path)
    }

    fn is_folder(&self, path: &Path) -> bool {
        Disk.is_folder(path)
    }
}

/// Whether a walk of `folder` would meet `path`.
pub fn is_visible_under(folder: &Path, path: &Path) -> bool {
    path.strip_prefix(folder)
        .is_ok_and(|inside| inside.iter().all(|part| !part.as_encoded_bytes().starts_with(b".")))
}

pub fn sort(paths: &mut [PathBuf]) {
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
}
