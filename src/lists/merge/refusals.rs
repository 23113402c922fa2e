//! What people have written on the lines of the project's tests, and a merge would drop or override.

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::index::PlacedEntry;
use super::outline::Outline;
use super::{Conflict, WantedLines};
use crate::ci::overlap;
use crate::plan::{Entry, ListFile, MarkerKind};

/// Refuses a stamped entry that no spec could have made, since it holds a person's words.
pub fn refuse_edited_entry(file: &Outline) -> Result<(), Conflict> {
    let items = file.blocks.iter().flat_map(|block| &block.items);
    let odd = items.filter(|item| file.plain_entry(item).is_none());
    let mut lines = odd.flat_map(|item| item.lines.clone());
    let Some(line) = lines.find(|&line| file.is_ours(line)) else { return Ok(()) };
    let stamp = match file.entry(line).and_then(|entry| entry.stamp) {
        Some(stamp) if stamp.line != line => format!("its stamp, on line {},", stamp.line + 1),
        _ => format!("`{}`", file.text.claimant.owner.line_end().trim_start()),
    };
    let help = format!(
        "skip a test with `tcc waive`, and put a note after a `#`; or remove {stamp} to make \
         the line your own"
    );
    Err(Conflict::new(format!("line {} has tcc's stamp, but was edited by hand", line + 1), help))
}

/// The entries whose marker stops their test, by that test.
pub struct Markers<'a> {
    list: &'a ListFile,
    by_test: FxHashMap<&'a str, Vec<(&'a Entry, MarkerKind)>>,
}

impl<'a> Markers<'a> {
    pub fn of(Outline { list, .. }: &'a Outline) -> Self {
        let stopping = list.entries.iter().filter_map(|entry| {
            let kind = entry.marker.as_ref()?.kind;
            (kind != MarkerKind::Timeout).then_some((entry.name.as_str(), (entry, kind)))
        });
        Self { list, by_test: stopping.into_group_map_with_hasher(FxBuildHasher) }
    }

    /// Refuses a line of the project's that would follow a person's marker for the same test, since
    /// the last line's marker counts. `placed` has the line of each wanted entry that has one.
    pub fn refuse_override(
        &self,
        wanted: &WantedLines,
        placed: &[Option<PlacedEntry>],
    ) -> Result<(), Conflict> {
        let runs_with_ours = |entry: &Entry| {
            let (ours, theirs) = (&wanted.list.condition, &self.list.blocks[entry.block].condition);
            overlap::fits(ours, theirs) || overlap::overlap(ours, theirs)
        };
        for (name, ours) in wanted.names().zip(placed) {
            let mut markers = self.by_test.get(name).into_iter().flatten();
            if let Some((theirs, kind)) = markers.find(|(entry, _)| runs_with_ours(entry))
                && ours.is_none_or(|ours| ours.entry.line > theirs.line)
            {
                let (line, list_name) = (theirs.line + 1, &wanted.list.name);
                let message = format!(
                    "line {line} marks {name} {kind}, and a later line for it would override that"
                );
                let help = format!(
                    "remove that line, and use `tcc waive` in its place; or take the test out of the \
                     list `{list_name}` in its spec"
                );
                return Err(Conflict::new(message, help).about(wanted.list));
            }
        }
        Ok(())
    }
}
