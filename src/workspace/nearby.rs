//! What a single file is checked with, found without a walk of its repository.

use std::path::{Path, PathBuf};

use super::files::Disk;
use super::harness::LISTS;
use super::inputs::Input;
use super::paths;
use super::projects::{SPECS, holds_specs};
use crate::lists::kind;
use crate::lists::test_list::Dialect;
use crate::text::Source;

/// A folder's own files, and those of such folders as `qa` and `test-db` in it.
const LISTS_DEPTH: usize = 2;

/// The nearest `specs` folder beside or above a file, within its repository.
pub fn specs_above(file: &Path) -> Option<PathBuf> {
    let root = paths::repository_of(file);
    let above = file.ancestors().take_while(|it| root.is_none_or(|root| it.starts_with(root)));
    above.map(|folder| folder.join(SPECS)).find(|specs| specs.is_dir())?.canonicalize().ok()
}

/// The repository that holds `path`, or else the nearest folder above it that has specs or lists.
pub fn checkout_around(path: &Path) -> Option<&Path> {
    let having = |name| path.ancestors().find(|folder| folder.join(name).is_dir());
    let with_specs = || having(SPECS).filter(|it| holds_specs(&Disk, &it.join(SPECS)));
    paths::repository_of(path).or_else(with_specs).or_else(|| having(LISTS))
}

/// The file, and with waivers whatever may be a list in their folder.
pub fn with_its_lists(source: &Source) -> Vec<Input> {
    let folder = source.path.parent().unwrap_or(&source.path);
    let name = source.path.file_name().unwrap_or_default().to_string_lossy();
    let mut found = vec![source.path.clone()];
    if name.ends_with(".txt") && kind::of_text(&name, &source.text, false) == Ok(Dialect::Waivers) {
        let walk = ignore::WalkBuilder::new(folder).max_depth(Some(LISTS_DEPTH)).build();
        let beside = walk.flatten().map(ignore::DirEntry::into_path);
        found.extend(beside.filter(|path| paths::has_extension(path, &["txt", "yml"])));
    }
    let input = |path| Input { path, root: folder.to_owned(), is_asked_for: false };
    found.into_iter().map(input).collect()
}
