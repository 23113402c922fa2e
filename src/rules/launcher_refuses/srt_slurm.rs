//! What `srtctl apply` refuses, beyond the names and types that the tables of keys hold.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::configs::{Recipe, RecipeSchema, RoleCount, role_name};
use crate::diagnostic::code;
use crate::engine::BUILT_IN;
use crate::engine::options::{OptionInfo, Table, Type};
use crate::rules::prelude::*;
use crate::value::{Map, Origin};
use crate::words::{Hint, nearest};

/// The keys without which no recipe loads, each with the line that a spec needs.
const REQUIRED: &[(&str, &str)] = &[
    ("name", "`extra.name = name`"),
    ("model.path", "`extra.model.path = \"PATH\"`"),
    ("model.container", "`extra.model.container = \"IMAGE\"`"),
    ("model.precision", "a `quant` to the model, such as `quant = \"bf16\"`"),
    ("resources", "`gpus = [\"GB200\"]`"),
];
const REQUIRED_IN_SCHEMA_1: (&str, &str) = ("resources.gpu_type", "`gpus = [\"GB200\"]`");

/// Keys of schema 1 that schema 2 refuses, each with what takes its place. The counts moved too.
const MOVED: &[(&str, &str)] = &[
    ("backend", "`engine`, and `args` and `env` under `roles`"),
    ("infra", "entries of type `etcd` and `nats` under `services`"),
    ("frontend.dedicated_node", "`frontend.placement.node`"),
    ("frontend.orchestrator_placement", "`frontend.placement.node`"),
    ("benchmark.client_dedicated_node", "`benchmark.placement.node`"),
    ("benchmark.client_placement", "`benchmark.placement.node`"),
    ("dynamo.version", "`dynamo.source.pypi`"),
    ("dynamo.hash", "`dynamo.source.rev`"),
    ("dynamo.wheel", "`dynamo.source.wheel`"),
];

pub fn check(subject: &Subject, recipe: Recipe, report: &mut Report) {
    let earlier = report.raised.len();
    let mut srtctl = Srtctl { subject, recipe, is_fragment: is_fragment(subject, recipe), report };
    srtctl.schema();
    // In the wrong schema, all else would follow from that one slip.
    if srtctl.report.raised.len() == earlier {
        srtctl.required_keys();
        srtctl.string_maps();
        srtctl.values();
        srtctl.topology();
        srtctl.front_end();
        match recipe.schema {
            RecipeSchema::One => srtctl.heterogeneous_job(),
            RecipeSchema::Two => {
                srtctl.moved_keys();
                srtctl.unused_benchmark_keys();
                srtctl.roles();
                srtctl.engines();
            }
        }
    }
    let refused: FxHashSet<_> =
        report.raised[earlier..].iter().map(|raised| raised.finding.span()).collect();
    let unknown = subject.unknown_to_launcher.iter().map(|key| key.wording(subject.releases));
    for wording in unknown.filter(|wording| !refused.contains(&wording.span())) {
        let is_misspelt = wording.hint.as_ref().is_some_and(|hint| hint.suggestion.is_some());
        let finding = report.fault(Level::error_if(is_misspelt), None, wording);
        let cure = "remove it, unless it is newer than tcc; the launcher refuses unknown keys";
        finding.help.get_or_insert_with(|| cure.into());
    }
}

/// Whether another launcher completes the recipe, so that what it lacks proves nothing.
fn is_fragment(subject: &Subject, recipe: Recipe) -> bool {
    let mut placeholders = subject.test.launcher_file.iter().flat_map(|file| &file.placeholders);
    recipe.node("model").is_none() || placeholders.any(|text| text.starts_with('@'))
}

/// Goes through a recipe as `srtctl` does when it loads one.
struct Srtctl<'a> {
    subject: &'a Subject<'a>,
    recipe: Recipe<'a>,
    is_fragment: bool,
    report: &'a mut Report,
}

impl<'a> Srtctl<'a> {
    fn at_key(&mut self, node: &Node, message: impl Into<String>, cure: impl Into<Hint>) {
        self.report.at_span(Level::Error, node.origin.key, message).help(cure);
    }

    /// Reports a malformed value, which is an `invalid_value` here as in a worker's options.
    fn at_value(&mut self, node: &Node, message: String, cure: &str) {
        let finding = self.report.at_span(Level::Error, node.span(), message);
        finding.help(cure).rule = code::INVALID_VALUE;
    }

    /// Reports an absent key at the nearest map that is there, unless a misspelling explains it.
    fn absent(&mut self, path: &str, message: &str, cure: &str) {
        let (mut map, mut table, mut span) =
            (self.recipe.document, self.sections(), self.subject.test.span);
        for key in path.split('.') {
            let strangers =
                map.iter().map(|(key, _)| key.as_str()).filter(|it| table.get(it).is_none());
            match map.get(key).filter(|node| !node.value.is_null()).zip(table.get(key)) {
                Some((Node { value: Value::Map(inner), origin }, option)) => {
                    (map, table) = (inner, &option.children);
                    // A map in a profile may be one that other tests complete.
                    if origin.via.is_none() {
                        span = origin.key;
                    }
                }
                Some(_) => return,
                None if nearest(key, strangers).is_some() => return,
                None => break,
            }
        }
        if !self.is_fragment {
            self.report.at_span(Level::Error, span, message).help(cure);
        }
    }

    fn sections(&self) -> &'static Table {
        (self.recipe.schema.format().sections)(&BUILT_IN)
    }

    fn choices(&self, path: &str) -> impl Iterator<Item = &'static str> + Clone + use<> {
        let option = self.sections().at(path.split('.'));
        option.into_iter().flat_map(|option| &option.facts.values).map(String::as_str)
    }

    /// The string at `path`, unless it is a placeholder that a launcher fills in later.
    fn text(&self, path: &str) -> Option<(&'a str, &'a Node)> {
        let node = self.recipe.node(path)?;
        let text = node.value.as_str()?;
        (!self.subject.test.launcher_file.as_ref()?.fills_in(text)).then_some((text, node))
    }

    fn schema(&mut self) {
        match (self.recipe.schema, self.recipe.node("schema")) {
            (RecipeSchema::One, Some(node)) if node.value == 2.into() => {
                let cure = match self.subject.notation {
                    Notation::Yaml => {
                        "remove this line, and let `srtctl migrate` convert the recipe"
                    }
                    Notation::Spec => "remove it, and set `format = \"srt-slurm-2\"`",
                };
                self.at_key(node, "this says schema 2, but has the `backend` of schema 1", cure);
            }
            (RecipeSchema::Two, Some(node))
                if node.value != 2.into() && !node.value.is_unknown() =>
            {
                let message = format!("`schema` must be the int 2, not {}", node.value.brief());
                self.at_value(node, message, "write 2, without quotes or a dot");
            }
            (RecipeSchema::Two, None) => {
                let message = "a recipe with `roles` must state its schema";
                self.absent("schema", message, "add `schema: 2`");
            }
            _ => {}
        }
    }

    fn required_keys(&mut self) {
        let own = (self.recipe.schema == RecipeSchema::One).then_some(&REQUIRED_IN_SCHEMA_1);
        for (path, line) in REQUIRED.iter().chain(own) {
            if self.recipe.document.at(path).is_none() {
                let cure = match self.subject.notation {
                    Notation::Yaml => format!("add `{path}`"),
                    Notation::Spec => format!("add {line}"),
                };
                let message = format!("srtctl does not load a recipe without `{path}`");
                self.absent(path, &message, &cure);
            }
        }
    }

    fn string_maps(&mut self) {
        let holds_strings =
            |it: &&OptionInfo| it.facts.types.has(Type::Map) && it.facts.items.has(Type::String);
        for OptionInfo { path, .. } in self.sections().all().into_iter().filter(holds_strings) {
            for (key, node) in self.recipe.document.section(path).iter() {
                let Node { value, origin } = node;
                if value.as_str().is_none() && !value.is_unknown() && !self.is_from_env(origin) {
                    let message =
                        format!("`{key}` in {path} must be a string, not {}", value.kind());
                    self.at_value(node, message, "put it in quotes");
                }
            }
        }
    }

    /// Whether a value is one of the test's variables, which were checked when it was made.
    fn is_from_env(&self, origin: &Origin) -> bool {
        let test = self.subject.test;
        let has_it =
            |env: &Map| env.iter().any(|(_, it)| it.origin.identity() == origin.identity());
        has_it(&test.env()) || test.launch.workers.iter().any(|worker| has_it(worker.env()))
    }

    fn values(&mut self) {
        for path in ["frontend.type", "benchmark.type"] {
            let known = self.choices(path);
            if let Some((text, node)) = self.text(path)
                && known.clone().all(|it| it != text)
            {
                let message = format!("{} is no `{path}` that tcc knows", node.value.brief());
                let cure = Hint::near(text, known)
                    .unwrap_or_else(|| "srtctl refuses it, unless it is newer than tcc".into());
                self.report.at_span(Level::Warning, node.span(), message).help(cure);
            }
        }
        // Other clients split the text in ways of their own.
        if let Some(("sa-bench" | "sglang-bench", _)) = self.text("benchmark.type")
            && let Some((levels, node)) = self.text("benchmark.concurrencies")
            && levels.split('x').any(|level| level.trim().parse::<u64>().is_err())
        {
            let message = format!("{} is no list of concurrencies", node.value.brief());
            self.at_value(node, message, "put an `x` between the numbers, as in \"4x8x16\"");
        }
    }

    fn topology(&mut self) {
        let recipe = self.recipe;
        let counts = [RoleCount::Workers, RoleCount::Nodes];
        let stated = |role| counts.into_iter().find_map(|count| recipe.stated(role, count));
        if let Some(node) = stated(Role::Aggregated)
            && stated(Role::Context).or_else(|| stated(Role::Generation)).is_some()
        {
            let message = "this recipe has both aggregated and disaggregated workers";
            return self.at_key(node, message, "keep either agg, or prefill and decode");
        }
        for &role in recipe.roles() {
            self.at_least_one(role, RoleCount::Workers);
            if role == Role::Aggregated {
                self.at_least_one(role, RoleCount::Nodes);
            }
        }
    }

    fn at_least_one(&mut self, role: Role, count: RoleCount) {
        let Recipe { schema, document } = self.recipe;
        let path = schema.path(role, count);
        let message = format!("srtctl refuses a recipe with no {} {count}", role_name(role));
        // tcc leaves the nodes out of the counts that it derives only when an error is in the way.
        let is_derived =
            document.at(&schema.counts_of(role)).is_some_and(|it| it.origin.is_default());
        match self.recipe.number(&path) {
            // Schema 2's table already refuses no nodes.
            Some(_) if (schema, count) == (RecipeSchema::Two, RoleCount::Nodes) => {}
            Some(Setting { value: 0, node: Some(node) }) => {
                let cure = match role {
                    Role::Aggregated => "make it at least 1",
                    _ => "make it at least 1, or run aggregated workers alone",
                };
                self.report.at_span(Level::Error, node.span(), message).help(cure);
            }
            Some(_) => {}
            None if count == RoleCount::Nodes && is_derived => {}
            None => self.absent(&path, &message, &format!("set `{path}`; an absent count is 0")),
        }
    }

    fn front_end(&mut self) {
        let Some(("trtllm_serve", node)) = self.text("frontend.type") else { return };
        if self.recipe.flag("frontend.enable_multiple_frontends", true) == Some(true) {
            let message = "trtllm_serve runs only as a single front end";
            self.at_key(node, message, "set `frontend.enable_multiple_frontends` to false");
        }
        let workers = self.recipe.count(Role::Aggregated, RoleCount::Workers);
        if self.recipe.schema == RecipeSchema::Two && workers.is_some_and(|it| it.value > 1) {
            let message = "trtllm_serve takes only one aggregated worker";
            self.at_key(node, message, "run one worker, or use the dynamo front end");
        }
    }

    fn heterogeneous_job(&mut self) {
        const PATH: &str = "resources.het_jobs";
        if let Some(node) = self.recipe.node(PATH)
            && self.recipe.flag(PATH, false) == Some(true)
        {
            self.at_key(node, "`het_jobs` is only for SGLang", "remove it");
        }
    }

    fn moved_keys(&mut self) {
        let recipe = self.recipe;
        let mut refuse = |old: &str, new: &str| {
            if let Some(node) = recipe.document.at(old) {
                let message = format!("`{old}` is a key of schema 1");
                self.at_key(node, message, format!("schema 2 has {new}"));
            }
        };
        MOVED.iter().for_each(|(old, new)| refuse(old, new));
        for (role, count) in Role::ALL.into_iter().cartesian_product(RoleCount::ALL) {
            let new = format!("`{}`", RecipeSchema::Two.path(role, count));
            refuse(&RecipeSchema::One.path(role, count), &new);
        }
    }

    fn unused_benchmark_keys(&mut self) {
        let Some(keys) = self.sections().get("benchmark").map(|it| &it.children) else { return };
        let kind = match self.recipe.node("benchmark.type") {
            Some(node) => node.value.as_str(),
            None => (!self.is_fragment).then_some("manual"),
        };
        let is_known = |kind: &&str| self.choices("benchmark.type").any(|it| it == *kind);
        let Some(kind) = kind.filter(is_known) else { return };
        let unused = self.recipe.document.section("benchmark").iter().filter(|(key, node)| {
            let text = node.value.as_str().map_or_else(|| node.value.to_string(), str::to_owned);
            keys.get(key.as_str()).is_some_and(|option| {
                !option.belongs_to(Some(kind))
                    && !node.value.is_null()
                    && option.facts.defaults.wording() != Some(text)
            })
        });
        if let Some((_, first)) = unused.clone().next() {
            let names = all_of(unused.map(|(key, _)| format!("`{key}`")));
            let removal = match self.subject.notation {
                Notation::Yaml => "remove",
                Notation::Spec => "in `extra.benchmark`, `unset`",
            };
            let cure = format!("set another `benchmark.type`, or {removal} {names}");
            self.at_key(first, format!("the benchmark type {kind} does not use {names}"), cure);
        }
    }

    /// What stands under a key of each role that has it.
    fn in_roles(&self, key: &str) -> Vec<(Role, &'a Node)> {
        let of =
            |role| Some((role, self.recipe.node(&format!("roles.{}.{key}", role_name(role)))?));
        Role::ALL.into_iter().filter_map(of).collect()
    }

    fn roles(&mut self) {
        let names = Role::ALL.map(role_name);
        for (key, node) in self.recipe.document.section("roles").iter() {
            if !names.contains(&key.as_str()) {
                self.at_key(node, format!("`{key}` is no role"), Hint::among(key.as_str(), names));
            }
        }
        for role in Role::ALL {
            let path = RecipeSchema::Two.path(role, RoleCount::Nodes);
            match self.text(&path) {
                Some(("colocate", node)) if role == Role::Generation => self.colocation(node),
                Some((_, node)) if self.recipe.number(&path).is_none_or(|it| it.value == 0) => {
                    let message = format!("{} is no value of `{path}`", node.value.brief());
                    let cure = "write a number from 1 up; only decode can `colocate`";
                    self.at_value(node, message, cure);
                }
                _ => {}
            }
        }
        for (role, node) in self.in_roles("kv_events") {
            if self.recipe.runs_trtllm(role) && node.value != false.into() {
                let cure = "remove it, and set `engine.publish_events_and_metrics`";
                self.at_key(node, "`kv_events` is not for TensorRT-LLM", cure);
            }
        }
        if let [(_, first), others @ ..] = &self.in_roles("sidecar")[..]
            && let Some((_, other)) = others.iter().find(|(_, it)| it.value != first.value)
        {
            self.at_key(other, "the roles differ on `sidecar`", "give all the same value");
        }
    }

    fn colocation(&mut self, node: &Node) {
        let lacks_gpus = |&role: &Role| self.recipe.stated(role, RoleCount::Gpus).is_none();
        if let Some(role) = [Role::Context, Role::Generation].into_iter().find(lacks_gpus) {
            let cure = format!("set `{}`", RecipeSchema::Two.path(role, RoleCount::Gpus));
            self.at_key(node, "with `colocate`, both roles must state their `gpus`", cure);
        }
    }

    fn engines(&mut self) {
        if let Some(("local", node)) = self.text("engine.numa_memory_bind")
            && self.recipe.flag("engine.numa_cpu_bind", false) == Some(false)
        {
            let cure = "set `engine.numa_cpu_bind` to true";
            self.at_key(node, "local memory needs bound CPUs", cure);
        }
        let own = self.in_roles("engine");
        let Some(&(_, first)) = own.first() else { return };
        let is_large = |role| {
            let gpus = self.recipe.count(role, RoleCount::Gpus).zip(self.recipe.per_node());
            self.recipe.runs_trtllm(role)
                && gpus.is_some_and(|(gpus, node)| gpus.value > node.value)
        };
        let has_dynamo =
            self.recipe.node("frontend.type").is_none_or(|it| it.value == "dynamo".into());
        let has_large_worker = Role::ALL.into_iter().any(is_large);
        let obstacles = [
            (self.recipe.node("engine").is_some(), "beside the one at the top"),
            (own.len() < self.recipe.roles().len(), "unless every role has one"),
            (has_dynamo && !self.is_fragment, "with the dynamo front end"),
            (has_large_worker, "for a TensorRT-LLM worker that is larger than a node"),
        ];
        if let Some((_, obstacle)) = obstacles.into_iter().find(|&(holds, _)| holds) {
            let message = format!("srtctl refuses a role's own `engine` {obstacle}");
            self.at_key(first, message, "name one `engine`, at the top");
        }
    }
}
