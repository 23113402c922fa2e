//! A TensorRT-LLM recipe for `srtctl`, of NVIDIA/srt-slurm. Small workers share a node.

use std::sync::LazyLock;

use super::Layout;
use super::cluster::{self, Section, Stated};
use crate::diagnostic::Findings;
use crate::engine::options::{Table, Type};
use crate::engine::{Setting, Settings};
use crate::plan::{Cluster, Contradiction, Role, Test, Worker};
use crate::value::{Key, Map, Node};
use crate::words::{count, is_identifier};

pub struct SrtSlurm;

static SECTIONS: LazyLock<Table> =
    LazyLock::new(|| Table::read(include_str!("data/srt_slurm.yaml")).open());

/// What `srtctl` assumes when a recipe does not say.
const DEFAULT_GPUS_PER_NODE: i64 = 4;

/// A role's name under `backend`, and in the keys of `resources`.
fn names(role: Role) -> (&'static str, &'static str) {
    [("prefill", "prefill"), ("decode", "decode"), ("aggregated", "agg")][role as usize]
}

impl Layout for SrtSlurm {
    fn recognises(&self, document: &Map) -> bool {
        // With `base` or an override, these sections are not the whole recipe.
        let is_family = document
            .iter()
            .any(|(key, _)| key.as_str() == "base" || key.as_str().contains("override_"));
        Settings::of(document).is("backend.type", "trtllm").is_some() && !is_family
    }

    fn read(&self, document: &Map, test: &mut Test) {
        Stated {
            model_path: document.at("model.path"),
            precision: document.at("model.precision"),
            gpus: document.at("resources.gpu_type"),
            input_tokens: document.at("benchmark.isl"),
            output_tokens: document.at("benchmark.osl"),
            concurrency: document.at("benchmark.concurrencies"),
            ..Stated::default()
        }
        .fill(test);
        let settings = Settings::of(document);
        let is_disaggregated =
            !settings.lacks("resources.prefill_nodes") || !settings.lacks("resources.decode_nodes");
        let has_aggregated = !settings.lacks("backend.trtllm_config.aggregated")
            || !settings.lacks("resources.agg_workers");
        let roles =
            if has_aggregated && !is_disaggregated { &Role::ALL[2..] } else { &Role::ALL[..2] };
        for &role in roles {
            let (section, prefix) = names(role);
            let is_variable = |(name, node): &(Key, Node)| {
                is_identifier(name.as_str())
                    && node.value.as_str().is_some_and(|text| !text.contains('\0'))
            };
            let env = document
                .section(&format!("backend.{section}_environment"))
                .iter()
                .filter(|entry| is_variable(entry));
            let options = document.section("backend.trtllm_config").get(section);
            cluster::read_worker(
                test,
                role,
                options,
                document.at(&format!("resources.{prefix}_workers")),
                Some(env.cloned().collect()),
            );
        }
    }

    fn write(&self, test: &Test, findings: &mut Findings) -> Map {
        let section = || Section::new(test);
        let model = section()
            .derived("path", test.model.as_ref().map(|model| model.path.as_str()))
            .node("precision", cluster::precision(test));
        let per_node = cluster::gpus_per_node(test, "resources", findings);
        let is_spread = cluster::in_extra(test, "resources", "spread_workers")
            .is_some_and(|node| node.value.as_bool() == Some(true));
        let gpu = cluster::named_gpus(test)
            .next()
            .map(|(gpu, origin)| Node::new(gpu.name.to_lowercase(), origin.clone()));
        let mut resources = section().node("gpu_type", gpu).derived("gpus_per_node", per_node);
        let mut backend = section().derived("type", Some("trtllm"));
        let mut options = section();
        for worker in &test.workers {
            let (name, prefix) = names(worker.role);
            let nodes =
                per_node.and_then(|per_node| Packing { per_node, is_spread }.nodes(test, [worker]));
            resources = resources
                .derived(&format!("{prefix}_nodes"), nodes)
                .node(&format!("{prefix}_workers"), cluster::instances(worker))
                .derived(&format!("gpus_per_{prefix}"), test.gpus_each(worker));
            let env: Map = test.env().iter().chain(worker.env().iter()).cloned().collect();
            backend = backend.section(&format!("{name}_environment"), env);
            options =
                options.derived(name, worker.is_written.then(|| cluster::engine_options(worker)));
        }
        let benchmark = section()
            .node("isl", test.keys.at("workload.input_tokens").cloned())
            .node("osl", test.keys.at("workload.output_tokens").cloned())
            .node("concurrencies", cluster::concurrencies(test, "x"));
        section()
            .derived("name", Some(test.name.as_str()))
            .section("model", model)
            .section("resources", resources)
            .section("backend", backend.section("trtllm_config", options))
            .section("benchmark", benchmark)
            .into()
    }

    fn sections(&self) -> &'static Table {
        &SECTIONS
    }

    fn role_path(&self, role: Role) -> Option<&'static str> {
        Some(
            [
                "backend.trtllm_config.prefill",
                "backend.trtllm_config.decode",
                "backend.trtllm_config.aggregated",
            ][role as usize],
        )
    }

    fn account(&self, cluster: &mut Cluster, test: &Test) {
        let swept = cluster.document.section("sweep").iter();
        cluster.placeholders = swept.map(|(name, _)| format!("{{{name}}}")).collect();
        let resources = Settings::of(cluster.document.section("resources"));
        // A count that is no number is not absent, and leaves the others in doubt.
        let is_unreadable = |(key, node): &(Key, Node)| {
            let option = SECTIONS.at(["resources", key.as_str()]);
            option.is_some_and(|option| {
                option.facts.types.has(Type::Int) && !option.facts.types.admit(&node.value)
            })
        };
        if resources.own.iter().any(is_unreadable) {
            return;
        }
        let nodes = test
            .workers
            .iter()
            .map(|worker| stated(resources, worker.role, "{}_nodes").map(|nodes| nodes.value));
        cluster.nodes = nodes.flatten().reduce(|a, b| a + b);
        let Some(per_node) = resources.count_or("gpus_per_node", DEFAULT_GPUS_PER_NODE) else {
            return;
        };
        let packing = Packing {
            per_node: per_node.value,
            is_spread: resources.enabled("spread_workers").is_some(),
        };
        // srtctl puts generation workers beside context workers when nodes would run short.
        let has_enough = cluster
            .nodes
            .zip(packing.nodes(test, test.running()))
            .is_none_or(|(given, needed)| given >= needed);
        for worker in test.running().filter(|worker| worker.is_written) {
            let account = Account { resources, per_node, packing, test, worker };
            cluster
                .contradictions
                .extend(account.wrong_gpus().or_else(|| account.wrong_nodes(has_enough)));
        }
    }
}

/// The number under the key of `resources` that `pattern` gives for `role`.
fn stated<'a>(resources: Settings<'a>, role: Role, pattern: &str) -> Option<Setting<'a, i64>> {
    resources.int(&pattern.replace("{}", names(role).1)).filter(|number| number.value >= 0)
}

/// How `srtctl` places workers on nodes.
#[derive(Clone, Copy)]
struct Packing {
    per_node: i64,
    is_spread: bool,
}

impl Packing {
    /// The fewest nodes that hold these roles, filled in order.
    fn nodes<'a>(self, test: &Test, workers: impl IntoIterator<Item = &'a Worker>) -> Option<i64> {
        let (mut nodes, mut free) = (0_i64, 0);
        for worker in workers {
            let (gpus, mut left) = (test.gpus_each(worker)?, worker.instances()?.value);
            if gpus >= self.per_node || self.is_spread {
                nodes = nodes.saturating_add(left.saturating_mul((gpus - 1) / self.per_node + 1));
                continue;
            }
            left -= left.min(free / gpus);
            let fit = self.per_node / gpus;
            if left > 0 {
                nodes = nodes.saturating_add((left - 1) / fit + 1);
                free = self.per_node - ((left - 1) % fit + 1) * gpus;
            }
        }
        Some(nodes)
    }
}

/// One role's resources, as stated and as needed.
struct Account<'a> {
    resources: Settings<'a>,
    per_node: Setting<'a, i64>,
    packing: Packing,
    test: &'a Test,
    worker: &'a Worker,
}

impl<'a> Account<'a> {
    /// The GPUs that `srtctl` gives one worker of `role`, and the line that decides it.
    fn gpus_given(&self, role: Role) -> Option<Setting<'a, i64>> {
        let [explicit, nodes, workers] =
            ["gpus_per_{}", "{}_nodes", "{}_workers"].map(|key| stated(self.resources, role, key));
        match (explicit, nodes, workers.filter(|workers| workers.value > 0)?) {
            (Some(gpus), ..) => Some(gpus),
            (None, Some(nodes), workers) if nodes.value > 0 => {
                Some(nodes.with(nodes.value * self.per_node.value / workers.value))
            }
            (None, Some(_), _) if role == Role::Generation => self.gpus_given(Role::Context),
            (None, _, workers) => Some(workers.with(self.per_node.value)),
        }
    }

    fn wrong_gpus(&self) -> Option<Contradiction> {
        let (given, needed) =
            (self.gpus_given(self.worker.role)?, self.test.gpus_each(self.worker)?);
        let prefix = names(self.worker.role).1;
        let message = format!(
            "each {prefix} worker gets {}, but its parallel sizes need {needed}",
            count(given.value, "GPU")
        );
        let nodes = self.packing.nodes(self.test, [self.worker])?;
        let cure = format!(
            "set gpus_per_{prefix} to {needed} and {prefix}_nodes to {nodes}, or change the parallel sizes"
        );
        (given.value != needed).then(|| self.contradiction(given, true, message, cure))?
    }

    fn wrong_nodes(&self, has_enough_in_all: bool) -> Option<Contradiction> {
        let (given, needed) = (
            stated(self.resources, self.worker.role, "{}_nodes")?,
            self.packing.nodes(self.test, [self.worker])?,
        );
        let prefix = names(self.worker.role).1;
        let shares = stated(self.resources, Role::Generation, "{}_nodes")
            .is_some_and(|nodes| nodes.value == 0);
        let is_short = !has_enough_in_all && (given.value < needed || shares && given.value == 0);
        let is_wasteful = given.value > needed && !shares;
        let message = format!(
            "{prefix}_nodes is {}, but the workers fill {}",
            given.value,
            count(needed, "node")
        );
        (is_short || is_wasteful)
            .then(|| self.contradiction(given, is_short, message, format!("set it to {needed}")))?
    }

    fn contradiction(
        &self,
        stated: Setting<i64>,
        breaks_the_run: bool,
        message: String,
        cure: String,
    ) -> Option<Contradiction> {
        let mut against = cluster::parallel_sizes(self.worker);
        let workers = self.worker.instances()?;
        against.extend(
            workers.origin().map(|origin| (origin.clone(), count(workers.value, "worker"))),
        );
        against.extend(self.per_node.origin().map(|origin| {
            (origin.clone(), format!("{} a node", count(self.per_node.value, "GPU")))
        }));
        Some(Contradiction {
            role: Some(self.worker.role),
            breaks_the_run,
            stated: stated.origin()?.clone(),
            message,
            against,
            cure,
        })
    }
}
