//! Which test of the base is which of the work tree.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::overview::{Overview, TestSummary};
use super::values::leaves;
use crate::ci::Case;
use crate::plan::Test;
use crate::words::joined;

/// Where a file of the work tree was in the base.
pub type FormerPath<'a> = &'a (dyn Fn(&Path) -> PathBuf + Sync);

#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub old: &'a TestSummary<'a>,
    pub new: &'a TestSummary<'a>,
    /// Whether `new` took over one case of a config that lives on as another test.
    is_offshoot: bool,
}

#[derive(Default)]
pub struct Pairing<'a> {
    pub pairs: Vec<Pair<'a>>,
    pub added: Vec<&'a TestSummary<'a>>,
    pub removed: Vec<&'a TestSummary<'a>>,
}

impl<'a> Pair<'a> {
    /// The old and the new case, if both are launches in Python.
    pub fn ids_of_calls(self) -> Option<(&'a str, &'a str)> {
        let id = |it: &TestSummary<'a>| it.test.call().and(it.ids().next());
        id(self.old).zip(id(self.new))
    }

    /// Whether specs make both, so that more than their configs can be compared.
    pub fn is_of_specs(self) -> bool {
        !self.old.test.is_hand_written() && !self.new.test.is_hand_written()
    }

    /// Whether specs took the config over, or gave it back.
    pub fn changed_hands(self) -> bool {
        self.old.test.is_hand_written() != self.new.test.is_hand_written()
    }

    /// False if only one side has the Python for its node IDs, so that marks would seem to change.
    pub fn has_python_alike(self) -> bool {
        self.old.test.bindings.is_empty() == self.new.test.bindings.is_empty()
            || self.old.test.node_ids.is_empty() != self.new.test.node_ids.is_empty()
    }

    /// The old and the new name, if they differ. For a hand-written config they are paths.
    pub fn renaming(self) -> Option<[String; 2]> {
        let both = [self.old, self.new];
        match self.is_of_specs() {
            _ if self.is_offshoot => None,
            true => {
                (self.old.test.name != self.new.test.name).then(|| both.map(|it| it.name.clone()))
            }
            false => Some(both.map(TestSummary::address)).filter(|[old, new]| old != new),
        }
    }
}

impl<'a> Pairing<'a> {
    /// Matches tests of specs by name, and hand-written ones by path. Of the rest, two with one node
    /// ID or the same values are one, renamed.
    pub fn new(base: &'a Overview, head: &'a Overview, former: FormerPath) -> Self {
        let mut left = Unmatched(base.tests.iter().map(Some).collect());
        let mut found: Vec<Option<&TestSummary>> = vec![None; head.tests.len()];
        let mut round = |of_old: Keys<'_, 'a>, of_new: Keys<'_, 'a>| {
            let mut index = left.index(of_old);
            for (old, new) in found.iter_mut().zip(&head.tests).filter(|(old, _)| old.is_none()) {
                *old = of_new(new).iter().find_map(|key| left.take(index.get_mut(key)?));
            }
        };
        let name =
            |it: &TestSummary| it.test.project().map(|_| it.name.clone()).into_iter().collect();
        round(&name, &name);
        let path = |it: &TestSummary, path: &Path, is_hand_written: bool| {
            let is_wanted = it.test.is_hand_written() || !is_hand_written;
            is_wanted.then(|| it.within(&path.to_string_lossy())).into_iter().collect()
        };
        // Two tests of specs may share a config, so at least one of a pair must be hand-written.
        round(&|old| path(old, &old.config, true), &|new| path(new, &former(&new.config), false));
        round(&|old| path(old, &old.config, false), &|new| path(new, &former(&new.config), true));
        round(&|old| traits(old.test), &|new| traits(new.test));

        let mut pairing =
            Self { removed: left.0.into_iter().flatten().collect(), ..Self::default() };
        pairing.removed.sort_by_key(|old| &old.name);
        for (old, new) in found.into_iter().zip(&head.tests) {
            match old.or_else(|| former_config(base, new)) {
                Some(it) => pairing.pairs.push(Pair { old: it, new, is_offshoot: old.is_none() }),
                None if is_adopted(base, new) => {}
                None => pairing.added.push(new),
            }
        }
        pairing
    }
}

/// The node IDs that renamed tests gave up, each with the one that took its place.
pub struct NewIds<'a> {
    by_old: FxHashMap<&'a str, &'a str>,
    successors: FxHashSet<&'a str>,
}

impl<'a> NewIds<'a> {
    pub fn new(pairs: &[Pair<'a>], base: &Overview, head: &Overview) -> Self {
        let of_specs = pairs.iter().filter(|pair| pair.is_of_specs());
        let ids = of_specs
            .map(|pair| (pair.old.test.stated_ids(), pair.new.test.stated_ids()))
            .filter(|(old, new)| old.len() == new.len())
            .flat_map(|(old, new)| old.iter().zip(new))
            .map(|(old, new)| (old.text.as_str(), new.text.as_str()))
            .filter(|(old, new)| head.test_of(old).is_none() && base.test_of(new).is_none());
        // A line that kept its old ID has lost its test, and must not pass for one that followed.
        let is_gone =
            |case: Case| case.is_missing() && case.listings.is_empty() && case.waivers.is_empty();
        let calls = pairs.iter().filter_map(|pair| pair.ids_of_calls());
        let calls = calls
            .filter(|(old, new)| is_gone(head.listings.case(old)) && !base.listings.is_listed(new));
        let by_old: FxHashMap<_, _> = ids.chain(calls).collect();
        Self { successors: by_old.values().copied().collect(), by_old }
    }

    /// Whether `id` took the place of another.
    pub fn is_successor(&self, id: &str) -> bool {
        self.successors.contains(id)
    }

    /// What the work tree calls the case that either side calls `id`.
    pub fn of(&self, id: &'a str) -> &'a str {
        self.by_old.get(id).copied().unwrap_or(id)
    }
}

/// The hand-written config that the case of a spec's test used to start.
fn former_config<'a>(base: &'a Overview, new: &TestSummary) -> Option<&'a TestSummary<'a>> {
    let ids = new.test.stated_ids().iter();
    ids.filter_map(|id| base.test_of(&id.text)).find(|old| old.test.is_hand_written())
}

/// Whether a spec's test is a case that the Python of the base had, with a config that is not at hand.
fn is_adopted(base: &Overview, new: &TestSummary) -> bool {
    let mut cases = new.test.node_ids.iter().map(|id| base.listings.case(&id.text));
    let had_config = |case: &Case| case.launch_call().is_some_and(|it| !it.configs.is_empty());
    !new.test.is_hand_written() && cases.any(|case| case.test.is_none() && had_config(&case))
}

/// What a test is recognised by in one round of matching.
type Keys<'f, 'a> = &'f dyn Fn(&'a TestSummary<'a>) -> Vec<String>;

/// The tests of the base, with a gap for each that has found its match.
struct Unmatched<'a>(Vec<Option<&'a TestSummary<'a>>>);

impl<'a> Unmatched<'a> {
    /// For each key, the positions of those that have it, with the first by name at the end.
    fn index(&self, keys: Keys<'_, 'a>) -> FxHashMap<String, Vec<usize>> {
        let left = self.0.iter().enumerate();
        let by_name: BTreeMap<_, _> =
            left.filter_map(|(at, old)| old.map(|old| ((&old.name, at), old))).collect();
        let mut index: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for ((_, at), old) in by_name.into_iter().rev() {
            keys(old).into_iter().for_each(|key| index.entry(key).or_default().push(at));
        }
        index
    }

    fn take(&mut self, positions: &mut Vec<usize>) -> Option<&'a TestSummary<'a>> {
        std::iter::from_fn(|| positions.pop()).find_map(|at| self.0[at].take())
    }
}

/// What a renamed test may keep: a node ID, or all of its values.
fn traits(test: &Test) -> Vec<String> {
    let values = leaves(test)
        .into_iter()
        .filter(|leaf| leaf.path != "file" && leaf.node.value.as_str() != Some(&test.name));
    let values: BTreeSet<String> =
        values.map(|leaf| format!("{} = {}", leaf.name(), leaf.node.value)).collect();
    test.node_ids.iter().map(|id| id.text.to_string()).chain([joined(values, "\n")]).collect()
}
