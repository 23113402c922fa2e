//! Questions about one part of a JSON Schema, for the option tables and the validator alike.

use serde_json::Value as Json;

use super::options::Type;

pub fn list(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

/// What the `$ref` of `part` leads to.
pub fn resolved<'s>(root: &'s Json, part: &Json) -> Option<&'s Json> {
    root.pointer(part["$ref"].as_str()?.strip_prefix('#')?)
}

pub fn alternatives(part: &Json) -> impl Iterator<Item = &Json> {
    list(&part["anyOf"]).iter().chain(list(&part["oneOf"]))
}

/// The parts that say more of the same value.
pub fn operands(part: &Json) -> impl Iterator<Item = &Json> {
    alternatives(part).chain(list(&part["allOf"])).chain(part.get("not"))
}

/// The values that `part` lists as its only ones.
pub fn choices(part: &Json) -> impl Iterator<Item = &Json> {
    list(&part["enum"]).iter().chain(part.get("const"))
}

/// What stands under `type`. That is one null if nothing does.
pub fn type_names(part: &Json) -> &[Json] {
    let written = &part["type"];
    written.as_array().map_or(std::slice::from_ref(written), Vec::as_slice)
}

/// The type that JSON Schema gives this name.
pub fn type_named(name: &str) -> Option<Type> {
    Some(match name {
        "null" => Type::Null,
        "boolean" => Type::Bool,
        "integer" => Type::Int,
        "number" => Type::Float,
        "string" => Type::String,
        "array" => Type::List,
        "object" => Type::Map,
        _ => return None,
    })
}

/// Whether `part` stands for an object that only Python can give.
pub fn is_python_object(part: &Json) -> bool {
    part["not"].as_object().is_some_and(|it| it.is_empty())
}

/// Whether `part` asks something of a map's keys, and is no class of its own.
pub fn is_about_keys(part: &Json) -> bool {
    let is_class = ["$ref", "additionalProperties"].iter().any(|key| part.get(key).is_some());
    let names_keys = ["properties", "required"].iter().any(|key| part.get(key).is_some());
    !is_class && (names_keys || operands(part).any(is_about_keys))
}
