//! Tells a list that the specs have given up from a person's copy of one. The stamp of a line
//! names no file, so only the rest of the build can show which it is.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::{Differences, OutputChange, disk};
use crate::emit::WantedLists;
use crate::lists::merge::WantedLines;
use crate::lists::waives;
use crate::workspace::git;

/// Takes back the removal of each list that may be a copy, unless git could give it back.
pub fn spare_copies(wanted: &WantedLists, stubs: &Path, differences: &mut Differences) {
    let is_abandoned = |change: &OutputChange| {
        let merge = change.list.as_ref().filter(|_| change.file.new.is_none());
        merge.is_some_and(|merge| !wanted.contains_key(merge.file.as_str()))
    };
    let abandoned: Vec<_> = differences.changes.extract_if(.., |it| is_abandoned(it)).collect();
    if abandoned.is_empty() {
        return;
    }
    let stubs = disk::read(stubs).ok().flatten().unwrap_or_default();
    let leaving = leaving(wanted, &stubs, &differences.changes);
    let restorable = git::restorable(abandoned.iter().map(|change| change.file.path.as_path()));
    for change in abandoned {
        let mut had = change.list.iter().flat_map(|merge| &merge.had);
        let unexplained = had.find(|(name, _)| !leaving.contains(name.as_str()));
        let Some(&(_, line)) = unexplained.filter(|_| !restorable.contains(&change.file.path))
        else {
            differences.changes.push(change);
            continue;
        };
        let span =
            differences.line_in(&change.file.path, &change.file.old.unwrap_or_default(), line);
        differences
            .leave_alone(span, "no spec names this list, so it is left alone")
            .note("it may be a person's copy, and git could not give it back")
            .help("if it is yours, delete each stamp; otherwise `--force` removes it");
    }
}

/// Returns the tests that this build has reason to take from a list. Either it adds them to another
/// list, or the last build's `stubs` name them and no list wants them any more.
fn leaving<'a>(
    wanted: &WantedLists<'a>,
    stubs: &'a str,
    changes: &[OutputChange],
) -> FxHashSet<&'a str> {
    let listed: FxHashSet<&str> = wanted.values().flatten().flat_map(WantedLines::names).collect();
    let mut leaving: FxHashSet<&str> =
        waives::names_in_stubs(stubs).filter(|id| !listed.contains(id)).collect();
    for merge in changes.iter().filter_map(|change| change.list.as_ref()) {
        let had: FxHashSet<&str> = merge.had.iter().map(|(name, _)| name.as_str()).collect();
        let names =
            wanted.get(merge.file.as_str()).into_iter().flatten().flat_map(WantedLines::names);
        leaving.extend(names.filter(|name| !had.contains(name)));
    }
    leaving
}
