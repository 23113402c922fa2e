//! What is known of the checkpoints that calls in Python load, which lie outside the checkout.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::engine::support::Quant;
use crate::plan::keys::ModelKeys;
use crate::plan::python::{EngineCall, Rehearsal};
use crate::plan::{Model, Plan, ReferenceFile};
use crate::value::{Map, Node};
use crate::words::one_of;

pub struct ModelFacts<'a> {
    plan: &'a Plan,
    /// What the tests assert of each path. It is `None` where they disagree.
    asserted: FxHashMap<&'a str, Option<&'a Node>>,
}

impl<'a> ModelFacts<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let rehearsals = plan.python.functions().flat_map(|it| it.rehearsals.values()).flatten();
        let mut asserted: FxHashMap<_, Option<&Node>> = FxHashMap::default();
        for call in rehearsals.flat_map(|rehearsal| &rehearsal.engine_calls) {
            if let Some((path, format)) =
                path_of(call.model.as_ref()).zip(call.asserted_quant.as_ref())
            {
                let known = asserted.entry(path).or_insert(Some(format));
                *known = known
                    .filter(|known| known.value == format.value)
                    .map(|known| std::cmp::min_by_key(known, format, |node| node.span()));
            }
        }
        Self { plan, asserted }
    }

    /// The model of the call at `position`. An assertion knows better than the rows.
    pub fn model(&self, path: Option<&Node>, rehearsal: &Rehearsal, position: usize) -> Arc<Model> {
        let EngineCall { asserted_quant, .. } = &rehearsal.engine_calls[position];
        let asserted = asserted_quant.as_ref().or_else(|| *self.asserted.get(path_of(path)?)?);
        let stated =
            asserted.map_or_else(|| self.in_rows(rehearsal, position), |it| vec![Some(it)]);
        let quants: Option<Vec<_>> = stated.iter().map(|&node| quant_of(node?)).collect();
        let quants = quants.into_iter().flatten().unique_by(|quant| &quant.name).collect_vec();
        let format =
            stated.into_iter().flatten().next().filter(|_| !quants.is_empty()).map(|node| {
                Node::new(one_of(quants.iter().map(|quant| &quant.name)), node.origin.clone())
            });
        let facts = [("path", path.cloned()), ("quant", format)];
        let facts: Map =
            facts.into_iter().filter_map(|(key, node)| Some((key.into(), node?))).collect();
        let path = path_of(path).unwrap_or_default();
        Arc::new(Model {
            name: path.into(),
            path: path.into(),
            facts: ModelKeys::read(facts),
            quants,
        })
    }

    /// The formats of the rows that may fit the engine. With any other, the test could not pass.
    fn in_rows(&self, rehearsal: &Rehearsal, position: usize) -> Vec<Option<&'a Node>> {
        let used = rehearsal.references.iter().find(|it| it.engine_call == Some(position));
        let rows = used.and_then(|used| Some(self.plan.references.get(&used.file)?.fitting(used)));
        let format = |row: &'a Node| row.value.as_map()?.get(ReferenceFile::WEIGHTS);
        rows.into_iter().flatten().map(format).collect()
    }
}

fn path_of(model: Option<&Node>) -> Option<&str> {
    model?.value.as_str()
}

/// An MXFP4 checkpoint gets its `quant_algo` from the GPU and the backend that load it.
fn quant_of(algorithm: &Node) -> Option<&'static Quant> {
    let name = algorithm.value.as_str()?;
    Quant::of_algorithm(if name.contains("MXFP4") { "mxfp4" } else { name })
}
