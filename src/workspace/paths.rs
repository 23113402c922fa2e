//! Paths: resolving them, relating them, and showing them.

use std::collections::HashSet;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use super::failure::Failure;

static WORKING_FOLDER: LazyLock<PathBuf> =
    LazyLock::new(|| Path::new(".").canonicalize().unwrap_or_default());

/// The absolute path, with links followed as far as it exists and `..` applied in the rest.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in WORKING_FOLDER.join(path).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(resolved.pop()),
            part => {
                resolved.push(part);
                if resolved.is_symlink() {
                    resolved = resolved.canonicalize()?;
                }
            }
        }
    }
    Ok(resolved)
}

/// As [`resolve`], for a path that the user has given.
pub fn real(path: &Path) -> Result<PathBuf, Failure> {
    resolve(path).map_err(|error| Failure::io("open", path, error))
}

/// A test of whether a path leads to one of those that the user has `given`, or under one.
pub fn within(given: &[PathBuf]) -> impl Fn(&Path) -> bool {
    let roots: HashSet<_> = given.iter().flat_map(|root| resolve(root)).collect();
    move |path| resolve(path).is_ok_and(|real| real.ancestors().any(|it| roots.contains(it)))
}

/// The root of the git repository that `path` lies in.
pub fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// `base.join(path)` with `..` applied to the text, for files that may not be on disk.
pub fn join(base: &Path, path: &str) -> PathBuf {
    let mut joined = PathBuf::new();
    for part in base.join(path).components() {
        match part {
            Component::ParentDir => drop(joined.pop()),
            part => joined.push(part),
        }
    }
    joined
}

/// The way from the folder `from` to `to`, with `/` on every system. Both are absolute.
pub fn relative(from: &Path, to: &Path) -> String {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| "..".into());
    let way = crate::words::joined(
        up.chain(to.iter().skip(shared).map(|part| part.to_string_lossy())),
        "/",
    );
    if way.is_empty() { ".".into() } else { way }
}

/// A path as messages show it: from the working folder, unless that takes a long way round.
pub fn shown(path: &Path) -> String {
    let way = relative(&WORKING_FOLDER, path);
    let is_near =
        path.is_absolute() && way.len() <= path.as_os_str().len() && !way.starts_with("../../../");
    crate::diagnostic::printable(&if is_near { way } else { path.display().to_string() })
        .replace('\n', "\\n")
}

/// A path as one word of a shell command.
pub fn shell_word(path: &Path) -> String {
    crate::words::shell_word(&shown(path))
}

pub fn working_folder() -> &'static Path {
    &WORKING_FOLDER
}
