//! Upstream's check refuses a waiver unless some list has the test's ID with nothing but a timeout
//! after it. In a `.txt` list, even a comment is too much.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::change::desk::Desk;
use crate::ci::Listings;
use crate::lists::notes;
use crate::plan::{Entry, node_id};
use crate::sync::Writer;
use crate::text::FileId;
use crate::workspace::Failure;

/// Moves the comments that would make that check refuse waivers of `ids`. Says what it has done,
/// and which lines a person must see to.
pub fn make_room<'a>(
    ids: impl Iterator<Item = &'a str>,
    listings: &Listings,
    desk: &Desk,
    writer: &Writer,
) -> Result<Vec<String>, Failure> {
    let mut by_file: BTreeMap<FileId, Vec<&Entry>> = BTreeMap::new();
    for id in ids.filter(|id| !node_id::is_made_from_lists(id)) {
        let lines = listings.listings_of(id).iter().filter_map(|listing| listing.entry());
        let best = lines.max_by_key(|entry| (entry.admits_a_waiver, entry.is_bare()));
        if let Some(entry) = best.filter(|entry| !entry.admits_a_waiver) {
            by_file.entry(entry.span.file).or_default().push(entry);
        }
    }
    let sources = &desk.checkout.sources;
    let mut messages = Vec::new();
    for (file, entries) in by_file {
        let ids: FxHashSet<_> = entries.iter().map(|entry| entry.name.as_str()).collect();
        let (source, mut moved) = (&sources[file], FxHashSet::default());
        writer.edit(&source.path, |text| {
            let new;
            (new, moved) = notes::moved_above(text, &ids);
            Ok(new)
        })?;
        messages.extend(entries.iter().map(|entry| {
            let (place, why) = (sources.place(entry.span), "upstream's check refuses a waiver");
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
