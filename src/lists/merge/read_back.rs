//! Compares a merged list with the old one, as data. The merge edits lines, and YAML has more
//! ways to spell a list than line edits can foresee.

use rustc_hash::{FxHashMap, FxHashSet};

use super::index::BlockIndex;
use super::outline::{ListText, Outline, OutlineBlock, OutlineItem};
use super::{Conflict, NoOutline, WantedLines};
use crate::lists::test_list::Dialect;
use crate::value::Value;

/// The items of a block that the project neither owns nor may adopt.
fn foreign<'b>(
    file: &Outline,
    block: &'b OutlineBlock,
    wanted: &FxHashSet<&str>,
) -> Vec<&'b Value> {
    let is_foreign = |item: &&OutlineItem| {
        !file.is_ours(item.line())
            && file.plain_entry(item).is_none_or(|entry| !wanted.contains(entry.name.as_str()))
    };
    block.items.iter().filter(is_foreign).map(|item| &item.value).collect()
}

/// Refuses `merged` unless it loads, holds what is wanted, and has lost nothing of others.
pub fn check(old: &Outline, merged: &str, wanted: &[WantedLines]) -> Result<(), Conflict> {
    let mut text = old.text.replaced_by(merged);
    // Without the project's lines, the file may hold too little to be recognised as a list.
    text.is_named = true;
    let fault = match Outline::read(&text) {
        Ok(new) => {
            let lost = lost_data(old, &new, wanted).or_else(|| lost_note(old.text, &text));
            lost.or_else(|| missing_entry(&new, wanted))
        }
        // The lines of a `.txt` file stand alone, whatever those that are left look like.
        Err(NoOutline::NoList(_)) if text.dialect == Dialect::Qa => lost_note(old.text, &text),
        Err(NoOutline::Broken(_) | NoOutline::NoList(_)) => {
            let same = old.text.whole.lines().zip(merged.lines()).take_while(|(a, b)| a == b);
            Some(format!("the YAML would not load after an edit at line {}", same.count() + 1))
        }
    };
    let help = "write that part plainly, with one key or `- name` to a line, and no `# tcc` on \
                lines of your own; then build again";
    let refuse = |fault| Err(Conflict::new(format!("tcc cannot edit it safely: {fault}"), help));
    fault.map_or(Ok(()), refuse)
}

fn lost_data(old: &Outline, new: &Outline, wanted: &[WantedLines]) -> Option<String> {
    let names = wanted.iter().flat_map(WantedLines::names).collect();
    // Blocks keep their order, so each is looked for after the one before.
    let mut later = new.blocks.iter();
    for block in &old.blocks {
        let theirs = foreign(old, block, &names);
        let may_go = theirs.is_empty() && old.is_generated(block);
        if !may_go && !later.any(|at| at.keys == block.keys && foreign(new, at, &names) == theirs) {
            let line = block.header.unwrap_or(0) + 1;
            return Some(format!("what others wrote in the block on line {line} would change"));
        }
    }
    old.other_keys.iter().find_map(|(key, node)| {
        let line = old.text.first_line(node.origin.key);
        let is_same = new.other_keys.find(key).is_some_and(|now| now.value == node.value);
        // A key without a value may be the context, which gains blocks.
        (!is_same && !old.is_ours(line) && !node.value.is_null())
            .then(|| format!("`{key}` on line {} would change", line + 1))
    })
}

fn lost_note(old: &ListText, new: &ListText) -> Option<String> {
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

fn missing_entry(new: &Outline, wanted: &[WantedLines]) -> Option<String> {
    let index = BlockIndex::new(new);
    wanted.iter().find_map(|WantedLines { list, entries }| {
        let entries_of = index.entries_under(&list.condition);
        let (name, _) = entries.iter().find(|(name, _)| entries_of(name).is_empty())?;
        Some(format!("{name} would not be in the block of list `{}`", list.name))
    })
}
