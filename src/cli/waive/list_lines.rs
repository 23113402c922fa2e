//! Upstream's check refuses a waiver unless some list has the test's ID with nothing but a timeout
//! after it. In a `.txt` list, even a comment is too much.

use std::collections::BTreeMap;

use super::choice::Choice;
use super::known::Known;
use crate::lists::notes;
use crate::plan::{Entry, node_id};
use crate::text::FileId;
use crate::workspace::Failure;

/// Moves the comments that would make that check refuse the chosen waivers. Says what it has done,
/// and which lines a person must see to.
pub fn make_room(choice: &Choice, known: &Known) -> Result<Vec<String>, Failure> {
    let mut lines: BTreeMap<&str, Vec<&Entry>> = choice.ids().map(|id| (id, Vec::new())).collect();
    for entry in known.plan.list_files.iter().flat_map(|it| it.entries.iter().chain(&it.built)) {
        lines.get_mut(entry.name.as_str()).into_iter().for_each(|lines| lines.push(entry));
    }
    lines.retain(|id, lines| {
        !node_id::is_made_from_lists(id) && lines.iter().all(|it| !it.admits_a_waiver)
    });
    let mut by_file: BTreeMap<FileId, Vec<&Entry>> = BTreeMap::new();
    for entry in lines.values().filter_map(|lines| lines.iter().max_by_key(|it| it.is_bare())) {
        by_file.entry(entry.span.file).or_default().push(entry);
    }
    let mut messages = Vec::new();
    for (file, entries) in by_file {
        let ids: Vec<_> = entries.iter().map(|entry| entry.name.as_str()).collect();
        let (source, mut moved) = (&known.sources[file], Vec::new());
        known.writer.edit(&source.path, |text| {
            let new;
            (new, moved) = notes::moved_above(text, &ids);
            Ok(new)
        })?;
        messages.extend(entries.iter().map(|entry| {
            let (place, why) =
                (known.sources.place(entry.span), "upstream's check refuses a waiver");
            match moved.contains(&entry.name) {
                true => format!("moved the comment at {place} to a line of its own, or else {why}"),
                false => {
                    format!("warning: {why} of {}, since {place} has more than the ID", entry.name)
                }
            }
        }));
    }
    Ok(messages)
}
