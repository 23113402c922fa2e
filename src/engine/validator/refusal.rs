//! Gives what a schema refuses its place, plain words and a cure.

use itertools::Itertools;
use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value as Json;

use super::phrases::{Phrases, mentioned};
use super::trail::Trail;
use crate::engine::Settings;
use crate::value::{Key, Map, Node, Value};
use crate::words::{Hint, all_of, excerpt};

/// By the first key of a path: the options that the path is in, and how many of its keys lead to those.
pub type SourceOf<'f, 'a> = &'f dyn Fn(&str) -> (Settings<'a>, usize);

pub struct SchemaRefusal<'a> {
    pub kind: RefusalKind,
    /// The first key of its path, which may be the section of a role.
    pub root: String,
    /// The option, as in `a.b[0]`.
    pub path: String,
    /// The values that it is about, the one to point at first. A missing key has its map.
    pub nodes: Vec<&'a Node>,
    /// Where a fault that the tables find would be this same slip.
    pub reach: Vec<&'a Node>,
    pub message: String,
    pub cure: Hint,
}

impl SchemaRefusal<'_> {
    /// The path that it probably has a misspelling of.
    pub(super) fn meant_path(&self) -> Option<String> {
        let parent = self.path.trim_end_matches(|c| c != '.');
        Some(format!("{parent}{}", self.cure.suggestion.as_ref()?))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum RefusalKind {
    UnknownKey,
    Value,
    /// A rule across options.
    Combination,
}

/// One error of the validator.
pub struct SchemaError<'o> {
    pub error: &'o ValidationError<'o>,
    pub trail: Trail<'o>,
    /// The depth of a union whose alternative is a guess, so that the fault may lie anywhere in it.
    pub guessed_at: Option<usize>,
}

/// A path into what was validated, and the written values along it.
#[derive(Clone)]
struct Spot<'f, 'a> {
    keys: Vec<String>,
    source_of: SourceOf<'f, 'a>,
}

impl<'a> Spot<'_, 'a> {
    fn up_to(&self, depth: usize) -> Self {
        Self { keys: self.keys.iter().take(depth).cloned().collect(), ..*self }
    }

    fn join(&self, keys: &[&str]) -> Self {
        let keys = self.keys.iter().cloned().chain(keys.iter().map(|&key| key.into()));
        Self { keys: keys.collect(), ..*self }
    }

    fn root(&self) -> &str {
        self.keys.first().map_or("", String::as_str)
    }

    /// The options that it is in, and its path from there.
    fn source(&self) -> (Settings<'a>, &[String]) {
        let (settings, skipped) = (self.source_of)(self.root());
        (settings, self.keys.get(skipped..).unwrap_or_default())
    }

    fn node(&self) -> Option<&'a Node> {
        let (settings, keys) = self.source();
        let (first, rest) = keys.split_first()?;
        let find = |map: &'a Map, key: &str| {
            let others = || [key.parse().ok().map(Key::Int), Some(Key::Exotic(key.into()))];
            map.get(key).or_else(|| others().iter().flatten().find_map(|key| map.find(key)))
        };
        let top = find(settings.own, first).or_else(|| find(settings.inherited, first))?;
        rest.iter().try_fold(top, |node, key| match &node.value {
            Value::Map(map) => find(map, key),
            other => other.as_list()?.get(key.parse::<usize>().ok()?),
        })
    }

    /// Itself, or the nearest map around it that is written and at least `least` deep.
    fn nearest_written(self, least: usize) -> Self {
        let mut around = (least..=self.keys.len()).rev().map(|depth| self.up_to(depth));
        around.find(|spot| spot.node().is_some() || spot.is_unknown()).unwrap_or(self)
    }

    /// Whether a command line that tcc cannot see may set it.
    fn is_unknown(&self) -> bool {
        let (settings, keys) = self.source();
        settings.find(&keys.join(".")).is_some_and(|(node, _)| node.value.is_unknown())
    }

    fn name(&self) -> String {
        let skipped = self.keys.len() - self.source().1.len();
        let step = |depth: usize| match self.up_to(depth).node().map(|parent| &parent.value) {
            Some(Value::List(_)) => format!("[{}]", self.keys[depth]),
            _ => format!(".{}", self.keys[depth]),
        };
        excerpt((skipped..self.keys.len()).map(step).collect::<String>().trim_start_matches('.'))
    }
}

/// Adds `node`, and what it holds down to `depth`.
fn gather<'a>(node: &'a Node, depth: usize, nodes: &mut Vec<&'a Node>) {
    nodes.push(node);
    let entries = node.value.as_map().into_iter().flat_map(|map| map.iter().map(|(_, node)| node));
    for child in entries.chain(node.value.as_list().unwrap_or_default()).filter(|_| depth > 0) {
        gather(child, depth - 1, nodes);
    }
}

impl SchemaError<'_> {
    pub fn refusals<'a>(&self, root: &Json, source_of: SourceOf<'_, 'a>) -> Vec<SchemaRefusal<'a>> {
        let keys = self.error.instance_path().iter().map(|key| key.to_string()).collect();
        let spot = Spot { keys, source_of };
        let of_key = |key: &str| self.refusal(root, &spot.join(&[key]));
        match self.error.kind() {
            Kind::AdditionalProperties { unexpected }
            | Kind::UnevaluatedProperties { unexpected } => {
                unexpected.iter().filter_map(|key| of_key(key)).collect()
            }
            Kind::PropertyNames { error } => {
                Vec::from_iter(error.instance().as_str().and_then(of_key))
            }
            Kind::Required { property } => Vec::from_iter(property.as_str().and_then(of_key)),
            Kind::BacktrackLimitExceeded { .. } => Vec::new(),
            _ => Vec::from_iter(self.refusal(root, &spot)),
        }
    }

    /// `None` if it may rest on an option that tcc cannot see.
    fn refusal<'a>(&self, root: &Json, spot: &Spot<'_, 'a>) -> Option<SchemaRefusal<'a>> {
        let Self { trail, guessed_at, .. } = self;
        let phrases = Phrases::of(root);
        let mut spots = vec![spot.clone()];
        let (mut kind, mut message, mut cure) = match self.rule_among_keys() {
            Some(rule) => {
                spots = mentioned(&rule).iter().map(|keys| spot.join(keys)).collect();
                let cure = "change or remove one of these settings";
                (RefusalKind::Combination, self.breach(phrases, &rule, &spots), cure.into())
            }
            None => self.wording(phrases, spot),
        };
        for premise in &trail.conditions {
            let word = if premise.holds { "when" } else { "unless" };
            message += &format!(" {word} {}", phrases.keys(premise.schema, "", "is"));
            let map = spot.up_to(premise.depth);
            let written = |keys: &Vec<&str>| map.join(keys).nearest_written(premise.depth + 1);
            let others: Vec<_> = mentioned(premise.schema).iter().map(written).collect();
            let names = all_of(others.iter().map(|it| format!("`{}`", it.name())));
            (kind, cure) =
                (RefusalKind::Combination, format!("{}, or change {names}", cure.text).into());
            spots.extend(others);
        }
        let mut nodes: Vec<_> = spots.iter().filter_map(Spot::node).collect();
        let mut reach = nodes.clone();
        if let Some(map) = spot.up_to(trail.depth).node().filter(|_| nodes.is_empty()) {
            nodes.push(map);
            gather(map, 1, &mut reach);
        }
        if let Some(union) = guessed_at.and_then(|depth| spot.up_to(depth).node()) {
            gather(union, usize::MAX, &mut reach);
        }
        let (root, path) = (spot.root().into(), spot.name());
        let refusal = SchemaRefusal { kind, root, path, nodes, reach, message, cure };
        (!spots.iter().any(Spot::is_unknown)).then_some(refusal)
    }

    /// The keyword that failed, with its value, if it is a rule among the keys of one map.
    fn rule_among_keys(&self) -> Option<Json> {
        let keyword = self.error.kind().keyword();
        let rule = || Json::from_iter([(keyword, self.trail.part[keyword].clone())]);
        self.trail.is_among_keys(self.error).then(rule)
    }

    /// Words the breach of a rule among the keys at `spots`.
    fn breach(&self, phrases: Phrases, rule: &Json, spots: &[Spot]) -> String {
        let setting =
            |spot: &Spot| Some(format!("`{}` as {}", spot.name(), spot.node()?.value.brief()));
        let settings: Vec<_> = spots.iter().filter_map(setting).unique().collect();
        match (self.error.kind(), settings.split_first()) {
            (Kind::AnyOf { .. } | Kind::OneOfNotValid { .. }, _) => {
                phrases.keys(rule, "", "must be")
            }
            (_, Some((first, others @ [_, ..]))) => {
                format!("{first} does not go with {}", all_of(others))
            }
            _ => format!(
                "the engine refuses that {}",
                phrases.keys(rule.get("not").unwrap_or(rule), "", "is")
            ),
        }
    }

    /// Words the refusal of one key or value.
    fn wording(&self, phrases: Phrases, spot: &Spot) -> (RefusalKind, String, Hint) {
        let (name, part) = (spot.name(), self.trail.part);
        let key = spot.keys.last().map_or("", String::as_str);
        let written = spot.node().map_or(String::new(), |node| node.value.brief());
        let of_value = |message, cure: String| (RefusalKind::Value, message, cure.into());
        let described = |part| phrases.value(part).filter(|it| !it.is_empty());
        match self.error.kind() {
            Kind::AdditionalProperties { .. } | Kind::UnevaluatedProperties { .. } => {
                let keys = part["properties"].as_object().into_iter().flat_map(|it| it.keys());
                let cure = Hint::near(key, keys.map(String::as_str)).unwrap_or("remove it".into());
                (RefusalKind::UnknownKey, format!("unknown key `{name}`"), cure)
            }
            Kind::PropertyNames { .. } => {
                let wanted = described(part.get("propertyNames").unwrap_or(part));
                let cure =
                    wanted.map_or("remove it".into(), |it| format!("write a key that is {it}"));
                (RefusalKind::UnknownKey, format!("unknown key `{name}`"), cure.into())
            }
            Kind::Required { .. } => {
                let wanted = described(&part["properties"][key]);
                let cure = wanted.map_or("set it".into(), |it| format!("set it to {it}"));
                of_value(format!("`{name}` is required"), cure)
            }
            Kind::OneOfMultipleValid { .. } => of_value(
                format!("`{name}` fits several kinds of value, and must fit one"),
                "add the key that tells them apart".into(),
            ),
            kind => match phrases.value(part) {
                None => of_value(format!("`{name}` may not be set"), "remove it".into()),
                Some(wanted) => {
                    let cure = match wanted.is_empty() || matches!(kind, Kind::Contains) {
                        true => format!("correct it: {}", excerpt(&self.error.to_string())),
                        false => format!("make it {wanted}"),
                    };
                    of_value(format!("`{name}` may not be {written}"), cure)
                }
            },
        }
    }
}
