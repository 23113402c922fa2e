//! A JSON Schema of worker options, exported by the engine itself. Where it speaks, it outranks
//! tcc's tables.

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{ValidationError, Validator};
use serde_json::Value as Json;

use super::subject::Unit;
use crate::engine::Standing;
use crate::engine::faults::Fault;
use crate::engine::options::{SERVER, WORKER};
use crate::value::{Map, Node, Origin, Value};

pub struct EngineSchema {
    schema: Json,
    validator: Validator,
}

/// Something in a worker's options that the schema refuses.
pub struct Objection {
    pub origin: Origin,
    pub is_unknown_key: bool,
    pub message: String,
}

impl EngineSchema {
    pub fn new(schema: Json) -> Result<Self, String> {
        let validator = jsonschema::validator_for(&schema)
            .map_err(|error| format!("it is no usable JSON Schema: {error}"))?;
        Ok(Self { schema, validator })
    }

    /// Whether the schema has the option that `fault` is about, and so has the last word on it.
    pub(super) fn decides(&self, fault: &Fault) -> bool {
        let (parent, key) = match *fault {
            Fault::UnknownKey { key, parent, .. } => {
                (parent.map_or("", |parent| &parent.path), Some(key.as_str()))
            }
            // A schema does not say what is deprecated.
            Fault::KeyHistory { standing: Standing::Outdated, .. }
            | Fault::ValueHistory { standing: Standing::Outdated, .. } => return false,
            Fault::KeyHistory { option, .. }
            | Fault::ValueHistory { option, .. }
            | Fault::OtherVariant { option, .. } => (option.path.as_str(), None),
            // Where the schema takes any string, the engine checks it later and the tables know more.
            Fault::UnknownValue { option, .. } => {
                return self
                    .at(option.path.split('.'))
                    .iter()
                    .any(|schema| schema.get("enum").or(schema.get("const")).is_some());
            }
            _ => return false,
        };
        !self.at(parent.split('.').filter(|key| !key.is_empty()).chain(key)).is_empty()
    }

    /// The subschemas that describe the option at `path`.
    fn at<'k>(&self, path: impl Iterator<Item = &'k str>) -> Vec<&Json> {
        path.fold(self.alternatives([&self.schema]), |schemas, key| {
            self.alternatives(
                schemas.into_iter().filter_map(|schema| schema.get("properties")?.get(key)),
            )
        })
    }

    /// The schemas, with all that they refer to or choose among.
    fn alternatives<'a>(&'a self, schemas: impl IntoIterator<Item = &'a Json>) -> Vec<&'a Json> {
        let (mut pending, mut found): (Vec<_>, Vec<&Json>) =
            (schemas.into_iter().collect(), Vec::new());
        while let Some(schema) = pending.pop() {
            if !found.iter().any(|seen| std::ptr::eq(*seen, schema)) {
                found.push(schema);
                pending.extend(
                    schema.get("$ref").and_then(|target| {
                        self.schema.pointer(target.as_str()?.strip_prefix('#')?)
                    }),
                );
                pending.extend(
                    ["anyOf", "oneOf", "allOf"]
                        .iter()
                        .filter_map(|keyword| schema.get(keyword)?.as_array())
                        .flatten(),
                );
            }
        }
        found
    }

    pub(super) fn objections(&self, unit: &Unit) -> Vec<Objection> {
        let is_for_launcher = |key: &str| SERVER.get(key).is_some() && WORKER.get(key).is_none();
        let entries = unit
            .settings
            .inherited
            .iter()
            .filter(|(_, node)| !node.origin.is_default())
            .chain(unit.settings.own.iter());
        let options: Map = entries
            .filter(|(key, node)| {
                !is_for_launcher(key.as_str()) && !node.value.extent().has_unknown
            })
            .cloned()
            .collect();
        let root =
            Node::new(options, Origin::new(unit.worker.span, crate::value::Written::ByDefault));
        let instance = root.value.to_json();
        let mut objections = Vec::new();
        self.validator
            .iter_errors(&instance)
            .for_each(|error| describe(&error, &root, &mut objections));
        objections
    }
}

fn describe(error: &ValidationError, root: &Node, objections: &mut Vec<Objection>) {
    let path: Vec<String> =
        error.instance_path().segments().map(|segment| segment.to_string()).collect();
    let Some(node) = path.iter().try_fold(root, child) else { return };
    let dotted = path.join(".");
    match error.kind() {
        // The launcher passes the model on the command line.
        Kind::Required { .. } if path.is_empty() => {}
        Kind::AdditionalProperties { unexpected } => {
            objections.extend(unexpected.iter().filter_map(|key| {
                let message = format!(
                    "the engine's schema has no key `{}`",
                    [&dotted, key.as_str()].join(".").trim_start_matches('.')
                );
                Some(Objection {
                    origin: child(node, key)?.origin.clone(),
                    is_unknown_key: true,
                    message,
                })
            }))
        }
        // Of several alternatives, the one that was meant fails on the least, and not on its type.
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } if !context.is_empty() => {
            let weight = |inner: &ValidationError| match inner.kind() {
                Kind::Type { .. } if inner.instance_path() == error.instance_path() => 1000,
                Kind::Constant { .. } => 100,
                _ => 1,
            };
            let meant =
                context.iter().min_by_key(|errors| errors.iter().map(weight).sum::<usize>());
            meant.into_iter().flatten().for_each(|inner| describe(inner, root, objections));
        }
        _ => {
            let message = format!(
                "the engine's schema refuses `{dotted}`: {}",
                crate::words::excerpt(&error.to_string())
            );
            objections.push(Objection {
                origin: node.origin.clone(),
                is_unknown_key: false,
                message,
            });
        }
    }
}

fn child<'a>(node: &'a Node, key: &String) -> Option<&'a Node> {
    match &node.value {
        Value::Map(map) => {
            map.iter().find(|(other, _)| other.to_string() == *key).map(|(_, node)| node)
        }
        other => other.as_list()?.get(key.parse::<usize>().ok()?),
    }
}

/// Reports the schema's objections of one kind, apart from those that the tables raise as well.
pub(super) fn report(subject: &super::Subject, report: &mut super::Report, unknown_keys: bool) {
    let Some(schema) = &subject.options.engine_schema else { return };
    let known: Vec<_> = subject
        .faults
        .iter()
        .map(|(_, fault)| fault.wording(subject.releases).origin.span)
        .collect();
    for unit in &subject.units {
        report.role = Some(unit.role);
        let is_new = |objection: &Objection| {
            objection.is_unknown_key == unknown_keys && !known.contains(&objection.origin.span)
        };
        for Objection { origin, message, .. } in schema.objections(unit).into_iter().filter(is_new)
        {
            let finding = report
                .error(&origin, message)
                .help("follow the schema that `engine_schema` names, or export it again");
            finding.primary.span = if unknown_keys { origin.key } else { origin.span };
        }
    }
}
