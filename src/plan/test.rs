//! One test: a config, and how pytest and CI come to run it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::field::{Kind, ListName};
use super::format::{Format, LauncherFile};
use super::keys::{TestKeys, Workload};
use super::lists::List;
use super::project::{Model, Project, Suite};
use super::python::Binding;
use super::role::{Peer, Role, Worker};
use crate::engine::hardware::GpuSet;
use crate::engine::{Effective, Engine, Setting, Settings};
use crate::text::Span;
use crate::value::{Key, Map, Node, Patch, Text, Value};
use crate::words::joined;

#[derive(Debug)]
pub struct Test {
    pub name: Text,
    /// Its name in a spec, or its place in its file.
    pub span: Span,
    pub origin: TestOrigin,
    pub engine: Engine,
    /// False if an error cost it statements, so that what it lacks proves nothing.
    pub is_whole: bool,
    pub format: &'static Format,
    pub model: Option<Arc<Model>>,
    pub keys: TestKeys,
    pub workload: Workload,
    /// Further loads that a hand-written file puts on the same workers.
    pub more_workloads: Vec<Workload>,
    /// What the workers inherit.
    pub server: Arc<Map>,
    pub workers: Vec<Worker>,
    /// Whether it is one worker's options alone, to which an unseen command line adds.
    pub has_command_line: bool,
    pub peer: Option<Box<Peer>>,
    /// For a format with a launcher, the whole file and what it says about resources.
    pub launcher_file: Option<Box<LauncherFile>>,
    /// The GPU types that it is meant for: as written, or else all that can run it.
    pub gpus: GpuSet,
    pub node_ids: Vec<NodeId>,
    /// Those of its node IDs whose functions the Python at hand has.
    pub bindings: Vec<Binding>,
    /// The config's path under the configs folder.
    pub file: Text,
    pub allows: Vec<Allow>,
}

#[derive(Clone, Debug)]
pub enum TestOrigin {
    Spec(Declaration),
    /// A config that a person wrote.
    File(Arc<Document>),
}

/// What a block of the specs says besides its keys.
#[derive(Clone, Debug, Default)]
pub struct Declaration {
    pub project: Arc<Project>,
    /// Its suite's position in the project.
    pub suite: Option<usize>,
    pub loop_values: Option<LoopValues>,
    /// Its changes to a launcher's file.
    pub extra: Patch,
    /// Options that were overwritten or unset, without their values. A misspelt one is still a slip.
    pub discarded: Vec<(Option<Role>, Map)>,
}

/// What a hand-written file says for one test.
#[derive(Debug, Default)]
pub struct Document {
    pub root: Map,
    /// Which of the file's tests it is, if the file is of a kind that holds several.
    pub part: Option<Text>,
    /// Its whole lines, if it is a YAML document of its own inside the file.
    pub embedded: Option<Span>,
    pub file: Arc<WholeFile>,
}

/// A hand-written YAML file, which its tests share.
#[derive(Clone, Debug, Default)]
pub struct WholeFile {
    pub root: Map,
    pub comments: Vec<Span>,
    /// Whether a build wrote it, though the specs are not at hand. Its fixes belong in those.
    pub is_generated: bool,
    /// Whether it has tests that were not read, any of which might use a line of the others.
    pub has_gaps: bool,
    /// The keys that some test deletes from what the tests share.
    pub deleted: FxHashSet<Key>,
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
    /// The one setting that it is for, by its path from the root of the test.
    pub at: Option<Vec<Key>>,
    pub span: Span,
}

/// The loop variables around a test, outermost first.
pub type LoopValues = Arc<[(Text, Value)]>;

/// `tp = 4, moe = "TRITON"`.
pub fn describe_loop(values: &[(Text, Value)]) -> String {
    joined(values.iter().map(|(name, value)| format!("{name} = {}", value.brief())), ", ")
}

impl Test {
    /// A test with nothing in it, for a reader to fill.
    pub fn new(name: Text, span: Span, format: &'static Format, origin: TestOrigin) -> Self {
        Self {
            file: name.clone(),
            name,
            span,
            engine: match &origin {
                TestOrigin::Spec(Declaration { project, .. }) => {
                    Engine { releases: project.releases, ..Engine::default() }
                }
                TestOrigin::File(_) => Engine::default(),
            },
            origin,
            is_whole: true,
            format,
            model: None,
            keys: TestKeys::default(),
            workload: Workload::default(),
            more_workloads: Vec::new(),
            server: Arc::default(),
            workers: Vec::new(),
            has_command_line: false,
            peer: None,
            launcher_file: None,
            gpus: GpuSet::default(),
            node_ids: Vec::new(),
            bindings: Vec::new(),
            allows: Vec::new(),
        }
    }

    pub fn set_keys(&mut self, keys: Map) {
        self.keys = TestKeys::read(keys);
        self.workload = Workload::read(self.keys.workload.map().clone());
    }

    pub fn workloads(&self) -> impl Iterator<Item = &Workload> {
        std::iter::once(&self.workload).chain(&self.more_workloads)
    }

    pub fn longest_prompt(&self) -> Option<Setting<'_, i64>> {
        self.workloads().filter_map(|it| it.input_tokens.setting()).max_by_key(|it| it.value)
    }

    pub fn declaration(&self) -> Option<&Declaration> {
        match &self.origin {
            TestOrigin::Spec(declaration) => Some(declaration),
            TestOrigin::File(_) => None,
        }
    }

    pub fn project(&self) -> Option<&Project> {
        Some(&self.declaration()?.project)
    }

    pub fn extra(&self) -> Option<&Patch> {
        Some(&self.declaration()?.extra)
    }

    pub fn loop_values(&self) -> Option<&LoopValues> {
        self.declaration()?.loop_values.as_ref()
    }

    pub fn discarded(&self) -> &[(Option<Role>, Map)] {
        self.declaration().map_or(&[], |declaration| &declaration.discarded)
    }

    /// Its file as it was read, if a person wrote that.
    pub fn document(&self) -> Option<&Document> {
        match &self.origin {
            TestOrigin::File(document) => Some(document),
            TestOrigin::Spec(_) => None,
        }
    }

    /// Its name within a hand-written file that may hold other tests.
    pub fn part(&self) -> Option<&Text> {
        self.document()?.part.as_ref()
    }

    pub fn is_hand_written(&self) -> bool {
        self.document().is_some()
    }

    /// Whether its spec gives it this ID. The IDs of a config come from the Python that starts it.
    pub fn states(&self, id: &str) -> bool {
        self.project().is_some() && self.node_ids.iter().any(|own| own.text == id)
    }

    pub fn suite(&self) -> Option<&Suite> {
        self.project()?.suites.get(self.declaration()?.suite?)
    }

    /// The lists that its spec puts it in, each with the item that names it.
    pub fn lists(&self) -> impl Iterator<Item = (&List, &Node)> + Clone {
        self.keys.lists.items().iter().filter_map(|item| {
            Some((self.project()?.lists.get(ListName::read(&item.value)?)?, item))
        })
    }

    pub fn settings_of<'a>(&'a self, worker: &'a Worker) -> Settings<'a> {
        Settings {
            own: &worker.options,
            inherited: &self.server,
            has_command_line: self.has_command_line,
        }
    }

    /// Options with a transceiver may be for either role, unless their name tells.
    pub fn known_role(&self, worker: &Worker) -> Option<Role> {
        let is_open = self.has_command_line
            && worker.role == Role::Aggregated
            && worker.options.get("cache_transceiver_config").is_some();
        (!is_open).then_some(worker.role)
    }

    pub fn effective<'a>(&'a self, worker: &'a Worker) -> Effective<'a> {
        Effective::new(self.settings_of(worker), self.engine.releases)
    }

    pub fn running(&self) -> impl Iterator<Item = &Worker> + Clone {
        self.workers.iter().filter(|worker| worker.is_running())
    }

    pub fn worker(&self, role: Role) -> Option<&Worker> {
        self.workers.iter().find(|worker| worker.role == role)
    }

    /// GPUs of one instance of `worker`.
    pub fn gpus_each(&self, worker: &Worker) -> Option<i64> {
        self.settings_of(worker).gpus()
    }

    /// GPUs that the workers use together.
    pub fn gpus_used(&self) -> Option<i64> {
        self.running().try_fold(0_i64, |sum, worker| {
            let of_role = worker.instances()?.value.saturating_mul(self.gpus_each(worker)?);
            Some(sum.saturating_add(of_role))
        })
    }

    /// The lines that make its workers use more GPUs than one for each role.
    pub fn sizes(&self) -> impl Iterator<Item = Setting<'_, i64>> {
        let of_worker = |worker| {
            let sizes = Settings::PARALLEL_SIZES.map(|size| self.settings_of(worker).count(size));
            sizes.into_iter().chain([worker.instances()]).flatten()
        };
        self.running().flat_map(of_worker).filter(|size| size.value > 1)
    }

    /// GPUs that the test asks for.
    pub fn gpu_count(&self) -> Option<i64> {
        self.keys.gpu_count.get().or_else(|| self.gpus_used())
    }

    /// The models that its pytest cases load in place of the one that its config names. A spec's
    /// own word on the model wins over them.
    pub fn launched_models(&self) -> impl Iterator<Item = Setting<'_, &str>> + Clone {
        let cases =
            self.bindings.iter().filter(|_| self.project().is_none()).flat_map(|it| &it.case);
        let models = cases.filter_map(|case| case.launch()?.model.as_ref());
        models.filter_map(|node| Some(Setting { value: node.value.as_str()?, node: Some(node) }))
    }

    pub fn topology(&self) -> String {
        joined(self.workers.iter().map(|worker| self.topology_of(worker)), "_")
    }

    pub fn topology_of(&self, worker: &Worker) -> String {
        let [tp, pp, cp] = Settings::PARALLEL_SIZES;
        let size = |name| self.settings_of(worker).count(name).map_or(1, |size| size.value);
        match self.has_command_line && self.settings_of(worker).count(tp).is_none() {
            true => format!("{}tp?", worker.role.abbreviation()),
            false => worker.role.topology([tp, pp, cp, "moe_expert_parallel_size"].map(size)),
        }
    }

    /// The model's variables, then the test's.
    pub fn env(&self) -> Map {
        let of_model = self.model.iter().flat_map(|model| model.facts.env.map().iter());
        of_model.chain(self.keys.env.map().iter()).cloned().collect()
    }

    /// An environment variable of a worker, where the test sets it.
    pub fn variable<'a>(&'a self, worker: &'a Worker, name: &str) -> Option<&'a str> {
        self.variable_node(worker, name)?.value.as_str()
    }

    /// The line that gives a worker this variable.
    pub fn variable_node<'a>(&'a self, worker: &'a Worker, name: &str) -> Option<&'a Node> {
        let overrides = self.settings_of(worker).node("env_overrides");
        let maps = [
            overrides.and_then(|node| node.value.as_map()),
            Some(worker.env()),
            Some(self.keys.env.map()),
            self.model.as_ref().map(|model| model.facts.env.map()),
        ];
        maps.into_iter().flatten().find_map(|map| map.get(name))
    }

    /// The backend of a worker's transceiver, with `DEFAULT` resolved as the engine does.
    pub fn transceiver<'a>(&'a self, worker: &'a Worker) -> Option<Setting<'a, &'a str>> {
        const BACKENDS: [&str; 4] = ["NIXL", "UCX", "MOONCAKE", "MPI"];
        let backend = self.settings_of(worker).text("cache_transceiver_config.backend")?;
        if backend.value != "DEFAULT" {
            return BACKENDS.contains(&backend.value).then_some(backend);
        }
        let is_chosen = |name: &&str| {
            self.variable(worker, &["TRTLLM_USE_", name, "_KVCACHE"].concat()) == Some("1")
        };
        Some(backend.with(BACKENDS.into_iter().find(is_chosen).unwrap_or("NIXL")))
    }

    /// The draft checkpoint that a worker names.
    pub fn draft_model<'a>(&'a self, worker: &'a Worker) -> Option<Setting<'a, &'a str>> {
        let settings = self.settings_of(worker);
        settings.node("speculative_config")?;
        settings
            .text("speculative_config.speculative_model")
            .or_else(|| settings.text("speculative_config.speculative_model_dir"))
    }

    /// The KV cache type of a worker, with `auto` resolved against the checkpoint if that is known.
    pub fn kv_type<'a>(&'a self, worker: Settings<'a>) -> Option<Setting<'a, &'a str>> {
        let written = worker.text_or("kv_cache_config.dtype", "auto")?;
        if written.value.eq_ignore_ascii_case("auto") {
            self.model.as_ref()?.facts.kv_quant.setting()
        } else {
            Some(written)
        }
    }
}
