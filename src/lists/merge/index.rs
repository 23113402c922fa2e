//! Finds blocks by their condition and entries by their test, so that no list looks at every block.

use rustc_hash::FxHashMap;

use super::outline::Outline;
use crate::ci::overlap::{ConditionKey, fits};
use crate::plan::Entry;
use crate::value::Map;

/// An entry, and the position of its block.
#[derive(Clone, Copy)]
pub struct PlacedEntry<'a> {
    pub block: usize,
    pub entry: &'a Entry,
}

pub struct BlockIndex<'a> {
    file: &'a Outline<'a>,
    /// The position of the first block that has each condition.
    first_blocks: FxHashMap<ConditionKey, usize>,
    /// The plain entries of generated blocks, by their test and the first block of their condition.
    in_generated: FxHashMap<(&'a str, usize), Vec<PlacedEntry<'a>>>,
    /// The plain entries of all other blocks, by their test.
    in_others: FxHashMap<&'a str, Vec<PlacedEntry<'a>>>,
}

impl<'a> BlockIndex<'a> {
    pub fn new(file: &'a Outline<'a>) -> Self {
        let (first_blocks, in_generated, in_others) = Default::default();
        let mut index = Self { file, first_blocks, in_generated, in_others };
        for (position, block) in file.blocks.iter().enumerate() {
            let condition = ConditionKey::of(block.condition());
            let first = *index.first_blocks.entry(condition).or_insert(position);
            let is_generated = file.is_generated(block);
            for entry in block.items.iter().filter_map(|item| file.plain_entry(item)) {
                let namesakes = match is_generated {
                    true => index.in_generated.entry((&entry.name, first)).or_default(),
                    false => index.in_others.entry(&entry.name).or_default(),
                };
                namesakes.push(PlacedEntry { block: position, entry });
            }
        }
        index
    }

    /// Returns the position of the first block that has this condition.
    pub fn block_with(&self, condition: &Map) -> Option<usize> {
        self.first_blocks.get(&ConditionKey::of(condition)).copied()
    }

    /// Returns a function that finds a test's entries in the blocks that a list with `condition` may
    /// use. A generated block must have that very condition, and any other must only fit it.
    pub fn entries_under(&self, condition: &Map) -> impl Fn(&str) -> Vec<PlacedEntry<'a>> {
        let first = self.block_with(condition);
        move |name| {
            let generated = first.and_then(|first| self.in_generated.get(&(name, first)));
            let others = self.in_others.get(name).into_iter().flatten();
            let others =
                others.filter(|it| fits(condition, self.file.blocks[it.block].condition()));
            generated.into_iter().flatten().chain(others).copied().collect()
        }
    }
}
