//! The way through a schema to the keyword that failed.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value as Json;

use crate::engine::schema_parts::{is_about_keys, resolved};

pub struct Trail<'s> {
    /// The part of the schema that holds the keyword.
    pub part: &'s Json,
    /// How many keys and items lead to the value that the part is about.
    pub depth: usize,
    /// What makes the part apply.
    pub conditions: Vec<Premise<'s>>,
}

/// The `if` of a rule across options.
pub struct Premise<'s> {
    pub schema: &'s Json,
    /// As in [`Trail`], for the map that it is about.
    pub depth: usize,
    /// Whether the part applies when it holds, or else unless it does.
    pub holds: bool,
}

impl<'s> Trail<'s> {
    pub fn to(error: &ValidationError, root: &'s Json) -> Self {
        let mut trail = Self { part: root, depth: 0, conditions: Vec::new() };
        let mut steps = error.evaluation_path().iter().map(|step| step.to_string());
        while let Some(keyword) = steps.next().filter(|_| steps.len() > 0) {
            let (part, depth) = (trail.part, trail.depth);
            let below = &part[&keyword];
            trail.part = match keyword.as_str() {
                "$ref" => resolved(root, part).unwrap_or(below),
                "properties" | "patternProperties" | "dependentSchemas" => {
                    &below[steps.next().unwrap_or_default()]
                }
                "allOf" | "anyOf" | "oneOf" | "prefixItems" => {
                    &below[steps.next().and_then(|at| at.parse().ok()).unwrap_or(usize::MAX)]
                }
                "then" | "else" => {
                    let is_single = part["if"].as_object().is_some_and(|it| it.len() == 1);
                    let negated = part["if"].get("not").filter(|_| is_single);
                    let holds = (keyword == "then") == negated.is_none();
                    let schema = negated.unwrap_or(&part["if"]);
                    trail.conditions.push(Premise { schema, depth, holds });
                    below
                }
                _ => below,
            };
            let keyword = keyword.to_ascii_lowercase();
            trail.depth +=
                usize::from(keyword.ends_with("properties") || keyword.ends_with("items"));
        }
        trail
    }

    /// Whether the keyword that failed with `error` is a rule among the keys of one map.
    pub fn is_among_keys(&self, error: &ValidationError) -> bool {
        let are_rules =
            |parts: &Json| parts.as_array().is_some_and(|it| it.iter().all(is_about_keys));
        match error.kind() {
            Kind::Not { schema } => is_about_keys(schema),
            Kind::AnyOf { .. } => are_rules(&self.part["anyOf"]),
            Kind::OneOfNotValid { .. } | Kind::OneOfMultipleValid { .. } => {
                are_rules(&self.part["oneOf"])
            }
            _ => false,
        }
    }
}
