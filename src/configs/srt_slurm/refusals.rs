//! What `srtctl apply` refuses, beyond the names and types that the tables of keys hold.

use super::recipe::{Count, Recipe, Schema, name};
use crate::diagnostic::Level;
use crate::engine::BUILT_IN;
use crate::engine::options::{OptionInfo, Table, Type};
use crate::plan::{Ground, Refusal, Role, Test};
use crate::text::Span;
use crate::value::{Node, Origin, Value};
use crate::words::{Hint, all_of, nearest};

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

pub fn find(recipe: Recipe, test: &Test) -> Vec<Refusal> {
    let placeholders = recipe.placeholders();
    let is_fragment = test.is_hand_written()
        && (recipe.node("model").is_none() || placeholders.iter().any(|it| it.starts_with('@')));
    let mut loader = Loader { recipe, test, placeholders, is_fragment, found: Vec::new() };
    loader.schema();
    // In the wrong schema, all else would follow from that one slip.
    if loader.found.is_empty() {
        loader.required_keys();
        loader.values();
        loader.topology();
        loader.front_end();
        match recipe.schema {
            Schema::One => loader.heterogeneous_job(),
            Schema::Two => {
                loader.moved_keys();
                loader.unused_benchmark_keys();
                loader.roles();
                loader.engines();
            }
        }
    }
    loader.found
}

struct Loader<'a> {
    recipe: Recipe<'a>,
    test: &'a Test,
    placeholders: Vec<String>,
    /// Whether another launcher completes the file, so that what it lacks proves nothing.
    is_fragment: bool,
    found: Vec<Refusal>,
}

impl<'a> Loader<'a> {
    fn add(
        &mut self,
        span: Span,
        message: impl Into<String>,
        cure: impl Into<Hint>,
    ) -> &mut Refusal {
        let (message, cure) = (message.into(), cure.into());
        self.found.push_mut(Refusal {
            ground: Ground::Layout,
            level: Level::Error,
            span,
            message,
            cure,
        })
    }

    fn at_key(&mut self, node: &Node, message: impl Into<String>, cure: impl Into<String>) {
        self.add(node.origin.key, message, cure.into());
    }

    fn at_value(&mut self, node: &Node, message: impl Into<String>, cure: impl Into<String>) {
        self.add(node.span(), message, cure.into()).ground = Ground::Value;
    }

    /// Reports an absent key at the nearest map that is there, unless a misspelling explains it.
    fn absent(&mut self, path: &str, message: String, cure: String) {
        let (mut map, mut table, mut span) =
            (self.recipe.document, self.sections(), self.test.span);
        for key in path.split('.') {
            let strangers =
                map.iter().map(|(key, _)| key.as_str()).filter(|it| table.get(it).is_none());
            match map.get(key).filter(|node| !node.value.is_null()).zip(table.get(key)) {
                Some((Node { value: Value::Map(inner), origin }, option)) => {
                    (map, table, span) = (inner, &option.children, origin.key);
                }
                Some(_) => return,
                None if nearest(key, strangers).is_some() => return,
                None => break,
            }
        }
        if !self.is_fragment {
            // A spec's sections may stand in a profile that other tests complete.
            self.add(
                if self.test.is_hand_written() { span } else { self.test.span },
                message,
                cure,
            );
        }
    }

    fn sections(&self) -> &'static Table {
        (self.recipe.schema.format().sections)(&BUILT_IN)
    }

    /// A string that nothing replaces later.
    fn text(&self, path: &str) -> Option<(&'a str, &'a Node)> {
        let node = self.recipe.node(path)?;
        let text = node.value.as_str()?;
        (!self.placeholders.iter().any(|it| text.contains(it))).then_some((text, node))
    }

    fn schema(&mut self) {
        match (self.recipe.schema, self.recipe.node("schema")) {
            (Schema::One, Some(node)) if node.value == 2.into() => self.at_key(
                node,
                "this says schema 2, but has the `backend` of schema 1",
                match self.test.is_hand_written() {
                    true => "remove this line, and let `srtctl migrate` convert the recipe",
                    false => "remove it, and set `format = \"srt-slurm-2\"`",
                },
            ),
            (Schema::Two, Some(node)) if node.value != 2.into() && !node.value.is_unknown() => {
                let message = format!("`schema` must be the int 2, not {}", node.value.brief());
                self.at_value(node, message, "write 2, without quotes or a dot");
            }
            (Schema::Two, None) => {
                let message = "a recipe with `roles` must state its schema".into();
                self.absent("schema", message, "add `schema: 2`".into());
            }
            _ => {}
        }
    }

    fn required_keys(&mut self) {
        let own = (self.recipe.schema == Schema::One).then_some(&REQUIRED_IN_SCHEMA_1);
        // Such a spec has been asked for its `gpus` already.
        let lacks_gpus = !self.test.is_hand_written()
            && !self.test.keys.gpus.is_set()
            && self.test.extra.0.get("resources").is_none();
        for (path, line) in REQUIRED.iter().chain(own) {
            if self.recipe.document.at(path).is_none()
                && !(lacks_gpus && path.starts_with("resources"))
            {
                let cure = match self.test.is_hand_written() {
                    true => format!("add `{path}`"),
                    false => format!("add {line}"),
                };
                self.absent(path, format!("srtctl does not load a recipe without `{path}`"), cure);
            }
        }
    }

    fn values(&mut self) {
        let holds_strings =
            |it: &&OptionInfo| it.facts.types.has(Type::Map) && it.facts.items.has(Type::String);
        for option in self.sections().all().into_iter().filter(holds_strings) {
            for (key, node) in self.recipe.document.section(&option.path).iter() {
                // A spec's own `env` has been checked already.
                let is_checked = node.value.is_unknown() || self.is_from_env(&node.origin);
                if node.value.as_str().is_none() && !is_checked {
                    let message = format!(
                        "`{key}` in {} must be a string, not {}",
                        option.path,
                        node.value.kind()
                    );
                    self.at_value(node, message, "put it in quotes");
                }
            }
        }
        for path in ["frontend.type", "benchmark.type"] {
            let known =
                self.sections().at(path.split('.')).into_iter().flat_map(|it| &it.facts.values);
            let known = known.map(String::as_str);
            if let Some((text, node)) =
                self.text(path).filter(|(text, _)| known.clone().all(|it| it != *text))
            {
                let message = format!("{} is no `{path}` that tcc knows", node.value.brief());
                let cure = Hint::near(text, known)
                    .unwrap_or_else(|| "srtctl refuses it, unless it is newer than tcc".into());
                self.add(node.span(), message, cure).level = Level::Warning;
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

    fn is_from_env(&self, origin: &Origin) -> bool {
        let is_it = |(_, node): &(_, Node)| node.origin.identity() == origin.identity();
        !self.test.is_hand_written()
            && (self.test.env().iter().any(is_it)
                || self.test.workers.iter().any(|it| it.env().iter().any(is_it)))
    }

    fn topology(&mut self) {
        let recipe = self.recipe;
        let stated = |role| {
            recipe.stated(role, Count::Workers).or_else(|| recipe.stated(role, Count::Nodes))
        };
        if let Some(node) = stated(Role::Aggregated)
            && stated(Role::Context).or_else(|| stated(Role::Generation)).is_some()
        {
            let message = "this recipe has both aggregated and disaggregated workers";
            return self.at_key(node, message, "keep either agg, or prefill and decode");
        }
        for &role in recipe.roles() {
            self.at_least_one(role, Count::Workers);
            if role == Role::Aggregated {
                self.at_least_one(role, Count::Nodes);
            }
        }
    }

    fn at_least_one(&mut self, role: Role, count: Count) {
        let path = self.recipe.schema.path(role, count);
        let message = format!("srtctl refuses a recipe with no {} {count}", name(role));
        let aggregate = "or run aggregated workers alone";
        match self.recipe.number(&path) {
            Some(number) if number.value == 0 => {
                let span = number.origin().map_or(self.test.span, |origin| origin.span);
                // Schema 2's table already refuses no nodes.
                if (self.recipe.schema, count) != (Schema::Two, Count::Nodes) {
                    let other = if role == Role::Aggregated {
                        String::new()
                    } else {
                        format!(", {aggregate}")
                    };
                    self.add(span, message, format!("make it at least 1{other}"));
                }
            }
            Some(_) => {}
            // A spec derives its nodes, unless an error is in the way.
            None if count == Count::Nodes && !self.test.is_hand_written() => {}
            None => self.absent(&path, message, format!("set `{path}`; an absent count is 0")),
        }
    }

    fn front_end(&mut self) {
        let Some(("trtllm_serve", node)) = self.text("frontend.type") else { return };
        if self.recipe.flag("frontend.enable_multiple_frontends", true) == Some(true) {
            let message = "trtllm_serve runs only as a single front end";
            self.at_key(node, message, "set `frontend.enable_multiple_frontends` to false");
        }
        let workers = self.recipe.count(Role::Aggregated, Count::Workers);
        if self.recipe.schema == Schema::Two && workers.is_some_and(|it| it.value > 1) {
            let message = "trtllm_serve takes only one aggregated worker";
            self.at_key(node, message, "run one worker, or use the dynamo front end");
        }
    }

    fn heterogeneous_job(&mut self) {
        const PATH: &str = "resources.het_jobs";
        if let Some(node) =
            self.recipe.node(PATH).filter(|_| self.recipe.flag(PATH, false) == Some(true))
        {
            self.at_key(node, "`het_jobs` is only for SGLang", "remove it");
        }
    }

    fn moved_keys(&mut self) {
        let counts = Role::ALL.into_iter().flat_map(|role| {
            Count::ALL
                .map(|it| (Schema::One.path(role, it), format!("`{}`", Schema::Two.path(role, it))))
        });
        for (old, new) in MOVED.iter().map(|&(old, new)| (old.into(), new.into())).chain(counts) {
            if let Some(node) = self.recipe.document.at(&old) {
                self.at_key(
                    node,
                    format!("`{old}` is a key of schema 1"),
                    format!("schema 2 has {new}"),
                );
            }
        }
    }

    fn unused_benchmark_keys(&mut self) {
        let Some(keys) = self.sections().get("benchmark").map(|it| &it.children) else { return };
        let kind = match self.recipe.node("benchmark.type") {
            Some(node) => node.value.as_str(),
            None => (!self.is_fragment).then_some("manual"),
        };
        let is_known = |kind: &&str| {
            keys.get("type").is_some_and(|it| it.facts.values.iter().any(|it| it == kind))
        };
        let Some(kind) = kind.filter(is_known) else { return };
        let unused = self.recipe.document.section("benchmark").iter().filter(|(key, node)| {
            let text = node.value.as_str().map_or_else(|| node.value.to_string(), str::to_owned);
            keys.get(key.as_str()).is_some_and(|option| {
                !option.belongs_to(Some(kind))
                    && !node.value.is_null()
                    && option.facts.default != Some(text)
            })
        });
        if let Some((_, first)) = unused.clone().next() {
            let names = all_of(unused.map(|(key, _)| format!("`{key}`")));
            let removal = if self.test.is_hand_written() {
                "remove"
            } else {
                "in `extra.benchmark`, `unset`"
            };
            let cure = format!("set another `benchmark.type`, or {removal} {names}");
            self.at_key(first, format!("the benchmark type {kind} does not use {names}"), cure);
        }
    }

    /// What stands under a key of each role that has it.
    fn in_roles(&self, key: &str) -> Vec<(Role, &'a Node)> {
        let of = |role| Some((role, self.recipe.node(&format!("roles.{}.{key}", name(role)))?));
        Role::ALL.into_iter().filter_map(of).collect()
    }

    fn roles(&mut self) {
        let names = Role::ALL.map(name);
        for (key, node) in self.recipe.document.section("roles").iter() {
            if !names.contains(&key.as_str()) {
                self.add(
                    node.origin.key,
                    format!("`{key}` is no role"),
                    Hint::among(key.as_str(), names),
                );
            }
        }
        for role in Role::ALL {
            let path = Schema::Two.path(role, Count::Nodes);
            match self.text(&path) {
                Some(("colocate", node)) if role == Role::Generation => self.colocation(node),
                Some((_, node)) if self.recipe.number(&path).is_none_or(|it| it.value == 0) => {
                    let message = format!("{} is no value of `{path}`", node.value.brief());
                    self.at_value(
                        node,
                        message,
                        "write a number from 1 up; only decode can `colocate`",
                    );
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
        let roles = [Role::Context, Role::Generation];
        if let Some(role) =
            roles.into_iter().find(|&it| self.recipe.stated(it, Count::Gpus).is_none())
        {
            let cure = format!("set `{}`", Schema::Two.path(role, Count::Gpus));
            self.at_key(node, "with `colocate`, both roles must state their `gpus`", cure);
        }
    }

    fn engines(&mut self) {
        if let Some(("local", node)) = self.text("engine.numa_memory_bind")
            && self.recipe.flag("engine.numa_cpu_bind", false) == Some(false)
        {
            self.at_key(
                node,
                "local memory needs bound CPUs",
                "set `engine.numa_cpu_bind` to true",
            );
        }
        let own = self.in_roles("engine");
        let Some(&(_, first)) = own.first() else { return };
        let is_large = |role| {
            let gpus = self.recipe.count(role, Count::Gpus).zip(self.recipe.per_node());
            self.recipe.runs_trtllm(role)
                && gpus.is_some_and(|(gpus, node)| gpus.value > node.value)
        };
        let has_dynamo =
            self.recipe.node("frontend.type").is_none_or(|it| it.value == "dynamo".into());
        let obstacles = [
            (self.recipe.node("engine").is_some(), "beside the one at the top"),
            (own.len() < self.recipe.roles().len(), "unless every role has one"),
            (has_dynamo && !self.is_fragment, "with the dynamo front end"),
            (
                Role::ALL.into_iter().any(is_large),
                "for a TensorRT-LLM worker that is larger than a node",
            ),
        ];
        if let Some((_, obstacle)) = obstacles.into_iter().find(|&(holds, _)| holds) {
            let message = format!("srtctl refuses a role's own `engine` {obstacle}");
            self.at_key(first, message, "name one `engine`, at the top");
        }
    }
}
