//! The rows of `list` and of the report: each listed or waived case, and each test that has none.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::overview::{Overview, TestSummary};
use crate::ci::{Case, Listing};
use crate::plan::{Waiver, node_id};

pub struct Row<'a> {
    pub case: Option<Case<'a>>,
    /// The configs and the calls by which the case launches. Without a case there is just one.
    pub tests: Vec<&'a TestSummary<'a>>,
    /// Whether it is known what runs it.
    pub is_traced: bool,
}

/// What the lists and the waivers make of a row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
pub enum Prospect {
    #[strum(to_string = "in a pre-merge stage")]
    PreMerge,
    #[strum(to_string = "only after a merge or in QA")]
    Later,
    #[strum(to_string = "waived wherever listed")]
    Waived,
    /// None of its lines would run it even without waivers.
    #[strum(to_string = "listed but never run")]
    Stopped,
    #[strum(to_string = "that no list runs")]
    Unlisted,
    #[strum(to_string = "not known to run")]
    Untraced,
}

impl<'a> Overview<'a> {
    /// The cases of one function stand together, and the tests without a case come last.
    pub fn rows(&'a self) -> Vec<Row<'a>> {
        let mut tests_of: FxHashMap<&str, Vec<_>> = FxHashMap::default();
        let is_named = |id| self.listings.is_listed(id) || !self.listings.waivers_of(id).is_empty();
        let mut others = Vec::new();
        for test in &self.tests {
            let ids = test.ids().filter(|id| is_named(id)).collect_vec();
            ids.iter().for_each(|id| tests_of.entry(id).or_default().push(test));
            others.extend(ids.is_empty().then(|| Row {
                case: None,
                tests: vec![test],
                is_traced: test.is_traced,
            }));
        }
        let at_hand = self.ids_at_hand();
        let ids = self.listings.ids().filter(|id| is_named(id) && at_hand.contains(id));
        let has_all_lists = self.plan.waivers.iter().any(|file| file.has_all_lists)
            && !self.listings.may_lack_lines();
        let row = |id| {
            let tests = tests_of.remove(id).unwrap_or_default();
            let is_traced = self.listings.is_listed(id)
                || has_all_lists
                || tests.iter().any(|test| test.is_traced);
            Row { case: Some(self.listings.case(id)), tests, is_traced }
        };
        ids.sorted_by_key(|id| node_id::function_of(id)).map(row).chain(others).collect()
    }
}

impl<'a> Row<'a> {
    /// Its node ID, or for lack of one the name of its test.
    pub fn title(&self) -> &str {
        self.case.as_ref().map_or_else(|| &*self.tests[0].name, |case| case.id)
    }

    /// False if only a waiver names it, which does not show that there is such a test.
    pub fn is_test(&self) -> bool {
        !self.tests.is_empty() || !self.listings().is_empty()
    }

    /// The names of the configs and the tests of specs that its case starts.
    pub fn configs(&self) -> impl Iterator<Item = &'a str> {
        let named = self.tests.iter().filter(|it| self.case.is_some() && it.test.call().is_none());
        named.map(|it| it.name.as_str())
    }

    /// What it starts. Where the Python adds to a config, that is the result and not the config.
    pub fn launches(&self) -> impl Iterator<Item = &'a TestSummary<'a>> + Clone {
        let adds_to_config =
            self.tests.iter().filter_map(|it| it.test.call()).any(|it| it.config.is_some());
        self.tests.iter().copied().filter(move |it| !adds_to_config || it.test.call().is_some())
    }

    /// The models that it loads by one of its tests. A config may serve others in other cases.
    pub fn models_of(&self, test: &TestSummary<'a>) -> BTreeSet<&str> {
        match self.stated_model().filter(|_| test.test.document().is_some()) {
            Some(model) => [model].into(),
            None => test.models(),
        }
    }

    pub fn models(&self) -> BTreeSet<&str> {
        let of_tests = self.launches().flat_map(|test| self.models_of(test));
        of_tests.chain(self.stated_model().filter(|_| self.tests.is_empty())).collect()
    }

    /// The model that the Python of its case puts in place of a config's.
    pub fn stated_model(&self) -> Option<&str> {
        self.case.as_ref()?.launch_call()?.model.as_ref()?.value.as_str()
    }

    pub fn shapes(&self) -> impl Iterator<Item = String> {
        self.launches().map(TestSummary::shape).unique()
    }

    /// The most GPUs that it takes at once, if that is known.
    pub fn gpu_count(&self) -> Option<i64> {
        self.launches().filter_map(|it| it.test.gpu_count()).max()
    }

    pub fn listings(&self) -> &'a [Listing<'a>] {
        self.case.as_ref().map_or(&[], |case| case.listings)
    }

    /// The lists that the specs put it in, then the files that name it by hand.
    pub fn lists(&self) -> Vec<String> {
        let name = |it: &Listing| it.list().map_or_else(|| it.file(), |list| list.name.to_string());
        self.listings().iter().map(name).unique().collect()
    }

    pub fn waivers(&self) -> &'a [&'a Waiver] {
        self.case.as_ref().map_or(&[], |case| case.waivers)
    }

    pub fn prospect(&self) -> Prospect {
        let Some(case) = self.case.as_ref().filter(|case| !case.listings.is_empty()) else {
            return if self.is_traced { Prospect::Unlisted } else { Prospect::Untraced };
        };
        if case.runs_pre_merge() {
            Prospect::PreMerge
        } else if case.running().next().is_some() {
            Prospect::Later
        } else if case.listings.iter().any(|listing| case.may_run_unwaived(listing)) {
            Prospect::Waived
        } else {
            Prospect::Stopped
        }
    }
}
