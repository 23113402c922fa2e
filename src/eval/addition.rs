//! What `+=` makes of the list before it.

use rustc_hash::FxHashSet;

use super::draft::AddedItems;
use super::ledger::Ledger;
use super::outcome::Outcome;
use super::values::{weight, within_limits};
use super::vocabulary::Vocabulary;
use crate::value::{Node, Value};

/// Returns the items of `earlier`, then those of `added`.
pub fn sum(
    ledger: &mut Ledger,
    vocabulary: &Vocabulary,
    addition: &AddedItems,
    earlier: Option<&Node>,
    added: &Value,
) -> Outcome<Value> {
    let AddedItems { key, key_span, is_root, items, .. } = *addition;
    let first = match earlier.map(|node| &node.value) {
        Some(value) if let Some(first) = value.as_list() => first,
        Some(value) => {
            let message = format!("`+=` adds to a list, and `{key}` is {}", value.kind());
            let help = match value.as_map() {
                Some(_) => format!("to merge keys into it, write `{key} {{ ... }}`"),
                None => format!("set it anew, with `{key} = ...`"),
            };
            return Err(ledger.no_value(key_span, &message, help));
        }
        None => &[],
    };
    let Some(second) = added.as_list() else {
        let message = format!("`+=` takes a list of items, not {}", added.kind());
        let help = format!("write `{key} += [...]`, or set it with `=`");
        return Err(ledger.no_value(items.span, &message, help));
    };
    // The new items would silently take the place of a default that the spec cannot see.
    if earlier.is_none() && !(is_root && vocabulary.empty_lists.contains(&key)) {
        let message = format!("nothing before this sets `{key}`, so there is no list to add to");
        let help =
            format!("write `{key} = [...]` with all its items; `+=` does not add to a default");
        return Err(ledger.no_value(key_span, &message, help));
    }
    let mut all = [first, second].concat();
    // A list at the root is a set of names, so it drops doubles. In an option, an item's position
    // may count.
    if is_root {
        let mut seen = FxHashSet::default();
        all.retain(|item| seen.insert(item.value.to_string()));
    }
    let all = Value::list(all);
    ledger.spend(weight(&all), items.span)?;
    within_limits(ledger, all, items.span)
}
