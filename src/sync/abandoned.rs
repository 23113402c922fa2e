//! Tells a list that the specs have given up from a person's copy of one. The mark of a line
//! names no file, so only the rest of the build can show which it is.

use rustc_hash::FxHashSet;

use super::merge::name_on;
use super::{Change, Differences, write};
use crate::diagnostic::{Level, code};
use crate::emit::WantedLists;
use crate::formats::mark::Owner;
use crate::formats::waives;
use crate::workspace::{OutputPaths, git};

/// Takes back the removal of each list that may be a copy, unless git could give it back.
pub fn spare_copies(
    wanted: &WantedLists,
    output_paths: &OutputPaths,
    owner: Owner,
    differences: &mut Differences,
) {
    let is_abandoned = |change: &Change| {
        let merge = change.list.as_ref().filter(|_| change.new.is_none());
        merge.is_some_and(|merge| !wanted.contains_key(merge.file.as_str()))
    };
    let abandoned: Vec<_> = differences.changes.extract_if(.., |it| is_abandoned(it)).collect();
    if abandoned.is_empty() {
        return;
    }
    let stubs = write::read(&output_paths.stubs).ok().flatten().unwrap_or_default();
    let leaving = leaving(wanted, &stubs, &differences.changes, owner);
    let restorable = git::restorable(abandoned.iter().map(|change| change.path.as_path()));
    let stays = |line: &&str| line.contains("::") && !leaving.contains(name_on(line));
    let (mut removals, mut copies) = (Vec::new(), Vec::new());
    for change in abandoned {
        let text = change.old.as_deref().unwrap_or_default();
        let witness = owner.lines_in(text).find(stays);
        match witness.and_then(|witness| text.lines().position(|line| line.contains(witness))) {
            Some(line) if !restorable.contains(&change.path) => copies.push((change, line)),
            _ => removals.push(change),
        }
    }
    differences.changes.extend(removals);
    for (Change { path, old, .. }, line) in copies {
        let span = differences.line_in(&path, &old.unwrap_or_default(), line);
        differences
            .findings
            .add(
                Level::Warning,
                code::STRAY_MARK,
                span,
                "no spec names this list, so it is left alone",
            )
            .note("it may be a person's copy, and git could not give it back")
            .help("if it is yours, delete the mark from each line; otherwise `--force` removes it");
    }
}

/// The tests whose lines this build has reason to take from a list: those that it adds to another,
/// and those of the last build, which its `stubs` name, that no list wants any more.
fn leaving<'a>(
    wanted: &WantedLists,
    stubs: &'a str,
    changes: &'a [Change],
    owner: Owner<'a>,
) -> FxHashSet<&'a str> {
    let entries = wanted.values().flatten().flat_map(|list| &list.entries);
    let listed: FxHashSet<&str> = entries.map(|(id, _)| id.as_str()).collect();
    let mut leaving: FxHashSet<&str> =
        waives::names_in_stubs(stubs).filter(|id| !listed.contains(id)).collect();
    let names = |text: &'a Option<String>| -> FxHashSet<&'a str> {
        owner.lines_in(text.as_deref().unwrap_or_default()).map(name_on).collect()
    };
    for change in changes.iter().filter(|change| change.list.is_some()) {
        leaving.extend(names(&change.new).difference(&names(&change.old)));
    }
    leaving
}
