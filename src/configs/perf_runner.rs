//! What the perf-sanity runner does with a worker's options, in either kind of file.

use crate::diagnostic::Level;
use crate::engine::BUILT_IN;
use crate::plan::{Ground, Refusal, Test};
use crate::value::{Map, Node, Origin, Value, Written};

/// The maps that the runner looks into, and for which the engine would take null.
const OPENED_MAPS: [&str; 3] =
    ["speculative_config", "attention_dp_config", "moe_config.load_balancer"];

pub fn null_maps(test: &Test) -> impl Iterator<Item = Refusal> {
    test.workers.iter().flat_map(|worker| {
        OPENED_MAPS.into_iter().filter_map(|path| {
            let node = worker.options.at(path).filter(|node| node.value.is_null())?;
            Some(Refusal {
                ground: Ground::Layout,
                level: Level::Error,
                span: node.span(),
                message: format!("the perf-sanity runner looks into `{path}`, and fails on null"),
                cure: "leave the key out; in a spec, `unset` removes it".into(),
            })
        })
    })
}

/// What a worker inherits if it names a file of more options. That file is not at hand, so any
/// option that the worker does not set itself is unknown.
pub fn inherited_options(worker: &Map) -> Option<Map> {
    let path = worker.get("extra_llm_api_config_path");
    let path = path.filter(|it| it.value.as_str().is_some_and(|it| !it.is_empty()))?;
    let unknown = Node::new(Value::Unknown, Origin::new(path.span(), Written::ByDefault));
    Some(BUILT_IN.worker.iter().map(|option| (option.name().into(), unknown.clone())).collect())
}
