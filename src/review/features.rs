//! The features of the engine that a test exercises.

use std::collections::BTreeSet;

use crate::engine::support::{Kernels, Moe};
use crate::plan::Test;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Feature {
    pub kind: FeatureKind,
    pub value: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum FeatureKind {
    Model,
    Quantization,
    Parallelism,
    #[strum(serialize = "MoE backend")]
    MoeBackend,
    Speculation,
    Transceiver,
    #[strum(serialize = "GPU")]
    Gpu,
}

impl FeatureKind {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

pub fn features(test: &Test) -> BTreeSet<Feature> {
    let mut features = BTreeSet::new();
    let mut add = |kind, value: Option<&str>| {
        features.extend(value.map(|value| Feature { kind, value: value.into() }))
    };
    // By path, so that renaming a model in the specs changes nothing.
    add(FeatureKind::Model, test.model_path());
    test.launched_models().for_each(|model| add(FeatureKind::Model, Some(model.value)));
    add(
        FeatureKind::Quantization,
        test.launch
            .model
            .as_ref()
            .and_then(|model| model.facts.quant.get())
            .filter(|it| !it.contains(" or ")),
    );
    for worker in test.launch.running() {
        let (transceiver, worker) = (test.transceiver(worker), test.launch.effective(worker));
        for (name, size) in [
            ("TP", worker.tp),
            ("PP", worker.pp),
            ("CP", worker.cp),
            ("EP", worker.expert_groups()),
        ] {
            add(FeatureKind::Parallelism, size.is_some_and(|size| size.value > 1).then_some(name));
        }
        add(
            FeatureKind::Parallelism,
            worker.attention_dp.is_some_and(|dp| dp.value).then_some("attention DP"),
        );
        if let Moe::Named(backend) = Kernels::of(worker.settings, worker.releases).moe {
            add(FeatureKind::MoeBackend, Some(backend.value));
        }
        add(
            FeatureKind::Speculation,
            worker.speculation.map(|speculation| speculation.method.value),
        );
        add(FeatureKind::Transceiver, transceiver.map(|backend| backend.value));
        add(
            FeatureKind::Transceiver,
            transceiver.and(worker.runtime()).map(|runtime| runtime.value.name()),
        );
    }
    features
}
