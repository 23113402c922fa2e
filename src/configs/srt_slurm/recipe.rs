//! Where each schema keeps its facts, and reading them as `srtctl` does.

use std::sync::{Arc, LazyLock};

use super::loading::whole_number;
use super::packing::Packing;
use crate::configs::launcher::{self, DerivedMap, Stated};
use crate::engine::conversion::to_bool;
use crate::engine::options::Table;
use crate::engine::{Setting, Settings};
use crate::plan::{ConfigFolder, Format, Role, Test, Worker};
use crate::value::{Key, Map, Node};
use crate::words::is_identifier;

/// The layout of a recipe. A release of `srtctl` runs one of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RecipeSchema {
    One,
    Two,
}

static FORMAT_1: Format = Format {
    name: "srt-slurm",
    roles: &[
        (Role::Context, "backend.trtllm_config.prefill"),
        (Role::Generation, "backend.trtllm_config.decode"),
        (Role::Aggregated, "backend.trtllm_config.aggregated"),
    ],
    sections: |_| &SECTIONS_1,
    ..FORMAT_2
};

static FORMAT_2: Format = Format {
    name: "srt-slurm-2",
    roles: &[
        (Role::Context, "roles.prefill.args"),
        (Role::Generation, "roles.decode.args"),
        (Role::Aggregated, "roles.agg.args"),
    ],
    sections: |_| &SECTIONS_2,
    role_keys: |tables| &tables.launched_role,
    role_keys_in_file: |tables| &tables.worker,
    has_server: false,
    has_launcher: true,
    shows_order_of_env: false,
    folder: ConfigFolder::SrtSlurm,
};

const COMMON_ROWS: &str = include_str!("data/common.yaml");

static SECTIONS_1: LazyLock<Table> =
    LazyLock::new(|| Table::read(&[COMMON_ROWS, include_str!("data/schema_1.yaml")].concat()));

static SECTIONS_2: LazyLock<Table> = LazyLock::new(|| {
    let roles =
        Role::ALL.map(|role| include_str!("data/role.yaml").replace("ROLE", role_name(role)));
    Table::read(&[COMMON_ROWS, include_str!("data/schema_2.yaml"), &roles.concat()].concat())
});

/// A role's name in a recipe.
pub fn role_name(role: Role) -> &'static str {
    match role {
        Role::Context => "prefill",
        Role::Generation => "decode",
        Role::Aggregated => "agg",
    }
}

/// A role's name under schema 1's `backend`.
pub fn long_name(role: Role) -> &'static str {
    if role == Role::Aggregated { "aggregated" } else { role_name(role) }
}

/// The numbers that a recipe states for each role.
#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum RoleCount {
    Nodes,
    Workers,
    /// The GPUs of one worker.
    Gpus,
}

impl RoleCount {
    pub const ALL: [Self; 3] = [Self::Nodes, Self::Workers, Self::Gpus];
}

impl RecipeSchema {
    pub fn format(self) -> &'static Format {
        match self {
            Self::One => &FORMAT_1,
            Self::Two => &FORMAT_2,
        }
    }

    /// The key of a count, in the map that holds it.
    pub(super) fn key(self, role: Role, count: RoleCount) -> String {
        match (self, count) {
            (Self::One, RoleCount::Gpus) => format!("gpus_per_{}", role_name(role)),
            (Self::One, _) => format!("{}_{count}", role_name(role)),
            (Self::Two, _) => count.to_string(),
        }
    }

    /// The path of the map that holds a role's counts.
    pub fn counts_of(self, role: Role) -> String {
        match self {
            Self::One => "resources".into(),
            Self::Two => format!("roles.{}", role_name(role)),
        }
    }

    pub fn path(self, role: Role, count: RoleCount) -> String {
        format!("{}.{}", self.counts_of(role), self.key(role, count))
    }

    /// The path of a role's own key, which each schema names in its own way.
    fn key_of_role(self, role: Role, in_1: &str, in_2: &str) -> String {
        match self {
            Self::One => format!("backend.{}_{in_1}", long_name(role)),
            Self::Two => format!("roles.{}.{in_2}", role_name(role)),
        }
    }
}

/// A recipe's document, with the schema that says where its facts are.
#[derive(Clone, Copy)]
pub struct Recipe<'a> {
    pub schema: RecipeSchema,
    pub document: &'a Map,
}

impl<'a> Recipe<'a> {
    /// What stands at a path, unless that is null.
    pub fn node(self, path: &str) -> Option<&'a Node> {
        self.document.at(path).filter(|node| !node.value.is_null())
    }

    /// What `srtctl` loads as a whole number that is not negative.
    pub fn number(self, path: &str) -> Option<Setting<'a, i64>> {
        let node = self.node(path)?;
        let value = whole_number(&node.value)?;
        (0..=Setting::LARGEST_COUNT).contains(&value).then_some(Setting { value, node: Some(node) })
    }

    pub fn stated(self, role: Role, count: RoleCount) -> Option<&'a Node> {
        self.node(&self.schema.path(role, count))
    }

    /// A stated count, with `colocate` as no nodes.
    pub fn count(self, role: Role, count: RoleCount) -> Option<Setting<'a, i64>> {
        let path = self.schema.path(role, count);
        let colocated = Settings::of(self.document).is(&path, "colocate");
        colocated.map(|node| Setting { value: 0, node: Some(node) }).or_else(|| self.number(&path))
    }

    /// Whether every count is absent or a number. One that is neither leaves the others in doubt.
    pub fn has_sound_counts(self) -> bool {
        let is_sound = |role, it| self.stated(role, it).is_none() || self.count(role, it).is_some();
        Role::ALL.into_iter().all(|role| RoleCount::ALL.into_iter().all(|it| is_sound(role, it)))
    }

    /// Whether a worker's command line gives a parallel size, so that its options do not tell its GPUs.
    pub fn has_sizes_in_flags(self) -> bool {
        let path = |role| self.schema.key_of_role(role, "extra_args", "extra_args");
        let lists = self.roles().iter().filter_map(|&role| self.node(&path(role))?.value.as_list());
        let flags = ["--tp", "--pp", "--cp", "--tensor", "--pipeline", "--context_parallel"];
        let mut words = lists.flatten().filter_map(|word| word.value.as_str());
        words.any(|word| flags.iter().any(|flag| word.starts_with(flag)))
    }

    pub fn nodes_in_all(self) -> Option<i64> {
        let nodes = self.roles().iter().filter_map(|&role| self.count(role, RoleCount::Nodes));
        nodes.map(|nodes| nodes.value).reduce(|a, b| a + b).filter(|_| self.has_sound_counts())
    }

    /// The nodes that `srtctl` asks for. Where no role states any, schema 1 takes one.
    pub fn nodes_in_job(self) -> i64 {
        self.nodes_in_all().unwrap_or(i64::from(self.schema == RecipeSchema::One))
    }

    /// GPUs in a node. Under schema 2 the cluster supplies an absent number.
    pub fn per_node(self) -> Option<Setting<'a, i64>> {
        const PATH: &str = "resources.gpus_per_node";
        match self.node(PATH) {
            Some(_) => self.number(PATH).filter(|gpus| gpus.value > 0),
            None => (self.schema == RecipeSchema::One).then(|| Setting::default(4)),
        }
    }

    /// How the workers are placed on nodes, if the size of a node is known.
    pub fn packing(self) -> Option<Packing> {
        let is_spread =
            self.node("resources.spread_workers").map_or(Some(false), |it| to_bool(&it.value))?;
        Some(Packing { schema: self.schema, per_node: self.per_node()?.value, is_spread })
    }

    /// The GPUs that `srtctl` gives one worker of `role`, and the line that decides it.
    pub fn gpus_given(self, role: Role) -> Option<Setting<'a, i64>> {
        let [nodes, workers, gpus] = RoleCount::ALL.map(|count| self.count(role, count));
        let workers = workers.filter(|workers| workers.value > 0)?;
        if gpus.is_some() {
            return gpus;
        }
        let per_node = self.packing()?.per_node;
        match nodes {
            Some(nodes) if nodes.value > 0 => {
                Some(nodes.with(nodes.value * per_node / workers.value))
            }
            Some(_) if self.schema == RecipeSchema::Two => None,
            Some(_) if role == Role::Generation => self.gpus_given(Role::Context),
            _ => Some(workers.with(per_node)),
        }
    }

    /// Whether TensorRT-LLM runs a role. Where no engine is named, SGLang does.
    pub fn runs_trtllm(self, role: Role) -> bool {
        let engine = match self.schema {
            RecipeSchema::One => self.node("backend.type"),
            RecipeSchema::Two => self
                .node(&format!("roles.{}.engine", role_name(role)))
                .or_else(|| self.node("engine"))
                .and_then(|node| node.value.as_map().map_or(Some(node), |map| map.get("type"))),
        };
        engine.is_some_and(|node| node.value.as_str() == Some("trtllm"))
    }

    pub fn is_ours(self) -> bool {
        let has_roles = self.node("roles").is_some_and(|node| node.value.as_map().is_some());
        let is_numbered = self.number("schema").is_some_and(|schema| schema.value == 2);
        let has_shape = match self.schema {
            RecipeSchema::One => !Self { schema: RecipeSchema::Two, ..self }.is_ours(),
            RecipeSchema::Two => has_roles || is_numbered,
        };
        has_shape && self.roles().iter().any(|&role| self.runs_trtllm(role))
    }

    /// The roles that the recipe starts.
    pub fn roles(self) -> &'static [Role] {
        let has = |path| self.node(path).is_some();
        let (is_aggregated, is_disaggregated) = match self.schema {
            RecipeSchema::One => (
                has("backend.trtllm_config.aggregated") || has("resources.agg_workers"),
                has("resources.prefill_nodes") || has("resources.decode_nodes"),
            ),
            RecipeSchema::Two => (has("roles.agg"), has("roles.prefill") || has("roles.decode")),
        };
        if is_aggregated && !is_disaggregated { &Role::ALL[2..] } else { &Role::ALL[..2] }
    }

    /// The `{name}` of each sweep, and the `@group.name` values that another launcher fills in.
    pub fn placeholders(self) -> Vec<String> {
        let swept = self.document.section("sweep").iter();
        let mut texts: Vec<_> = swept.map(|(name, _)| format!("{{{name}}}")).collect();
        self.document.for_each_leaf(&mut |_, node| {
            let is_reference = |text: &&str| {
                text.strip_prefix('@').is_some_and(|name| name.starts_with(char::is_alphabetic))
            };
            texts.extend(node.value.as_str().filter(is_reference).map(str::to_owned));
        });
        texts
    }

    pub fn fill(self, test: &mut Test) {
        let number = |path| as_node(self.number(path)?);
        Stated {
            model_path: self.node("model.path"),
            precision: self.node("model.precision"),
            gpus: self.node("resources.gpu_type"),
            input_tokens: number("benchmark.isl").as_ref(),
            output_tokens: number("benchmark.osl").as_ref(),
            concurrency: self.node("benchmark.concurrencies"),
            ..Stated::default()
        }
        .fill(test);
        for &role in self.roles() {
            if !self.runs_trtllm(role) {
                test.launch.workers.push(of_another_engine(role, test));
                continue;
            }
            let options = self.schema.format().role_path(role).and_then(|it| self.document.at(it));
            let workers = self.count(role, RoleCount::Workers).and_then(as_node);
            launcher::read_worker(test, role, options, workers.as_ref(), Some(self.env(role)));
        }
    }

    /// The variables of a role that a spec could write.
    fn env(self, role: Role) -> Map {
        let is_variable = |(name, node): &&(Key, Node)| {
            is_identifier(name.as_str())
                && node.value.as_str().is_some_and(|text| !text.contains('\0'))
        };
        let all = self.document.section(&self.schema.key_of_role(role, "environment", "env"));
        all.iter().filter(is_variable).cloned().collect()
    }
}

fn as_node(number: Setting<i64>) -> Option<Node> {
    Some(Node::new(number.value, number.origin()?.clone()))
}

/// A role with no TensorRT-LLM workers, which the rules therefore leave alone.
fn of_another_engine(role: Role, test: &Test) -> Worker {
    let options = Arc::new(DerivedMap::new(test).derived("num_instances", Some(0)).into());
    Worker { role, options, env: None, span: test.span, is_written: false }
}
