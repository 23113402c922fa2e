//! The line edits that give a list the wanted entries, and no others of the project's.

use rustc_hash::{FxHashMap, FxHashSet};

use super::blocks::{Block, Entry, View};
use super::{Conflict, Wanted, nearest};
use crate::formats::lines::Lines;
use crate::formats::test_db;
use crate::value::{Map, Text};

pub fn apply(file: &View, wanted: &[Wanted]) -> Result<String, Conflict> {
    refuse_edited_entries(file)?;
    let mut merger = Merger {
        file,
        lines: Lines::new(file.source.whole),
        kept: FxHashSet::default(),
        added: vec![0; file.outline.blocks.len()],
        new_blocks: Vec::new(),
        mark: file.owner.line_mark(),
    };
    let placed: Vec<_> = wanted
        .iter()
        .enumerate()
        .map(|(list, wanted)| merger.claim(list, wanted))
        .collect::<Result<_, _>>()?;
    for (list, (wanted, placed)) in wanted.iter().zip(placed).enumerate() {
        merger.add_missing(list, wanted, &placed)?;
    }
    Ok(merger.finish())
}

/// A marked entry that no spec could have made holds a person's words, which a merge would drop.
fn refuse_edited_entries(file: &View) -> Result<(), Conflict> {
    let entries = file.outline.blocks.iter().flat_map(|block| &block.entries);
    let mut lines = entries.filter(|entry| entry.name.is_none()).flat_map(|at| at.lines.clone());
    let Some(line) = lines.find(|&line| file.is_ours(line)) else { return Ok(()) };
    Err(Conflict {
        list: 0,
        message: format!("line {} has tcc's mark, but was edited by hand", line + 1),
        help: format!(
            "skip a test with `tcc waive`, and put a note after a `#`; or remove `{}` to make \
             the line your own",
            file.owner.line_mark().trim_start()
        ),
    })
}

struct Merger<'a> {
    file: &'a View<'a>,
    lines: Lines<'a>,
    /// The lines that stay even if they are the project's.
    kept: FxHashSet<usize>,
    /// How many entries each block gains.
    added: Vec<usize>,
    new_blocks: Vec<(&'a Map, Vec<String>)>,
    mark: String,
}

#[derive(Clone, Copy)]
struct Place {
    block: usize,
    line: usize,
}

impl<'a> Merger<'a> {
    /// The entries in blocks that a list with `condition` may use, by name.
    fn candidates(&self, condition: &Map) -> FxHashMap<&'a str, Vec<Place>> {
        let mut candidates: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (position, block) in self.file.outline.blocks.iter().enumerate() {
            let is_generated = self.file.is_generated(block);
            let fits = if is_generated { test_db::is_same_condition } else { test_db::fits };
            if fits(condition, block.condition()) {
                for entry in &block.entries {
                    let Some(name) = entry.name else { continue };
                    let place = Place { block: position, line: entry.line() };
                    candidates.entry(name).or_default().push(place);
                }
            }
        }
        candidates
    }

    /// Finds the line of each wanted entry, if it has one in a block that fits, and rewrites it.
    fn claim(&mut self, list: usize, wanted: &Wanted) -> Result<Vec<Option<Place>>, Conflict> {
        let candidates = self.candidates(&wanted.list.condition);
        let place = |(name, markers): &(&Text, String)| {
            let places = candidates.get(name.as_str()).into_iter().flatten();
            let free = places.filter(|place| !self.kept.contains(&place.line));
            let Some(&place) = free.min_by_key(|place| !self.file.is_ours(place.line)) else {
                return Ok(None);
            };
            let old = self.file.source.lines[place.line];
            if let Some(other) = old.owner.filter(|&owner| owner != self.file.owner) {
                return Err(Conflict {
                    list,
                    message: format!(
                        "line {} lists {name} for {}",
                        place.line + 1,
                        other.describe()
                    ),
                    help: "remove that line's mark to take it over".into(),
                });
            }
            let lead = &old.code[..old.code.find(name.as_str()).unwrap_or(0)];
            let code = [lead.trim_end_matches(['"', '\'']), name, markers].concat();
            self.lines.replace(place.line, old.rewritten(&code, &self.mark));
            self.kept.insert(place.line);
            Ok(Some(place))
        };
        wanted.entries.iter().map(place).collect()
    }

    /// Adds the entries that have no line yet.
    ///
    /// Each goes before the next entry in spec order, or else at the end of its block. So two
    /// branches that add tests in different places of the specs do not touch the same lines.
    fn add_missing(
        &mut self,
        list: usize,
        wanted: &'a Wanted,
        placed: &[Option<Place>],
    ) -> Result<(), Conflict> {
        if placed.iter().all(Option::is_some) {
            return Ok(());
        }
        let condition = &wanted.list.condition;
        let missing = wanted
            .entries
            .iter()
            .zip(placed)
            .enumerate()
            .filter(|(_, (_, placed))| placed.is_none());
        let missing = missing
            .map(|(position, ((name, markers), _))| (position, [name.as_str(), markers].concat()));
        let Some(target) = self
            .file
            .outline
            .blocks
            .iter()
            .position(|block| test_db::is_same_condition(condition, block.condition()))
        else {
            nearest::may_start_block(self.file, list, wanted.list)?;
            let known = self
                .new_blocks
                .iter()
                .position(|(other, _)| test_db::is_same_condition(condition, other));
            let block = known.unwrap_or(self.new_blocks.len());
            self.new_blocks.resize(self.new_blocks.len().max(block + 1), (condition, Vec::new()));
            self.new_blocks[block].1.extend(missing.map(|(_, entry)| entry));
            return Ok(());
        };
        let block = &self.file.outline.blocks[target];
        let Some(indent) = &block.indent else {
            let message = format!(
                "the `tests` of the block that ends on line {} are not one to a line",
                block.end
            );
            return Err(Conflict {
                list,
                message,
                help: "write them as `- name` lines under `tests:`".into(),
            });
        };
        let mut next_line = vec![block.end; placed.len() + 1];
        for position in (0..placed.len()).rev() {
            next_line[position] = placed[position]
                .filter(|place| place.block == target)
                .map_or(next_line[position + 1], |place| place.line);
        }
        for (position, entry) in missing {
            self.lines.insert(
                self.above_comments(next_line[position], block),
                [indent.as_str(), &entry, &self.mark].concat(),
            );
            self.added[target] += 1;
        }
        Ok(())
    }

    /// The comment lines just above an entry belong to it, unless they head the file.
    fn above_comments(&self, line: usize, block: &Block) -> usize {
        let is_comment = |line: &usize| self.file.source.is_comment(*line);
        let first = (0..line).rev().take_while(is_comment).last();
        first.filter(|&first| first > 0 && line != block.end).unwrap_or(line)
    }

    /// Keeps the frame of a block that has entries or a person's lines, and says whether it did.
    fn keep_if_used(&mut self, block: &Block, added: usize) -> bool {
        let stays =
            |entry: &Entry| self.kept.contains(&entry.line()) || !self.file.is_ours(entry.line());
        let has_entries = added > 0 || block.entries.iter().any(stays);
        if !has_entries && self.file.is_generated(block) {
            return false;
        }
        self.kept.extend(&block.scaffold);
        // Upstream's checker wants a list under `tests`, and that line is not ours to change.
        match (block.placeholder, &block.indent) {
            (Some(line), _) if has_entries => self.remove(line),
            (Some(line), _) => drop(self.kept.insert(line)),
            (None, Some(indent))
                if !has_entries && block.header.is_some() && !block.entries.is_empty() =>
            {
                let placeholder = format!("{}[]{}", " ".repeat(indent.len()), self.mark);
                self.lines.insert(block.end, placeholder);
            }
            _ => {}
        }
        true
    }

    fn remove(&mut self, line: usize) {
        self.lines.set(line, self.file.source.lines[line].remains());
    }

    /// Removes the project's lines that nothing wants, and writes the new blocks.
    fn finish(mut self) -> String {
        let View { source, outline, .. } = self.file;
        let mut has_blocks = !self.new_blocks.is_empty();
        for (position, block) in outline.blocks.iter().enumerate() {
            has_blocks |= self.keep_if_used(block, self.added[position]);
        }
        if has_blocks {
            self.kept.extend(&outline.scaffold);
        }
        for line in 0..source.lines.len() {
            if self.file.is_ours(line) && !self.kept.contains(&line) {
                self.remove(line);
            }
        }
        for line in outline.new_blocks(source, &self.new_blocks) {
            self.lines.insert(outline.end, line + &self.mark);
        }
        self.lines.finish()
    }
}
