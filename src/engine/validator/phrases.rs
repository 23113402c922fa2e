//! Parts of a schema in plain words.

use itertools::Itertools;
use serde_json::Value as Json;

use crate::engine::options::Types;
use crate::engine::schema_parts::{
    alternatives, choices, is_about_keys, is_python_object, list, operands, resolved, type_named,
    type_names,
};
use crate::words::{all_of, count, joined, one_of};

/// References may lead in circles, and a phrase that goes deeper helps nobody.
const DEEPEST: usize = 6;
const LONGEST_PATTERN: usize = 60;
const LONG_PATTERN: &str = "of the form that the schema's `pattern` gives";

fn properties(part: &Json) -> impl Iterator<Item = (&str, &Json)> {
    part["properties"].as_object().into_iter().flatten().map(|(key, part)| (key.as_str(), part))
}

fn required(part: &Json) -> impl Iterator<Item = &str> {
    list(&part["required"]).iter().filter_map(Json::as_str)
}

/// The keys that `part` requires and says nothing else of.
fn only_required(part: &Json) -> impl Iterator<Item = &str> {
    required(part).filter(|key| part["properties"].get(key).is_none())
}

/// The path of each key that `part` asks something of.
pub fn mentioned(part: &Json) -> Vec<Vec<&str>> {
    let below = properties(part).flat_map(|(key, part)| {
        let paths = Some(mentioned(part)).filter(|it| !it.is_empty()).unwrap_or(vec![vec![]]);
        paths.into_iter().map(move |path| [vec![key], path].concat())
    });
    let bare = only_required(part).map(|key| vec![key]);
    below.chain(bare).chain(operands(part).flat_map(mentioned)).collect()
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
        if *part == false || is_python_object(part) {
            return None;
        }
        if self.depth > DEEPEST {
            return Some(String::new());
        }
        let inner = Self { depth: self.depth + 1, ..self };
        let mut phrases = vec![choices_or_types(part)];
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
        let bare = only_required(part).map(|key| (key, &Json::Null));
        let either = joined(alternatives(part).map(|it| self.keys(it, prefix, verb)), ", or ");
        let negated = part.get("not").map(|it| match mentioned(it).as_slice() {
            [only] if it["properties"].is_null() => {
                format!("`{prefix}{}` {verb} left out", only[0])
            }
            _ => format!("it {verb} untrue that {}", self.keys(it, prefix, "is")),
        });
        let clauses = (properties(part).chain(bare).map(of_key))
            .chain(list(&part["allOf"]).iter().map(|it| self.keys(it, prefix, verb)))
            .chain([either])
            .chain(negated);
        all_of(clauses.filter(|it| !it.is_empty()))
    }
}

fn choices_or_types(part: &Json) -> String {
    let types = type_names(part).iter().filter_map(|name| type_named(name.as_str()?));
    match choices(part).next() {
        Some(_) => one_of(choices(part)),
        None => Types(types.collect()).phrase(),
    }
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
