//! Compares a checkout before and after some fixes: nothing may differ but what they intend.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::change::trial::Tried;
use crate::configs;
use crate::diagnostic::{Action, Finding, OptionChange};
use crate::plan::Test;
use crate::text::{FileId, Span};
use crate::value::{Key, Map, Node, Text, Value};
use crate::words::joined;
use crate::workspace::Checkout;

/// The positions of the tests that got a new error, or a difference that no fix intended. It is
/// empty if the harm lies with no one test.
pub type Harm = FxHashSet<usize>;

pub fn harm<'a>(
    before: &Checkout,
    tried: &Tried,
    changes: impl Iterator<Item = &'a OptionChange>,
) -> Option<Harm> {
    let after = &tried.checkout;
    let (old, new) = (before.plan.configured_tests(), after.plan.configured_tests());
    // An `allow` that a removed line leaves behind would cover the whole file.
    let of_lines =
        |it: &Checkout| it.plan.file_allows.iter().filter(|it| it.line.is_some()).count();
    if old.len() != new.len() || of_lines(before) != of_lines(after) {
        return Some(Harm::default());
    }
    let intents = changes.into_group_map_by_with_hasher(|change| change.place(), FxBuildHasher);
    let failing = with_new_errors(before, tried);
    let is_harmed =
        |&at: &usize| failing.contains(&Some(at)) || !lead(&intents, &old[at], &new[at]);
    let tests: Harm = (0..old.len()).into_par_iter().filter(is_harmed).collect();
    (!tests.is_empty() || !failing.is_empty()).then_some(tests)
}

/// The position of a test, or `None` for the checkout as a whole.
type Bearer = Option<usize>;

/// Returns the bearers of these errors.
fn bearers<'a>(
    checkout: &Checkout,
    errors: impl Iterator<Item = &'a Finding>,
) -> FxHashSet<Bearer> {
    // Hand-written files share names, and so do the tests of different projects.
    let home = |file: FileId| checkout.plan.owners.get(&file).copied().ok_or(file);
    let tests = checkout.plan.configured_tests().iter().zip(0..);
    let positions: FxHashMap<_, usize> =
        tests.map(|(test, at)| ((home(test.span.file), test.name.as_str()), at)).collect();
    let mut bearers = FxHashSet::default();
    for error in errors {
        let position = |name: &Text| positions.get(&(home(error.span().file), name)).copied();
        bearers.extend(error.tests.iter().map(position));
        bearers.extend(error.tests.is_empty().then_some(None));
    }
    bearers
}

/// Returns the bearers of new errors, but for errors that an earlier one may merely have hidden.
fn with_new_errors(before: &Checkout, tried: &Tried) -> FxHashSet<Bearer> {
    let failed = bearers(before, before.findings.iter().filter(|finding| finding.is_error()));
    let failing = |has_fix: bool| {
        bearers(&tried.checkout, tried.new_errors().filter(|it| it.fix.is_empty() != has_fix))
    };
    // A file has no logic for a fix to upset, so there it can only uncover what an error hid.
    let is_uncovered = |bearer: &Bearer| {
        failed.contains(bearer) && bearer.is_some_and(|at| before.plan.tests[at].is_hand_written())
    };
    let for_good = failing(false).into_iter().filter(|bearer| !is_uncovered(bearer));
    // The next round takes a hidden error that has a fix too.
    for_good.chain(failing(true).into_iter().filter(|bearer| !failed.contains(bearer))).collect()
}

/// A value that holds no others, with the keys and list positions that lead to it.
type PlacedValue<'a> = (Vec<Key>, &'a Value);

/// What fixes intend, by where the key or the value that they change is written.
type Intents<'a> = FxHashMap<Span, Vec<&'a OptionChange>>;

/// Whether the intents lead from `old` to exactly `new`.
fn lead(intents: &Intents, old: &Test, new: &Test) -> bool {
    let (old_data, new_data) = (data(old), data(new));
    let intended = FixedData { intents: Some(intents), test: old };
    let agrees = |(old, new)| intended.leaves(old) == intended.untouched().leaves(new);
    names(old).eq(names(new))
        && old_data.len() == new_data.len()
        && old_data.iter().zip(&new_data).all(agrees)
}

/// A test's data once any intents are carried out.
#[derive(Clone, Copy)]
struct FixedData<'a> {
    intents: Option<&'a Intents<'a>>,
    test: &'a Test,
}

impl<'a> FixedData<'a> {
    fn untouched(self) -> Self {
        Self { intents: None, ..self }
    }

    /// Returns the map's leaves, in falling order of path.
    fn leaves(&self, map: &'a Map) -> Vec<PlacedValue<'a>> {
        let mut leaves = Vec::new();
        map.iter().for_each(|(key, node)| self.visit(node, &mut vec![*key], &mut leaves));
        leaves.sort_by(|a, b| b.0.cmp(&a.0));
        // An empty map is no leaf once a value has moved in.
        leaves.dedup_by(|(path, value), (longer, _)| {
            value.as_map().is_some() && longer.len() > path.len() && longer.starts_with(path)
        });
        leaves
    }

    /// Whether `path` ends at the option, or at an item of it.
    fn leads_to(&self, path: &[Key], option: &str) -> bool {
        let mut keys = path.iter().rev().filter(|key| !matches!(key, Key::Int(_)));
        if !option.rsplit('.').all(|name| keys.next().is_some_and(|key| key.as_str() == name)) {
            return false;
        }
        // In a file, an alias may repeat the option in a part that no fix was meant for.
        let section = joined(keys.rev(), ".");
        !self.test.is_hand_written()
            || section.is_empty()
            || self.test.format.roles.iter().any(|(_, role)| *role == section)
    }

    fn visit(&self, node: &'a Node, path: &mut Vec<Key>, leaves: &mut Vec<PlacedValue<'a>>) {
        let (mut value, mut new_keys, mut removed) = (None, None, &[][..]);
        let places = [node.origin.key, node.span()];
        let changes = places.iter().filter_map(|place| self.intents?.get(place)).flatten();
        for change in changes.filter(|change| self.leads_to(path, &change.path)) {
            match &change.action {
                Action::Set(new) => value = Some(new),
                Action::Rename(keys) | Action::Move(keys) => new_keys = Some(keys),
                Action::RemoveItems(positions) => removed = positions,
            }
        }
        let first = leaves.len();
        match value {
            Some(value) => self.untouched().descend(value, &[], path, leaves),
            None => self.descend(&node.value, removed, path, leaves),
        }
        if let Some(keys) = new_keys {
            for (leaf, _) in &mut leaves[first..] {
                leaf.splice(path.len() - 1..path.len(), keys.split('.').map(Key::from));
            }
        }
    }

    fn descend(
        &self,
        value: &'a Value,
        removed: &[usize],
        path: &mut Vec<Key>,
        leaves: &mut Vec<PlacedValue<'a>>,
    ) {
        let entries = value.as_map().into_iter().flat_map(|map| map.iter());
        let items = value.as_list().unwrap_or_default().iter().enumerate();
        let kept = items.filter(|(at, _)| removed.binary_search(at).is_err());
        let items = (0..).map(Key::Int).zip(kept.map(|(_, item)| item));
        let first = leaves.len();
        for (key, node) in entries.map(|(key, node)| (*key, node)).chain(items) {
            path.push(key);
            self.visit(node, path, leaves);
            path.pop();
        }
        if leaves.len() == first {
            leaves.push((path.clone(), value));
        }
    }
}

/// What lists, waivers and other files know a test by.
fn names(test: &Test) -> impl Iterator<Item = &str> {
    let ids = test.node_ids.iter().map(|id| &id.text);
    [&test.name, &test.file].into_iter().chain(ids).map(|name| name.as_str())
}

/// A test's whole config, what each worker gets with all that it inherits, and what only its spec says.
fn data(test: &Test) -> Vec<Map> {
    let mut maps = vec![configs::document(test).into_owned()];
    for worker in &test.launch.workers {
        maps.push(test.launch.server.iter().chain(worker.options.iter()).cloned().collect());
    }
    if !test.is_hand_written() {
        maps.extend([test.keys.all.clone(), test.env()]);
        maps.extend(test.launch.workers.iter().map(|worker| worker.env().clone()));
    }
    maps
}
