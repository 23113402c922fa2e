//! Edits a text line by line, leaving every other byte as it is.

use std::collections::BTreeMap;

use super::layout::{line_ending, split_bom, split_ending};
use super::source::range_in;

#[derive(Default)]
pub struct Lines<'a> {
    bom: &'a str,
    /// The text after the byte-order mark.
    pub text: &'a str,
    /// Each line with its ending.
    lines: Vec<&'a str>,
    /// New content by line; `None` removes it.
    replaced: BTreeMap<usize, Option<String>>,
    /// New lines, by the line that they go before.
    inserted: BTreeMap<usize, Vec<String>>,
}

impl<'a> Lines<'a> {
    pub fn new(whole: &'a str) -> Self {
        let (bom, text) = split_bom(whole);
        Self { bom, text, lines: text.split_inclusive('\n').collect(), ..Self::default() }
    }

    pub fn count(&self) -> usize {
        self.lines.len()
    }

    /// A line as it was, without its ending.
    pub fn get(&self, line: usize) -> &'a str {
        self.lines.get(line).map_or("", |line| split_ending(line).0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, &'a str)> + use<'a, '_> {
        self.lines.iter().map(|line| split_ending(line).0).enumerate()
    }

    /// The line that holds an offset of [`Self::text`].
    pub fn line_of(&self, offset: usize) -> usize {
        let begun = self.lines.partition_point(|line| range_in(self.text, line).start <= offset);
        begun.saturating_sub(1)
    }

    /// Gives a line new content; `None` removes it.
    pub fn set(&mut self, line: usize, text: Option<String>) {
        self.replaced.insert(line, text);
    }

    pub fn replace(&mut self, line: usize, text: String) {
        self.set(line, Some(text));
    }

    pub fn remove(&mut self, line: usize) {
        self.set(line, None);
    }

    /// Adds a line before `line`, after any added there already.
    pub fn insert(&mut self, line: usize, text: String) {
        self.inserted.entry(line).or_default().push(text);
    }

    /// The edited text. One without a final newline stays so, which makes edits reversible.
    pub fn finish(self) -> String {
        let usual = line_ending(self.text);
        let mut out = String::with_capacity(self.text.len());
        let mut last_ending = "";
        for position in 0..=self.lines.len() {
            for line in self.inserted.get(&position).into_iter().flatten() {
                last_ending = usual;
                out.extend([line, usual]);
            }
            let Some(line) = self.lines.get(position) else { break };
            let (old, ending) = split_ending(line);
            if let Some(text) = self.replaced.get(&position).map_or(Some(old), Option::as_deref) {
                last_ending = if ending.ends_with('\n') { ending } else { usual };
                out.extend([text, last_ending]);
            }
        }
        let unended = self.lines.last().filter(|last| !last.ends_with('\n'));
        if let Some(last) = unended.filter(|_| !out.is_empty()) {
            out.truncate(out.len() - last_ending.len());
            out.push_str(split_ending(last).1);
        }
        out.insert_str(0, self.bom);
        out
    }
}
