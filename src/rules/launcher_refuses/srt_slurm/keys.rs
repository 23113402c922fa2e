//! Which keys a recipe must have, and which it may not.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Srtctl;
use crate::configs::{Recipe, RecipeSchema, RoleCount};
use crate::engine::validation::Fault;
use crate::rules::prelude::*;

/// The keys without which no recipe loads, each with the line that a spec needs.
const REQUIRED: &[(&str, &str)] = &[
    ("name", "`extra.name = name`"),
    ("model", "a `model`"),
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
    ("dynamo.cargo_patches", "`dynamo.source.patches`"),
    ("benchmark.export_node_metrics", "no such key, so remove it"),
];

impl Srtctl<'_> {
    pub(super) fn schema(&mut self) {
        match (self.recipe.schema, self.recipe.node("schema")) {
            (RecipeSchema::One, Some(node)) if node.value == 2.into() => {
                let cure = match self.subject.notation {
                    Notation::Yaml | Notation::Python => {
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

    pub(super) fn required_keys(&mut self) {
        let recipe = self.recipe;
        let own = (recipe.schema == RecipeSchema::One).then_some(&REQUIRED_IN_SCHEMA_1);
        let has_map = |path: &str| path.split_once('.').is_none_or(|(map, _)| !recipe.lacks(map));
        for (path, line) in REQUIRED.iter().chain(own) {
            if recipe.lacks(path) && has_map(path) {
                let cure = match self.subject.notation {
                    Notation::Yaml | Notation::Python => format!("give `{path}` a value"),
                    Notation::Spec => format!("add {line}"),
                };
                let message = format!("srtctl does not load a recipe without `{path}`");
                self.absent(path, &message, &cure);
            }
        }
    }

    pub(super) fn moved_keys(&mut self) {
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

    pub(super) fn unused_benchmark_keys(&mut self) {
        let Some(kind) = self.loaded("benchmark.type") else { return };
        let Some(known) = self.recipe.sections().get("benchmark") else { return };
        let is_unused = |key: &str, node: &Node| {
            known.children.get(key).is_some_and(|option| {
                let is_default = |it: String| self.loads(&option.path, &it);
                !option.belongs_to(Some(&kind))
                    && !node.value.is_null()
                    && !option.facts.defaults.wording().is_some_and(is_default)
            })
        };
        let written = self.recipe.document.section("benchmark").iter();
        let unused: Vec<_> = written.filter(|(key, node)| is_unused(key.as_str(), node)).collect();
        let Some((_, first)) = unused.first() else { return };
        let names = all_of(unused.iter().map(|(key, _)| format!("`{key}`")));
        let removal = match self.subject.notation {
            Notation::Yaml | Notation::Python => "remove",
            Notation::Spec => "in `extra.benchmark`, `unset`",
        };
        // One of srtctl's own examples sets `env` for a type that does not use it.
        let level = Level::error_if(unused.iter().any(|(key, _)| key.as_str() != "env"));
        let message = format!("the benchmark type {kind} does not use {names}");
        self.report
            .at_span(level, first.origin.key, message)
            .help(format!("set another `benchmark.type`, or {removal} {names}"));
    }

    /// Reports the keys that tcc does not know, but for those with a finding since `earlier`.
    pub(super) fn unknown_keys(&mut self, earlier: usize) {
        let refused: FxHashSet<_> =
            self.report.raised[earlier..].iter().map(|raised| raised.finding.span()).collect();
        for &fault in &self.subject.unknown_to_launcher {
            if let Fault::UnknownKey { key, node, parent, root } = fault
                && !refused.contains(&node.origin.key)
            {
                let meant = Recipe::meant_by(key.as_str(), parent.map_or(root, |it| &it.children));
                let wording = fault.wording(self.subject.releases);
                let finding = self.report.fault(Level::error_if(meant.is_some()), None, wording);
                let cure =
                    "remove it, unless it is newer than tcc; the launcher refuses unknown keys";
                finding.help.get_or_insert_with(|| cure.into());
            }
        }
    }
}
