//! Merges the project's lines into a list that others write to as well.
//!
//! Only lines with the project's stamp are changed or removed, and a plain line for one of its tests
//! is adopted where it stands. Every other byte survives, and so does a note on a stamped line.

mod edits;
mod index;
mod nearest;
mod outline;
mod read_back;
mod refusals;
mod repair;

use self::outline::{ListText, Outline};
use crate::plan::List;
use crate::stamp::Owner;
use crate::text::Span;
use crate::value::Text;

/// The lines that one list wants in its file.
pub struct WantedLines<'a> {
    pub list: &'a List,
    /// Each node ID, and the markers to write after it.
    pub entries: Vec<(&'a Text, String)>,
}

impl<'a> WantedLines<'a> {
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.entries.iter().map(|&(name, _)| name.as_str())
    }
}

/// The project that merges.
#[derive(Clone, Copy, Debug, Default)]
pub struct Claimant {
    pub owner: Owner,
    /// The name that the project has given up since its last build.
    pub former: Option<Owner>,
    /// Whether another project still has the former name. Then only the wanted lines are surely ours.
    pub shares_former: bool,
}

impl Claimant {
    pub fn new(owner: Owner) -> Self {
        Self { owner, ..Self::default() }
    }

    fn owns(self, stamp: Option<Owner>) -> bool {
        stamp.is_some_and(|stamp| {
            self.may_take(stamp) && (stamp == self.owner || !self.shares_former)
        })
    }

    fn may_take(self, stamp: Owner) -> bool {
        stamp == self.owner || Some(stamp) == self.former
    }
}

pub struct Merged {
    pub text: String,
    /// The tests that the project had in the list before, each with its line.
    pub had: Vec<(Text, usize)>,
}

/// Why the lines cannot go into the file.
#[derive(Debug)]
pub struct Conflict {
    /// The declaration of the list that the conflict concerns, unless it concerns the whole file.
    pub list: Option<Span>,
    pub message: String,
    pub help: String,
}

impl Conflict {
    fn new(message: String, help: impl Into<String>) -> Self {
        Self { list: None, message, help: help.into() }
    }

    fn about(self, list: &List) -> Self {
        Self { list: Some(list.span), ..self }
    }
}

/// Why a file has no outline.
enum NoOutline {
    /// The file is of some other kind.
    NoList(String),
    Broken(String),
}

/// Returns `existing` with exactly the wanted lines stamped as the claimant's. The ending of `path`
/// gives the kind of list.
///
/// A file that is no list is refused, or comes back as it is if no list names it.
pub fn merge(
    path: &str,
    existing: &str,
    wanted: &[WantedLines],
    claimant: Claimant,
) -> Result<Merged, Conflict> {
    let text = ListText::new(path, existing, claimant, !wanted.is_empty());
    let untouched = || Ok(Merged { text: existing.into(), had: Vec::new() });
    if !text.is_named && !text.has_own_stamp() {
        return untouched();
    }
    match Outline::read(&text) {
        Ok(outline) => edit(&outline, wanted),
        Err(NoOutline::NoList(_)) if !text.is_named => untouched(),
        Err(NoOutline::NoList(message)) => Err(Conflict::new(
            message,
            "give the list another `file`; or, if this is meant for a list, comment out what is \
             no part of one",
        )),
        Err(NoOutline::Broken(message)) => repaired(&text, wanted)
            .ok_or_else(|| Conflict::new(message, "repair the file by hand, then build again")),
    }
}

/// Whether a file has any of the claimant's stamps.
pub fn has_stamps(path: &str, text: &str, claimant: Claimant) -> bool {
    text.contains("tcc") && ListText::new(path, text, claimant, false).has_own_stamp()
}

fn edit(file: &Outline, wanted: &[WantedLines]) -> Result<Merged, Conflict> {
    let text = edits::apply(file, wanted)?;
    if text != file.text.whole {
        read_back::check(file, &text, wanted)?;
    }
    let own = file.list.entries.iter().filter(|entry| file.is_ours(entry.line));
    Ok(Merged { text, had: own.map(|entry| (entry.name.clone(), entry.line)).collect() })
}

/// Merges into a broken list, if the damage is confined to the project's lines.
fn repaired(broken: &ListText, wanted: &[WantedLines]) -> Option<Merged> {
    let merge_into = |text: &ListText| {
        // Both sides of a conflict may hold the same key.
        edit(&Outline::read(text).ok().filter(|outline| !outline.repeats_a_key)?, wanted).ok()
    };
    let settled = repair::settled(broken);
    let text = broken.replaced_by(settled.as_deref().unwrap_or(broken.whole));
    merge_into(&text).or_else(|| {
        let (cleared, had) = repair::cleared(&text)?;
        Some(Merged { had, ..merge_into(&text.replaced_by(&cleared))? })
    })
}
