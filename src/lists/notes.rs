//! Comments at the end of a QA list's lines. Upstream's check compares each waiver with such a line
//! whole, comment included, and so refuses a waiver of the test.

use rustc_hash::FxHashSet;

use super::parts::Parts;
use super::qa_list;
use super::test_list::Dialect;
use crate::text::{FileId, Lines};
use crate::value::Text;

/// `text` with the comment on each line of `ids` on a line of its own, above, and the IDs for
/// which that was done. An `allow` stays, since it would mean something else there.
pub fn moved_above(text: &str, ids: &FxHashSet<&str>) -> (String, FxHashSet<Text>) {
    let (mut lines, mut moved) = (Lines::new(text), FxHashSet::default());
    let entries = qa_list::read(FileId::default(), lines.text).entries;
    for entry in entries.iter().filter(|it| it.is_bare() && ids.contains(&*it.name)) {
        let parts = Parts::of(lines.get(entry.line), Dialect::Qa);
        if parts.words().all(|word| word != "tcc:") {
            let stamp = parts.owner.map(|owner| owner.line_for(&entry.name));
            parts.note_alone().into_iter().chain(stamp).for_each(|it| lines.insert(entry.line, it));
            lines.replace(entry.line, parts.code.into());
            moved.insert(entry.name.clone());
        }
    }
    (lines.finish(), moved)
}
