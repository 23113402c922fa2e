//! Merges the project's lines into a list that others write to as well.
//!
//! Only lines that end in the project's mark are changed or removed, and an unmarked line for one
//! of its tests is adopted where it stands. Every other byte survives.

mod blocks;
mod conflicts;

use rustc_hash::{FxHashMap, FxHashSet};

use self::blocks::{Block, Outline};
use super::lines::Lines;
use super::mark::Owner;
use super::test_db;
use crate::plan::List;
use crate::value::{Map, Text};
use crate::words::joined;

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

/// `existing` with exactly the wanted lines marked as `owner`'s. `path` gives the kind of list.
pub fn merge(
    path: &str,
    existing: &str,
    wanted: &[Wanted],
    owner: Owner,
) -> Result<String, Conflict> {
    let is_ours = |line: &str| Owner::of_line(line).is_some_and(|(theirs, _)| theirs == owner);
    if let Some(settled) = conflicts::settled(existing, is_ours) {
        return merge(path, &settled, wanted, owner);
    }
    let lines = Lines::new(existing);
    let outline = match Outline::read(path, &lines) {
        Ok(outline) => outline,
        // A broken file with nothing foreign in it is simply written anew.
        Err(_)
            if lines.iter().all(|(_, line)| is_ours(line) || line.trim().is_empty())
                && !existing.is_empty() =>
        {
            return merge(path, "", wanted, owner);
        }
        Err(message) => {
            return Err(Conflict {
                list: 0,
                message,
                help: "repair the file by hand, then build again".into(),
            });
        }
    };
    let ours =
        lines.iter().filter(|(_, line)| is_ours(line)).map(|(position, _)| position).collect();
    let mut merger = Merger {
        added: vec![0; outline.blocks.len()],
        outline: &outline,
        lines,
        ours,
        kept: FxHashSet::default(),
        new_blocks: Vec::new(),
        mark: owner.line_mark(),
    };
    let placed: Vec<_> = wanted
        .iter()
        .enumerate()
        .map(|(list, wanted)| merger.claim(list, wanted))
        .collect::<Result<_, _>>()?;
    for (list, (wanted, placed)) in wanted.iter().zip(placed).enumerate() {
        merger.add_missing(list, wanted, &placed)?;
    }
    Ok(merger.finish(path))
}

struct Merger<'a> {
    outline: &'a Outline<'a>,
    lines: Lines<'a>,
    /// The lines that carry the project's mark.
    ours: FxHashSet<usize>,
    /// The lines that a wanted entry has claimed.
    kept: FxHashSet<usize>,
    /// How many entries each block gains.
    added: Vec<usize>,
    new_blocks: Vec<(&'a Map, Vec<String>)>,
    mark: String,
}

/// The block and the line of an entry.
type Place = (usize, usize);

impl<'a> Merger<'a> {
    fn is_our_block(&self, block: &Block) -> bool {
        block.header.is_some_and(|line| self.ours.contains(&line))
    }

    /// Finds the line of each wanted entry, if it has one in a block that fits, and rewrites it.
    fn claim(&mut self, list: usize, wanted: &Wanted) -> Result<Vec<Option<Place>>, Conflict> {
        let mut candidates: FxHashMap<&str, Vec<Place>> = FxHashMap::default();
        for (position, block) in self.outline.blocks.iter().enumerate() {
            let fits =
                if self.is_our_block(block) { test_db::is_same_condition } else { test_db::fits };
            if fits(&wanted.list.condition, &block.condition) {
                block.entries.iter().for_each(|&(name, line)| {
                    candidates.entry(name).or_default().push((position, line))
                });
            }
        }
        let place = |(name, markers): &(&Text, String)| {
            let free = candidates
                .get(name.as_str())
                .into_iter()
                .flatten()
                .filter(|(_, line)| !self.kept.contains(line));
            let Some(&(block, line)) = free.min_by_key(|(_, line)| !self.ours.contains(line))
            else {
                return Ok(None);
            };
            let old = self.lines.get(line);
            let unmarked = match Owner::of_line(old) {
                Some((_, unmarked)) if self.ours.contains(&line) => unmarked,
                None => old.trim_end(),
                Some((other, _)) => {
                    let message =
                        format!("line {} lists {name} for {}", line + 1, other.describe());
                    return Err(Conflict {
                        list,
                        message,
                        help: "remove that line's mark to take it over".into(),
                    });
                }
            };
            let indent = &unmarked[..unmarked.find(name.as_str()).unwrap_or(0)];
            let comment =
                unmarked.find('#').map_or("", |at| &unmarked[unmarked[..at].trim_end().len()..]);
            self.lines.replace(line, [indent, name, markers, comment, &self.mark].concat());
            self.kept.insert(line);
            Ok(Some((block, line)))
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
            .outline
            .blocks
            .iter()
            .position(|block| test_db::is_same_condition(condition, &block.condition))
        else {
            self.may_start_block(list, wanted.list)?;
            let known = self
                .new_blocks
                .iter()
                .position(|(other, _)| test_db::is_same_condition(condition, other));
            let block = known.unwrap_or(self.new_blocks.len());
            self.new_blocks.resize(self.new_blocks.len().max(block + 1), (condition, Vec::new()));
            self.new_blocks[block].1.extend(missing.map(|(_, entry)| entry));
            return Ok(());
        };
        let block = &self.outline.blocks[target];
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
                .filter(|&(block, _)| block == target)
                .map_or(next_line[position + 1], |(_, line)| line);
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
        let is_comment = |line: &usize| self.lines.get(*line).trim_start().starts_with('#');
        let first = (0..line).rev().take_while(is_comment).last();
        first.filter(|&first| first > 0 && line != block.end).unwrap_or(line)
    }

    fn may_start_block(&self, position: usize, list: &List) -> Result<(), Conflict> {
        // The stage, the GPU and the count are what a list is about; the other keys only refine it.
        let distance = |block: &&Block| {
            let (wanted, theirs) = (&list.condition, &block.condition);
            (!test_db::fits(wanted, theirs), test_db::disagreements(wanted, theirs))
        };
        let is_foreign = |block: &&Block| {
            block.header.is_some_and(|line| Owner::of_line(self.lines.get(line)).is_none())
        };
        let nearest = self.outline.blocks.iter().filter(is_foreign).min_by_key(distance);
        let Some(nearest) = nearest.filter(|_| {
            list.keys.get("new_block").and_then(|node| node.value.as_bool()) != Some(true)
        }) else {
            return Ok(());
        };
        Err(Conflict {
            list: position,
            message: format!("no block has the condition of list `{}`", list.name),
            help: format!(
                "for the nearest block, on line {}, add this to the list:\n{}\nor set `new_block = true`, if a CI stage selects a new one",
                nearest.header.unwrap_or(0) + 1,
                condition_to_paste(list, &nearest.condition),
            ),
        })
    }

    /// Removes the project's lines that nothing wants, and writes the new blocks.
    fn finish(mut self, path: &str) -> String {
        let outline = self.outline;
        let mut has_blocks = !self.new_blocks.is_empty();
        let mut needed = std::mem::take(&mut self.kept);
        for (block, added) in outline.blocks.iter().zip(&self.added) {
            let has_entries = *added > 0
                || block
                    .entry_lines
                    .iter()
                    .any(|line| needed.contains(line) || !self.ours.contains(line));
            let stays = has_entries || !self.is_our_block(block);
            if stays {
                needed.extend(&block.scaffold);
            }
            has_blocks |= stays;
            // Upstream's checker wants a list under `tests`, and that line is not ours to change.
            match (&block.indent, block.placeholder) {
                _ if has_entries || !stays || block.header.is_none() => {}
                (_, Some(line)) => drop(needed.insert(line)),
                (Some(indent), None) if !block.entry_lines.is_empty() => {
                    self.lines
                        .insert(block.end, format!("{}[]{}", " ".repeat(indent.len()), self.mark));
                }
                _ => {}
            }
        }
        if has_blocks {
            needed.extend(&outline.scaffold);
        }
        self.ours.difference(&needed).for_each(|&line| self.lines.remove(line));
        for line in outline.new_blocks(path, &self.new_blocks) {
            self.lines.insert(outline.end, line + &self.mark);
        }
        self.lines.finish()
    }
}

/// The `condition { }` that gives `list` the condition `block`, in place of any that it has.
fn condition_to_paste(list: &List, block: &Map) -> String {
    let dotted = |path: &[&crate::value::Key]| joined(path.iter().map(|key| key.literal()), ".");
    let is_derived = |node: &crate::value::Node| {
        list.keys.iter().any(|(_, key)| key.origin.identity() == node.origin.identity())
    };
    let mut statements = Vec::new();
    list.condition.for_each_leaf(&mut |path, node| {
        let depth = (1..=path.len()).find(|&depth| test_db::leaf(block, &path[..depth]).is_none());
        statements.extend(
            depth
                .filter(|_| is_derived(node))
                .map(|depth| format!("  unset {}", dotted(&path[..depth]))),
        );
    });
    statements.dedup();
    block.for_each_leaf(&mut |path, node| {
        if !(test_db::agrees(path, node, &list.condition)
            && test_db::leaf(&list.condition, path).is_some_and(is_derived))
        {
            statements.push(format!("  {} = {}", dotted(path), node.value));
        }
    });
    format!("condition {{\n{}\n}}", statements.join("\n"))
}
