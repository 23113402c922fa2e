//! The least change to a spec's text that makes a change of its data.

use std::ops::Range;

use crate::diagnostic::{Action, OptionChange};
use crate::syntax::keeping_comments;
use crate::text::{Edit, LineLayout, Span};
use crate::value::{Node, Value};

pub fn edit(change: &OptionChange, spec: &str) -> Edit<Span> {
    let span = change.place();
    let replaced_by = |text: String| keeping_comments(spec, Edit::new(span.range(), text)).text;
    let text = match &change.action {
        Action::Set(value) => replaced_by(value.to_string()),
        // A dotted key opens the maps on its way.
        Action::Rename(key) | Action::Move(key) => replaced_by(key.to_string()),
        Action::RemoveItems(positions) => {
            let items = change.node.one_or_many();
            cut_items(spec, span, items, positions)
                .unwrap_or_else(|| replaced_by(without(items, positions).to_string()))
        }
    };
    Edit::new(span, text)
}

fn without(items: &[Node], positions: &[usize]) -> Value {
    let kept = items.iter().enumerate().filter(|(at, _)| positions.binary_search(at).is_err());
    Value::list(kept.map(|(_, item)| item.clone()).collect())
}

/// The list's text less some items; `None` unless each is written in it, with a comma beside it.
fn cut_items(spec: &str, list: Span, items: &[Node], positions: &[usize]) -> Option<String> {
    let are_apart = items.windows(2).all(|pair| pair[0].span().end() < pair[1].span().start());
    if !are_apart || !items.iter().all(|item| list.contains(item.span())) {
        return None;
    }
    let mut text = spec[list.range()].to_owned();
    // From the end, so that the earlier items stay where they are.
    for item in positions.iter().rev().map(|&position| items[position].span()) {
        let cut = with_comma(&text, item.start() - list.start()..item.end() - list.start())?;
        text.replace_range(text.tidy_cut(cut), "");
    }
    Some(text)
}

/// Widens an item by the comma after it, or else by the one before it.
fn with_comma(text: &str, item: Range<usize>) -> Option<Range<usize>> {
    let (before, after) = (text.before_blanks(item.start), text.after_blanks(item.end));
    match text[after..].starts_with(',') {
        true => Some(item.start..text.after_blanks(after + 1)),
        false => text[..before].ends_with(',').then(|| before - 1..item.end),
    }
}
