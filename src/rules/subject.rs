//! A test as the rules see it, with what several of them need worked out once.

use super::Options;
use crate::engine::faults::{self, Fault, Sound};
use crate::engine::graphs::Graphs;
use crate::engine::hardware::Gpu;
use crate::engine::options::{SERVER, Table};
use crate::engine::{Effective, Releases, Setting};
use crate::formats;
use crate::plan::{Model, Plan, Role, Test, Worker};
use crate::value::Map;

pub struct Subject<'a> {
    pub plan: &'a Plan,
    pub options: &'a Options,
    pub test: &'a Test,
    pub model: Option<&'a Model>,
    pub releases: Releases,
    /// The roles that have instances.
    pub units: Vec<Unit<'a>>,
    /// What the option tables find, by role; `None` for the rest of the file.
    pub faults: Vec<(Option<Role>, Fault<'a>)>,
    /// The GPUs of the test: its `gpus`, those of its lists, and `--gpu`.
    pub gpus: Vec<Setting<'a, &'static Gpu>>,
}

/// One running role.
pub struct Unit<'a> {
    pub role: Role,
    pub worker: &'a Worker,
    effective: Effective<'a>,
    pub graphs: Option<Graphs<'a>>,
}

impl<'a> std::ops::Deref for Unit<'a> {
    type Target = Effective<'a>;

    fn deref(&self) -> &Effective<'a> {
        &self.effective
    }
}

impl<'a> Subject<'a> {
    pub fn new(
        plan: &'a Plan,
        options: &'a Options,
        test: &'a Test,
        sound: &mut Sound<'a>,
    ) -> Self {
        let releases = plan.project.releases;
        // AutoDeploy has an argument class of its own, about which the tables know nothing.
        let is_covered =
            |worker: &&Worker| test.settings_of(worker).is("backend", "_autodeploy").is_none();
        let units = test.running().filter(is_covered).map(|worker| {
            let effective = test.effective(worker, releases);
            Unit { role: worker.role, worker, effective, graphs: Graphs::of(&effective) }
        });
        let written = test.keys.get("gpus").into_iter().flat_map(|gpus| gpus.one_or_many());
        let named = written.chain(test.lists(plan).filter_map(|(list, _)| list.keys.get("gpu")));
        let gpus = named.filter_map(|node| {
            Some(Setting { value: Gpu::named(node.value.as_str()?)?, node: Some(node) })
        });
        let mut subject = Self {
            plan,
            options,
            test,
            model: test.model.as_deref(),
            releases,
            units: units.collect(),
            faults: Vec::new(),
            gpus: gpus.chain(options.gpu.map(Setting::default)).collect(),
        };
        subject.find_faults(sound);
        subject
    }

    fn find_faults(&mut self, sound: &mut Sound<'a>) {
        let (test, options) = (self.test, self.test.format.role_options());
        // Of options that no longer stand, only the unknown ones matter.
        let mut walk = |role: Option<Role>, table: &'a Table, map: &'a Map, is_discarded: bool| {
            let mut found = Vec::new();
            faults::find(table, map, self.releases, Some(sound), &mut found);
            let matters =
                |fault: &Fault| !is_discarded || matches!(fault, Fault::UnknownKey { .. });
            self.faults.extend(found.into_iter().filter(matters).map(|fault| (role, fault)));
        };
        match &test.cluster {
            Some(cluster) => walk(None, cluster.sections, &cluster.document, false),
            None if self.units.is_empty() && test.running().next().is_some() => {}
            None if self.plan.is_hand_written => {
                walk(None, formats::layout(test.format).sections(), &test.server, false)
            }
            None => walk(None, &SERVER, &test.server, false),
        }
        for unit in &self.units {
            walk(Some(unit.role), options, &unit.worker.options, false);
        }
        for (role, map) in &test.discarded {
            walk(*role, if role.is_some() { options } else { &SERVER }, map, true);
        }
        for placeholder in test.cluster.iter().flat_map(|cluster| &cluster.placeholders) {
            self.faults.retain(|(_, fault)| match fault {
                Fault::WrongType { node, .. } | Fault::UnknownValue { node, .. } => {
                    node.value.as_str().is_none_or(|text| !text.contains(placeholder))
                }
                _ => true,
            });
        }
        if let Some(schema) = &self.options.engine_schema {
            self.faults.retain(|(_, fault)| !schema.decides(fault));
        }
    }

    pub fn unit(&self, role: Role) -> Option<&Unit<'a>> {
        self.units.iter().find(|unit| unit.role == role)
    }

    /// The two roles, if both run and KV cache moves from one to the other.
    pub fn transfer(&self) -> Option<(&Unit<'a>, &Unit<'a>)> {
        let is_generation_only =
            self.test.cluster.as_ref().is_some_and(|cluster| cluster.is_generation_only)
                || self.variable(self.unit(Role::Generation)?, "TRTLLM_DISAGG_BENCHMARK_GEN_ONLY")
                    == Some("1");
        self.unit(Role::Context).zip(self.unit(Role::Generation)).filter(|_| !is_generation_only)
    }

    /// An environment variable of a worker, where the test sets it.
    pub fn variable(&self, unit: &Unit<'a>, name: &str) -> Option<&'a str> {
        let overrides = unit.settings.node("env_overrides").and_then(|node| node.value.as_map());
        let maps = [
            overrides,
            Some(unit.worker.env()),
            Some(self.test.keys.section("env")),
            self.model.map(|model| model.facts.section("env")),
        ];
        maps.into_iter().flatten().find_map(|map| map.get(name))?.value.as_str()
    }

    /// The transceiver's backend, with `DEFAULT` resolved as the engine does.
    pub fn transport(&self, unit: &Unit<'a>) -> Option<Setting<'a, &'a str>> {
        const TRANSPORTS: [&str; 4] = ["NIXL", "UCX", "MOONCAKE", "MPI"];
        let backend = unit.settings.text("cache_transceiver_config.backend")?;
        if backend.value != "DEFAULT" {
            return TRANSPORTS.contains(&backend.value).then_some(backend);
        }
        let is_chosen = |name: &&str| {
            self.variable(unit, &["TRTLLM_USE_", name, "_KVCACHE"].concat()) == Some("1")
        };
        Some(backend.with(TRANSPORTS.into_iter().find(is_chosen).unwrap_or("NIXL")))
    }

    /// Tokens in a cache block, if that is the same on every GPU of the test; else the largest.
    pub fn block(&self, unit: &Unit<'a>) -> Option<Setting<'a, i64>> {
        let is_mla = self.model.and_then(Model::is_mla) == Some(true);
        let only_hopper = || self.test.gpus.iter().all(|gpu| gpu.sm == 90);
        unit.block(is_mla && (self.gpus.iter().any(|gpu| gpu.value.sm == 90) || only_hopper()))
    }

    /// A count of the workload, such as `input_tokens`.
    pub fn workload(&self, key: &str) -> Option<Setting<'a, i64>> {
        crate::engine::Settings::of(self.test.keys.section("workload")).count(key)
    }

    /// A count about the model, unless the worker's `model_kwargs` may override it.
    pub fn fact(&self, unit: &Unit, key: &str) -> Option<Setting<'a, i64>> {
        self.model?.settings().count(key).filter(|_| unit.settings.lacks("model_kwargs"))
    }

    /// Whether an unknown name may simply be newer than tcc's tables.
    pub fn may_be_newer(&self) -> bool {
        self.plan.is_hand_written && self.releases.0.is_none()
    }
}
