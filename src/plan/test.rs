//! One test: a config, and how pytest and CI come to run it.

use std::sync::{Arc, LazyLock};

use super::{List, LoopValues, Model, Plan};
use crate::engine::hardware::{Gpu, GpuSet, NamedMark};
use crate::engine::options::{self, Table};
use crate::engine::support::{self, Kernels, Moe};
use crate::engine::{Effective, Releases, Setting, Settings};
use crate::source::Span;
use crate::value::{Declared, Key, Map, Node, Origin, Patch, Text, Value};

#[derive(Debug)]
pub struct Test {
    pub name: Text,
    /// Its name in a spec, or the top of its file.
    pub span: Span,
    pub loop_values: Option<LoopValues>,
    /// False if an error cost it statements, so that what it lacks proves nothing.
    pub is_whole: bool,
    pub format: Format,
    pub model: Option<Arc<Model>>,
    pub suite: Option<usize>,
    /// The final values of the keys in `keys/test.yaml`.
    pub keys: Map,
    /// What the workers inherit.
    pub server: Arc<Map>,
    pub workers: Vec<Worker>,
    pub extra: Patch,
    /// For multi-node formats, the whole file and what it says about resources.
    pub cluster: Option<Box<Cluster>>,
    /// The GPU types that it is meant for: as written, or else all that can run it.
    pub gpus: GpuSet,
    pub node_ids: Vec<NodeId>,
    /// The config's path under the configs folder.
    pub file: Text,
    pub allows: Vec<Allow>,
    /// Options that were overwritten or unset, without their values. A misspelt one is still a slip.
    pub discarded: Vec<(Option<Role>, Map)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Context,
    Generation,
    Aggregated,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Format {
    #[default]
    Disagg,
    PerfSanity,
    SrtSlurm,
}

#[derive(Debug)]
pub struct Worker {
    pub role: Role,
    /// Engine options, and `num_instances`.
    pub options: Arc<Map>,
    pub env: Option<Arc<Map>>,
    /// Where to point when something is missing from the role.
    pub span: Span,
    /// False for a role that the file leaves out, which starts one default worker all the same.
    pub is_written: bool,
}

#[derive(Clone, Debug)]
pub struct NodeId {
    pub text: Text,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Allow {
    pub rule: Text,
    pub role: Option<Role>,
    pub span: Span,
}

/// A multi-node file, whether hand-written or derived.
#[derive(Debug)]
pub struct Cluster {
    pub document: Map,
    /// The sections besides worker options, which `sections` describes.
    pub sections: &'static Table,
    pub contradictions: Vec<Contradiction>,
    /// Nodes in all, as the launcher counts them.
    pub nodes: Option<i64>,
    /// Texts such as `{tp}`, which the launcher replaces with values of any type.
    pub placeholders: Vec<String>,
    /// Whether the launcher leaves the context workers out.
    pub is_generation_only: bool,
}

/// Something that a multi-node file states, and that its roles do not bear out.
#[derive(Debug)]
pub struct Contradiction {
    pub role: Option<Role>,
    /// False for what is only wasteful.
    pub breaks_the_run: bool,
    pub stated: Origin,
    pub message: String,
    pub against: Vec<(Origin, String)>,
    pub cure: String,
}

/// A pytest mark.
#[derive(Clone, Debug)]
pub struct Mark {
    pub name: Text,
    pub argument: Option<Value>,
    pub named: Option<&'static NamedMark>,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Context, Self::Generation, Self::Aggregated];

    pub fn name(self) -> &'static str {
        ["context", "generation", "aggregated"][self as usize]
    }

    pub fn key(self) -> Key {
        static KEYS: LazyLock<[Key; 3]> =
            LazyLock::new(|| Role::ALL.map(|role| role.name().into()));
        KEYS[self as usize]
    }

    /// As in file names.
    pub fn abbreviation(self) -> &'static str {
        ["ctx", "gen", "agg"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|role| role.name() == name)
    }

    pub fn prefills(self) -> bool {
        self != Self::Generation
    }

    pub fn decodes(self) -> bool {
        self != Self::Context
    }

    /// `ctxtp2pp2`: this role's part of a topology, from its tp, pp, cp and ep.
    pub fn topology(self, [tp, pp, cp, ep]: [i64; 4]) -> String {
        let others = [("pp", pp), ("cp", cp), ("ep", ep)].into_iter().filter(|&(_, size)| size > 1);
        let others: String = others.map(|(name, size)| format!("{name}{size}")).collect();
        format!("{}tp{tp}{others}", self.abbreviation())
    }
}

impl Format {
    pub const ALL: [Self; 3] = [Self::Disagg, Self::PerfSanity, Self::SrtSlurm];

    pub fn name(self) -> &'static str {
        ["disagg", "perf-sanity", "srt-slurm"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.name() == name)
    }

    pub fn is_multi_node(self) -> bool {
        self != Self::Disagg
    }

    pub fn can_aggregate(self) -> bool {
        self == Self::SrtSlurm
    }

    /// Whether its variables are one string, so that their order is part of the data.
    pub fn shows_order_of_env(self) -> bool {
        self == Self::PerfSanity
    }

    /// The keys that a role may hold.
    pub fn role_options(self) -> &'static Table {
        if self.is_multi_node() { &options::MULTI_NODE_ROLE } else { &options::ROLE }
    }
}

impl Worker {
    pub fn instances(&self) -> Option<Setting<'_, i64>> {
        let settings = Settings::of(&self.options);
        let written = || settings.int("num_instances").filter(|count| count.value >= 0);
        if settings.lacks("num_instances") { Some(Setting::default(1)) } else { written() }
    }

    pub fn is_running(&self) -> bool {
        self.instances().is_none_or(|count| count.value > 0)
    }

    pub fn env(&self) -> &Map {
        self.env.as_deref().unwrap_or(Map::EMPTY)
    }
}

impl Test {
    /// A test with nothing in it, for a reader to fill.
    pub fn new(name: Text, span: Span, format: Format) -> Self {
        Self {
            file: name.clone(),
            name,
            span,
            loop_values: None,
            is_whole: true,
            format,
            model: None,
            suite: None,
            keys: Map::default(),
            server: Arc::default(),
            workers: Vec::new(),
            extra: Patch::default(),
            cluster: None,
            gpus: GpuSet::default(),
            node_ids: Vec::new(),
            allows: Vec::new(),
            discarded: Vec::new(),
        }
    }

    pub fn settings(&self) -> Settings<'_> {
        Settings::of(&self.keys)
    }

    pub fn settings_of<'a>(&'a self, worker: &'a Worker) -> Settings<'a> {
        Settings { own: &worker.options, inherited: &self.server }
    }

    pub fn running(&self) -> impl Iterator<Item = &Worker> + Clone {
        self.workers.iter().filter(|worker| worker.is_running())
    }

    pub fn worker(&self, role: Role) -> Option<&Worker> {
        self.workers.iter().find(|worker| worker.role == role)
    }

    /// GPUs of one instance of `worker`.
    pub fn gpus_each(&self, worker: &Worker) -> Option<i64> {
        let settings = self.settings_of(worker);
        let sizes = ["tensor_parallel_size", "pipeline_parallel_size", "context_parallel_size"];
        sizes.into_iter().try_fold(1_i64, |gpus, size| {
            Some(gpus.saturating_mul(settings.count_or(size, 1)?.value))
        })
    }

    /// GPUs that the workers use together.
    pub fn gpus_used(&self) -> Option<i64> {
        self.running().try_fold(0_i64, |sum, worker| {
            Some(
                sum.saturating_add(
                    worker.instances()?.value.saturating_mul(self.gpus_each(worker)?),
                ),
            )
        })
    }

    /// GPUs that the test asks for.
    pub fn gpu_count(&self) -> Option<i64> {
        self.settings().count("gpu_count").map(|count| count.value).or_else(|| self.gpus_used())
    }

    pub fn timeout_minutes(&self) -> Option<i64> {
        self.settings().count("timeout_minutes").map(|minutes| minutes.value)
    }

    pub fn topology(&self) -> String {
        let parts = self.workers.iter().map(|worker| {
            let settings = self.settings_of(worker);
            let sizes = [
                "tensor_parallel_size",
                "pipeline_parallel_size",
                "context_parallel_size",
                "moe_expert_parallel_size",
            ];
            worker
                .role
                .topology(sizes.map(|size| settings.count(size).map_or(1, |size| size.value)))
        });
        crate::words::joined(parts, "_")
    }

    /// The lists that run it, each with the item that names it.
    pub fn lists<'a>(
        &'a self,
        plan: &'a Plan,
    ) -> impl Iterator<Item = (&'a List, &'a Node)> + Clone {
        let items =
            self.keys.get("lists").and_then(|node| node.value.as_list()).unwrap_or_default();
        items.iter().filter_map(|item| match &item.value {
            Value::Declared(declared) => match **declared {
                Declared::List { index, .. } => Some((plan.lists.get(index)?, item)),
                Declared::Model { .. } => None,
            },
            _ => None,
        })
    }

    /// The model's variables, then the test's.
    pub fn env(&self) -> Map {
        let of_model = self.model.iter().flat_map(|model| model.facts.section("env").iter());
        of_model.chain(self.keys.section("env").iter()).cloned().collect()
    }

    /// The draft checkpoint that a worker names.
    pub fn draft_model<'a>(&'a self, worker: &'a Worker) -> Option<Setting<'a, &'a str>> {
        let settings = self.settings_of(worker);
        settings.node("speculative_config")?;
        settings
            .text("speculative_config.speculative_model")
            .or_else(|| settings.text("speculative_config.speculative_model_dir"))
    }

    /// Sets [`Self::gpus`] from what is written, or else from what can run the test.
    pub fn derive_gpus(&mut self, releases: Releases) {
        if let Some(written) = self.keys.get("gpus") {
            let named = |item: &Node| Gpu::named(item.value.as_str()?);
            let named: Vec<_> = written.one_or_many().iter().filter_map(named).collect();
            self.gpus = GpuSet::such_that(|gpu| named.contains(&gpu));
            return;
        }
        let able = self.gpus_able(releases, true);
        // Where no GPU fits the backend a rule says so; the format still narrows the marks.
        self.gpus = if able.is_empty() { self.gpus_able(releases, false) } else { able };
    }

    /// The GPU types that run its weights and KV cache and, with `backend`, its MoE backend.
    pub fn gpus_able(&self, releases: Releases, backend: bool) -> GpuSet {
        let quants = self.model.as_ref().map_or(&[][..], |model| &model.quants);
        let is_moe = self.model.as_ref().and_then(|model| model.is_moe());
        self.running().fold(GpuSet::all(), |able, worker| {
            let settings = self.settings_of(worker);
            let cache = self.kv_type(settings);
            let kernels = (!quants.is_empty()).then(|| Kernels::of(settings, releases));
            able.keeping(|sm| {
                let weights_run = |kernels: &Kernels| {
                    let needs_backend =
                        backend && is_moe.unwrap_or(matches!(kernels.moe, Moe::Named(_)));
                    quants.iter().any(|quant| {
                        quant.runs_on(sm, is_moe == Some(true), kernels)
                            && (!needs_backend || quant.moe_runs_on(sm, kernels))
                    })
                };
                cache.is_none_or(|cache| support::kv_cache_runs_on(cache.value, sm))
                    && kernels.as_ref().is_none_or(weights_run)
            })
        })
    }

    /// The KV cache type of a worker, with `auto` resolved against the checkpoint if that is known.
    pub fn kv_type<'a>(&'a self, worker: Settings<'a>) -> Option<Setting<'a, &'a str>> {
        let written = worker.text_or("kv_cache_config.dtype", "auto")?;
        if written.value.eq_ignore_ascii_case("auto") {
            self.model.as_ref()?.settings().text("kv_quant")
        } else {
            Some(written)
        }
    }

    /// The derived marks, then the written ones.
    pub fn marks(&self, releases: Releases) -> Vec<Mark> {
        let plain = |name: &str, number: i64| Mark {
            name: name.into(),
            argument: Some(number.into()),
            named: None,
        };
        let mut marks = Vec::new();
        marks.extend(self.gpu_count().map(|count| plain("skip_less_device", count)));
        let architecture = NamedMark::narrowest(self.gpus, releases);
        marks.extend(architecture.map(|mark| Mark {
            name: mark.name.as_str().into(),
            argument: None,
            named: Some(mark),
        }));
        marks.extend(
            self.timeout_minutes()
                .filter(|_| self.suite.is_some())
                .map(|minutes| plain("timeout", minutes * 60)),
        );
        for (name, node) in self.keys.section("marks").iter() {
            let name = name.as_str();
            if node.value.as_bool() != Some(false) && marks.iter().all(|mark| mark.name != name) {
                let argument = node.value.as_bool().is_none().then(|| node.value.clone());
                marks.push(Mark { name: name.into(), argument, named: NamedMark::named(name) });
            }
        }
        marks
    }

    /// The mark that skips the test on GPUs of this SM version.
    pub fn mark_excluding(&self, sm: u32, releases: Releases) -> Option<Mark> {
        self.marks(releases)
            .into_iter()
            .find(|mark| mark.named.is_some_and(|named| !named.admits(sm)))
    }

    pub fn effective<'a>(&'a self, worker: &'a Worker, releases: Releases) -> Effective<'a> {
        Effective::new(self.settings_of(worker), releases)
    }
}

impl std::fmt::Display for Mark {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.argument {
            Some(argument) => write!(out, "{}({argument})", self.name),
            None => out.write_str(&self.name),
        }
    }
}
