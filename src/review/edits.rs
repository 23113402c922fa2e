//! The differences that one edit made in many files, each told once.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use itertools::Itertools;

use super::comparison::Renamed;
use super::value_changes::{Difference, ValueChange};

/// One value that changed in the same way at one or more places.
pub struct ValueEdit<'a> {
    /// At the first of them.
    pub difference: &'a Difference,
    pub places: usize,
    pub scopes: &'a BTreeSet<&'static str>,
    pub tests: Vec<String>,
    pub effects: Vec<&'a Difference>,
}

/// In the order of their files and lines. What tcc derives has no line, and comes last.
pub fn value_edits(changes: &[ValueChange]) -> Vec<ValueEdit<'_>> {
    fn what(it: &Difference) -> (&String, &Option<String>, &Option<String>) {
        (&it.path, &it.old, &it.new)
    }
    let mut alike: IndexMap<_, Vec<&ValueChange>> = IndexMap::new();
    for change in changes.iter().sorted_by_key(|it| (it.difference.place.is_none(), &it.difference))
    {
        alike.entry((what(&change.difference), &change.scopes)).or_default().push(change);
    }
    let edits = alike.into_values().map(|changes| ValueEdit {
        difference: &changes[0].difference,
        places: changes.len(),
        scopes: &changes[0].scopes,
        tests: changes.iter().flat_map(|it| &it.tests).unique().cloned().collect(),
        effects: changes.iter().flat_map(|it| &it.effects).unique_by(|it| what(it)).collect(),
    });
    edits.collect()
}

/// The new name of one test, or the new folder, file or class of several.
pub struct NewName<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub tests: usize,
}

pub fn renamings(renamed: &[Renamed]) -> Vec<NewName<'_>> {
    let mut alike: IndexMap<_, Vec<&Renamed>> = IndexMap::new();
    renamed.iter().for_each(|it| alike.entry(without_common_end(it)).or_default().push(it));
    let renamings = alike.into_iter().map(|((old, new), tests)| match tests[..] {
        [Renamed { old, new }] => NewName { old, new, tests: 1 },
        _ => NewName { old, new, tests: tests.len() },
    });
    renamings.collect()
}

/// `a/b/` and `c/` for `a/b/x/y.yaml` and `c/x/y.yaml`.
fn without_common_end(Renamed { old, new }: &Renamed) -> (&str, &str) {
    let [old_parts, new_parts] = [old, new].map(|it| it.split_inclusive(['/', ':']).rev());
    let parts = old_parts.zip(new_parts);
    let common: usize = parts.take_while(|(old, new)| old == new).map(|(it, _)| it.len()).sum();
    [old, new].map(|it| it[..it.len() - common].trim_end_matches(':')).into()
}
