//! Compares a merged list with the old one, as data. The merge edits lines, and YAML has more
//! ways to spell a list than line edits can foresee.

use rustc_hash::{FxHashMap, FxHashSet};

use super::blocks::{Block, Entry, Outline, Source, View};
use super::{Conflict, Refusal, Wanted};
use crate::formats::test_db;
use crate::value::Value;

impl View<'_> {
    /// The entries of a block that the project neither owns nor may adopt.
    fn foreign<'b>(&self, block: &'b Block, wanted: &FxHashSet<&str>) -> Vec<&'b Value> {
        let is_foreign = |entry: &&Entry| {
            !self.is_ours(entry.line()) && entry.name.is_none_or(|name| !wanted.contains(name))
        };
        block.entries.iter().filter(is_foreign).map(|entry| &entry.value).collect()
    }
}

/// Refuses `merged` unless it loads, holds what is wanted, and has lost nothing of others.
pub fn check(path: &str, old: &View, merged: &str, wanted: &[Wanted]) -> Result<(), Conflict> {
    let source = Source::new(path, merged);
    let fault = match Outline::read(&source) {
        Ok(outline) => {
            let new = View { source: &source, outline: &outline, owner: old.owner };
            let lost = lost_data(old, &new, wanted).or_else(|| lost_note(old.source, &source));
            lost.or_else(|| missing_entry(&new, wanted))
        }
        Err(Refusal::Broken(_) | Refusal::NoList(_)) => {
            let same = old.source.whole.lines().zip(merged.lines()).take_while(|(a, b)| a == b);
            Some(format!("the YAML would not load after an edit at line {}", same.count() + 1))
        }
    };
    fault.map_or(Ok(()), |fault| {
        Err(Conflict {
            list: 0,
            message: format!("tcc cannot edit it safely: {fault}"),
            help: "write that part plainly, with one key or `- name` to a line, and no `# tcc` on \
                   lines of your own; then build again"
                .into(),
        })
    })
}

fn lost_data(old: &View, new: &View, wanted: &[Wanted]) -> Option<String> {
    let names = wanted.iter().flat_map(|list| &list.entries).map(|(name, _)| name.as_str());
    let names = names.collect();
    // Blocks keep their order, so each is looked for after the one before.
    let mut later = new.outline.blocks.iter();
    for block in &old.outline.blocks {
        let foreign = old.foreign(block, &names);
        let may_go = foreign.is_empty() && old.is_generated(block);
        if !may_go && !later.any(|at| at.keys == block.keys && new.foreign(at, &names) == foreign) {
            let line = block.header.unwrap_or(0) + 1;
            return Some(format!("what others wrote in the block on line {line} would change"));
        }
    }
    old.outline.other_keys.iter().find_map(|(key, node)| {
        let line = old.source.first_line(node.origin.key);
        let is_same = new.outline.other_keys.find(key).is_some_and(|now| now.value == node.value);
        // A key without a value may be the context, which gains blocks.
        (!is_same && !old.is_ours(line) && !node.value.is_null())
            .then(|| format!("`{key}` on line {} would change", line + 1))
    })
}

fn lost_note(old: &Source, new: &Source) -> Option<String> {
    let mut left: FxHashMap<&str, isize> = FxHashMap::default();
    for word in new.lines.iter().flat_map(|line| line.words()) {
        *left.entry(word).or_default() += 1;
    }
    let mut is_lost = |word| {
        let count = left.entry(word).or_default();
        *count -= 1;
        *count < 0
    };
    let line = old.lines.iter().position(|line| line.words().any(&mut is_lost))?;
    Some(format!("the comment on line {} would be lost", line + 1))
}

fn missing_entry(new: &View, wanted: &[Wanted]) -> Option<String> {
    wanted.iter().find_map(|Wanted { list, entries }| {
        let blocks = new.outline.blocks.iter();
        let fitting = blocks.filter(|block| test_db::fits(&list.condition, block.condition()));
        let listed: FxHashSet<&str> =
            fitting.flat_map(|block| &block.entries).filter_map(|entry| entry.name).collect();
        let (name, _) = entries.iter().find(|(name, _)| !listed.contains(name.as_str()))?;
        Some(format!("{name} would not be in the block of list `{}`", list.name))
    })
}
