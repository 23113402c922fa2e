//! Merges the project's lines into one list, under its present name.

use rustc_hash::FxHashSet;

use crate::formats::list_merge::{self, Conflict, Wanted};
use crate::formats::mark::Owner;
use crate::formats::test_list;

/// How to merge into one list. It is done again, on what the file holds then, when it is written.
#[derive(Debug)]
pub struct Merge {
    /// The list's path under the lists folder.
    pub file: String,
    pub takeover: Option<Takeover>,
}

/// The lines under a name that the project has given up.
#[derive(Debug)]
pub struct Takeover {
    pub name: Option<String>,
    /// Whether another project still has that name, so that only the wanted lines are surely ours.
    pub is_shared: bool,
}

impl Merge {
    /// The list after merging; `None` where that leaves no file.
    pub fn apply(
        &self,
        old: Option<&str>,
        wanted: &[Wanted],
        owner: Owner,
    ) -> Result<Option<String>, Conflict> {
        let taken = old.zip(self.takeover.as_ref()).map(|(old, Takeover { name, is_shared })| {
            let entries = wanted.iter().flat_map(|list| &list.entries);
            let ids: FxHashSet<&str> = entries.map(|(id, _)| id.as_str()).collect();
            let moves = |line: &str| !is_shared || ids.contains(name_on(line));
            owner.taking_lines_from(Owner(name.as_deref()), old, moves)
        });
        let text = taken.as_deref().or(old).unwrap_or_default();
        let new = list_merge::merge(&self.file, text, wanted, owner)?;
        // An empty file that someone else made stays.
        Ok((!new.is_empty() || old == Some("")).then_some(new))
    }
}

/// The test that a line of either kind of list names.
pub fn name_on(line: &str) -> &str {
    let entry = line.trim_start().trim_start_matches("- ");
    test_list::parse(entry, test_list::Dialect::TestDb).ok().flatten().map_or("", |line| line.name)
}
