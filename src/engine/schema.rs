//! The option tables as JSON Schema, draft 2020-12.

use serde_json::{Map as Object, Value as Json, json};

use super::options::{Facts, OptionInfo, Table, Type, Types};
use super::{Releases, Standing};
use crate::words::joined;

/// A whole schema, for a map with the keys of `table`.
pub fn document(title: &str, table: &Table, releases: Releases) -> Json {
    let mut schema =
        json!({ "$schema": "https://json-schema.org/draft/2020-12/schema", "title": title });
    merge(&mut schema, of_table(table, releases));
    schema
}

pub fn of_table(table: &Table, releases: Releases) -> Json {
    json!({ "type": "object", "properties": properties(table, releases), "additionalProperties": table.is_open })
}

fn merge(schema: &mut Json, more: Json) {
    if let (Some(schema), Json::Object(more)) = (schema.as_object_mut(), more) {
        schema.extend(more);
    }
}

fn properties(table: &Table, releases: Releases) -> Object<String, Json> {
    let accepted = table.iter().filter(|option| option.facts.history.is_accepted(releases));
    accepted.map(|option| (option.name().to_owned(), of_option(option, releases))).collect()
}

fn of_option(option: &OptionInfo, releases: Releases) -> Json {
    let facts = &option.facts;
    let mut schema = json!({ "description": option.description() });
    if facts.history.standing(releases) == Standing::Outdated {
        schema["deprecated"] = json!(true);
        schema["deprecationMessage"] = json!(facts.history.summary());
    }
    if facts.types.has(Type::List) && !facts.items.0.is_empty() {
        schema["items"] = constraints(&facts.items, facts, releases);
    }
    merge(&mut schema, constraints(&facts.types, facts, releases));
    if facts.types.has(Type::Map) {
        let is_open =
            facts.open || facts.open_in.is_some_and(|last| releases.oldest().series() <= last);
        schema["properties"] = properties(&option.children, releases).into();
        schema["additionalProperties"] = json!(is_open);
        let required = option.children.iter().filter(|child| child.facts.required);
        let required: Vec<_> = required.map(OptionInfo::name).collect();
        if !required.is_empty() {
            schema["required"] = json!(required);
        }
    }
    if let Some(selector) = facts.variant_by.as_ref().and_then(|key| option.children.get(key)) {
        let variants = selector.facts.values_in(releases).map(|value| {
            let variant = option.variant_named(value);
            let foreign = option.children.iter().filter(|child| !child.belongs_to(variant));
            let refused: Object<_, _> =
                foreign.map(|child| (child.name().to_owned(), json!(false))).collect();
            let key = selector.name();
            json!({
                "if": { "properties": { key: { "const": value } }, "required": [key] },
                "then": { "properties": refused },
            })
        });
        schema["allOf"] = variants.collect();
    }
    schema
}

/// The types, with the range or the choices that go with them.
fn constraints(types: &Types, facts: &Facts, releases: Releases) -> Json {
    let names = types.0.iter().map(|kind| match kind {
        Type::Null => Some("null"),
        Type::Bool => Some("boolean"),
        Type::Int => Some("integer"),
        Type::Float => Some("number"),
        Type::String | Type::Enum => Some("string"),
        Type::List => Some("array"),
        Type::Map => Some("object"),
        Type::Model | Type::TestList | Type::Any => None,
    });
    let mut schema = match names.collect::<Option<Vec<_>>>().as_deref() {
        None => json!({}),
        Some([only]) => json!({ "type": only }),
        Some(several) => json!({ "type": several }),
    };
    let values = facts.values_in(releases);
    if types.has(Type::Enum) {
        let others =
            [(Type::Null, json!(null)), (Type::Bool, json!(true)), (Type::Bool, json!(false))];
        let others =
            others.into_iter().filter(|(kind, _)| types.has(*kind)).map(|(_, value)| value);
        let choices =
            json!({ "enum": values.clone().map(Json::from).chain(others).collect::<Vec<_>>() });
        if facts.any_case {
            let either =
                |c: char| format!("[{}{}]", c.to_ascii_lowercase(), c.to_ascii_uppercase());
            let spellings = values.map(|value| value.chars().map(either).collect::<String>());
            let pattern = format!("^({})$", joined(spellings, "|"));
            schema["anyOf"] = json!([choices, { "type": "string", "pattern": pattern }]);
        } else {
            merge(&mut schema, choices);
        }
    } else if types.has(Type::String) && !facts.values.is_empty() {
        schema["examples"] = values.collect();
    } else if types.has(Type::Int) || types.has(Type::Float) {
        let bounds = [
            ("minimum", facts.min),
            ("exclusiveMinimum", facts.above),
            ("maximum", facts.max),
            ("exclusiveMaximum", facts.below),
        ];
        let bounds = bounds.into_iter().filter_map(|(keyword, bound)| Some((keyword, bound?)));
        let range: Json = bounds.collect();
        match facts.also {
            Some(also) => schema["anyOf"] = json!([range, { "const": also }]),
            None if facts.power_of_two => {
                schema["enum"] = (0..31).map(|power| 1 << power).collect()
            }
            None => merge(&mut schema, range),
        }
    }
    if facts.non_empty && types.has(Type::List) {
        schema["minItems"] = json!(1);
    }
    schema
}
