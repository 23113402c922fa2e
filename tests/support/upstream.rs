//! TensorRT-LLM's check of its waivers against its lists, restated.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// What the check compares each waiver with: each line of a `.txt` list but comment lines, less its
/// timeout. A comment at the end of a line stays.
pub fn waivable_names(list: &str) -> BTreeSet<&str> {
    let names = list.lines().map(|line| line.split(" TIMEOUT ").next().unwrap().trim());
    names.filter(|name| !name.is_empty() && !name.starts_with('#')).collect()
}

/// The test of a waiver: its line without the scope, and without all from ` SKIP` on.
pub fn waived_name(waiver: &str) -> &str {
    let name = waiver.split(" SKIP").next().unwrap().trim();
    name.strip_prefix("full:").map_or(name, |scoped| scoped.split_once('/').unwrap().1)
}

/// Holds a list that a build has written to the check: each test that the build has put there can be
/// waived, unless a person's note, which was there before, is in the way.
#[track_caller]
pub fn check_built_list(path: &Path, before: &str, after: &str) {
    let (old, names) = (waivable_names(before), waivable_names(after));
    for name in names.difference(&old) {
        let note = name.split_once('#').map_or("", |(_, note)| note.trim_matches([' ', '#']));
        let is_a_stamp =
            note.split('#').any(|it| !it.trim().contains(' ') && it.trim().starts_with("tcc"));
        let is_a_persons = !is_a_stamp && note.split(' ').all(|word| before.contains(word));
        assert!(note.is_empty() || is_a_persons, "{}: {name} cannot be waived", path.display());
    }
    let stamped = after.lines().filter_map(|line| line.strip_prefix("# tcc")?.split_once(" owns "));
    let noted: BTreeSet<_> = names.iter().map(|name| without_comment(name)).collect();
    for id in stamped.map(|(_, id)| without_comment(id)) {
        assert!(
            noted.contains(id) || before.contains(id),
            "{}: {id} is not listed",
            path.display()
        );
    }
}

fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap().trim()
}

/// The texts of the `.txt` files under `folder`, hidden folders and links aside.
pub fn text_lists(folder: &Path) -> Vec<(PathBuf, String)> {
    let mut lists = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let (path, kind) = (entry.path(), entry.file_type().unwrap());
        if kind.is_dir() && !entry.file_name().as_encoded_bytes().starts_with(b".") {
            lists.extend(text_lists(&path));
        } else if kind.is_file() && path.extension().is_some_and(|ending| ending == "txt") {
            let text = std::fs::read_to_string(&path).unwrap_or_default();
            lists.push((path, text.trim_start_matches('\u{feff}').into()));
        }
    }
    lists
}
