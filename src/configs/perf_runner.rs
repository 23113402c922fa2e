//! What the perf-sanity runner does with a worker's options, in either kind of file.

use crate::engine::BUILT_IN;
use crate::value::{Map, Node, Origin, Value, Written};

/// What a worker inherits if it names a file of more options. That file is not at hand, so any
/// option that the worker does not set itself is unknown.
pub fn inherited_options(worker: &Map) -> Option<Map> {
    let path = worker.get("extra_llm_api_config_path");
    let path = path.filter(|it| it.value.as_str().is_some_and(|it| !it.is_empty()))?;
    let unknown = Node::new(Value::Unknown, Origin::new(path.span(), Written::ByDefault));
    Some(BUILT_IN.worker.iter().map(|option| (option.name().into(), unknown.clone())).collect())
}
