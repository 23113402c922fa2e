//! Edits a document into other data, by comparing the two.

use std::ops::Range;

use rustc_hash::FxHashMap;
use similar::algorithms::{Capture, Replace, myers};

use super::editor::Editor;
use super::events::ScalarStyle;
use super::read::read;
use super::splicer::{Regrouping, Splicer};
use super::style::flow_member;
use super::tree::{Collection, Member, Shape, Syntax};
use crate::text::{FileId, LineLayout, apply, line_ending};
use crate::value::{Key, Map, Node, Value};

/// `text`, edited as little as possible so that it loads as `wanted`, whatever the order of keys.
/// A new key follows the one before it in `wanted`. An alias or a merge that no longer gives the
/// right value is written out. `None` if the text is no map, or the result would not read back.
pub fn update(text: &str, wanted: &Map) -> Option<String> {
    let document = read(FileId::default(), text).ok()?;
    let old = document.root.as_map()?;
    if old == wanted {
        return Some(text.into());
    }
    let editor = Editor::open(text, document.comments, line_ending(text))?;
    let mut splicer = Splicer::new(&editor);
    Update::new(&mut splicer).map(editor.root.collection()?, old, wanted);
    let updated = apply(text, splicer.finish()?);
    let loaded = read(FileId::default(), &updated).ok()?.root;
    (loaded.as_map() == Some(wanted)).then_some(updated)
}

/// Goes through a document in its order.
pub struct Update<'a, 'b> {
    splicer: &'b mut Splicer<'a>,
    /// What each anchor so far holds after the update. One that goes is not among them.
    anchors: FxHashMap<&'a str, Value>,
}

impl<'a, 'b> Update<'a, 'b> {
    pub fn new(splicer: &'b mut Splicer<'a>) -> Self {
        Self { splicer, anchors: FxHashMap::default() }
    }

    pub fn value(&mut self, parent: &Collection, member: &Member, old: &Value, new: &Value) {
        // A block collection cannot be empty.
        let fits = |collection: &Collection| collection.is_flow || new.extent().depth > 0;
        let lists = old.as_list().zip(new.as_list());
        match (&member.value.shape, old, new) {
            (Shape::Map(map), Value::Map(old), Value::Map(new)) if fits(map) => {
                self.map(map, old, new);
            }
            (Shape::List(list), ..) if let Some((old, new)) = lists.filter(|_| fits(list)) => {
                self.list(list, old, new);
            }
            (Shape::Alias, ..) if self.anchors.get(self.name(&member.value.range)) == Some(new) => {
            }
            (Shape::Absent | Shape::Scalar(_) | Shape::Pair, ..) if old == new => {}
            _ => self.splicer.replace(parent, member, new),
        }
        if let Some(anchor) = &member.value.anchor {
            self.anchors.insert(self.name(anchor), new.clone());
        }
    }

    fn name(&self, anchor_or_alias: &Range<usize>) -> &'a str {
        &self.splicer.text[anchor_or_alias.clone()][1..]
    }

    fn map(&mut self, map: &Collection, old: &Map, new: &Map) {
        // Of a key that is given twice, the last counts.
        let positions: FxHashMap<Key, usize> =
            map.members.iter().zip(0..).filter_map(|(it, at)| Some((it.name()?, at))).collect();
        let mut plan = Regrouping::of(map);
        let mut inherited: FxHashMap<Key, (Value, usize)> = FxHashMap::default();
        for (position, member) in map.members.iter().enumerate() {
            let Some(key) = member.name() else {
                let merged = self.merged(&member.value);
                let merged = merged.filter(|it| it.iter().all(|(key, _)| new.find(key).is_some()));
                plan.stays[position] = merged.is_some();
                let entries = merged.into_iter().flatten();
                inherited.extend(entries.map(|(key, node)| (key, (node.value, position))));
                continue;
            };
            match old.find(&key).zip(new.find(&key)) {
                Some(_) if positions[&key] != position => {}
                Some((old, new)) => self.value(map, member, &old.value, &new.value),
                None => plan.stays[position] = false,
            }
        }
        let mut slot = 0;
        for (key, node) in new.iter() {
            match (positions.get(key), inherited.get(key)) {
                (Some(position), _) => slot = position + 1,
                (None, Some((value, merge))) if *value == node.value => slot = slot.max(merge + 1),
                (None, merge) => {
                    slot = slot.max(merge.map_or(0, |(_, merge)| merge + 1));
                    plan.added[slot].push(self.member(map, Some(*key), &node.value, None));
                }
            }
        }
        self.splicer.regroup(map, plan);
    }

    /// What a `<<` brings after the update, weakest first. `None` unless it is all aliases that stay.
    fn merged(&self, source: &Syntax) -> Option<Vec<(Key, Node)>> {
        match &source.shape {
            Shape::Alias => Some(self.anchors.get(self.name(&source.range))?.as_map()?.to_vec()),
            Shape::List(list) => {
                let maps = list.members.iter().rev().map(|item| self.merged(&item.value));
                Some(maps.collect::<Option<Vec<_>>>()?.concat())
            }
            _ => None,
        }
    }

    fn list(&mut self, list: &Collection, old: &[Node], new: &[Node]) {
        let mut plan = Regrouping::of(list);
        let quotes = list.members.first().and_then(|item| item.value.quotes());
        for (from, to) in runs(old, new) {
            let paired = from.len().min(to.len());
            for (at, item) in from.clone().zip(&new[to.clone()]) {
                self.value(list, &list.members[at], &old[at].value, &item.value);
            }
            plan.stays[from.start + paired..from.end].fill(false);
            for item in &new[to.start + paired..to.end] {
                plan.added[from.end].push(self.member(list, None, &item.value, quotes));
            }
        }
        self.splicer.regroup(list, plan);
    }

    fn member(
        &self,
        parent: &Collection,
        key: Option<Key>,
        value: &Value,
        quotes: Option<ScalarStyle>,
    ) -> String {
        let Splicer { text, style, .. } = &*self.splicer;
        match parent.is_flow {
            true => flow_member(key, value, quotes),
            false => style.member(key, value, quotes, text.column(parent.start)),
        }
    }
}

/// Divides two lists into runs of old items, each with the run of new ones that takes its place.
fn runs(old: &[Node], new: &[Node]) -> Vec<(Range<usize>, Range<usize>)> {
    /// The best division takes quadratic time, so longer lists are only matched from both ends.
    const LONGEST_COMPARED: usize = 256;
    let [old, new] = [old, new].map(|it| it.iter().map(|item| &item.value).collect::<Vec<_>>());
    if old.len().max(new.len()) > LONGEST_COMPARED {
        let tail = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
        let (from, to) = (old.len() - tail, new.len() - tail);
        return vec![(0..from, 0..to), (from..old.len(), to..new.len())];
    }
    let mut steps = Replace::new(Capture::new());
    let Ok(()) = myers::diff(&mut steps, &old, 0..old.len(), &new, 0..new.len());
    steps.into_inner().ops().iter().map(|step| (step.old_range(), step.new_range())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_differs_is_written_and_in_the_style_around_it() {
        for (old, wanted, new) in [
            ("a:   'x'  # c|b: 1", "{b: 1, a: it's}", "a:   'it''s'  # c|b: 1"),
            ("a: x|b: x", "{a: 'no', b: 'h:1'}", "a: \"no\"|b: h:1"),
            ("a:|    b: 1|e: 1", "{a: {b: 1}, c: {d: 1}, e: 1}", "a:|    b: 1|c:|    d: 1|e: 1"),
            ("a: [1,3]", "{a: [0, 1, 2, 3]}", "a: [0,1,2,3]"),
            ("a:  # c|  b: 1  # d", "{a: 1}", "a: 1  # c|# d"),
            ("a: &x 1|b: *x|c: *x", "{a: 2, b: 2, c: 1}", "a: &x 2|b: *x|c: 1"),
            (
                "a: &x {k: 1}|b:|  <<: *x",
                "{a: {k: 1}, b: {k: 2}}",
                "a: &x {k: 1}|b:|  <<: *x|  k: 2",
            ),
            ("--- # c|a: !!str 1|? b|: 2|...", "{a: 1, b: 3}", "--- # c|a: 1|? b|: 3|..."),
            (
                "a: [k: 1]|b: {c, d: }",
                "{a: [{k: 2}], b: {c: 1, d: 2}}",
                "a: [{k: 2}]|b: {c: 1, d: 2 }",
            ),
        ] {
            let wanted = read(FileId::default(), wanted).unwrap().root;
            let updated = update(&old.replace('|', "\n"), wanted.as_map().unwrap());
            assert_eq!(updated, Some(new.replace('|', "\n")));
        }
    }
}
