//! Each test with what it covers, where it runs and what waives it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::features::{Feature, FeatureKind, features};
use super::placement::Placement;
use super::tracing::Tracing;
use crate::ci::Listings;
use crate::engine::hardware::GpuSet;
use crate::plan::python::TestFile;
use crate::plan::{Plan, Test, Waiver};
use crate::text::Sources;
use crate::words::joined;
use crate::workspace::{Checkout, paths};

pub struct Overview<'a> {
    pub plan: &'a Plan,
    pub sources: &'a Sources,
    pub listings: Listings<'a>,
    pub tests: Vec<TestSummary<'a>>,
    /// Whether files that people wrote were asked for, besides any specs.
    pub has_hand_written: bool,
}

/// One test in outline.
pub struct TestSummary<'a> {
    pub test: &'a Test,
    /// The test's position in the plan.
    pub position: usize,
    /// The test's name, or if another has the same, that with its place.
    pub name: String,
    /// The absolute path of its config.
    pub config: PathBuf,
    /// The lists that the specs put it in, then the files that name it by hand.
    pub lists: Vec<String>,
    pub waivers: Vec<&'a Waiver>,
    pub features: BTreeSet<Feature>,
    pub placement: Placement,
    /// Whether it is known what runs it. For a hand-written config that takes the Python and the lists.
    pub is_traced: bool,
}

impl<'a> Overview<'a> {
    pub fn new(checkout: &'a Checkout) -> Self {
        let Checkout { plan, sources, .. } = checkout;
        let (listings, tracing) = (Listings::of(plan), Tracing::of(plan, sources));
        let summary = |position| TestSummary::new(checkout, position, &listings, &tracing);
        let mut tests: Vec<_> = (0..plan.tests.len()).into_par_iter().map(summary).collect();
        // Between an import and its build, a config and the spec that will take it over are one test.
        let of_specs = tests.iter().filter(|it| !it.test.is_hand_written());
        let built: BTreeSet<_> = of_specs.map(|it| it.config.clone()).collect();
        tests.retain(|it| !it.test.is_hand_written() || !built.contains(&it.config));
        tell_namesakes_apart(&mut tests, checkout);
        Self { plan, sources, listings, tests, has_hand_written: checkout.files > 0 }
    }

    /// Whether some Python file of the tests is beyond reading.
    pub fn lacks_python(&self) -> bool {
        let mut files = self.plan.python.folders.iter().flat_map(|folder| folder.files.values());
        files.any(|file| matches!(file, TestFile::Unreadable))
    }

    /// The IDs of its tests, and those of the lines that were asked about or are held to the Python.
    pub fn ids_at_hand(&self) -> FxHashSet<&'a str> {
        let python = &self.plan.python;
        let lines = self
            .plan
            .lines()
            .filter(|it| it.is_checked || python.judges(it.name, it.span.file, false));
        self.tests.iter().flat_map(TestSummary::ids).chain(lines.map(|line| line.name)).collect()
    }

    /// The test whose config a pytest case starts.
    pub fn test_of(&self, id: &str) -> Option<&TestSummary<'a>> {
        self.at(self.listings.test_of(id)?)
    }

    /// The tests that a case launches by calls in its Python.
    pub fn calls_of(&self, id: &str) -> impl Iterator<Item = &TestSummary<'a>> {
        self.listings.calls_of(id).iter().filter_map(|&position| self.at(position))
    }

    fn at(&self, position: usize) -> Option<&TestSummary<'a>> {
        Some(&self.tests[self.tests.binary_search_by_key(&position, |it| it.position).ok()?])
    }

    /// For each declared list, the GPU-hours that it takes if each test that may run takes its timeout.
    pub fn gpu_hours(&self, is_counted: impl Fn(&TestSummary) -> bool) -> BTreeMap<&str, f64> {
        let mut seconds: BTreeMap<_, _> =
            self.plan.lists().map(|list| (list.name.as_str(), 0.0)).collect();
        for summary in self.tests.iter().filter(|summary| is_counted(summary)) {
            let (test, gpus) = (summary.test, summary.test.gpu_count().unwrap_or(0) as f64);
            for case in test.node_ids.iter().map(|id| self.listings.case_of(test, &id.text)) {
                let declared = case.running().filter_map(|listing| listing.declared);
                for own in declared.filter(|declared| declared.test == summary.position) {
                    *seconds.entry(&own.list.name).or_default() +=
                        gpus * case.timeout_seconds() as f64;
                }
            }
        }
        let hours = |seconds: f64| (seconds / 3600.0 * 100.0).round() / 100.0;
        seconds.into_iter().map(|(list, seconds)| (list, hours(seconds))).collect()
    }
}

/// A config then goes by its path. A test of specs yields only to one of another project.
fn tell_namesakes_apart(tests: &mut [TestSummary], checkout: &Checkout) {
    let mut bearers: FxHashMap<&str, Vec<&Test>> = FxHashMap::default();
    tests.iter().for_each(|it| bearers.entry(&it.test.name).or_default().push(it.test));
    let project = |test: &Test| checkout.plan.owners.get(&test.span.file);
    for summary in tests {
        let namesakes = &bearers[summary.test.name.as_str()];
        match project(summary.test) {
            None if namesakes.len() > 1 => summary.name = summary.address(),
            Some(own)
                if namesakes.iter().any(|it| project(it).is_some_and(|other| other != own)) =>
            {
                let folder = paths::shown(&checkout.projects[*own].path);
                summary.name = format!("{folder}:{}", summary.name);
            }
            _ => {}
        }
    }
}

impl<'a> TestSummary<'a> {
    fn new(
        checkout: &'a Checkout,
        position: usize,
        listings: &Listings<'a>,
        tracing: &Tracing,
    ) -> Self {
        let test = &checkout.plan.tests[position];
        let (config, ids) = (checkout.config_path(test), test.node_ids.iter().map(|id| &*id.text));
        let cases = Vec::from_iter(ids.clone().map(|id| listings.case(id)));
        let lines = cases.iter().flat_map(|case| case.listings_for(test));
        let by_hand: BTreeSet<_> =
            lines.filter(|it| it.declared.is_none()).map(|it| it.file()).collect();
        let is_declared = |file: &String| test.lists().any(|(list, _)| list.file.ends_with(file));
        let declared = test.lists().map(|(list, _)| list.name.to_string());
        Self {
            is_traced: test.project().is_some()
                || !by_hand.is_empty()
                || !listings.may_lack_lines() && tracing.is_complete_for(test, &config),
            test,
            position,
            name: test.name.to_string(),
            config,
            lists: declared.chain(by_hand.into_iter().filter(|file| !is_declared(file))).collect(),
            waivers: ids.flat_map(|id| listings.waivers_of(id)).copied().collect(),
            features: features(test),
            placement: Placement::of(test, &cases),
        }
    }

    /// Its features, with these GPU types among them.
    pub fn features_on(&self, gpus: &GpuSet) -> impl Iterator<Item = Feature> {
        self.features
            .iter()
            .cloned()
            .chain(gpus.names().map(|name| Feature { kind: FeatureKind::Gpu, value: name.into() }))
    }

    /// Its node IDs, then those of other pytest cases that start its config.
    pub fn ids(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let Test { node_ids, bindings, .. } = self.test;
        let mut seen = FxHashSet::default();
        let all = node_ids.iter().map(|it| &it.text).chain(bindings.iter().map(|it| &it.id));
        all.map(|id| id.as_str()).filter(move |&id| seen.insert(id))
    }

    /// Whether its features count as covered. They do where it is not known what runs it.
    pub fn is_live(&self) -> bool {
        !self.is_traced || !self.placement.live.is_empty()
    }

    /// The GPU types that it is meant for, and that the marks of its cases admit. A launch in Python
    /// is known only where the lists make it.
    pub fn gpus(&self) -> GpuSet {
        if self.test.call().is_some() {
            return self.placement.counted.clone();
        }
        let marks: Vec<_> =
            self.test.bindings.iter().map(|it| self.test.marks_of(&it.id)).collect();
        let is_admitted =
            |sm| marks.is_empty() || marks.iter().any(|it| it.excluding(sm).is_none());
        self.test.gpus.clone().keeping(is_admitted)
    }

    /// Its model, or all that its pytest cases load.
    pub fn models(&self) -> BTreeSet<&'a str> {
        let launched = self.test.launched_models().map(|model| model.value);
        launched.chain([self.model()]).filter(|model| !model.is_empty()).collect()
    }

    /// The model's name, or for lack of one its path; empty if neither is stated.
    pub fn model(&self) -> &'a str {
        let stated = self
            .test
            .launch
            .model
            .as_ref()
            .filter(|_| self.test.launched_models().next().is_none());
        let name = stated.map(|model| model.name.as_str());
        name.filter(|name| !name.is_empty()).unwrap_or(self.model_path())
    }

    pub fn model_path(&self) -> &'a str {
        self.test.model_path().unwrap_or_default()
    }

    /// Its config: under the configs folder, or if it is hand-written, as messages show it.
    pub fn file(&self) -> String {
        match self.test.is_hand_written() {
            true => paths::shown(&self.config),
            false => self.test.file.to_string(),
        }
    }

    /// Its config's path as messages show it, with its name there if the file may hold other tests.
    pub fn address(&self) -> String {
        self.within(&paths::shown(&self.config))
    }

    /// What tells it from the other tests of `file`.
    pub fn within(&self, file: &str) -> String {
        self.test.part().map_or(file.into(), |part| format!("{file}:{part}"))
    }

    /// Its topology with instances and attention DP, such as `4xctxtp1_gentp4ep4+dp`.
    pub fn shape(&self) -> String {
        let parts = self.test.launch.workers.iter().map(|worker| {
            let instances = worker.instances().map(|it| it.value).filter(|&count| count != 1);
            let has_dp =
                self.test.launch.settings_of(worker).enabled("enable_attention_dp").is_some();
            let times = instances.map_or(String::new(), |count| format!("{count}x"));
            [times.as_str(), &self.test.launch.topology_of(worker), if has_dp { "+dp" } else { "" }]
                .concat()
        });
        joined(parts, "_")
    }
}
