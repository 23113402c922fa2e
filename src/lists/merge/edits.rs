//! The line edits that give a list the wanted entries, and no others of the project's.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::index::{BlockIndex, PlacedEntry};
use super::outline::{Outline, OutlineBlock, OutlineItem};
use super::refusals::{self, Markers};
use super::{Conflict, WantedLines, nearest};
use crate::ci::overlap::ConditionKey;
use crate::lists::test_list::Dialect;
use crate::plan::Entry;
use crate::stamp::Owner;
use crate::text::Lines;
use crate::value::{Map, Text};

pub fn apply(file: &Outline, wanted: &[WantedLines]) -> Result<String, Conflict> {
    refusals::refuse_edited_entry(file)?;
    let index = &BlockIndex::new(file);
    let mut merger = Merger {
        file,
        index,
        owner: file.text.claimant.owner,
        lines: Lines::new(file.text.whole),
        kept: FxHashSet::default(),
        unstamped: Vec::new(),
        added: vec![0; file.blocks.len()],
        new_blocks: IndexMap::new(),
    };
    let placed: Vec<_> = wanted.iter().map(|wanted| merger.claim(wanted)).try_collect()?;
    let (markers, foreign) = (Markers::of(file), nearest::foreign_blocks(file));
    for (wanted, placed) in wanted.iter().zip(placed) {
        markers.refuse_override(wanted, &placed)?;
        if placed.iter().all(Option::is_some) {
            continue;
        }
        match index.block_with(&wanted.list.condition) {
            Some(block) => merger.add_to_block(block, wanted, &placed)?,
            None => {
                nearest::may_start_block(&foreign, wanted.list)?;
                merger.add_to_new_block(wanted, &placed);
            }
        }
    }
    Ok(merger.finish())
}

struct Merger<'a> {
    file: &'a Outline<'a>,
    index: &'a BlockIndex<'a>,
    owner: Owner,
    lines: Lines<'a>,
    /// The lines that stay even if they are the project's.
    kept: FxHashSet<usize>,
    /// The entries of a QA list that stay, and have no line with their stamp yet.
    unstamped: Vec<&'a Entry>,
    /// How many entries each block gains.
    added: Vec<usize>,
    /// The condition and the entries of each block to be added.
    new_blocks: IndexMap<ConditionKey, (&'a Map, Vec<String>)>,
}

impl<'a> Merger<'a> {
    fn is_qa(&self) -> bool {
        self.file.text.dialect == Dialect::Qa
    }

    /// Finds the line of each wanted entry, if it has one in a block that fits, and rewrites it.
    fn claim(&mut self, wanted: &WantedLines) -> Result<Vec<Option<PlacedEntry<'a>>>, Conflict> {
        let entries_of = self.index.entries_under(&wanted.list.condition);
        let place = |(name, markers): &(&Text, String)| {
            let places = entries_of(name).into_iter();
            let free = places.filter(|place| !self.kept.contains(&place.entry.line));
            let ours_first = |line| (!self.file.is_ours(line), line);
            let Some(place) = free.min_by_key(|place| ours_first(place.entry.line)) else {
                return Ok(None);
            };
            let (entry, claimant) = (place.entry, self.file.text.claimant);
            if let Some(other) = entry.owner().filter(|&owner| !claimant.may_take(owner)) {
                let message =
                    format!("line {} lists {name} for {}", entry.line + 1, other.describe());
                let help = "remove that line's stamp to take it over";
                return Err(Conflict::new(message, help).about(wanted.list));
            }
            self.keep_entry(entry, markers);
            Ok(Some(place))
        };
        wanted.entries.iter().map(place).collect()
    }

    /// Gives an entry these markers, and today's stamp.
    fn keep_entry(&mut self, entry: &'a Entry, markers: &str) {
        let lines = &self.file.text.lines;
        let old = lines[entry.line];
        let lead = &old.code[..old.code.find(entry.name.as_str()).unwrap_or(0)];
        let code = [lead.trim_end_matches(['"', '\'']), &entry.name, markers].concat();
        let ending = if self.is_qa() { String::new() } else { self.owner.line_end() };
        // Without its timeout, a line that keeps its note could no longer be waived.
        let must_move_note = self.is_qa() && entry.admits_a_waiver && markers.is_empty();
        let note = old.note_alone().filter(|_| must_move_note);
        self.keep(entry.line, if note.is_some() { code } else { old.rewritten(&code, &ending) });
        note.into_iter().for_each(|note| self.lines.insert(self.top_of(entry), note));
        match entry.stamp.map(|stamp| stamp.line).filter(|&line| line != entry.line) {
            Some(line) => {
                self.keep(line, lines[line].rewritten("", &self.owner.line_for(&entry.name)))
            }
            None if self.is_qa() => self.unstamped.push(entry),
            None => {}
        }
    }

    fn keep(&mut self, line: usize, text: String) {
        self.lines.replace(line, text);
        self.kept.insert(line);
    }

    /// Keeps lines that are no entries. Those of the project get today's stamp.
    fn keep_frame(&mut self, lines: &[usize]) {
        for &line in lines.iter().filter(|&&line| self.file.is_ours(line)) {
            let old = self.file.text.lines[line];
            self.keep(line, old.rewritten(old.code, &self.owner.line_end()));
        }
    }

    /// Adds the entries that have no line yet to a block at the end of the file.
    fn add_to_new_block(&mut self, wanted: &'a WantedLines, placed: &[Option<PlacedEntry>]) {
        let condition = &wanted.list.condition;
        let missing = wanted.entries.iter().zip(placed).filter(|(_, place)| place.is_none());
        let block = self.new_blocks.entry(ConditionKey::of(condition));
        let (_, entries) = block.or_insert((condition, Vec::new()));
        entries.extend(missing.map(|((name, markers), _)| format!("{name}{markers}")));
    }

    /// Adds the entries that have no line yet to the block at `target`.
    ///
    /// Each goes before the next entry in spec order, or else at the end of the block. So two
    /// branches that add tests in different places of the specs do not touch the same lines.
    fn add_to_block(
        &mut self,
        target: usize,
        wanted: &WantedLines,
        placed: &[Option<PlacedEntry>],
    ) -> Result<(), Conflict> {
        let block = &self.file.blocks[target];
        let Some(indent) = &block.indent else {
            let message = format!(
                "the `tests` of the block that ends on line {} are not one to a line",
                block.end
            );
            let help = "write them as `- name` lines under `tests:`";
            return Err(Conflict::new(message, help).about(wanted.list));
        };
        let mut next_line = vec![block.end; placed.len() + 1];
        for position in (0..placed.len()).rev() {
            next_line[position] = placed[position]
                .filter(|place| place.block == target)
                .map_or(next_line[position + 1], |place| self.top_of(place.entry));
        }
        for position in (0..placed.len()).filter(|&position| placed[position].is_none()) {
            let (name, markers) = &wanted.entries[position];
            let (line, entry) = (next_line[position], format!("{indent}{name}{markers}"));
            if self.is_qa() {
                self.lines.insert(line, self.owner.line_for(name));
                self.lines.insert(line, entry);
            } else {
                self.lines.insert(line, entry + &self.owner.line_end());
            }
            self.added[target] += 1;
        }
        Ok(())
    }

    /// Returns the first line that belongs to an entry. The comments just above it do, unless they
    /// head the file: then only its stamp does.
    fn top_of(&self, entry: &Entry) -> usize {
        let is_comment = |line: &usize| self.file.text.is_comment(*line);
        match (0..entry.line).rev().take_while(is_comment).last() {
            Some(0) => entry.stamp.map_or(entry.line, |stamp| stamp.line.min(entry.line)),
            first => first.unwrap_or(entry.line),
        }
    }

    /// Keeps the frame of a block that has entries or a person's lines, and says whether it did.
    fn keep_if_used(&mut self, block: &OutlineBlock, added: usize) -> bool {
        let stays = |item: &OutlineItem| {
            self.kept.contains(&item.line()) || !self.file.is_ours(item.line())
        };
        let has_entries = added > 0 || block.items.iter().any(stays);
        if !has_entries && self.file.is_generated(block) {
            return false;
        }
        self.keep_frame(&block.scaffold);
        let is_emptied = !has_entries && block.header.is_some() && !block.items.is_empty();
        // Upstream's checker wants a list under `tests`, and that line is not ours to change.
        match (block.placeholder, &block.indent) {
            (Some(line), _) if has_entries => self.remove(line),
            (Some(line), _) => self.keep_frame(&[line]),
            (None, Some(indent)) if is_emptied => {
                let blanks = " ".repeat(indent.len());
                self.lines.insert(block.end, format!("{blanks}[]{}", self.owner.line_end()));
            }
            _ => {}
        }
        true
    }

    fn remove(&mut self, line: usize) {
        self.lines.set(line, self.file.text.lines[line].note_alone());
    }

    /// Removes the project's lines that nothing wants, and writes the new stamps and blocks.
    fn finish(mut self) -> String {
        let file = self.file;
        let mut has_blocks = !self.new_blocks.is_empty();
        for (position, block) in file.blocks.iter().enumerate() {
            has_blocks |= self.keep_if_used(block, self.added[position]);
        }
        if has_blocks {
            self.keep_frame(&file.scaffold);
        }
        for line in 0..file.text.lines.len() {
            if file.is_ours(line) && !self.kept.contains(&line) {
                self.remove(line);
            }
        }
        // Stamps are inserted after the new entries, so that each stands just above its own entry.
        for entry in &self.unstamped {
            self.lines.insert(entry.line, self.owner.line_for(&entry.name));
        }
        for line in file.new_blocks(self.new_blocks.into_values()) {
            self.lines.insert(file.end, line + &self.owner.line_end());
        }
        self.lines.finish()
    }
}
