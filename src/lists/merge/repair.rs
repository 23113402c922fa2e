//! Damage that needs no person to repair it, as only the project's own lines have a part in it.

use rustc_hash::FxHashSet;

use super::outline::ListText;
use crate::lists::test_list::{Dialect, plain_name};
use crate::text::conflict::{self, ConflictPart};
use crate::text::{FileId, Lines};
use crate::value::Text;
use crate::yaml;

/// Returns the text without git's conflicts, if they hold only the project's lines. Both sides stay, for
/// the merge to drop what no spec wants and to keep the notes.
pub fn settled(text: &ListText) -> Option<String> {
    let (parts, claimant) = (conflict::parse(text.whole)?, text.claimant);
    let stamps = text.lines.iter().filter(|line| claimant.owns(line.owner));
    let stamped: FxHashSet<&str> = stamps.filter_map(|line| line.stamped_id).collect();
    let (mut settled, mut next) = (Lines::new(text.whole), 0);
    for line in parts.iter().flat_map(ConflictPart::lines) {
        (next..line.position).for_each(|marker| settled.remove(marker));
        next = line.position + 1;
        let parts = text.lines[line.position];
        if line.is_in_a_hunk && !claimant.owns(parts.owner) {
            // Both sides may have the entry of one stamp.
            let id = plain_name(parts.code, Dialect::Qa).filter(|id| stamped.contains(id))?;
            settled.insert(line.position, claimant.owner.line_for(id));
        }
    }
    (next..text.lines.len()).for_each(|marker| settled.remove(marker));
    Some(settled.finish())
}

/// Clears a test-db file of all but its comments, if the project wrote every other line. Also
/// returns the tests that the file named, each with its line.
pub fn cleared(text: &ListText) -> Option<(String, Vec<(Text, usize)>)> {
    let (mut cleared, mut tests) = (Lines::new(text.whole), Vec::new());
    for (position, line) in text.lines.iter().enumerate().filter(|(_, at)| !at.code.is_empty()) {
        let code = Some(line.code.trim_start()).filter(|_| text.claimant.owns(line.owner))?;
        match code.strip_prefix("- ").filter(|item| !item.starts_with("condition:")) {
            Some(entry) => tests.push((plain_name(entry, Dialect::TestDb)?.into(), position)),
            None if yaml::read(FileId::default(), code).ok()?.root.as_str().is_some() => {
                return None;
            }
            None => {}
        }
        cleared.set(position, line.note_alone());
    }
    Some((cleared.finish(), tests))
}
