//! What people have written on the lines of the project's tests, and a merge would drop or override.

use rustc_hash::FxHashMap;

use super::outline::Outline;
use super::{Conflict, Wanted};
use crate::lists::test_db;
use crate::plan::{Entry, MarkerKind};

/// A stamped entry that no spec could have made holds a person's words.
pub fn edited_entry(file: &Outline) -> Option<Conflict> {
    let items = file.blocks.iter().flat_map(|block| &block.items);
    let odd = items.filter(|item| file.entry(item.line()).is_none_or(|entry| !entry.is_plain));
    let line = odd.flat_map(|item| item.lines.clone()).find(|&line| file.is_ours(line))?;
    let stamp = match file.entry(line).and_then(|entry| entry.stamp) {
        Some(stamp) if stamp.line != line => format!("its stamp, on line {},", stamp.line + 1),
        _ => format!("`{}`", file.text.claimant.owner.line_end().trim_start()),
    };
    Some(Conflict {
        list: 0,
        message: format!("line {} has tcc's stamp, but was edited by hand", line + 1),
        help: format!(
            "skip a test with `tcc waive`, and put a note after a `#`; or remove {stamp} to make \
             the line your own"
        ),
    })
}

/// Of two lines for one test, the marker of the last counts. So none of the project's may follow a
/// person's that skips the test. `lines` has the line of each wanted entry that has one already.
pub fn overridden_marker(
    file: &Outline,
    (list, wanted): (usize, &Wanted),
    lines: impl Iterator<Item = Option<usize>>,
) -> Option<Conflict> {
    let runs_with_ours = |entry: &Entry| {
        let (ours, theirs) = (&wanted.list.condition, &file.list.blocks[entry.block].condition);
        test_db::fits(ours, theirs) || test_db::overlap(ours, theirs)
    };
    let mut marked = FxHashMap::default();
    for entry in file.list.entries.iter().rev() {
        let kind = entry.marker.as_ref().map(|marker| marker.kind);
        if let Some(kind) = kind.filter(|&it| it != MarkerKind::Timeout && runs_with_ours(entry)) {
            marked.insert(&entry.name, (entry.line, kind));
        }
    }
    wanted.entries.iter().zip(lines).find_map(|(&(name, _), ours)| {
        let &(line, kind) = marked.get(name).filter(|it| ours.is_none_or(|ours| ours > it.0))?;
        Some(Conflict {
            list,
            message: format!(
                "line {} marks {name} {kind}, and a later line for it would override that",
                line + 1
            ),
            help: format!(
                "remove that line, and use `tcc waive` in its place; or take the test out of the \
                 list `{}` in its spec",
                wanted.list.name
            ),
        })
    })
}
