//! Holds the nodes and GPUs that a recipe states to what its workers need.

use super::LAUNCHER;
use crate::configs::{Recipe, RoleCount, role_name};
use crate::engine::Settings;
use crate::plan::{Test, Worker};
use crate::rules::prelude::*;

pub fn check(test: &Test, recipe: Recipe, report: &mut Report) {
    let launch = &test.launch;
    if !recipe.has_sound_counts() || recipe.has_sizes_in_flags() {
        return;
    }
    for worker in launch.running().filter(|worker| worker.is_written) {
        report.role = Some(worker.role);
        let mut role = RoleResources { recipe, launch, worker, report };
        // Nodes are judged only for workers that get the right GPUs.
        role.wrong_gpus().or_else(|| role.wrong_nodes()).or_else(|| role.no_nodes(test));
    }
}

/// One role's resources, as stated and as needed. Each check returns `Some` if it has reported.
struct RoleResources<'a> {
    recipe: Recipe<'a>,
    launch: &'a Launch,
    worker: &'a Worker,
    report: &'a mut Report,
}

impl RoleResources<'_> {
    fn nodes_needed(&self) -> Option<i64> {
        self.recipe.packing()?.nodes(self.launch, [self.worker])
    }

    /// One of this role's counts, as a message names it.
    fn label(&self, count: RoleCount) -> String {
        let path = self.recipe.schema.path(self.worker.role, count);
        path.trim_start_matches("resources.").to_owned()
    }

    fn wrong_gpus(&mut self) -> Option<()> {
        let given = self.recipe.gpus_given(self.worker.role)?;
        let needed = self.launch.gpus_each(self.worker)?;
        let (gets, cure) = if given.value == needed {
            let ranks = Some(self.recipe.packing()?.ranks(needed)).filter(|&it| it != needed)?;
            let cure = "choose sizes that fill whole nodes, or move to schema 2, which gives a \
                        worker only its GPUs";
            (format!("whole nodes and so {ranks} ranks"), cure.to_owned())
        } else {
            let [nodes, _, gpus] = RoleCount::ALL.map(|count| self.label(count));
            let also =
                self.nodes_needed().map_or(String::new(), |it| format!(" and {nodes} to {it}"));
            let cure = format!("set {gpus} to {needed}{also}, or change the parallel sizes");
            (count(given.value, "GPU"), cure)
        };
        let role = role_name(self.worker.role);
        let message =
            format!("each {role} worker gets {gets}, but its parallel sizes need {needed}");
        self.raise(Level::Error, given, message, cure)
    }

    fn is_short_in_all(&self) -> Option<bool> {
        Some(!self.recipe.packing()?.holds(self.launch, self.recipe.nodes_in_job())?)
    }

    fn no_nodes(&mut self, test: &Test) -> Option<()> {
        let Self { recipe, worker: &Worker { role, .. }, .. } = *self;
        // srtctl refuses aggregated workers without nodes outright.
        let is_lacking = role != Role::Aggregated
            && recipe.lacks(&recipe.schema.path(role, RoleCount::Nodes))
            && !recipe.is_fragment(test);
        if !is_lacking || !self.is_short_in_all()? {
            return None;
        }
        let (label, given) = (self.label(RoleCount::Nodes), count(recipe.nodes_in_job(), "node"));
        let message = format!("without {label}, the job gets {given}, too few for its workers");
        let cure = format!("set {label} to {}", self.nodes_needed()?);
        self.raise(Level::Error, recipe.count(role, RoleCount::Workers)?, message, cure)
    }

    fn wrong_nodes(&mut self) -> Option<()> {
        let Self { recipe, worker, .. } = *self;
        let given = recipe.count(worker.role, RoleCount::Nodes)?;
        recipe.count(worker.role, RoleCount::Workers)?;
        let needed = self.nodes_needed()?;
        let shares =
            recipe.count(Role::Generation, RoleCount::Nodes).is_some_and(|it| it.value == 0);
        let is_short =
            self.is_short_in_all()? && (given.value < needed || shares && given.value == 0);
        // A role that names its GPUs decides for itself how many workers a node holds.
        let indices = format!("{}.gpu_indices", recipe.schema.counts_of(worker.role));
        let is_wasteful = given.value > needed && !shares && recipe.node(&indices).is_none();
        if !is_short && !is_wasteful {
            return None;
        }
        let (label, filled) = (self.label(RoleCount::Nodes), count(needed, "node"));
        let message = format!("{label} is {}, but the workers fill {filled}", given.node?.value);
        self.raise(Level::error_if(is_short), given, message, format!("set it to {needed}"))
    }

    /// Reports a stated count, with the lines from which the needed one follows.
    fn raise(
        &mut self,
        level: Level,
        stated: Setting<i64>,
        message: String,
        cure: String,
    ) -> Option<()> {
        let workers = self.worker.instances()?;
        let finding = self.report.at(level, stated, message).kind(LAUNCHER).help(cure);
        for option in Settings::PARALLEL_SIZES {
            let size = Settings::of(&self.worker.options).count(option);
            if let Some(size) = size.filter(|size| size.value > 1) {
                finding.involving(size, &format!("{option} is {}", size.value));
            }
        }
        finding.involving(workers, &count(workers.value, "worker"));
        if let Some(gpus) = self.recipe.per_node() {
            finding.involving(gpus, &format!("{} a node", count(gpus.value, "GPU")));
        }
        Some(())
    }
}
