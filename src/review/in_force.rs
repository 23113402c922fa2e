//! What any option of a worker amounts to, whether it is written, inherited or left to the engine.

use crate::engine::Settings;
use crate::engine::conversion::Converted;
use crate::engine::options::{OptionInfo, Table, Type, Types};
use crate::plan::{Test, Worker};
use crate::text::FileId;
use crate::value::{Node, Value};
use crate::yaml;

/// The value at `path`, and what the engine resolves that to, such as `NIXL` for `DEFAULT`.
/// A value that is not known is left out.
pub fn values(test: &Test, worker: &Worker, path: &str) -> impl Iterator<Item = Value> {
    given(test, worker, path).into_iter().chain(resolved(test, worker, path))
}

/// Text as the YAML of a config would have it.
pub fn value_of(text: &str) -> Value {
    yaml::read(FileId::default(), text).map_or_else(|_| text.into(), |document| document.root)
}

/// `value` as the engine converts it for `option`.
pub fn converted(value: &Value, option: &OptionInfo) -> Value {
    let scalar = |value: &Value, types: &Types| match types.admit(value) {
        true => value.clone(),
        false => Converted::of(value, types).map_or_else(|| value.clone(), Converted::value),
    };
    let item =
        |node: &Node| Node::new(scalar(&node.value, &option.facts.items), node.origin.clone());
    match value.as_list() {
        Some(items) => Value::list(items.iter().map(item).collect()),
        None => scalar(value, &option.facts.types),
    }
}

fn given(test: &Test, worker: &Worker, path: &str) -> Option<Value> {
    let (settings, table) = (test.launch.settings_of(worker), &test.launch.engine.tables.server);
    if let Some(node) = settings.node(path).or_else(|| under_other_name(settings, table, path)) {
        return Some(node.value.clone());
    }
    if settings.null(path).is_some() {
        return Some(Value::Null);
    }
    settings.lacks(path).then(|| default(test, settings, path))?
}

/// A former name of the option, or the key that the harness moves there.
fn under_other_name<'a>(settings: Settings<'a>, table: &Table, path: &str) -> Option<&'a Node> {
    if path == "kv_cache_config.free_gpu_memory_fraction" {
        return settings.node("free_gpu_memory_fraction");
    }
    let parent = path.rsplit_once('.').and_then(|(parent, _)| table.at(parent.split('.')));
    let nearby = table.iter().chain(parent.into_iter().flat_map(|parent| parent.children.iter()));
    let mut former = nearby.filter(|option| option.facts.history.renamed.as_deref() == Some(path));
    former.find_map(|option| settings.node(&option.path))
}

fn default(test: &Test, settings: Settings, path: &str) -> Option<Value> {
    let (mut table, mut variant) = (&test.launch.engine.tables.server, None);
    for key in path.split('.') {
        let option = table.get(key).filter(|option| option.belongs_to(variant))?;
        let facts = &option.facts;
        let written = settings.node(&option.path).and_then(|node| node.value.as_map());
        // Without its map, a feature is off, and the keys of that map have no defaults.
        if written.is_none() && facts.defaults.wording().is_none() && facts.types.has(Type::Null) {
            return Some(Value::Null);
        }
        if option.path == path {
            let text = facts.default_in(test.launch.engine.releases.newest(), variant)?;
            return [value_of(text), text.into()].into_iter().find(|it| facts.types.admit(it));
        }
        (table, variant) = (&option.children, written.and_then(|map| option.variant_of(map)));
    }
    None
}

fn resolved(test: &Test, worker: &Worker, path: &str) -> Option<Value> {
    let effective = test.launch.effective(worker);
    Some(match path {
        "moe_expert_parallel_size" => effective.expert_groups()?.value.into(),
        "moe_tensor_parallel_size" => {
            (effective.tp?.value * effective.cp?.value / effective.expert_groups()?.value).into()
        }
        "kv_cache_config.dtype" => test.launch.kv_type(effective.settings)?.value.into(),
        "cache_transceiver_config.backend" => test.transceiver(worker)?.value.into(),
        "cache_transceiver_config.transceiver_runtime" => {
            test.transceiver(worker).and(effective.runtime())?.value.name().into()
        }
        "speculative_config.decoding_type" => effective.speculation?.method.value.into(),
        "speculative_config.max_draft_len" => effective.speculation?.length?.value.into(),
        _ => return None,
    })
}
