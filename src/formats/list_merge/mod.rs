//! Merges the project's lines into a list that others write to as well.
//!
//! Only lines with the project's mark are changed or removed, and an unmarked line for one of its
//! tests is adopted where it stands. Every other byte survives, and so does a note on a marked line.

mod blocks;
mod edits;
mod kind;
mod line;
mod nearest;
mod read_back;
mod repair;

use self::blocks::{Outline, Source, View};
use self::line::Line;
use super::mark::Owner;
use super::test_list::Dialect;
use crate::plan::List;
use crate::plan::{Entry, ListFile};
use crate::value::Text;

/// The lines that one list wants in its file.
pub struct Wanted<'a> {
    pub list: &'a List,
    /// Each node ID, and the markers to write after it.
    pub entries: Vec<(&'a Text, String)>,
}

/// Why the lines cannot go into the file.
#[derive(Debug)]
pub struct Conflict {
    /// The position of the wanted list that it concerns.
    pub list: usize,
    pub message: String,
    pub help: String,
}

/// Why a file has no outline.
enum Refusal {
    /// It is some other kind of file.
    NoList(String),
    Broken(String),
}

/// `existing` with exactly the wanted lines marked as `owner`'s. `path` gives the kind of list.
///
/// A file that is no list is refused, or comes back as it is if no list names it.
pub fn merge(
    path: &str,
    existing: &str,
    wanted: &[Wanted],
    owner: Owner,
) -> Result<String, Conflict> {
    let source = Source::new(path, existing);
    let is_named = !wanted.is_empty();
    if !is_named && source.lines.iter().all(|line| line.owner != Some(owner)) {
        return Ok(existing.into());
    }
    let is_text = source.dialect == Dialect::Qa;
    let outline = match is_text.then(|| kind::unlike_a_qa_list(&source.lines, is_named)).flatten() {
        Some(reason) => Err(Refusal::NoList(reason)),
        None => Outline::read(&source),
    };
    let refuse = |message, help: &str| Conflict { list: 0, message, help: help.into() };
    match outline {
        Ok(outline) => edit(path, &View { source: &source, outline: &outline, owner }, wanted),
        Err(Refusal::NoList(_)) if !is_named => Ok(existing.into()),
        Err(Refusal::NoList(message)) => Err(refuse(
            message,
            "give the list another `file`; or, if this is meant for a list, comment out what is \
             no part of one",
        )),
        Err(Refusal::Broken(message)) => repaired(path, &source, wanted, owner)
            .ok_or_else(|| refuse(message, "repair the file by hand, then build again")),
    }
}

fn edit(path: &str, file: &View, wanted: &[Wanted]) -> Result<String, Conflict> {
    let merged = edits::apply(file, wanted)?;
    if merged != file.source.whole {
        read_back::check(path, file, &merged, wanted)?;
    }
    Ok(merged)
}

/// Merges into a broken list, if the damage is confined to the project's lines.
fn repaired(path: &str, broken: &Source, wanted: &[Wanted], owner: Owner) -> Option<String> {
    let merge_into = |source: &Source| {
        // Both sides of a conflict may hold the same key.
        let outline = Outline::read(source).ok().filter(|outline| !outline.repeats_a_key)?;
        edit(path, &View { source, outline: &outline, owner }, wanted).ok()
    };
    let settled = repair::settled(broken, owner);
    let source = Source::new(path, settled.as_deref().unwrap_or(broken.whole));
    merge_into(&source)
        .or_else(|| merge_into(&Source::new(path, &repair::cleared(&source, owner)?)))
}

impl ListFile {
    /// Moves the entries whose lines `owner` has marked to `built`.
    pub fn set_aside_lines_of(&mut self, owner: Owner, text: &str) {
        let is_own = |entry: &mut Entry| {
            let line = text[entry.span.start()..].lines().next().unwrap_or("");
            Line::new(line, Dialect::Qa).owner == Some(owner)
        };
        self.built.extend(self.entries.extract_if(.., is_own));
    }
}
