//! The least change to a document's text that makes one change of its data.

use rustc_hash::FxHashMap;
use saphyr_parser::ScalarStyle;

use super::editor::{Editor, Regrouping};
use super::read::read;
use super::style::one_line;
use super::text::{Splice, Text, spliced};
use super::tree::{self, Collection, Member, Shape, Syntax};
use super::update::Update;
use crate::diagnostic::{Action, Change, Edit};
use crate::text::Span;
use crate::value::{Node, Value};

/// Edits where the key or the value is written, and so for every alias of it. `None` if the result
/// would not parse.
pub fn edits(change: &Change, text: &str) -> Option<Vec<Edit>> {
    let (place, old) = (change.place(), &change.node.value);
    let (root, lines) =
        (tree::parse(text)?, Text::new(text, read(place.file, text).ok()?.comments));
    let mut editor = Editor::new(&lines, &root);
    if root.find(&|it| !is_usual(it, text)).is_some() {
        return None;
    }
    let at_key = || {
        root.find(&|it| it.key.as_ref().is_some_and(|key| key.syntax.range.start == place.start()))
    };
    let at_value =
        || root.find(&|it| (it.value.range.start..=it.value.body).contains(&place.start()));
    let splices = match &change.action {
        // A new indent could change which of a block scalar's blanks are its text.
        Action::Move(_) if has_block_scalar(&at_key()?.1.value) => return None,
        Action::Rename(keys) | Action::Move(keys) => {
            let ((map, member), keys) = (at_key()?, keys.split('.').collect::<Vec<_>>());
            rekey(&mut editor, map, member, old, &keys)?;
            editor.finish()?
        }
        Action::Set(new) => {
            // An empty value has the place of its key, where the map around it may start too.
            let (parent, member) = at_key().filter(|_| old.as_map().is_none()).or_else(at_value)?;
            if reorder(&mut editor, member, old, new).is_none() {
                Update::new(&mut editor).value(parent, member, old, new);
            }
            as_one(text, member, editor.finish()?)
        }
        Action::RemoveItems(positions) => {
            let (parent, member) = at_value()?;
            remove_items(&mut editor, parent, member, positions)?;
            as_one(text, member, editor.finish()?)
        }
    };
    read(place.file, &spliced(text, 0..text.len(), &splices)).ok()?;
    let edit = |Splice { range, text }| Edit { span: Span::new(place.file, range), text };
    Some(splices.into_iter().map(edit).collect())
}

/// Whether it is an item, or written `key: value`. An empty key, or one after `?`, shares its place
/// with its value or its map, so that a change could land on the wrong one.
fn is_usual(member: &Member, text: &str) -> bool {
    member.key.as_ref().is_none_or(|key| {
        let has_colon =
            text[key.syntax.range.end..].trim_start_matches([' ', '\t']).starts_with(':');
        has_colon
            && key.syntax.body < key.syntax.range.end
            && !text[member.start..].starts_with('?')
    })
}

fn has_block_scalar(value: &Syntax) -> bool {
    let is_one =
        |it: &Syntax| matches!(it.quotes(), Some(ScalarStyle::Literal | ScalarStyle::Folded));
    is_one(value) || value.find(&|it| is_one(&it.value)).is_some()
}

/// If `new` is a block list's numbers in another order, moves their lines, and so their comments too.
fn reorder(editor: &mut Editor, member: &Member, old: &Value, new: &Value) -> Option<()> {
    let (text, old, new) = (editor.text, old.as_list()?, new.as_list()?);
    let is_plain = |it: &Member| it.value.anchor.is_none() && text.opens_line(it.start);
    let list = member.value.collection().filter(|it| !it.is_flow && old.len() == new.len())?;
    list.members.iter().all(is_plain).then_some(())?;
    let ends = list.members.iter().map(|item| text.next_line(item.end()));
    let bounds: Vec<_> = [text.next_line(member.lead)].into_iter().chain(ends).collect();
    let number = |item: &Node| item.value.as_int();
    let mut left: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (item, bounds) in old.iter().zip(bounds.windows(2)).rev() {
        left.entry(number(item)?).or_default().push(&text[bounds[0]..bounds[1]]);
    }
    let lines: Option<String> = new.iter().map(|it| left.get_mut(&number(it)?)?.pop()).collect();
    editor.splice(bounds[0]..bounds[old.len()], lines?);
    Some(())
}

/// One splice over the whole value, so that two changes of it are seen to overlap.
fn as_one(text: &str, member: &Member, splices: Vec<Splice>) -> Vec<Splice> {
    let ranges = splices.iter().map(|splice| splice.range.clone());
    let range = ranges.fold(member.value.range.clone(), |all, range| {
        all.start.min(range.start)..all.end.max(range.end)
    });
    vec![Splice { text: spliced(text, range.clone(), &splices), range }]
}

fn remove_items(
    editor: &mut Editor,
    parent: &Collection,
    member: &Member,
    positions: &[usize],
) -> Option<()> {
    let list = member.value.collection()?;
    let mut plan = Regrouping::of(list);
    for &position in positions {
        *plan.stays.get_mut(position)? = false;
    }
    match plan.stays.contains(&true) {
        true => editor.regroup(list, plan),
        false => editor.replace(parent, member, &Value::list(Vec::new())),
    }
    Some(())
}

/// Puts a member's value under `keys`, which lead from its own map through those that exist.
fn rekey(
    editor: &mut Editor,
    map: &Collection,
    member: &Member,
    value: &Value,
    keys: &[&str],
) -> Option<()> {
    let (mut target, mut left) = (map, keys);
    while let Some(next) = target.members.iter().rfind(|it| it.name() == Some(left[0].into())) {
        let (Shape::Map(inner), [_, rest @ ..]) = (&next.value.shape, left) else { return None };
        (target, left) = (inner, Some(rest).filter(|rest| !rest.is_empty())?);
    }
    let (text, key) = (editor.text, &member.key.as_ref()?.syntax);
    let (last, new_maps) = left.split_last()?;
    let name = one_line(&(*last).into(), key.quotes(), target.is_flow);
    // The keys, and by how many columns the last one is to the right of the old one.
    let (mut head, mut shift) = (String::new(), 0);
    if target.is_flow {
        head.extend(new_maps.iter().flat_map(|map| [map, ": {"]));
    } else {
        let mut column = text.column(target.start);
        for map in new_maps {
            column += editor.style.map_step;
            head.extend([map, ":", &text.break_to(column)]);
        }
        shift = column.saturating_sub(text.column(member.start));
    }
    let closers = "}".repeat(if target.is_flow { new_maps.len() } else { 0 });
    let shifted = |end: usize| indented(&text[key.range.end..end], shift);
    if left.len() == keys.len() {
        editor.splice(key.body..key.range.end, head + &name);
        if !new_maps.is_empty() {
            editor.splice(key.range.end..member.end(), shifted(member.end()) + &closers);
        }
        return Some(());
    }
    let tail = if target.is_flow {
        let mut plan = Regrouping::of(map);
        plan.stays[map.members.iter().position(|it| it.start == member.start)?] = false;
        editor.regroup(map, plan);
        format!(": {}{closers}", one_line(value, member.value.quotes(), true))
    } else {
        // Its comments go along.
        editor.remove_lines(member, &[]);
        shifted(text.line_end(member.end()))
    };
    let mut plan = Regrouping::of(target);
    plan.added.last_mut()?.push(head + &name + &tail);
    editor.regroup(target, plan);
    Some(())
}

/// Indents each line but the first, unless it is empty.
fn indented(text: &str, columns: usize) -> String {
    let mut lines = text.split_inclusive('\n');
    let first = lines.next().unwrap_or_default().to_owned();
    lines.fold(first, |out, line| {
        out + &" ".repeat(if line.starts_with(['\r', '\n']) { 0 } else { columns }) + line
    })
}
