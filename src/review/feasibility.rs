//! Whether a model can have a feature at all. Only then is the lack of a test a hole in coverage.

use super::features::{Feature, FeatureKind};
use super::overview::TestSummary;
use crate::engine::hardware::GpuTypes;
use crate::engine::support::{Kernels, Quant};
use crate::engine::{Releases, Settings};
use crate::plan::Model;
use crate::value::{Map, Node};

/// What the tests of one model say about it.
pub struct Abilities<'a> {
    is_moe: Option<bool>,
    has_mtp: Option<bool>,
    /// Whether the specs declare a model that drafts for it.
    has_draft: bool,
    /// The formats that its weights may have; none if that is unknown.
    quants: Vec<&'static Quant>,
    /// Whether those are only what its name suggests.
    is_guess: bool,
    gpu_types: &'a GpuTypes,
}

impl<'a> Abilities<'a> {
    pub fn of(name: &str, tests: &[&TestSummary<'a>]) -> Self {
        let models = || tests.iter().filter_map(|it| it.test.launch.model.as_deref());
        let shows_experts = tests.iter().flat_map(|it| &it.features).any(needs_experts);
        let stated = models().map(|model| &model.quants).find(|quants| !quants.is_empty());
        Self {
            is_moe: models().find_map(Model::is_moe).or(shows_experts.then_some(true)),
            has_mtp: models()
                .find_map(|model| model.facts.mtp_layers.get())
                .map(|layers| layers > 0),
            has_draft: tests.first().is_some_and(|it| has_draft(it)),
            quants: stated.cloned().unwrap_or_else(|| Quant::suggested_by(name)),
            is_guess: stated.is_none(),
            gpu_types: tests.first().map_or(GpuTypes::BUILT_IN, |it| it.test.gpu_types()),
        }
    }

    /// `None` if a fact that decides it is unknown.
    pub fn allow(&self, feature: &Feature) -> Option<bool> {
        let value = feature.value.as_str();
        match feature.kind {
            _ if needs_experts(feature) && self.is_moe != Some(true) => self.is_moe,
            FeatureKind::MoeBackend => self.weights(|quant| {
                self.gpu_types.charted().iter().any(|gpu| quant.backend_runs_on(value, gpu.sm))
            }),
            FeatureKind::Speculation if value == "MTP" => self.has_mtp,
            FeatureKind::Speculation if !matches!(value, "NGram" | "SA") => {
                self.has_draft.then_some(true)
            }
            FeatureKind::Gpu => {
                self.loads_on(self.gpu_types.named(value).filter(|it| it.is_charted())?.sm)
            }
            _ => Some(true),
        }
    }

    fn loads_on(&self, sm: u32) -> Option<bool> {
        let kernels = Kernels::of(Settings::of(Map::EMPTY), Releases::default());
        let loads = self.weights(|quant| quant.runs_on(sm, self.is_moe == Some(true), &kernels))?;
        let may_load = |quant: &&Quant| quant.may_run_on(sm, self.is_moe != Some(true), &kernels);
        (loads || !self.quants.iter().any(may_load)).then_some(loads)
    }

    /// Whether its weights pass, if all the formats that they may have agree.
    /// A guess proves nothing impossible.
    fn weights(&self, passes: impl Fn(&Quant) -> bool) -> Option<bool> {
        let mut verdicts = self.quants.iter().map(|quant| passes(quant));
        let first = verdicts.next()?;
        (verdicts.all(|verdict| verdict == first) && (first || !self.is_guess)).then_some(first)
    }
}

fn has_draft(summary: &TestSummary) -> bool {
    let drafters = summary.test.project().into_iter().flat_map(|it| it.drafters.values());
    drafters
        .flatten()
        .flat_map(Node::one_or_many)
        .any(|target| target.value.as_str() == Some(summary.model_path()))
}

fn needs_experts(feature: &Feature) -> bool {
    feature.kind == FeatureKind::MoeBackend
        || feature.kind == FeatureKind::Parallelism && feature.value == "EP"
}
