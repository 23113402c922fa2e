//! Runs git, and asks it about the files of the work tree.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::failure::Failure;
use super::paths;

pub(super) fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    // A hook inherits these, and with them git would take `folder` for the repository's root.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    command.arg("-C").arg(folder).arg("--literal-pathspecs");
    command
}

pub(super) fn cannot_run(error: io::Error) -> Failure {
    Failure(format!("cannot run git: {error}"))
}

/// What a command prints, if it succeeds.
pub(super) fn ask(
    folder: &Path,
    arguments: &[impl AsRef<OsStr>],
) -> Result<Option<String>, Failure> {
    let output = git(folder).args(arguments).stdin(Stdio::null()).output().map_err(cannot_run)?;
    Ok(output
        .status
        .success()
        .then(|| String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned()))
}

/// The files under `places` that the repository of `folder` tracks and keeps out of the work tree,
/// as a sparse checkout does.
pub fn hidden(folder: &Path, places: &[&PathBuf]) -> Vec<PathBuf> {
    let Some(root) = paths::repository_of(folder) else { return Vec::new() };
    let inside = places.iter().filter(|path| path.starts_with(root)).map(|path| path.as_os_str());
    let arguments: Vec<_> =
        ["ls-files", "-t", "-z", "--"].map(OsStr::new).into_iter().chain(inside).collect();
    let listing = ask(root, &arguments).ok().flatten().unwrap_or_default();
    let skipped = listing.split('\0').filter_map(|entry| entry.strip_prefix("S "));
    skipped.map(|file| root.join(file)).filter(|path| !path.exists()).collect()
}

/// What the index holds of a file that a merge, a rebase or the like has left in conflict.
pub struct Stages {
    /// Empty if both sides added the file.
    pub base: String,
    pub ours: String,
    pub theirs: String,
}

/// `None` unless git has the file as unmerged, with a text from each side.
pub fn stages(file: &Path) -> Option<Stages> {
    let file = paths::resolve(file).ok()?;
    let (folder, name) = file.parent().zip(file.file_name())?;
    let arguments = ["ls-files".as_ref(), "--unmerged".as_ref(), "--".as_ref(), name];
    let listing = ask(folder, &arguments).ok()??;
    let hash_of = |stage: &str| {
        listing.lines().find_map(|entry| {
            let mut words = entry.split_whitespace().skip(1);
            words.next().filter(|_| words.next() == Some(stage))
        })
    };
    let text_of = |hash: &str| {
        let output = git(folder).args(["cat-file", "blob", hash]).output().ok()?;
        String::from_utf8(output.stdout).ok().filter(|_| output.status.success())
    };
    Some(Stages {
        base: hash_of("1").map_or(Some(String::new()), text_of)?,
        ours: text_of(hash_of("2")?)?,
        theirs: text_of(hash_of("3")?)?,
    })
}

/// Those of `files` whose present content git holds, so that it could give them back.
pub fn restorable<'a>(files: impl IntoIterator<Item = &'a Path>) -> BTreeSet<PathBuf> {
    const NAMES_PER_COMMAND: usize = 200;
    let mut by_folder: BTreeMap<&Path, Vec<&OsStr>> = BTreeMap::new();
    for (folder, name) in files.into_iter().filter_map(|file| file.parent().zip(file.file_name())) {
        by_folder.entry(folder).or_default().push(name);
    }
    let mut restorable = BTreeSet::new();
    for (folder, names) in &by_folder {
        for names in names.chunks(NAMES_PER_COMMAND) {
            let about = |command: &[&str]| {
                let arguments: Vec<_> =
                    command.iter().map(OsStr::new).chain(names.to_vec()).collect();
                ask(folder, &arguments).ok().flatten().unwrap_or_default()
            };
            // Hashes are compared, since `git diff` trusts flags such as assume-unchanged.
            let (index, hashes) =
                (about(&["ls-files", "--stage", "-z", "--"]), about(&["hash-object", "--"]));
            let is_held = |(name, hash): &(&&OsStr, &str)| {
                index.contains(&format!(" {hash} 0\t{}\0", name.to_string_lossy()))
            };
            let held = names.iter().zip(hashes.lines()).filter(is_held);
            restorable.extend(held.map(|(name, _)| folder.join(name)));
        }
    }
    restorable
}
