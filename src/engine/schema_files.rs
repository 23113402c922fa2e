//! The engine's schemas, told apart and made fit for use.

use std::sync::Arc;

use serde_json::Value as Json;

use super::schema_parts::type_named;
use super::tables::SECTIONS;

pub struct SchemaFiles {
    pub worker: Option<Arc<Json>>,
    /// With a worker's schema at hand, it takes any value for that one's options.
    pub disagg: Option<Arc<Json>>,
}

impl SchemaFiles {
    pub fn of(schemas: Vec<Json>) -> Self {
        let (mut worker, mut disagg) = (None, None);
        for mut schema in schemas {
            drop_python_types(&mut schema);
            // The plain export of the engine's arguments requires the model, which launchers supply.
            if let Some(required) = schema.get_mut("required").and_then(Json::as_array_mut) {
                required.retain(|key| key != "model");
            }
            let is_disagg = schema["properties"].get(SECTIONS[0]).is_some();
            *if is_disagg { &mut disagg } else { &mut worker } = Some(schema);
        }
        if let (Some(worker), Some(disagg)) = (&worker, &mut disagg) {
            leave_options_to(worker, disagg);
        }
        Self { worker: worker.map(Arc::new), disagg: disagg.map(Arc::new) }
    }
}

/// The plain export has the names of Python's types under `type`, for the sake of the documentation.
fn drop_python_types(part: &mut Json) {
    match part {
        Json::Object(part) => part.retain(|key, value| {
            drop_python_types(value);
            key != "type" || value.as_str().is_none_or(|name| type_named(name).is_some())
        }),
        Json::Array(parts) => parts.iter_mut().for_each(drop_python_types),
        _ => {}
    }
}

/// The harness hands a role's options to a worker, whose schema therefore has the last word.
fn leave_options_to(worker: &Json, disagg: &mut Json) {
    let leave = |class: &mut Json| {
        let keys = class.get_mut("properties").and_then(Json::as_object_mut).into_iter().flatten();
        let options = keys.filter(|(key, _)| worker["properties"].get(key).is_some());
        options.for_each(|(_, option)| *option = true.into());
    };
    leave(disagg);
    let classes = disagg.get_mut("$defs").and_then(Json::as_object_mut).into_iter().flatten();
    let roles = classes.filter(|(_, class)| class["properties"].get("num_instances").is_some());
    roles.for_each(|(_, role)| leave(role));
}
