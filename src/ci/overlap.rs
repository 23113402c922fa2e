//! How the conditions of two test-db blocks relate.

use std::collections::BTreeMap;

use super::condition::Interval;
use crate::value::{Key, Map, Node};

/// A condition in a form that is equal for all conditions that say the same.
#[derive(PartialEq, Eq, Hash)]
pub struct ConditionKey(BTreeMap<Vec<Key>, Vec<String>>);

impl ConditionKey {
    pub fn of(condition: &Map) -> Self {
        let mut leaves = BTreeMap::new();
        condition.for_each_leaf(&mut |path, node| {
            leaves.insert(path.iter().map(|&&key| key).collect(), meaning(path, node));
        });
        Self(leaves)
    }
}

/// A wildcard alone is a list of one, and wildcards have neither an order nor a letter case.
fn meaning(path: &[&Key], node: &Node) -> Vec<String> {
    if path[0].as_str() == "wildcards" { patterns(node) } else { vec![node.value.to_string()] }
}

/// Whether the stage that `wanted` describes runs a block with the condition `block`.
pub fn fits(wanted: &Map, block: &Map) -> bool {
    demands(wanted).all(|ours| {
        // A key that a block omits constrains nothing.
        ours.counterpart(block).is_none_or(|theirs| match ours.part.as_str() {
            "wildcards" => patterns(ours.node).iter().all(|it| patterns(theirs).contains(it)),
            "ranges" => Interval::of(theirs).holds(Interval::of(ours.node)),
            _ => theirs.value == ours.node.value,
        })
    })
}

/// Whether some stage surely meets both conditions.
pub fn overlap(a: &Map, b: &Map) -> bool {
    // Where each asks for something of its own, such as a GPU and an SM, no machine may have both.
    let is_met_within = |wide: &Map, narrow: &Map| {
        demands(wide).all(|ours| {
            ours.counterpart(narrow).is_some_and(|theirs| match ours.part.as_str() {
                "wildcards" => patterns(ours.node).iter().any(|it| patterns(theirs).contains(it)),
                "ranges" => Interval::of(theirs).meets(Interval::of(ours.node)),
                _ => theirs.value == ours.node.value,
            })
        })
    };
    is_met_within(a, b) || is_met_within(b, a)
}

/// What a condition asks of one fact of the machine or the stage.
struct Demand<'a> {
    part: &'a Key,
    fact: &'a Key,
    node: &'a Node,
}

impl Demand<'_> {
    fn counterpart<'a>(&self, condition: &'a Map) -> Option<&'a Node> {
        leaf(condition, &[self.part, self.fact])
    }
}

fn demands(condition: &Map) -> impl Iterator<Item = Demand<'_>> {
    condition.iter().flat_map(|(part, facts)| {
        let facts = facts.value.as_map().unwrap_or(Map::EMPTY);
        facts.iter().map(move |(fact, node)| Demand { part, fact, node })
    })
}

/// How many values of `a` are absent or different in `b`.
pub fn disagreements(a: &Map, b: &Map) -> usize {
    let mut count = 0;
    a.for_each_leaf(&mut |path, node| count += usize::from(!agrees(path, node, b)));
    count
}

/// Whether `condition` has the value of `node` at `path`.
pub fn agrees(path: &[&Key], node: &Node, condition: &Map) -> bool {
    leaf(condition, path).is_some_and(|theirs| meaning(path, theirs) == meaning(path, node))
}

pub fn leaf<'a>(map: &'a Map, path: &[&Key]) -> Option<&'a Node> {
    let (last, parents) = path.split_last()?;
    parents.iter().try_fold(map, |map, key| map.find(key)?.value.as_map())?.find(last)
}

fn patterns(node: &Node) -> Vec<String> {
    let mut patterns: Vec<_> =
        node.one_or_many().iter().map(|item| item.value.to_string().to_lowercase()).collect();
    patterns.sort_unstable();
    patterns
}
