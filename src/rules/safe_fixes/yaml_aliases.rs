//! Finds the fixes of hand-written files that would reach further than they are meant to.
//!
//! An edit changes a value wherever an alias or a merge repeats it, be that a role or not. So a
//! place may be edited only if a fix was proposed for each time that it occurs in the data.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{FixSite, changes, children};
use crate::diagnostic::{Action, OptionChange};
use crate::plan::{PlacedFinding, Plan, Role, Test};
use crate::text::Span;
use crate::value::{Map, Node, first_key};

/// An option of a test: in a role's own map, or with no role from the top.
#[derive(PartialEq, Eq, Hash)]
struct OptionUse<'a> {
    test: usize,
    role: Option<Role>,
    path: &'a str,
}

/// The places, each with its rule, whose fixes must be withdrawn.
pub fn lines_used_elsewhere(plan: &Plan, raised: &[PlacedFinding]) -> Vec<FixSite> {
    let mut proposed: FxHashMap<_, FxHashMap<OptionUse, &OptionChange>> = FxHashMap::default();
    let mut files: FxHashMap<_, Occurrences> = FxHashMap::default();
    for PlacedFinding { finding, test, role, .. } in raised {
        let Some(test) = test.filter(|&test| plan.tests[test].document().is_some()) else {
            continue;
        };
        for change in changes(finding) {
            files.entry(plan.tests[test].span.file).or_default();
            let path = change.path.as_str();
            let is_own = |&role: &Role| {
                section(&plan.tests[test], Some(role)).get(first_key(path).0).is_some()
            };
            let uses = proposed.entry((change.place(), finding.rule)).or_default();
            uses.insert(OptionUse { test, role: role.filter(is_own), path }, change);
        }
    }
    for test in &plan.tests {
        if let Some((file, document)) = files.get_mut(&test.span.file).zip(test.document()) {
            document.root.iter().for_each(|(_, node)| file.count(node));
        }
    }
    proposed.retain(|_, uses| {
        !uses.iter().all(|(usage, change)| {
            let test = &plan.tests[usage.test];
            files[&test.span.file].allow(change, section(test, usage.role), uses.len())
        })
    });
    proposed.into_keys().collect()
}

fn section(test: &Test, role: Option<Role>) -> &Map {
    match role.and_then(|role| test.launch.worker(role)) {
        Some(worker) => &worker.options,
        None => test.document().map_or(Map::EMPTY, |document| &document.root),
    }
}

/// How often each written key and value occurs in the data of a file's tests.
#[derive(Default)]
struct Occurrences {
    keys: FxHashMap<Span, usize>,
    values: FxHashMap<Span, usize>,
    /// The keys that overwrite another or are overwritten. A new name would put an end to that.
    rivals: FxHashSet<Span>,
}

impl Occurrences {
    fn count(&mut self, node: &Node) {
        *self.keys.entry(node.origin.key).or_default() += 1;
        *self.values.entry(node.span()).or_default() += 1;
        self.rivals.extend(node.origin.overwritten().flat_map(|it| [it.key, node.origin.key]));
        children(&node.value).for_each(|node| self.count(node));
    }

    /// Whether all that the change touches occurs just the `times` that it was proposed.
    fn allow(&self, change: &OptionChange, section: &Map, times: usize) -> bool {
        let has_key = |node: &Node| self.keys.get(&node.origin.key) == Some(&times);
        let has_value = |node: &Node| self.values.get(&node.span()) == Some(&times);
        let node = &change.node;
        let can_rename = has_key(node) && !self.rivals.contains(&node.origin.key);
        // An item that is an alias can go, but not one that an alias elsewhere names.
        let can_go = |item: &Node| !node.span().contains(item.span()) || has_value(item);
        match &change.action {
            Action::Set(_) => has_value(node) && children(&node.value).all(can_go),
            Action::RemoveItems(positions) => {
                has_value(node) && positions.iter().all(|&at| can_go(&node.one_or_many()[at]))
            }
            Action::Rename(_) => can_rename,
            Action::Move(keys) => {
                let parent = change.path.rsplit_once('.').map(|(parent, _)| parent);
                let siblings = parent.map_or(section, |parent| section.section(parent));
                // Into a map that exists the text moves, perhaps past an anchor or its alias.
                let can_join = |map: &Node| has_key(map) && has_value(map) && has_value(node);
                can_rename && siblings.get(first_key(keys).0).is_none_or(can_join)
            }
        }
    }
}
