//! Damage that needs no person to repair it, as only the project's own lines have a part in it.

use super::blocks::Source;
use super::line::{Line, plain_name};
use crate::formats::lines::Lines;
use crate::formats::mark::Owner;
use crate::formats::test_list::{Dialect, is_conflict_marker};
use crate::formats::yaml;
use crate::source::FileId;

/// The text without git's conflict markers, if only the project's lines lie between them.
/// All sides stay, for the merge to drop what no spec wants and to keep the notes.
pub fn settled(source: &Source, owner: Owner) -> Option<String> {
    let mut text = Lines::new(source.whole);
    let (mut has_markers, mut is_inside) = (false, false);
    for (position, line) in source.lines.iter().enumerate() {
        if is_conflict_marker(line.code) {
            if is_inside == line.code.starts_with('<') {
                return None;
            }
            (has_markers, is_inside) = (true, !line.code.starts_with('>'));
            text.remove(position);
        } else if is_inside && line.owner != Some(owner) {
            return None;
        }
    }
    (has_markers && !is_inside).then(|| text.finish())
}

/// Only the comments of a test-db file in which all else is as the project wrote it.
pub fn cleared(source: &Source, owner: Owner) -> Option<String> {
    let mut text = Lines::new(source.whole);
    for (position, line) in source.lines.iter().enumerate().filter(|(_, at)| !at.code.is_empty()) {
        if line.owner != Some(owner) || !could_be_generated(line) {
            return None;
        }
        text.set(position, line.remains());
    }
    Some(text.finish())
}

fn could_be_generated(line: &Line) -> bool {
    let code = line.code.trim_start();
    match code.strip_prefix("- ").filter(|item| !item.starts_with("condition:")) {
        Some(entry) => plain_name(entry, Dialect::TestDb).is_some(),
        None => yaml::read(FileId::default(), code).is_ok_and(|read| read.root.as_str().is_none()),
    }
}
