//! What a change does to the values of the tests that both of its sides have.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::overview::Overview;
use super::pairing::Pair;
use super::secrets;
use super::values::{Leaf, config_leaves, leaves, leaves_on_disk};
use crate::plan::Test;
use crate::text::{Sources, Span};
use crate::value::{Node, Written};

/// A value as a spec would write it, before and after.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Difference {
    /// The responsible `file:line`, in the base for a value that is gone. Null if tcc derives it.
    #[schemars(with = "Option<String>")]
    pub place: Option<FileLine>,
    /// The dotted path of the value.
    pub path: String,
    /// The value in the base; null if it was unset.
    pub old: Option<String>,
    /// The value in the work tree; null if it is unset.
    pub new: Option<String>,
}

/// A place that sorts by the number of its line.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "String")]
pub struct FileLine {
    file: String,
    line: usize,
}

impl FileLine {
    fn of(span: Span, sources: &Sources) -> Self {
        Self { file: sources[span.file].name.clone(), line: sources.line_number(span) }
    }
}

impl From<FileLine> for String {
    fn from(FileLine { file, line }: FileLine) -> Self {
        format!("{file}:{line}")
    }
}

/// One changed value, however many tests share it.
#[derive(Serialize, JsonSchema)]
pub struct ValueChange {
    #[serde(flatten)]
    pub difference: Difference,
    /// The roles that it is set for, or `server`.
    pub scopes: BTreeSet<&'static str>,
    /// The tests that it reaches.
    pub tests: Vec<String>,
    /// Values that changed with it, though their own lines did not.
    pub effects: BTreeSet<Difference>,
}

/// Returns the changes, sorted by how many tests each reaches.
pub fn between(pairs: &[Pair], base: &Overview, head: &Overview) -> Vec<ValueChange> {
    let mut changes: BTreeMap<Difference, ValueChange> = BTreeMap::new();
    for &pair in pairs {
        let (name, mut found) = (&pair.new.name, differences(pair, base, head));
        // What follows from other values is told under the change that it most likely follows from.
        let causes = found.iter().filter(|found| !found.follows);
        let cause = causes.max_by_key(|found| found.is_read).map(|found| found.difference.clone());
        let effects: Vec<_> = found
            .extract_if(.., |found| found.follows && cause.is_some())
            .map(|found| found.difference)
            .collect();
        for FoundDifference { difference, scope, .. } in found {
            let empty = || ValueChange {
                difference: difference.clone(),
                scopes: BTreeSet::new(),
                tests: Vec::new(),
                effects: BTreeSet::new(),
            };
            let change = changes.entry(difference.clone()).or_insert_with(empty);
            change.scopes.extend(Some(scope).filter(|scope| !scope.is_empty()));
            if change.tests.last().is_none_or(|last| last != name) {
                change.tests.push(name.clone());
            }
            if cause.as_ref() == Some(&difference) {
                change.effects.extend(effects.iter().cloned());
            }
        }
    }
    let mut values: Vec<_> = changes.into_values().collect();
    values.sort_by_key(|change| std::cmp::Reverse(change.tests.len()));
    values
}

struct FoundDifference {
    difference: Difference,
    scope: &'static str,
    /// Whether it is derived, or comes from an expression whose text is as it was.
    follows: bool,
    /// Whether some other setting reads it.
    is_read: bool,
}

/// CI runs the file, so an edit of a generated one counts too.
fn differences(pair: Pair, base: &Overview, head: &Overview) -> Vec<FoundDifference> {
    let mut found =
        differing(if pair.is_of_specs() { leaves } else { config_leaves }, pair, base, head);
    if pair.old.test.edited_config().or(pair.new.test.edited_config()).is_some() {
        let change = |it: &FoundDifference| (it.difference.path.clone(), it.difference.new.clone());
        let told: BTreeSet<_> = found.iter().map(change).collect();
        let edits = differing(leaves_on_disk, pair, base, head).into_iter();
        let edits = edits.filter(|it| !told.contains(&change(it)));
        found.extend(edits.map(|it| FoundDifference { follows: false, ..it }));
    }
    found
}

fn differing(
    leaves: fn(&Test) -> Vec<Leaf>,
    pair: Pair,
    base: &Overview,
    head: &Overview,
) -> Vec<FoundDifference> {
    let (old, new) = (pair.old.test, pair.new.test);
    let mut sides: BTreeMap<(&str, String), [Option<Node>; 2]> = BTreeMap::new();
    for (side, test) in [old, new].into_iter().enumerate() {
        // A renamed test's file is told by the renaming.
        let is_reported = |leaf: &Leaf| {
            old.name != new.name
                && leaf.node.origin.is_default()
                && matches!(leaf.path.as_str(), "file" | "name")
        };
        for leaf in
            leaves(test).into_iter().filter(|leaf| !is_reported(leaf) && leaf.is_applied(test))
        {
            sides.entry((leaf.scope, leaf.path)).or_default()[side] = Some(leaf.node);
        }
    }
    let changed = sides.into_iter().filter(|(_, [before, after])| {
        before.as_ref().map(|node| &node.value) != after.as_ref().map(|node| &node.value)
    });
    let found = changed.map(|((scope, path), [before, after])| {
        let written = [(&after, head), (&before, base)].into_iter().find_map(|(node, side)| {
            Some((node.as_ref().filter(|node| !node.origin.is_default())?, side))
        });
        let is_same_text = before.as_ref().zip(after.as_ref()).is_some_and(|(before, after)| {
            base.sources.text(before.span()) == head.sources.text(after.span())
                && after.origin.written == Written::AsExpression
        });
        // A launcher's copy of a value is written on the same line as the value itself.
        let is_copy = pair.is_of_specs()
            && scope.is_empty()
            && path.starts_with("benchmark.")
            && written.is_some_and(|(node, _)| {
                new.keys.workload.map().iter().any(|(_, own)| own.span() == node.span())
            });
        let [old, new] =
            [&before, &after].map(|node| Some(secrets::shown(&path, &node.as_ref()?.value)));
        FoundDifference {
            follows: written.is_none() || is_same_text || is_copy,
            is_read: written
                .is_some_and(|(node, side)| side.plan.referenced.contains(&node.span())),
            difference: Difference {
                place: written.map(|(node, side)| FileLine::of(node.span(), side.sources)),
                path,
                old,
                new,
            },
            scope,
        }
    });
    found.collect()
}
