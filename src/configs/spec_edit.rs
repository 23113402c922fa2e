//! The least change to a spec's text that makes a change of its data.

use std::ops::Range;

use crate::diagnostic::{Action, Change, Edit};
use crate::syntax::keeping_comments;
use crate::text::Span;
use crate::value::{Node, Value};

const BLANKS: [char; 2] = [' ', '\t'];

pub fn edit(change: &Change, spec: &str) -> Edit {
    let span = change.place();
    let replaced_by = |text: String| keeping_comments(spec, &Edit { span, text });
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
    Edit { span, text }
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
        text.replace_range(with_line_rest(&text, cut), "");
    }
    Some(text)
}

/// Widens an item by the comma after it, or else by the one before it.
fn with_comma(text: &str, item: Range<usize>) -> Option<Range<usize>> {
    if let Some(rest) = text[item.end..].trim_start_matches(BLANKS).strip_prefix(',') {
        return Some(item.start..text.len() - rest.trim_start_matches(BLANKS).len());
    }
    Some(text[..item.start].trim_end_matches(BLANKS).strip_suffix(',')?.len()..item.end)
}

/// Widens a cut that ends its line, so that it leaves no trailing blanks and no empty line.
fn with_line_rest(text: &str, cut: Range<usize>) -> Range<usize> {
    let (before, after) = (text[..cut.start].trim_end_matches(BLANKS), &text[cut.end..]);
    match after.strip_prefix('\r').unwrap_or(after).strip_prefix('\n') {
        Some(next_line) if before.ends_with('\n') => before.len()..text.len() - next_line.len(),
        Some(_) => before.len()..cut.end,
        None => cut,
    }
}
