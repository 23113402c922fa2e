//! What git tracks and the work tree lacks. It is not the same as a file that does not exist.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::failure::Failure;
use super::git::ask;
use super::paths;
use super::projects::is_spec;
use crate::text::has_extension;
use crate::words::all_of;

/// All that one repository hides, or a part of that.
#[derive(Default)]
pub struct Hidden {
    root: PathBuf,
    /// What a sparse checkout leaves out.
    pub files: Vec<PathBuf>,
    /// The submodules that are not checked out.
    submodules: Vec<PathBuf>,
}

impl Hidden {
    /// That of the repository which holds `path`.
    pub fn around(path: &Path) -> Self {
        paths::repository_of(path).map_or_else(Self::default, Self::within)
    }

    /// That under one folder.
    pub fn within(root: &Path) -> Self {
        const SUBMODULE: &str = "160000";
        let mut hidden = Self { root: root.to_owned(), ..Self::default() };
        let listing = ask(root, &["ls-files", "-t", "--stage", "-z"]).ok().flatten();
        let is_empty =
            |folder: &PathBuf| folder.read_dir().map_or(true, |mut it| it.next().is_none());
        for (facts, file) in
            listing.iter().flat_map(|it| it.split('\0')).flat_map(|it| it.split_once('\t'))
        {
            if facts[2..].starts_with(SUBMODULE) {
                hidden.submodules.extend(Some(root.join(file)).filter(is_empty));
            } else if facts.starts_with('S') {
                hidden.files.extend(Some(root.join(file)).filter(|path| !path.exists()));
            }
        }
        hidden
    }

    fn part(
        &self,
        of_files: impl Fn(&Path) -> bool,
        of_submodules: impl Fn(&Path) -> bool,
    ) -> Self {
        let files = self.files.iter().filter(|path| of_files(path)).cloned().collect();
        let submodules = self.submodules.iter().filter(|it| of_submodules(it)).cloned().collect();
        Self { root: self.root.clone(), files, submodules }
    }

    /// What stands in the place of any of these files.
    pub fn at(&self, files: &[&Path]) -> Self {
        let set: FxHashSet<_> = files.iter().copied().filter(|_| !self.files.is_empty()).collect();
        self.part(|file| set.contains(file), |folder| files.iter().any(|it| it.starts_with(folder)))
    }

    /// The files under any of `folders` that have one of these extensions.
    pub fn under(&self, folders: &[impl AsRef<Path>], extensions: &[&str]) -> Self {
        let is_under = |file: &Path| folders.iter().any(|folder| file.starts_with(folder));
        self.part(|file| has_extension(file, extensions) && is_under(file), |_| false)
    }

    /// What may be specs of the project in `specs`.
    pub fn specs_in(&self, specs: &Path) -> Self {
        self.part(
            |file| file.starts_with(specs) && is_spec(file),
            |folder| folder.starts_with(specs) || specs.starts_with(folder),
        )
    }

    /// The files that hold any of `words`, as git has them.
    pub fn mentioning(&self, words: &[impl AsRef<OsStr>]) -> Self {
        const FILES_PER_COMMAND: usize = 500;
        let mut arguments = ["grep", "--cached", "-lzF"].map(OsStr::new).to_vec();
        arguments.extend(words.iter().flat_map(|word| ["-e".as_ref(), word.as_ref()]));
        arguments.push("--".as_ref());
        let mut found = FxHashSet::default();
        for files in self.files.chunks(FILES_PER_COMMAND).filter(|_| !words.is_empty()) {
            let question = arguments.iter().copied().chain(files.iter().map(|it| it.as_os_str()));
            let answer = ask(&self.root, &question.collect::<Vec<_>>()).ok().flatten();
            found.extend(answer.iter().flat_map(|it| it.split('\0')).map(|it| self.root.join(it)));
        }
        self.part(|file| found.contains(file), |_| false)
    }

    pub fn and(mut self, other: Self) -> Self {
        self.files.extend(other.files);
        self.submodules.extend(other.submodules);
        self
    }

    /// The first of it, what is wrong in words, and the cure. `None` if it is nothing.
    pub fn complaint(&self) -> Option<(&Path, String, &'static str)> {
        if let Some(first) = self.submodules.first() {
            let problem = format!("the submodule {} is not checked out", paths::shown(first));
            return Some((first, problem, "run `git submodule update --init`"));
        }
        let files = all_of(self.files.iter().map(|file| paths::shown(file)));
        let cure = "widen the checkout with `git sparse-checkout add`";
        Some((self.files.first()?, format!("a sparse checkout hides {files}"), cure))
    }

    /// Fails unless it is nothing.
    pub fn refuse(&self) -> Result<(), Failure> {
        self.complaint().map_or(Ok(()), |(_, problem, cure)| Err(Failure::Hidden { problem, cure }))
    }
}
