//! The roles, counts and engines that `srtctl` can start.

use super::Srtctl;
use crate::configs::{Recipe, RecipeSchema, RoleCount, role_name};
use crate::engine::conversion::to_bool;
use crate::rules::prelude::*;
use crate::words::Hint;

impl<'a> Srtctl<'a> {
    pub(super) fn topology(&mut self) {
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
        if let Some(("trtllm_serve", node)) = self.text("frontend.type")
            && recipe.count(Role::Aggregated, RoleCount::Workers).is_some_and(|it| it.value > 1)
        {
            let message = "trtllm_serve takes only one aggregated worker";
            self.at_key(node, message, "run one worker, or use the dynamo front end");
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

    /// What stands under a key of each role that has it.
    fn in_roles(&self, key: &str) -> Vec<(Role, &'a Node)> {
        let of =
            |role| Some((role, self.recipe.node(&format!("roles.{}.{key}", role_name(role)))?));
        Role::ALL.into_iter().filter_map(of).collect()
    }

    pub(super) fn roles(&mut self) {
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
        if let [(_, first), others @ ..] = &self.in_roles("sidecar")[..]
            && let Some((_, other)) =
                others.iter().find(|(_, it)| to_bool(&it.value) != to_bool(&first.value))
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

    pub(super) fn engines(&mut self) {
        let own = self.in_roles("engine");
        let Some(&(_, first)) = own.first() else { return };
        let is_large = |role| {
            let gpus = self.recipe.count(role, RoleCount::Gpus).zip(self.recipe.per_node());
            self.recipe.runs_trtllm(role)
                && gpus.is_some_and(|(gpus, node)| gpus.value > node.value)
        };
        let is_mixed = own.iter().any(|&(role, _)| !self.recipe.runs_trtllm(role));
        let has_large_worker = Role::ALL.into_iter().any(is_large);
        let obstacles = [
            (self.recipe.node("engine").is_some(), "beside the one at the top"),
            (own.len() < self.recipe.roles().len(), "unless every role has one"),
            (self.loads("frontend.type", "dynamo"), "with the dynamo front end"),
            (
                is_mixed && self.loads("frontend.type", "trtllm_serve"),
                "of another kind behind trtllm_serve",
            ),
            (has_large_worker, "for a TensorRT-LLM worker that is larger than a node"),
        ];
        if let Some((_, obstacle)) = obstacles.into_iter().find(|&(holds, _)| holds) {
            let message = format!("srtctl refuses a role's own `engine` {obstacle}");
            self.at_key(first, message, "name one `engine`, at the top");
        }
    }
}
