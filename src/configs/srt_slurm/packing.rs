//! How `srtctl` places workers on nodes. Small workers share a node, and are never split.

use super::recipe::RecipeSchema;
use crate::plan::{Launch, Role, Worker};

#[derive(Clone, Copy)]
pub struct Packing {
    pub schema: RecipeSchema,
    pub per_node: i64,
    pub is_spread: bool,
}

impl Packing {
    /// The fewest nodes that hold these roles, filled in order.
    pub fn nodes<'a>(
        self,
        launch: &Launch,
        workers: impl IntoIterator<Item = &'a Worker>,
    ) -> Option<i64> {
        let (mut nodes, mut free) = (0_i64, 0);
        for worker in workers {
            let (gpus, mut left) = (launch.gpus_each(worker)?, worker.instances()?.value);
            if gpus > self.per_node && self.schema == RecipeSchema::Two && !self.is_spread {
                // The next worker starts where this one ends.
                let in_all = (left.saturating_mul(gpus) - free).max(0);
                nodes = nodes.saturating_add(self.nodes_for(in_all));
                free = (-in_all).rem_euclid(self.per_node);
            } else if gpus >= self.per_node || self.is_spread {
                nodes = nodes.saturating_add(left.saturating_mul(self.nodes_for(gpus)));
            } else {
                left -= left.min(free / gpus);
                let fit = self.per_node / gpus;
                if left > 0 {
                    nodes = nodes.saturating_add((left - 1) / fit + 1);
                    free = self.per_node - ((left - 1) % fit + 1) * gpus;
                }
            }
        }
        Some(nodes)
    }

    /// Whether a job of so many nodes holds all the workers. Generation workers go beside context
    /// workers when nodes run short, but under schema 1 only if no node at all is left for them.
    pub fn holds(self, launch: &Launch, nodes: i64) -> Option<bool> {
        let (context, rest): (Vec<_>, Vec<_>) =
            launch.running().partition(|it| it.role == Role::Context);
        let left = nodes - self.nodes(launch, context)?;
        Some(match self.schema {
            RecipeSchema::One if left > 0 => self.nodes(launch, rest)? <= left,
            _ => self.nodes(launch, launch.running())? <= nodes,
        })
    }

    /// The ranks that start for a worker of `gpus`. Schema 1 fills each node of a large worker.
    pub fn ranks(self, gpus: i64) -> i64 {
        match self.schema {
            RecipeSchema::One if gpus > self.per_node => {
                self.nodes_for(gpus).saturating_mul(self.per_node)
            }
            _ => gpus,
        }
    }

    fn nodes_for(self, gpus: i64) -> i64 {
        gpus / self.per_node + i64::from(gpus % self.per_node > 0)
    }
}
