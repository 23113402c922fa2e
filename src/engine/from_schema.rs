//! A JSON Schema as a table of keys. It reads the classes that pydantic and schemars write, and
//! leaves what narrows those to the validator.

use std::cell::Cell;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value as Json;

use super::defaults::Defaults;
use super::history::History;
use super::options::{Facts, OptionInfo, StatedFacts, Table, Type, Types};
use super::schema_parts::{
    self, alternatives, is_about_keys, is_python_object, list, resolved, type_named, type_names,
};
use crate::limits;

impl Table {
    /// The keys of one of tcc's own declarations.
    pub fn from_schema(schema: &Json) -> Self {
        root(schema).expect("derived schemas are sound")
    }
}

/// The properties of a schema's root, or why it cannot be used.
pub fn root(schema: &Json) -> Result<Table, String> {
    let reader = SchemaReader { root: schema, visits: Cell::new(0) };
    let mut shapes = Vec::new();
    reader.shapes(schema, 0, &mut shapes)?;
    let table = reader.keys("", &shapes, None, &[])?;
    if table.is_empty() {
        return Err("it is no JSON Schema of options: it has no `properties`".into());
    }
    Ok(if is_open(&shapes) { table.open() } else { table })
}

struct SchemaReader<'a> {
    root: &'a Json,
    /// References can multiply one another, so the work is counted.
    visits: Cell<usize>,
}

fn is_open(shapes: &[&Json]) -> bool {
    let is_open = |shape: &&Json| is_a_map(shape) && shape["additionalProperties"] != false;
    shapes.iter().filter(|shape| !is_a_junction(shape)).any(is_open)
}

fn is_a_map(shape: &Json) -> bool {
    shape["type"] == "object"
        || shape.get("properties").is_some()
        || list(&shape["type"]).contains(&"object".into())
}

/// Whether a shape only leads to others. Beside keys or a type of its own, those only narrow it.
fn is_a_junction(shape: &Json) -> bool {
    let has = |key: &&str| shape.get(key).is_some();
    let has_own = has(&"properties") || has(&"type") && !is_a_map(shape);
    has(&"$ref") || !has_own && ["anyOf", "oneOf", "allOf"].iter().any(has)
}

/// The strings that a shape lists as its only values.
fn choices(shape: &Json) -> impl Iterator<Item = &str> {
    schema_parts::choices(shape).filter_map(Json::as_str)
}

impl<'a> SchemaReader<'a> {
    /// Adds `schema`, and all that its references and alternatives lead to.
    fn shapes(
        &self,
        schema: &'a Json,
        depth: usize,
        shapes: &mut Vec<&'a Json>,
    ) -> Result<(), String> {
        self.visits.set(self.visits.get() + 1);
        if depth > limits::NESTING || self.visits.get() > limits::SCHEMA_PARTS {
            let (levels, parts) = (limits::NESTING, limits::SCHEMA_PARTS);
            return Err(format!(
                "its references lead past the limit of {levels} levels or {parts} parts"
            ));
        }
        shapes.push(schema);
        if let Some(reference) = schema["$ref"].as_str() {
            let target = resolved(self.root, schema)
                .ok_or_else(|| format!("it refers to {reference}, which it does not hold"))?;
            return self.shapes(target, depth + 1, shapes);
        }
        let base = list(&schema["allOf"]).iter().min_by_key(|part| is_about_keys(part));
        let mut parts = alternatives(schema).chain(base).filter(|_| is_a_junction(schema));
        parts.try_for_each(|part| self.shapes(part, depth + 1, shapes))
    }

    /// The keys of all the maps among `shapes`. `tag` is the key that tells those apart, and
    /// `outer` holds the maps on the way here.
    fn keys(
        &self,
        parent: &str,
        shapes: &[&'a Json],
        tag: Option<&str>,
        outer: &[&'a Json],
    ) -> Result<Table, String> {
        let is_class = |shape: &&Json| shape["properties"].is_object() && !is_a_junction(shape);
        let maps: Vec<&Json> = shapes.iter().copied().filter(is_class).collect();
        let variants = |maps: &[&Json]| -> Vec<String> {
            let tags = maps.iter().filter_map(|map| Some(&map["properties"][tag?]));
            tags.flat_map(choices).map(Into::into).collect()
        };
        let outer = [outer, &maps].concat();
        let mut table = Table::default();
        let keys =
            maps.iter().filter_map(|map| map["properties"].as_object()).flat_map(|it| it.keys());
        for key in keys.unique().filter(|key| !key.contains('.')) {
            let holders: Vec<_> =
                maps.iter().copied().filter(|it| it["properties"].get(key).is_some()).collect();
            let requires = |map: &&Json| list(&map["required"]).iter().any(|it| it == key);
            let requiring: Vec<_> = holders.iter().copied().filter(requires).collect();
            let path = if parent.is_empty() { key.clone() } else { format!("{parent}.{key}") };
            let mut option =
                self.option(path, holders.iter().map(|map| &map["properties"][key]), &outer)?;
            option.facts.required = requiring.len() == maps.len() || tag == Some(key);
            if !option.facts.required {
                option.facts.required_for = variants(&requiring);
            }
            if holders.len() < maps.len() {
                option.facts.only = variants(&holders);
            }
            table.add(option.into());
        }
        Ok(table)
    }

    /// Reads one key, which several variants may describe. It takes what any of them takes.
    fn option(
        &self,
        path: String,
        schemas: impl Iterator<Item = &'a Json> + Clone,
        outer: &[&'a Json],
    ) -> Result<OptionInfo, String> {
        let mut shapes = Vec::new();
        schemas.clone().try_for_each(|schema| self.shapes(schema, 0, &mut shapes))?;
        let mut items = Vec::new();
        for schema in shapes.iter().filter_map(|shape| shape.get("items")) {
            self.shapes(schema, 0, &mut items)?;
        }
        let first = |key: &str| shapes.iter().find_map(|shape| shape.get(key));
        let is_deprecated = |it: &Json| it["status"] == "deprecated" || it["deprecated"] == true;
        let tag = first("discriminator").and_then(|it| it["propertyName"].as_str());
        // A class that holds itself is followed no further.
        let is_circular = shapes.iter().any(|it| outer.iter().any(|seen| std::ptr::eq(*it, *seen)));
        let default = first("default").filter(|value| !value.is_null());
        let default = default.map(|value| value.as_str().map_or(value.to_string(), Into::into));
        let facts = Facts {
            types: types(&shapes),
            items: if items.is_empty() { Types::default() } else { types(&items) },
            open: is_circular || is_open(&shapes),
            variant_by: tag.map(Into::into),
            defaults: default.map(Defaults::Always).unwrap_or_default(),
            doc: first("description").and_then(Json::as_str).map(|doc| doc.replace('\n', " ")),
            history: History::default().accepted(schemas.clone().all(is_deprecated)),
            stated: StatedFacts { types: true, range: true, values: true, keys: true },
            ..limits_of(&[&shapes[..], &items].concat())
        };
        let children =
            if is_circular { Table::default() } else { self.keys(&path, &shapes, tag, outer)? };
        Ok(OptionInfo { path, facts, children })
    }
}

fn types(shapes: &[&Json]) -> Types {
    let mut types = Vec::new();
    for shape in shapes.iter().filter(|shape| !is_a_junction(shape) && !is_python_object(shape)) {
        for name in type_names(shape) {
            let kind = match name.as_str().and_then(type_named) {
                Some(Type::Null) => Type::Null,
                _ if choices(shape).next().is_some() => Type::Enum,
                Some(kind) => kind,
                None if name.is_null() && is_a_map(shape) => Type::Map,
                // tcc's own declarations have types such as `model`.
                None => Type::deserialize(name).unwrap_or(Type::Any),
            };
            types.extend(Some(kind).filter(|kind| !types.contains(kind)));
        }
    }
    // Beside a free string, the choices are only examples.
    let is_free = types.contains(&Type::String) || types.contains(&Type::Any);
    types.retain(|&kind| kind != Type::Enum || !is_free);
    types.sort_by_key(|&kind| kind == Type::Null);
    // An option with no type left takes only Python objects, so YAML can only give it null.
    Types(if types.is_empty() { vec![Type::Null] } else { types })
}

/// The choices, and the bounds that all the shapes keep to.
fn limits_of(shapes: &[&Json]) -> Facts {
    let of_type = |names: &'static [&str]| {
        shapes.iter().filter(move |shape| names.iter().any(|name| shape["type"] == *name))
    };
    let bound = |key: &str, widest: fn(i64, i64) -> i64| {
        let whole =
            |shape: &&Json| shape[key].as_f64().filter(|it| it.fract() == 0.0).map(|it| it as i64);
        of_type(&["integer", "number"]).map(whole).reduce(|a, b| Some(widest(a?, b?))).flatten()
    };
    let is_filled =
        |shape: &&Json| ["minLength", "minItems"].iter().any(|key| shape[key].as_u64() > Some(0));
    let examples =
        shapes.iter().flat_map(|shape| list(&shape["examples"])).filter_map(Json::as_str);
    let values = shapes.iter().flat_map(|shape| choices(shape)).chain(examples);
    let mut lists = of_type(&["array"]).peekable();
    Facts {
        values: values.unique().map(Into::into).collect(),
        min: bound("minimum", i64::min),
        above: bound("exclusiveMinimum", i64::min),
        max: bound("maximum", i64::max),
        below: bound("exclusiveMaximum", i64::max),
        non_empty: match lists.peek() {
            Some(_) => lists.all(is_filled),
            None => of_type(&["string"]).map(is_filled).reduce(|a, b| a && b).unwrap_or(false),
        },
        ..Facts::default()
    }
}
