//! The least edits of a document's text that make changes of its data.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::editor::Editor;
use super::events::ScalarStyle;
use super::read::read;
use super::splicer::{Regrouping, Splicer};
use super::style::one_line;
use super::tree::{Collection, Member, Shape, Syntax};
use super::update::Update;
use crate::diagnostic::{Action, OptionChange};
use crate::text::{DisjointEdits, Edit, LineLayout, Span, apply, line_ending};
use crate::value::{Node, Value};

/// Returns the edits of each change to the `document` in `file`, or `None` where the result would
/// not parse. A change is made where its key or value is written, and so for every alias of that.
pub fn edits(
    file: &str,
    document: Span,
    changes: &[&OptionChange],
) -> Vec<Option<Vec<Edit<Span>>>> {
    let (text, base) = (&file[document.range()], document.start());
    let editor = read(document.file, text)
        .ok()
        .and_then(|read| Editor::open(text, read.comments, line_ending(file)))
        .filter(|editor| editor.root.find(&|member| !is_usual(member, text)).is_none());
    let in_file = |Edit { place, text }: Edit| {
        Edit::new(Span::new(document.file, base + place.start..base + place.end), text)
    };
    let drafted = changes.iter().map(|change| {
        let edits = draft(editor.as_ref()?, change, change.place().start() - base)?;
        Some(edits.into_iter().map(in_file).collect())
    });
    let mut drafted: Vec<_> = drafted.collect();
    for position in unreadable(text, document, &drafted) {
        drafted[position] = None;
    }
    drafted
}

/// Returns the positions of the drafts after which `text`, that of the `document`, does not parse.
/// Drafts that do not overlap are read back in one batch, which is halved only if it fails.
fn unreadable(text: &str, document: Span, drafts: &[Option<Vec<Edit<Span>>>]) -> Vec<usize> {
    let edits_of = |position: usize| drafts[position].as_deref().unwrap_or_default();
    let parses = |batch: &[usize]| {
        let edits = BTreeSet::from_iter(batch.iter().flat_map(|&position| edits_of(position)));
        let in_text = edits.into_iter().map(|edit| edit.in_own_file().within(document.start()));
        read(document.file, &apply(text, in_text)).is_ok()
    };
    let mut waiting: Vec<usize> = (0..drafts.len()).filter(|&it| drafts[it].is_some()).collect();
    let (mut batches, mut unreadable) = (Vec::<Vec<usize>>::new(), Vec::new());
    while !waiting.is_empty() {
        let mut disjoint = DisjointEdits::default();
        batches.push(waiting.extract_if(.., |&mut it| disjoint.admit(edits_of(it))).collect());
    }
    while let Some(batch) = batches.pop() {
        match batch[..] {
            _ if parses(&batch) => {}
            [only] => unreadable.push(only),
            _ => batches.extend(batch.chunks(batch.len().div_ceil(2)).map(Vec::from)),
        }
    }
    unreadable
}

/// Returns the edits of a change to the key or value that starts at `offset`.
fn draft(editor: &Editor, change: &OptionChange, offset: usize) -> Option<Vec<Edit>> {
    let (mut splicer, old) = (Splicer::new(editor), &change.node.value);
    let path = || editor.root.path_to(offset);
    let at_key =
        path().find(|(_, it)| it.key.as_ref().is_some_and(|key| key.syntax.range.start == offset));
    let at_value = path().find(|(_, it)| (it.value.range.start..=it.value.body).contains(&offset));
    match &change.action {
        // A new indent could change which of a block scalar's blanks are its text.
        Action::Move(_) if has_block_scalar(&at_key?.1.value) => None,
        Action::Rename(keys) | Action::Move(keys) => {
            let ((map, member), keys) = (at_key?, keys.split('.').collect::<Vec<_>>());
            rekey(&mut splicer, map, member, old, &keys)?;
            splicer.finish()
        }
        Action::Set(new) => {
            // An empty value has the place of its key, where the map around it may start too.
            let (parent, member) = at_key.filter(|_| old.as_map().is_none()).or(at_value)?;
            if reorder(&mut splicer, member, old, new).is_none() {
                Update::new(&mut splicer).value(parent, member, old, new);
            }
            Some(vec![as_one(editor, member, splicer.finish()?)])
        }
        Action::RemoveItems(positions) => {
            let (parent, member) = at_value?;
            let list = member.value.collection()?;
            let mut plan = Regrouping::of(list);
            for &position in positions {
                *plan.stays.get_mut(position)? = false;
            }
            match plan.stays.contains(&true) {
                true => splicer.regroup(list, plan),
                false => splicer.replace(parent, member, &Value::list(Vec::new())),
            }
            Some(vec![as_one(editor, member, splicer.finish()?)])
        }
    }
}

/// Whether a member is an item, or written `key: value`. An empty key, or one after `?`, shares its place
/// with its value or its map, so that a change could land on the wrong one.
fn is_usual(member: &Member, text: &str) -> bool {
    member.key.as_ref().is_none_or(|key| {
        text[text.after_blanks(key.syntax.range.end)..].starts_with(':')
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
fn reorder(splicer: &mut Splicer, member: &Member, old: &Value, new: &Value) -> Option<()> {
    let (text, old, new) = (splicer.text, old.as_list()?, new.as_list()?);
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
    splicer.splice(bounds[0]..bounds[old.len()], lines?);
    Some(())
}

/// Joins edits into one over the member's whole value, so that two changes of it are seen to overlap.
fn as_one(text: &str, member: &Member, edits: Vec<Edit>) -> Edit {
    let whole = edits.iter().fold(member.value.range.clone(), |whole, Edit { place, .. }| {
        whole.start.min(place.start)..whole.end.max(place.end)
    });
    let within = edits.into_iter().map(|edit| edit.within(whole.start));
    Edit::new(whole.clone(), apply(&text[whole.clone()], within))
}

/// Puts a member's value under `keys`, which lead from its own map through those that exist.
fn rekey(
    splicer: &mut Splicer,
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
    let (text, key) = (splicer.text, &member.key.as_ref()?.syntax);
    let (last, new_maps) = left.split_last()?;
    let name = one_line(&(*last).into(), key.quotes(), target.is_flow);
    // The keys, and by how many columns the last one is to the right of the old one.
    let (mut head, mut shift) = (String::new(), 0);
    if target.is_flow {
        head.extend(new_maps.iter().flat_map(|map| [map, ": {"]));
    } else {
        let mut column = text.column(target.start);
        for map in new_maps {
            column += splicer.style.map_step;
            head.extend([map, ":", &splicer.style.break_to(column)]);
        }
        shift = column.saturating_sub(text.column(member.start));
    }
    let closers = "}".repeat(if target.is_flow { new_maps.len() } else { 0 });
    let shifted = |end: usize| indented(&text[key.range.end..end], shift);
    if left.len() == keys.len() {
        splicer.splice(key.body..key.range.end, head + &name);
        if !new_maps.is_empty() {
            splicer.splice(key.range.end..member.end(), shifted(member.end()) + &closers);
        }
        return Some(());
    }
    let tail = if target.is_flow {
        let mut plan = Regrouping::of(map);
        plan.stays[map.members.iter().position(|it| it.start == member.start)?] = false;
        splicer.regroup(map, plan);
        format!(": {}{closers}", one_line(value, member.value.quotes(), true))
    } else {
        // Its comments go along.
        splicer.remove_lines(member, &[]);
        shifted(text.line_end(member.end()))
    };
    let mut plan = Regrouping::of(target);
    plan.added.last_mut()?.push(head + &name + &tail);
    splicer.regroup(target, plan);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::FileId;

    #[test]
    fn a_change_that_would_not_read_back_is_refused_and_no_other() {
        let text = "a: [1, &x 2]\nb: [*x, 3]\nc: [4, 5]\n";
        let root = read(FileId::default(), text).unwrap().root;
        let changes = [("a", 1), ("a", 0), ("b", 1), ("c", 0), ("c", 1)].map(|(key, item)| {
            let list = root.as_map().unwrap().get(key).unwrap();
            OptionChange::new(key, list, Action::RemoveItems(vec![item]))
        });
        let made = edits(text, Span::new(FileId::default(), 0..text.len()), &changes.each_ref());
        let lists = made.iter().map(|edits| Some(edits.as_ref()?[0].text.as_str()));
        assert!(lists.eq([None, Some("[&x 2]"), Some("[*x]"), Some("[5]"), Some("[4]")]));
    }
}
