//! Parts of a schema in plain words.

use itertools::Itertools;
use serde_json::Value as Json;

use crate::words::{all_of, count, joined, one_of};

/// References may lead in circles, and a phrase that goes deeper helps nobody.
const DEEPEST: usize = 6;
const LONGEST_PATTERN: usize = 60;
const LONG_PATTERN: &str = "of the form that the schema's `pattern` gives";

pub fn list(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

/// What the `$ref` of `part` leads to.
pub fn resolved<'s>(root: &'s Json, part: &Json) -> Option<&'s Json> {
    root.pointer(part["$ref"].as_str()?.strip_prefix('#')?)
}

fn alternatives(part: &Json) -> impl Iterator<Item = &Json> {
    list(&part["anyOf"]).iter().chain(list(&part["oneOf"]))
}

fn properties(part: &Json) -> impl Iterator<Item = (&str, &Json)> {
    part["properties"].as_object().into_iter().flatten().map(|(key, part)| (key.as_str(), part))
}

fn required(part: &Json) -> impl Iterator<Item = &str> {
    list(&part["required"]).iter().filter_map(Json::as_str)
}

/// The parts that say more of the same value.
fn operands(part: &Json) -> impl Iterator<Item = &Json> {
    alternatives(part).chain(list(&part["allOf"])).chain(part.get("not"))
}

/// Whether `part` asks something of a map's keys, and is no class of its own.
pub fn is_about_keys(part: &Json) -> bool {
    let is_class = ["$ref", "additionalProperties"].iter().any(|key| part.get(key).is_some());
    let names_keys = ["properties", "required"].iter().any(|key| part.get(key).is_some());
    !is_class && (names_keys || operands(part).any(is_about_keys))
}

/// The path of each key that `part` asks something of.
pub fn mentioned(part: &Json) -> Vec<Vec<&str>> {
    let below = properties(part).flat_map(|(key, part)| {
        let paths = Some(mentioned(part)).filter(|it| !it.is_empty()).unwrap_or(vec![vec![]]);
        paths.into_iter().map(move |path| [vec![key], path].concat())
    });
    let bare = required(part).filter(|key| part["properties"].get(key).is_none());
    below.chain(bare.map(|key| vec![key])).chain(operands(part).flat_map(mentioned)).collect()
}

#[derive(Clone, Copy)]
pub struct Phrases<'s> {
    root: &'s Json,
    depth: usize,
}

impl<'s> Phrases<'s> {
    pub fn of(root: &'s Json) -> Self {
        Self { root, depth: 0 }
    }

    /// The values that `part` takes, as in "an int, at least 1". It is empty if `part` says nothing
    /// that has words, and `None` if no value can be written for it.
    pub fn value(self, part: &Json) -> Option<String> {
        if *part == false || part["not"].as_object().is_some_and(|it| it.is_empty()) {
            return None;
        }
        if self.depth > DEEPEST {
            return Some(String::new());
        }
        let inner = Self { depth: self.depth + 1, ..self };
        let mut phrases = Vec::from_iter(choices(part).or_else(|| types(part)));
        for part in resolved(self.root, part).into_iter().chain(list(&part["allOf"])) {
            phrases.push(inner.value(part)?);
        }
        if !is_about_keys(part) {
            let takes = alternatives(part).filter_map(|part| inner.value(part));
            // At the end, null would seem a part of the phrase before it.
            let takes = takes.filter(|it| !it.is_empty()).unique().sorted_by_key(|it| it != "null");
            phrases.push(one_of(takes));
            let refused = part.get("not").and_then(|part| inner.value(part));
            phrases.extend(limits(part));
            phrases.extend(
                refused
                    .filter(|it| !it.is_empty() && it != LONG_PATTERN)
                    .map(|it| format!("other than {it}")),
            );
        }
        Some(joined(phrases.into_iter().filter(|it| !it.is_empty()).unique(), ", "))
    }

    /// What `part` asks of the keys below `prefix`, as in "`a` is true and `b` is set". `verb` is "is"
    /// or "must be".
    pub fn keys(self, part: &Json, prefix: &str, verb: &str) -> String {
        let of_key = |(key, inner): (&str, &Json)| {
            let path = format!("{prefix}{key}");
            let or_unset = if required(part).contains(&key) { "" } else { " or left out" };
            match self.value(inner) {
                _ if is_about_keys(inner) => self.keys(inner, &format!("{path}."), verb),
                None => format!("`{path}` {verb} left out"),
                Some(value) if value.is_empty() => format!("`{path}` {verb} set"),
                Some(value) => format!("`{path}` {verb} {value}{or_unset}"),
            }
        };
        let bare = required(part).filter(|key| part["properties"].get(key).is_none());
        let either = joined(alternatives(part).map(|it| self.keys(it, prefix, verb)), ", or ");
        let negated = part.get("not").map(|it| match mentioned(it).as_slice() {
            [only] if it["properties"].is_null() => {
                format!("`{prefix}{}` {verb} left out", only[0])
            }
            _ => format!("it {verb} untrue that {}", self.keys(it, prefix, "is")),
        });
        let clauses = (properties(part).chain(bare.map(|key| (key, &Json::Null))).map(of_key))
            .chain(list(&part["allOf"]).iter().map(|it| self.keys(it, prefix, verb)))
            .chain([either])
            .chain(negated);
        all_of(clauses.filter(|it| !it.is_empty()))
    }
}

fn choices(part: &Json) -> Option<String> {
    let choices = list(&part["enum"]).iter().chain(part.get("const"));
    Some(one_of(choices)).filter(|it| !it.is_empty())
}

fn types(part: &Json) -> Option<String> {
    let written = part.get("type")?;
    let names = written.as_array().map_or(std::slice::from_ref(written), Vec::as_slice);
    Some(one_of(names.iter().filter_map(Json::as_str).map(|name| match name {
        "boolean" => "a bool",
        "integer" => "an int",
        "number" => "a number",
        "string" => "a string",
        "array" => "a list",
        "object" => "a map",
        other => other,
    })))
}

fn limits(part: &Json) -> impl Iterator<Item = String> {
    part.as_object().into_iter().flatten().filter_map(|(keyword, limit)| {
        let size = |bound, noun| Some(format!("of {bound} {}", count(limit.as_u64()?, noun)));
        match keyword.as_str() {
            "minimum" => Some(format!("at least {limit}")),
            "maximum" => Some(format!("at most {limit}")),
            "exclusiveMinimum" => Some(format!("above {limit}")),
            "exclusiveMaximum" => Some(format!("below {limit}")),
            "multipleOf" => Some(format!("a multiple of {limit}")),
            "pattern" => Some(match limit.as_str()? {
                pattern if pattern.len() > LONGEST_PATTERN => LONG_PATTERN.into(),
                pattern => format!("of the form `{pattern}`"),
            }),
            "uniqueItems" if *limit == true => Some("with no item twice".into()),
            "minLength" => size("at least", "character"),
            "maxLength" => size("at most", "character"),
            "minItems" => size("at least", "item"),
            "maxItems" => size("at most", "item"),
            "minProperties" => size("at least", "key"),
            "maxProperties" => size("at most", "key"),
            _ => None,
        }
    })
}
