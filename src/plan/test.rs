//! One test: a launch, where it is written, and how pytest and CI come to run it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::field::{KeyType, ListName};
use super::format::{Format, LauncherFile};
use super::keys::{TestKeys, Workload};
use super::launch::Launch;
use super::lists::List;
use super::project::{Project, Suite};
use super::python::{Binding, CallKind};
use super::role::{Role, Worker};
use crate::engine::hardware::{Gpu, GpuSet};
use crate::engine::{Engine, Releases, Setting};
use crate::text::{FileId, Span};
use crate::value::{Key, Map, Node, Patch, Text, Value};
use crate::words::joined;

#[derive(Debug)]
pub struct Test {
    pub name: Text,
    /// Its name in a spec, or its place in its file.
    pub span: Span,
    pub origin: TestOrigin,
    /// False if an error cost it statements, so that what it lacks proves nothing.
    pub is_whole: bool,
    pub format: &'static Format,
    pub keys: TestKeys,
    pub launch: Launch,
    /// For a format with a launcher, the whole file and what it says about resources.
    pub launcher_file: Option<Box<LauncherFile>>,
    /// The GPU types that it is meant for: as written, or else all that can run it.
    pub gpus: GpuSet,
    pub listed_gpus: Vec<ListedGpu>,
    pub node_ids: Vec<NodeId>,
    /// Those of its node IDs whose functions the Python at hand has.
    pub bindings: Vec<Binding>,
    /// The config's path under the configs folder.
    pub file: Text,
    pub allows: Vec<Allow>,
    /// The project whose GPU types and models hold for it: its own, or that of its checkout.
    pub settings: Option<Arc<Project>>,
}

#[derive(Clone, Debug)]
pub enum TestOrigin {
    Spec(SpecBlock),
    /// A config that a person wrote.
    File(Arc<Document>),
    /// A call in the Python of a listed case.
    Call(Arc<CaseLaunch>),
}

/// What a case gives to one engine or cluster, on the machines where it gives the same.
#[derive(Debug)]
pub struct CaseLaunch {
    /// The case's name in its module, and what tells this launch from its others.
    pub name: Text,
    pub kind: CallKind,
    /// The call.
    pub span: Span,
    /// Its options, laid out as its format has them.
    pub root: Map,
    /// The config that it overrides in part.
    pub config: Option<FileId>,
    /// The positions of the case's rehearsals that make this launch.
    pub rehearsals: Vec<usize>,
}

/// What has become of the outputs of a spec's test. CI runs those, whatever the spec says.
#[derive(Clone, Debug, Default)]
pub enum OnDisk {
    /// This run does not look, or no build has had the test yet.
    #[default]
    Unknown,
    Built,
    ConfigGone,
    /// The data of its config, which is not what the spec says.
    ConfigDiffers(Box<Map>),
}

/// A GPU type on which a list runs a test, as the Python and the stages show.
#[derive(Clone, Debug)]
pub struct ListedGpu {
    pub gpu: Gpu,
    /// The list's line.
    pub line: Node,
    /// False if the test may skip itself there, or if it is only the oldest that a QA list admits.
    pub is_sure: bool,
}

/// What a block of the specs says besides its keys.
#[derive(Clone, Debug, Default)]
pub struct SpecBlock {
    pub project: Arc<Project>,
    /// Its suite's position in the project.
    pub suite: Option<usize>,
    pub loop_values: Option<LoopValues>,
    /// How many of the test's node IDs it states. Those come first.
    pub stated_ids: usize,
    /// Its changes to a launcher's file.
    pub extra: Patch,
    /// The call by which a listed case starts it, with just its options.
    pub started_by: Option<CallKind>,
    pub on_disk: OnDisk,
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
    /// The versions of the engine in the images that a manifest names.
    pub releases: Option<Releases>,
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
        let settings = match &origin {
            TestOrigin::Spec(block) => Some(block.project.clone()),
            TestOrigin::File(_) | TestOrigin::Call(_) => None,
        };
        let releases = settings.as_ref().map(|project| project.releases).unwrap_or_default();
        let engine = Engine { releases, ..Engine::default() };
        Self {
            file: name.clone(),
            name,
            span,
            launch: Launch { engine, ..Launch::default() },
            origin,
            is_whole: true,
            format,
            keys: TestKeys::default(),
            launcher_file: None,
            gpus: GpuSet::default(),
            listed_gpus: Vec::new(),
            node_ids: Vec::new(),
            bindings: Vec::new(),
            allows: Vec::new(),
            settings,
        }
    }

    pub fn set_keys(&mut self, keys: Map) {
        self.keys = TestKeys::read(keys);
        self.launch.workload = Workload::read(self.keys.workload.map().clone());
    }

    pub fn declaration(&self) -> Option<&SpecBlock> {
        match &self.origin {
            TestOrigin::Spec(declaration) => Some(declaration),
            TestOrigin::File(_) | TestOrigin::Call(_) => None,
        }
    }

    pub fn project(&self) -> Option<&Project> {
        Some(&self.declaration()?.project)
    }

    pub fn extra(&self) -> Option<&Patch> {
        Some(&self.declaration()?.extra)
    }

    pub fn on_disk(&self) -> &OnDisk {
        self.declaration().map_or(&OnDisk::Unknown, |block| &block.on_disk)
    }

    /// The data of its config, if that is not what its spec says.
    pub fn edited_config(&self) -> Option<&Map> {
        if let OnDisk::ConfigDiffers(data) = self.on_disk() { Some(data) } else { None }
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
            TestOrigin::Spec(_) | TestOrigin::Call(_) => None,
        }
    }

    pub fn call(&self) -> Option<&CaseLaunch> {
        match &self.origin {
            TestOrigin::Call(call) => Some(call),
            TestOrigin::Spec(_) | TestOrigin::File(_) => None,
        }
    }

    /// The kind of call in Python that is seen to start it.
    pub fn started_by(&self) -> Option<CallKind> {
        self.call().map(|call| call.kind).or_else(|| self.declaration()?.started_by)
    }

    /// Its name within a hand-written file that may hold other tests.
    pub fn part(&self) -> Option<&Text> {
        self.call().map(|call| &call.name).or_else(|| self.document()?.part.as_ref())
    }

    pub fn is_hand_written(&self) -> bool {
        self.declaration().is_none()
    }

    /// Whether its launcher replaces some part of this value.
    pub fn is_placeholder(&self, node: &Node) -> bool {
        let mut placeholders = self.launcher_file.iter().flat_map(|file| &file.placeholders);
        node.value.as_str().is_some_and(|text| placeholders.any(|it| text.contains(it)))
    }

    /// Whether its spec gives it this ID. The IDs of a config come from the Python that starts it.
    pub fn states(&self, id: &str) -> bool {
        self.stated_ids().iter().any(|own| own.text == id)
    }

    /// The IDs that its spec gives it. It may have more, from lines that name its file.
    pub fn stated_ids(&self) -> &[NodeId] {
        &self.node_ids[..self.declaration().map_or(0, |block| block.stated_ids)]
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

    /// GPUs that the test asks for.
    pub fn gpu_count(&self) -> Option<i64> {
        self.keys.gpu_count.get().or_else(|| self.launch.gpus_used())
    }

    /// The models that its pytest cases load in place of the one that its config names. A spec's
    /// own word on the model wins over them.
    pub fn launched_models(&self) -> impl Iterator<Item = Setting<'_, &str>> + Clone {
        let cases =
            self.bindings.iter().filter(|_| self.document().is_some()).flat_map(|it| &it.case);
        let models = cases.filter_map(|case| case.launch_call()?.model.as_ref());
        models.filter_map(|node| Some(Setting { value: node.value.as_str()?, node: Some(node) }))
    }

    /// The checkpoint that it loads, or the first of several. For lack of a path, that one's name.
    pub fn model_path(&self) -> Option<&str> {
        let path = match &self.launch.model {
            _ if let Some(launched) = self.launched_models().next() => launched.value,
            // A launcher fills in `<model_path>`, so only the name tells such models apart.
            Some(model) if model.path.is_empty() || model.path.starts_with('<') => &model.name,
            Some(model) => &model.path,
            None => self.launch.server.get("model")?.value.as_str()?,
        };
        Some(path).filter(|path| !path.is_empty())
    }

    /// The model's variables, then the test's.
    pub fn env(&self) -> Map {
        let of_model = self.launch.model.iter().flat_map(|model| model.facts.env.map().iter());
        of_model.chain(self.keys.env.map().iter()).cloned().collect()
    }

    /// An environment variable of a worker, where the test sets it.
    pub fn variable<'a>(&'a self, worker: &'a Worker, name: &str) -> Option<&'a str> {
        self.variable_node(worker, name)?.value.as_str()
    }

    /// The line that gives a worker this variable.
    pub fn variable_node<'a>(&'a self, worker: &'a Worker, name: &str) -> Option<&'a Node> {
        let overrides = self.launch.settings_of(worker).node("env_overrides");
        let maps = [
            overrides.and_then(|node| node.value.as_map()),
            Some(worker.env()),
            Some(self.keys.env.map()),
            self.launch.model.as_ref().map(|model| model.facts.env.map()),
        ];
        maps.into_iter().flatten().find_map(|map| map.get(name))
    }

    /// The backend of a worker's transceiver, with `DEFAULT` resolved as the engine does.
    pub fn transceiver<'a>(&'a self, worker: &'a Worker) -> Option<Setting<'a, &'a str>> {
        const BACKENDS: [&str; 4] = ["NIXL", "UCX", "MOONCAKE", "MPI"];
        let backend = self.launch.settings_of(worker).text("cache_transceiver_config.backend")?;
        if backend.value != "DEFAULT" {
            return BACKENDS.contains(&backend.value).then_some(backend);
        }
        let is_chosen = |name: &&str| {
            self.variable(worker, &["TRTLLM_USE_", name, "_KVCACHE"].concat()) == Some("1")
        };
        Some(backend.with(BACKENDS.into_iter().find(is_chosen).unwrap_or("NIXL")))
    }
}
