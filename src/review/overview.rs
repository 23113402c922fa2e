//! Each test with what it covers, where it runs and what waives it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use crate::engine::hardware::{self, Gpu, GpuSet};
use crate::engine::support::{Kernels, Moe};
use crate::plan::{List, Plan, Runs, Test, Waiver};
use crate::source::Sources;

/// What CI allows a test that has no timeout of its own.
const DEFAULT_TIMEOUT_MINUTES: i64 = 60;

pub struct Overview<'a> {
    pub plan: &'a Plan,
    pub sources: &'a Sources,
    pub runs: Runs,
    pub tests: Vec<Profile<'a>>,
}

/// One test in outline.
pub struct Profile<'a> {
    pub test: &'a Test,
    /// The lists that the specs put it in, then the files that name it by hand.
    pub lists: Vec<String>,
    pub waivers: Vec<&'a Waiver>,
    pub features: BTreeSet<Feature>,
    /// The GPU types on which some list runs it, and those of them on which no waiver stops that.
    pub listed_on: GpuSet,
    pub live_on: GpuSet,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Feature {
    pub kind: Kind,
    pub value: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Model,
    Quantization,
    Parallelism,
    MoeBackend,
    Speculation,
    Transceiver,
    Gpu,
}

impl Kind {
    pub fn name(self) -> &'static str {
        ["model", "quantization", "parallelism", "MoE backend", "speculation", "transceiver", "GPU"]
            [self as usize]
    }
}

impl<'a> Overview<'a> {
    pub fn new(plan: &'a Plan, sources: &'a Sources) -> Self {
        let mut runs = Runs::default();
        runs.add(plan, sources);
        let mut waivers: BTreeMap<&str, Vec<&Waiver>> = BTreeMap::new();
        plan.all_waivers().for_each(|waiver| waivers.entry(&waiver.name).or_default().push(waiver));
        let tests =
            plan.tests.iter().map(|test| Profile::new(plan, test, &runs, &waivers)).collect();
        Self { plan, sources, runs, tests }
    }

    /// For each feature, the tests that run it and are not waived.
    pub fn coverage(&self) -> BTreeMap<Feature, Vec<&'a str>> {
        let mut coverage: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for profile in self.tests.iter().filter(|profile| !profile.live_on.is_empty()) {
            for feature in profile.features_on(profile.live_on) {
                coverage.entry(feature).or_default().push(profile.test.name.as_str());
            }
        }
        coverage
    }

    /// For each list, the GPU-hours that it takes if every test runs to its timeout, waived or not.
    pub fn gpu_hours(&self) -> BTreeMap<&'a str, f64> {
        let mut minutes: BTreeMap<_, _> =
            self.plan.lists.iter().map(|list| (list.name.as_str(), 0.0)).collect();
        for test in &self.plan.tests {
            let each = test.gpu_count().unwrap_or(0) as f64
                * test.timeout_minutes().unwrap_or(DEFAULT_TIMEOUT_MINUTES) as f64;
            test.lists(self.plan).for_each(|(list, _)| {
                *minutes.entry(&list.name).or_default() += each * test.node_ids.len() as f64
            });
        }
        minutes
            .into_iter()
            .map(|(list, minutes)| (list, (minutes / 60.0 * 100.0).round() / 100.0))
            .collect()
    }
}

impl<'a> Profile<'a> {
    fn new(
        plan: &'a Plan,
        test: &'a Test,
        runs: &Runs,
        waivers: &BTreeMap<&str, Vec<&'a Waiver>>,
    ) -> Self {
        let waivers_of = |id: &str| waivers.get(id).into_iter().flatten().copied();
        let declared: Vec<&List> = test.lists(plan).map(|(list, _)| list).collect();
        let all_runs =
            test.node_ids.iter().flat_map(|id| runs.of(&id.text)).map(|run| run.list.as_str());
        let by_hand: BTreeSet<&str> = all_runs
            .filter(|file| !declared.iter().any(|list| list.file.ends_with(file)))
            .collect();
        // A list that names no GPU may run the test on any that it is meant for.
        let places =
            || declared.iter().copied().map(Some).chain((!by_hand.is_empty()).then_some(None));
        let runs_on = |place: Option<&List>, gpu: &Gpu| {
            place.and_then(List::gpu).map_or(test.gpus.contains(gpu), |only| only == gpu)
        };
        let stops = |waiver: &Waiver, place: Option<&List>, gpu: &Gpu| match (
            place.filter(|list| list.sm().is_some()),
            waiver.scope.as_deref(),
        ) {
            (Some(list), _) => waiver.covers(list),
            (None, Some(scope)) => {
                scope == gpu.name
                    || scope.starts_with("sm") && hardware::scope_sm(scope) == Some(gpu.sm)
            }
            (None, None) => true,
        };
        let is_live = |place, gpu| {
            test.node_ids
                .iter()
                .any(|id| !waivers_of(&id.text).any(|waiver| stops(waiver, place, gpu)))
        };
        Self {
            test,
            lists: declared
                .iter()
                .map(|list| list.name.as_str())
                .chain(by_hand.iter().copied())
                .map(Into::into)
                .collect(),
            waivers: test.node_ids.iter().flat_map(|id| waivers_of(&id.text)).collect(),
            features: features(plan, test),
            listed_on: GpuSet::such_that(|gpu| places().any(|place| runs_on(place, gpu))),
            live_on: GpuSet::such_that(|gpu| {
                places().any(|place| runs_on(place, gpu) && is_live(place, gpu))
            }),
        }
    }

    /// Its features, with these GPU types among them.
    pub fn features_on(&self, gpus: GpuSet) -> impl Iterator<Item = Feature> {
        self.features
            .iter()
            .cloned()
            .chain(gpus.names().map(|name| Feature { kind: Kind::Gpu, value: name.into() }))
    }

    pub fn model(&self) -> &'a str {
        self.test.model.as_ref().map_or("", |model| &model.name)
    }

    /// The platforms that it is waived on.
    pub fn waived_on(&self) -> BTreeSet<&'a str> {
        self.waivers.iter().map(|waiver| waiver.place()).collect()
    }

    pub fn to_json(&self) -> serde_json::Value {
        let test = self.test;
        let waivers = self.waivers.iter().map(
            |waiver| json!({ "platform": waiver.place(), "reason": waiver.reason.as_deref() }),
        );
        json!({
            "name": test.name.as_str(),
            "model": self.model(),
            "format": test.format.name(),
            "topology": test.topology(),
            "gpu_count": test.gpu_count(),
            "gpus": test.gpus.names().collect::<Vec<_>>(),
            "node_ids": test.node_ids.iter().map(|id| id.text.as_str()).collect::<Vec<_>>(),
            "file": test.file.as_str(),
            "lists": self.lists,
            "waivers": waivers.collect::<Vec<_>>(),
        })
    }
}

fn features(plan: &Plan, test: &Test) -> BTreeSet<Feature> {
    let mut features = BTreeSet::new();
    let mut add = |kind, value: Option<&str>| {
        features.extend(value.map(|value| Feature { kind, value: value.into() }))
    };
    // By path, so that renaming a model in the specs changes nothing.
    add(Kind::Model, test.model.as_ref().map(|model| model.path.as_str()));
    add(Kind::Quantization, test.model.as_ref().and_then(|model| Some(model.quant()?.value)));
    for worker in test.running() {
        let worker = test.effective(worker, plan.project.releases);
        for (name, size) in [
            ("TP", worker.tp),
            ("PP", worker.pp),
            ("CP", worker.cp),
            ("EP", worker.expert_groups()),
        ] {
            add(Kind::Parallelism, size.is_some_and(|size| size.value > 1).then_some(name));
        }
        add(
            Kind::Parallelism,
            worker.attention_dp.is_some_and(|dp| dp.value).then_some("attention DP"),
        );
        if let Moe::Named(backend) = Kernels::of(worker.settings, worker.releases).moe {
            add(Kind::MoeBackend, Some(backend.value));
        }
        add(Kind::Speculation, worker.speculation.map(|speculation| speculation.method.value));
        let transport = worker.settings.text("cache_transceiver_config.backend");
        add(
            Kind::Transceiver,
            transport
                .map(|backend| if backend.value == "DEFAULT" { "NIXL" } else { backend.value }),
        );
        add(Kind::Transceiver, transport.and(worker.runtime()).map(|runtime| runtime.value.name()));
    }
    features
}
