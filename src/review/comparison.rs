//! What differs between two states of a project, each difference once.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::overview::{Feature, Overview, Profile};
use super::values::{Leaf, leaves};
use crate::plan::{List, Plan, Stage, Test, Waiver};
use crate::value::{Node, Written};
use crate::words::joined;

/// Its fields, as JSON, are the output of `tcc diff --format json`.
#[derive(Default, Serialize)]
pub struct Comparison {
    pub base: String,
    /// What a reader should know about the base.
    pub notes: Vec<String>,
    /// Whether any byte of the outputs differs.
    pub outputs_changed: bool,
    pub values: Vec<ValueChange>,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub renamed: Vec<Renamed>,
    /// Node IDs, GPU counts, marks, list membership, and where lists run.
    pub tests: Vec<TestChange>,
    pub waivers_added: Vec<WaiverChange>,
    pub waivers_removed: Vec<WaiverChange>,
    pub coverage_lost: Vec<CoverageChange>,
    pub coverage_gained: Vec<CoverageChange>,
    pub gpu_hours: Vec<HoursChange>,
}

/// A value as a spec would write it, before and after; `None` where there is none.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Difference {
    /// The responsible `file:line`, in the base for a value that is gone. `None` if tcc derives it.
    pub place: Option<String>,
    pub path: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

#[derive(Serialize)]
pub struct ValueChange {
    #[serde(flatten)]
    pub difference: Difference,
    pub scopes: BTreeSet<&'static str>,
    pub tests: Vec<String>,
    /// Values that changed with it, though their own lines did not.
    pub effects: BTreeSet<Difference>,
}

#[derive(Serialize)]
pub struct Renamed {
    pub old: String,
    pub new: String,
}

#[derive(Serialize)]
pub struct TestChange {
    pub what: &'static str,
    pub old: String,
    pub new: String,
    pub tests: Vec<String>,
}

#[derive(Serialize)]
pub struct WaiverChange {
    pub node_id: String,
    pub platform: String,
    pub reason: Option<String>,
    /// The lists that run the test after the change.
    pub lists: Vec<String>,
    pub runs_pre_merge: bool,
    /// Whether another line still waives it there.
    pub still_waived: bool,
}

#[derive(Serialize)]
pub struct CoverageChange {
    pub kind: &'static str,
    pub value: String,
    /// The last tests that had it, or the first.
    pub tests: Vec<String>,
}

#[derive(Serialize)]
pub struct HoursChange {
    pub list: String,
    pub old: f64,
    pub new: f64,
}

impl Comparison {
    pub fn new(base_name: &str, base: &Overview, head: &Overview) -> Self {
        let mut comparison = Self { base: base_name.into(), ..Self::default() };
        let pairs = comparison.pair_tests(base, head);
        comparison.compare_values(&pairs, base, head);
        comparison.compare_tests(&pairs, base, head);
        comparison.compare_lists(base.plan, head.plan);
        (comparison.waivers_added, comparison.waivers_removed) =
            (waivers_only_in(head, base, head), waivers_only_in(base, head, head));
        let (old, new) = (base.coverage(), head.coverage());
        (comparison.coverage_lost, comparison.coverage_gained) =
            (coverage_only_in(&old, &new), coverage_only_in(&new, &old));
        let (old, new) = (base.gpu_hours(), head.gpu_hours());
        let hours = |list: &str| HoursChange {
            list: list.into(),
            old: old.get(list).copied().unwrap_or(0.0),
            new: new.get(list).copied().unwrap_or(0.0),
        };
        let lists: BTreeSet<&str> = old.keys().chain(new.keys()).copied().collect();
        comparison.gpu_hours =
            lists.into_iter().map(hours).filter(|hours| hours.old != hours.new).collect();
        comparison
    }

    /// Matches tests by name. Of the rest, two with one node ID or the same values are one, renamed.
    fn pair_tests<'o>(
        &mut self,
        base: &'o Overview,
        head: &'o Overview,
    ) -> Vec<(&'o Profile<'o>, &'o Profile<'o>)> {
        let mut unmatched: BTreeMap<&str, &Profile> =
            base.tests.iter().map(|old| (old.test.name.as_str(), old)).collect();
        let matched: Vec<_> =
            head.tests.iter().map(|new| (unmatched.remove(new.test.name.as_str()), new)).collect();
        let mut by_trait: FxHashMap<String, Vec<&str>> = FxHashMap::default();
        for (name, old) in unmatched.iter().rev() {
            traits(old.test).for_each(|each| by_trait.entry(each).or_default().push(name));
        }
        let mut pairs = Vec::new();
        for (old, new) in matched {
            let twin = || {
                traits(new.test).find_map(|each| {
                    std::iter::from_fn(|| by_trait.get_mut(&each)?.pop())
                        .find_map(|name| unmatched.remove(name))
                })
            };
            match old.or_else(twin) {
                Some(old) => pairs.push((old, new)),
                None => self.added.push(new.test.name.to_string()),
            }
        }
        let renamed = pairs.iter().filter(|(old, new)| old.test.name != new.test.name);
        self.renamed = renamed
            .map(|(old, new)| Renamed {
                old: old.test.name.to_string(),
                new: new.test.name.to_string(),
            })
            .collect();
        self.removed = unmatched.into_keys().map(Into::into).collect();
        pairs
    }

    fn compare_values(&mut self, pairs: &[(&Profile, &Profile)], base: &Overview, head: &Overview) {
        let mut changes: BTreeMap<Difference, ValueChange> = BTreeMap::new();
        for (old, new) in pairs {
            let mut found = differences(old.test, new.test, base, head);
            // What follows from other values is told under the change that it most likely follows from.
            let causes = found.iter().filter(|found| !found.follows);
            let cause =
                causes.max_by_key(|found| found.is_read).map(|found| found.difference.clone());
            let effects: Vec<_> = found
                .extract_if(.., |found| found.follows && cause.is_some())
                .map(|found| found.difference)
                .collect();
            for Found { difference, scope, .. } in found {
                let empty = || ValueChange {
                    difference: difference.clone(),
                    scopes: BTreeSet::new(),
                    tests: Vec::new(),
                    effects: BTreeSet::new(),
                };
                let change = changes.entry(difference.clone()).or_insert_with(empty);
                change.scopes.extend(Some(scope).filter(|scope| !scope.is_empty()));
                if change.tests.last().is_none_or(|last| *last != new.test.name) {
                    change.tests.push(new.test.name.to_string());
                }
                if cause.as_ref() == Some(&difference) {
                    change.effects.extend(effects.iter().cloned());
                }
            }
        }
        self.values = changes.into_values().collect();
        self.values.sort_by_key(|change| std::cmp::Reverse(change.tests.len()));
    }

    fn compare_tests(&mut self, pairs: &[(&Profile, &Profile)], base: &Overview, head: &Overview) {
        let mut changes: BTreeMap<_, Vec<String>> = BTreeMap::new();
        for (old, new) in pairs {
            let both = derived(old, base).into_iter().zip(derived(new, head)).enumerate();
            for (order, ((what, before), (_, after))) in
                both.filter(|(_, (before, after))| before != after)
            {
                changes
                    .entry((order, what, before, after))
                    .or_default()
                    .push(new.test.name.to_string());
            }
        }
        self.tests = changes
            .into_iter()
            .map(|((_, what, old, new), tests)| TestChange { what, old, new, tests })
            .collect();
    }

    /// A list that keeps its name may still move its tests to another stage or machine.
    fn compare_lists(&mut self, base: &Plan, head: &Plan) {
        let before: FxHashMap<_, _> = base.lists.iter().map(|list| (&list.name, list)).collect();
        for list in &head.lists {
            let Some(old) = before.get(&list.name) else { continue };
            let (old, new) = (whereabouts(old), whereabouts(list));
            if old == new {
                continue;
            }
            let only_in = |one: &BTreeSet<String>, other| {
                format!("{} {{ {} }}", list.name, joined(one.difference(other), ", "))
            };
            let members = head
                .tests
                .iter()
                .filter(|test| test.lists(head).any(|(it, _)| it.name == list.name));
            self.tests.push(TestChange {
                what: "list",
                old: only_in(&old, &new),
                new: only_in(&new, &old),
                tests: members.map(|test| test.name.to_string()).collect(),
            });
        }
    }
}

/// The settings that decide where a list's tests run.
fn whereabouts(list: &List) -> BTreeSet<String> {
    let own = ["file", "platform"]
        .into_iter()
        .filter_map(|key| Some(format!("{key} = {}", list.keys.get(key)?.value)));
    let mut settings: BTreeSet<_> = own.collect();
    list.condition.for_each_leaf(&mut |path, node| {
        settings.insert(format!("{} = {}", joined(path, "."), node.value));
    });
    settings
}

/// What a renamed test may keep: a node ID, or all of its values.
fn traits(test: &Test) -> impl Iterator<Item = String> {
    let values = leaves(test)
        .into_iter()
        .filter(|leaf| leaf.path != "file" && leaf.node.value.as_str() != Some(&test.name));
    let values: BTreeSet<String> =
        values.map(|leaf| format!("{} = {}", leaf.name(), leaf.node.value)).collect();
    test.node_ids.iter().map(|id| id.text.to_string()).chain([joined(values, "\n")])
}

/// What tcc derives for a test, in words.
fn derived(profile: &Profile, overview: &Overview) -> [(&'static str, String); 4] {
    let test = profile.test;
    let marks = test
        .marks(overview.plan.project.releases)
        .into_iter()
        .filter(|mark| mark.name != "skip_less_device");
    [
        ("node ID", joined(test.node_ids.iter().map(|id| &id.text), ", ")),
        ("GPU count", test.gpu_count().unwrap_or(0).to_string()),
        ("marks", joined(marks, ", ")),
        ("lists", joined(profile.lists.iter().collect::<BTreeSet<_>>(), ", ")),
    ]
}

struct Found {
    difference: Difference,
    scope: &'static str,
    /// Whether it is derived, or comes from an expression whose text is as it was.
    follows: bool,
    /// Whether some other setting reads it.
    is_read: bool,
}

fn differences(old: &Test, new: &Test, base: &Overview, head: &Overview) -> Vec<Found> {
    let mut sides: BTreeMap<(&str, String), [Option<Node>; 2]> = BTreeMap::new();
    for (side, test) in [old, new].into_iter().enumerate() {
        // A renamed test's file is told by the renaming.
        let is_told = |leaf: &Leaf| {
            old.name != new.name
                && leaf.node.origin.is_default()
                && matches!(leaf.path.as_str(), "file" | "name")
        };
        for leaf in leaves(test).into_iter().filter(|leaf| !is_told(leaf)) {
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
        let is_copy = scope.is_empty()
            && path.starts_with("benchmark.")
            && written.is_some_and(|(node, _)| {
                new.keys.section("workload").iter().any(|(_, own)| own.span() == node.span())
            });
        let text = |node: &Option<Node>| node.as_ref().map(|node| node.value.to_string());
        Found {
            follows: written.is_none() || is_same_text || is_copy,
            is_read: written
                .is_some_and(|(node, side)| side.plan.referenced.contains(&node.span())),
            difference: Difference {
                place: written.map(|(node, side)| side.sources.place(node.span())),
                path,
                old: text(&before),
                new: text(&after),
            },
            scope,
        }
    });
    found.collect()
}

fn waivers_only_in(one: &Overview, other: &Overview, head: &Overview) -> Vec<WaiverChange> {
    let line = |waiver: &Waiver| (waiver.name.clone(), waiver.scope.clone(), waiver.reason.clone());
    let theirs: BTreeSet<_> = other.plan.all_waivers().map(line).collect();
    let in_force: BTreeSet<_> =
        head.plan.all_waivers().map(|waiver| (&waiver.name, waiver.scope.as_deref())).collect();
    let change = |waiver: &Waiver| {
        let runs = head.runs.of(&waiver.name);
        WaiverChange {
            node_id: waiver.name.to_string(),
            platform: waiver.place().into(),
            reason: waiver.reason.as_deref().map(Into::into),
            lists: runs.iter().map(|run| run.list.to_string()).collect(),
            runs_pre_merge: runs.iter().any(|run| run.stage == Stage::PreMerge),
            still_waived: [None, waiver.scope.as_deref()]
                .into_iter()
                .any(|scope| in_force.contains(&(&waiver.name, scope))),
        }
    };
    one.plan.all_waivers().filter(|waiver| !theirs.contains(&line(waiver))).map(change).collect()
}

fn coverage_only_in(
    one: &BTreeMap<Feature, Vec<&str>>,
    other: &BTreeMap<Feature, Vec<&str>>,
) -> Vec<CoverageChange> {
    let only = one.iter().filter(|(feature, _)| !other.contains_key(feature));
    only.map(|(feature, tests)| CoverageChange {
        kind: feature.kind.name(),
        value: feature.value.clone(),
        tests: tests.iter().map(|&test| test.into()).collect(),
    })
    .collect()
}
