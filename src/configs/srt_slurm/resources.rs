//! Holds the nodes and GPUs that a recipe states to what its workers need.

use super::packing::Packing;
use super::recipe::{Count, Recipe, Schema, name};
use crate::configs::launcher;
use crate::engine::Setting;
use crate::plan::{Contradiction, Role, Test, Worker};
use crate::words::count;

pub fn contradictions(recipe: Recipe, test: &Test) -> Vec<Contradiction> {
    if !recipe.has_sound_counts() || recipe.has_sizes_in_flags() {
        return Vec::new();
    }
    let packing = recipe.per_node().zip(recipe.flag("resources.spread_workers", false)).map(
        |(per_node, is_spread)| Packing {
            schema: recipe.schema,
            per_node: per_node.value,
            is_spread,
        },
    );
    let of_worker = |worker| {
        let account = Account { recipe, packing, test, worker };
        account.wrong_gpus().or_else(|| account.surplus_ranks()).or_else(|| account.wrong_nodes())
    };
    test.running().filter(|worker| worker.is_written).filter_map(of_worker).collect()
}

/// One role's resources, as stated and as needed.
struct Account<'a> {
    recipe: Recipe<'a>,
    /// `None` if the size of a node is unknown.
    packing: Option<Packing>,
    test: &'a Test,
    worker: &'a Worker,
}

impl<'a> Account<'a> {
    /// The GPUs that `srtctl` gives one worker of `role`, and the line that decides it.
    fn gpus_given(&self, role: Role) -> Option<Setting<'a, i64>> {
        let [nodes, workers, gpus] = Count::ALL.map(|count| self.recipe.count(role, count));
        let workers = workers.filter(|workers| workers.value > 0)?;
        if gpus.is_some() {
            return gpus;
        }
        let per_node = self.packing?.per_node;
        match nodes {
            Some(nodes) if nodes.value > 0 => {
                Some(nodes.with(nodes.value * per_node / workers.value))
            }
            Some(_) if self.recipe.schema == Schema::Two => None,
            Some(_) if role == Role::Generation => self.gpus_given(Role::Context),
            _ => Some(workers.with(per_node)),
        }
    }

    fn nodes_needed(&self) -> Option<i64> {
        self.packing?.nodes(self.test, [self.worker])
    }

    /// One of this role's counts, as a message names it.
    fn label(&self, count: Count) -> String {
        let path = self.recipe.schema.path(self.worker.role, count);
        path.trim_start_matches("resources.").to_owned()
    }

    fn wrong_gpus(&self) -> Option<Contradiction> {
        let role = self.worker.role;
        let (given, needed) = (self.gpus_given(role)?, self.test.gpus_each(self.worker)?);
        if given.value == needed {
            return None;
        }
        let message = format!(
            "each {} worker gets {}, but its parallel sizes need {needed}",
            name(role),
            count(given.value, "GPU")
        );
        let nodes =
            self.nodes_needed().map(|it| format!(" and {} to {it}", self.label(Count::Nodes)));
        let cure = format!(
            "set {} to {needed}{}, or change the parallel sizes",
            self.label(Count::Gpus),
            nodes.unwrap_or_default()
        );
        self.contradiction(given, true, message, cure)
    }

    fn surplus_ranks(&self) -> Option<Contradiction> {
        let given = self.gpus_given(self.worker.role)?;
        let needed = self.test.gpus_each(self.worker)?;
        let ranks = Some(self.packing?.ranks(needed)).filter(|&ranks| ranks != needed)?;
        let message = format!(
            "each {} worker gets whole nodes and so {ranks} ranks, but its parallel sizes need {needed}",
            name(self.worker.role)
        );
        let cure = "choose sizes that fill whole nodes, or move to schema 2, which gives a worker only its GPUs";
        self.contradiction(given, true, message, cure.into())
    }

    fn wrong_nodes(&self) -> Option<Contradiction> {
        let given = self.recipe.count(self.worker.role, Count::Nodes)?;
        self.recipe.count(self.worker.role, Count::Workers)?;
        let needed = self.nodes_needed()?;
        let shares =
            self.recipe.count(Role::Generation, Count::Nodes).is_some_and(|it| it.value == 0);
        // srtctl puts generation workers beside context workers when nodes would run short.
        let is_short_in_all =
            self.recipe.nodes_in_all()? < self.packing?.nodes(self.test, self.test.running())?;
        let is_short = is_short_in_all && (given.value < needed || shares && given.value == 0);
        // A role that names its GPUs decides for itself how many workers a node holds.
        let indices = format!("{}.gpu_indices", self.recipe.schema.counts_of(self.worker.role));
        let is_wasteful = given.value > needed && !shares && self.recipe.node(&indices).is_none();
        if !is_short && !is_wasteful {
            return None;
        }
        let message = format!(
            "{} is {}, but the workers fill {}",
            self.label(Count::Nodes),
            given.node?.value,
            count(needed, "node")
        );
        self.contradiction(given, is_short, message, format!("set it to {needed}"))
    }

    fn contradiction(
        &self,
        stated: Setting<i64>,
        breaks_the_run: bool,
        message: String,
        cure: String,
    ) -> Option<Contradiction> {
        let mut against = launcher::parallel_sizes(self.worker);
        let workers = self.worker.instances()?;
        against.extend(
            workers.origin().map(|origin| (origin.clone(), count(workers.value, "worker"))),
        );
        against.extend(self.recipe.per_node().and_then(|gpus| {
            Some((gpus.origin()?.clone(), format!("{} a node", count(gpus.value, "GPU"))))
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
