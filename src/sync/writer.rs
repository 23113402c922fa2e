//! All files are written through a [`Writer`].

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::disk::{self, Worth};
use super::replacement::Replacement;
use super::transaction::{Invocation, Journal};
use super::{kept_diff, shared_file};
use crate::workspace::{self, Failure, Hidden, paths};

/// The right to write in a checkout, which one run of tcc has at a time. A command takes it before
/// it reads, so that it never acts on what another is about to change.
pub struct Writer {
    /// The checkout of the first place that was asked for.
    root: PathBuf,
    journal: Journal,
    /// Advisory locks on folders leave no file behind, and end with the process, however that ends.
    _locks: Vec<File>,
}

impl Writer {
    /// Waits for the checkouts of these absolute paths, and settles what a killed run has left half
    /// done there. Also returns what the user should hear of that.
    ///
    /// Where a folder cannot be locked, as on Windows and some network file systems, writers are
    /// left with atomic replacement and reading again before they write.
    pub fn open(places: &[&Path], invocation: Invocation) -> Result<(Self, Vec<String>), Failure> {
        let mut locks = Vec::new();
        // The locks are taken in one order, so that no two runs wait for each other.
        for root in places.iter().map(|place| root_of(place)).sorted().dedup() {
            fs::create_dir_all(root).map_err(|error| Failure::io("create", root, error))?;
            locks.extend(File::open(root).ok().filter(|folder| folder.lock().is_ok()));
        }
        let root = places.first().map_or(paths::working_folder(), |place| root_of(place));
        let journal = Journal::at(root, invocation);
        let notes = journal.recover()?;
        Ok((Self { root: root.to_owned(), journal, _locks: locks }, notes))
    }

    /// Makes all of the replacements or none, unless a file has changed since it was read.
    pub fn replace_all(&self, replacements: &[Replacement]) -> Result<(), Failure> {
        let real: Vec<_> = replacements.iter().map(Replacement::real).try_collect()?;
        // A file that links give several names is written once.
        let real = real.into_iter().unique_by(|replacement| replacement.path.clone()).collect_vec();
        self.refuse_hidden(real.iter().map(|replacement| replacement.path.as_path()))?;
        self.journal.carry_out(&real)
    }

    /// Changes a file that editors and bots write to as well.
    ///
    /// `change` gets the text, which is empty if there is no such file, and says what it should be.
    /// Those others take no lock, so it runs again whenever one of them wrote meanwhile.
    pub fn edit(
        &self,
        path: &Path,
        change: impl FnMut(&str) -> Result<String, Failure>,
    ) -> Result<(), Failure> {
        shared_file::update(&self.admit(path)?, change)
    }

    /// Writes a file that the user named, whatever it held.
    pub fn overwrite(&self, path: &Path, text: &str) -> Result<(), Failure> {
        disk::replace(&self.admit(path)?, text, Worth::Generated)
    }

    /// Saves the diff of replacements that are about to be made unseen, and returns its file.
    pub fn keep_diff(&self, replacements: &[&Replacement]) -> Result<PathBuf, Failure> {
        kept_diff::save(&self.root, replacements)
    }

    /// The file that `path` leads to.
    fn admit(&self, path: &Path) -> Result<PathBuf, Failure> {
        let real = paths::real(path)?;
        self.refuse_hidden([real.as_path()].into_iter()).map(|()| real)
    }

    /// Refuses a new file in the place of one that git hides, which it would replace at the next commit.
    fn refuse_hidden<'a>(&self, files: impl Iterator<Item = &'a Path>) -> Result<(), Failure> {
        let new: Vec<_> = files.filter(|file| !file.exists()).collect();
        let mut roots = new.iter().filter_map(|file| paths::repository_of(file)).sorted().dedup();
        roots.try_for_each(|root| Hidden::around(root).at(&new).refuse())
    }
}

fn root_of(place: &Path) -> &Path {
    let folder = place.parent().filter(|_| place.is_file()).unwrap_or(place);
    workspace::Surroundings::of(folder).root.unwrap_or(folder)
}
