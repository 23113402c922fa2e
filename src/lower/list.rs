//! A `list` declaration, and the test-db condition that it stands for.

use super::checks::{relative_path, require};
use super::declaration::checked_keys;
use super::gpus::named_gpu;
use super::keys;
use crate::engine::hardware::{Gpu, GpuTypes};
use crate::eval::Evaluator;
use crate::plan::keys::ListKeys;
use crate::plan::{List, node_id};
use crate::syntax::ast::Definition;
use crate::value::{Key, Map, Node, Origin, Value};

pub fn list<'p>(
    evaluator: &mut Evaluator<'p>,
    definition: &'p Definition,
    gpu_types: &GpuTypes,
) -> List {
    let keys = checked_keys(evaluator, definition, &keys::LIST, &["condition"]);
    let keys = ListKeys::read(keys);
    let ledger = &mut evaluator.ledger;
    let gpu = named_gpu(ledger, keys.gpu.node(), gpu_types);
    let file = keys.file.node().and_then(|file| relative_path(ledger, file, &[".txt", ".yml"]));
    let is_list = |file: &str| file.rsplit('/').next() != Some("waives.txt");
    require(ledger, keys.file.node(), is_list, "waives.txt is no test list");
    let mut list = List {
        name: definition.name.text.clone(),
        span: definition.name.span,
        file: file.unwrap_or_default(),
        keys,
        condition: Map::default(),
        gpu_types: gpu_types.clone(),
    };
    let written = evaluator.patch("condition");
    if list.is_test_db() {
        let written = written.map(|(patch, _)| patch).unwrap_or_default();
        let condition = written.apply(&derived_condition(&list.keys, gpu));
        list.condition =
            condition.map_err(|error| evaluator.ledger.record(&error)).unwrap_or_default();
        let is_held = |code: &&str| {
            list.file.contains(code) || mentions(&list.condition.clone().into(), code)
        };
        if let Some(code) = node_id::TEMPLATE_CODE.into_iter().find(is_held) {
            let message = format!("lists are Mako templates, where `{code}` starts code");
            let help = "remove it from this list's `file` and `condition`";
            evaluator.ledger.invalid_spec(list.span, &message, help);
        }
    } else if let Some((_, origin)) = written {
        let help = "remove it, or name a test-db file, which ends in .yml";
        evaluator.ledger.invalid_spec(origin.span, "a QA list has no condition", help);
    }
    list
}

/// Whether any key or string in `value` holds `text`.
fn mentions(value: &Value, text: &str) -> bool {
    match value {
        Value::Map(map) => {
            map.iter().any(|(key, node)| key.as_str().contains(text) || mentions(&node.value, text))
        }
        _ if let Some(items) = value.as_list() => items.iter().any(|it| mentions(&it.value, text)),
        _ => value.as_str().is_some_and(|string| string.contains(text)),
    }
}

/// What a list's `gpu_count`, `gpu` and `stage` put into its test-db condition.
fn derived_condition(keys: &ListKeys, gpu: Option<&Gpu>) -> Map {
    let section = |name: &str, key: &str, value: Value, origin: &Origin| {
        let map = Map::from_iter([(key.into(), Node::new(value, origin.clone()))]);
        (Key::from(name), Node::new(map, origin.clone()))
    };
    let count = keys.gpu_count.node().map(|count| {
        let range = Map::from_iter(["gte", "lte"].map(|bound| (bound.into(), count.clone())));
        section("ranges", "system_gpu_count", range.into(), &count.origin)
    });
    let wildcard = keys.gpu.node().zip(gpu).map(|(node, gpu)| {
        let patterns = Value::list_of([gpu.wildcard.as_str()], &node.origin);
        section("wildcards", "gpu", patterns, &node.origin)
    });
    let stage = keys.stage.node().map(|it| section("terms", "stage", it.value.clone(), &it.origin));
    [count, wildcard, stage].into_iter().flatten().collect()
}
