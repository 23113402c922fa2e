//! Settles a merge conflict in waivers as sets: both sides' additions, and both sides' removals.
//!
//! The result is made of the lines that the file holds now, and git's three versions only say which
//! of them go. So whatever a person has added, changed or deleted since the merge stays that way.

mod verdict;
mod version;

use rustc_hash::FxHashSet;

pub use self::verdict::Dispute;
use self::version::Versions;
use crate::lists::waives::is_entry;
use crate::text::BOM;
use crate::text::conflict::{self, ConflictLine, ConflictPart};

type MergedLine<'a> = &'a ConflictLine<'a>;

/// Why a conflict needs a person.
pub enum Obstacle {
    StrayMarker,
    Disputes(Vec<Dispute>),
}

/// Returns `text` without its conflicts, which came of merging two `sides` that started from `base`.
pub fn settle(text: &str, base: &str, sides: [&str; 2]) -> Result<String, Obstacle> {
    let parts = conflict::parse(text).ok_or(Obstacle::StrayMarker)?;
    let versions = Versions::new(base, sides);
    let kept = verdict::kept_waivers(&parts, &versions).map_err(Obstacle::Disputes)?;
    let is_kept = |line: &&ConflictLine| match is_entry(line.content) {
        true => kept.contains(&line.position),
        false => !line.is_in_a_hunk || !versions.was_removed(line.content),
    };
    let mut lines: Vec<MergedLine> = Vec::new();
    for part in &parts {
        match part {
            ConflictPart::Agreed(line) => lines.extend(Some(line).filter(is_kept)),
            ConflictPart::Hunk(sides) => {
                let is_at_the_top = !lines.iter().rev().any(|line| is_entry(line.content));
                let sides = sides.each_ref().map(|side| side.iter().filter(is_kept).collect());
                lines.extend(interleave(sides, is_at_the_top));
            }
        }
    }
    let mut seen = FxHashSet::default();
    lines.retain(|line| !is_entry(line.content) || seen.insert(line.content));
    let mut settled = saved(&lines, text, &versions);
    let ends_in_a_hunk = matches!(parts.last(), Some(ConflictPart::Hunk(_)));
    if ends_in_a_hunk && versions.merged(|version| version.lacks_final_newline) {
        settled.truncate(settled.trim_end_matches(['\r', '\n']).len());
    }
    Ok(settled)
}

/// Joins the lines, with the byte-order mark and the endings that the sides had. Inside a hunk, git
/// misplaces the first and may change the second.
fn saved(lines: &[MergedLine], conflicted: &str, versions: &Versions) -> String {
    let has_bom = conflicted.lines().any(|line| line.starts_with(BOM));
    let has_crlf = versions.merged(|version| version.has_crlf);
    let mut text = String::from(if has_bom { BOM } else { "" });
    for line in lines {
        let ending = if line.is_in_a_hunk && has_crlf { "\r\n" } else { line.ending };
        text.extend([line.content, ending]);
    }
    text
}

/// Merges the lines of both sides. Each side keeps its own order, and the rest is in byte order.
fn interleave(sides: [Vec<MergedLine>; 2], is_at_the_top: bool) -> Vec<MergedLine> {
    let [in_ours, in_theirs] =
        sides.each_ref().map(|side| side.iter().map(|it| it.content).collect::<FxHashSet<_>>());
    let [mut ours, mut theirs] =
        sides.map(|side| ranked(side, is_at_the_top).into_iter().peekable());
    let mut lines = Vec::new();
    while let (Some(&(our_rank, our)), Some(&(their_rank, their))) = (ours.peek(), theirs.peek()) {
        // A line that both have waits for all that either side has before it.
        let next = match (in_theirs.contains(our.content), in_ours.contains(their.content)) {
            (true, true) => {
                theirs.next().and_then(|_| ours.next_if(|_| our.content == their.content))
            }
            (false, false) if their_rank < our_rank => theirs.next(),
            (true, false) => theirs.next(),
            (false, _) => ours.next(),
        };
        lines.extend(next);
    }
    lines.extend(ours.chain(theirs.filter(|(_, line)| !in_ours.contains(line.content))));
    lines.into_iter().map(|(_, line)| line).collect()
}

/// What a line is sorted by. A comment goes with the waiver under it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Rank<'t> {
    HeadOfTheFile,
    Waiver(&'t str),
    /// The line is a comment whose waiver follows the hunk.
    Last,
}

fn ranked(side: Vec<MergedLine>, is_at_the_top: bool) -> Vec<(Rank, MergedLine)> {
    let mut ranked = Vec::new();
    for group in side.split_inclusive(|line| is_entry(line.content)) {
        let waiver = group.last().filter(|line| is_entry(line.content));
        let rank = waiver.map_or(Rank::Last, |line| Rank::Waiver(line.content));
        let heads_the_file = is_at_the_top && ranked.is_empty();
        ranked.extend(group.iter().map(|&line| match heads_the_file && !is_entry(line.content) {
            true => (Rank::HeadOfTheFile, line),
            false => (rank, line),
        }));
    }
    ranked
}
