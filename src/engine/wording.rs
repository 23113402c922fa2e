//! Puts a fault into words, with its likely cure.

use super::options::{OptionInfo, Table, Type, longhand};
use super::validation::Fault;
use super::{History, Releases, Standing};
use crate::diagnostic::Finding;
use crate::value::{Node, Origin, Value};
use crate::words::{Hint, nearest, one_of};

/// A fault in words.
pub struct Wording<'a> {
    pub fault: Fault<'a>,
    pub origin: &'a Origin,
    /// Whether the key is at fault, not the value.
    pub at_key: bool,
    pub message: String,
    pub help: Option<String>,
    /// The name that `help` offers.
    pub suggestion: Option<String>,
}

impl<'a> Fault<'a> {
    pub fn wording(&self, releases: Releases) -> Wording<'a> {
        let at_key = |node: &'a Node, message, hint: Option<Hint>| {
            let (help, suggestion) = hint.map(|hint| (hint.text, hint.suggestion)).unzip();
            Wording {
                fault: *self,
                origin: &node.origin,
                at_key: true,
                message,
                help,
                suggestion: suggestion.flatten(),
            }
        };
        let at_value = |node: &'a Node, message, help| Wording {
            at_key: false,
            ..at_key(node, message, help)
        };
        match *self {
            Self::UnknownKey { key, node, parent, root } => {
                let place = parent.map_or(String::new(), |parent| format!(" in {}", parent.path));
                at_key(
                    node,
                    format!("unknown key `{key}`{place}"),
                    key_hint(key.as_str(), parent, root, releases),
                )
            }
            Self::OtherVariant { option, node, selector } => {
                let message =
                    format!("`{}` is no key of {}", option.name(), selector.value.brief());
                at_key(
                    node,
                    message,
                    Some(format!("remove it; it belongs to {}", one_of(&option.facts.only)).into()),
                )
            }
            Self::KeyHistory { option, node, standing, .. } => {
                let history = &option.facts.history;
                let (message, help) =
                    outdated(&format!("`{}`", option.path), history, standing, releases);
                at_key(node, message, help)
            }
            Self::ValueHistory { option, node, history, standing } => {
                let subject = format!("{} for `{}`", node.value.brief(), option.path);
                let (message, help) = outdated(&subject, history, standing, releases);
                at_value(node, message, help)
            }
            Self::WrongType { option, node, is_item } => {
                let (subject, types) = match is_item {
                    true => (format!("each item of `{}`", option.path), &option.facts.items),
                    false => (format!("`{}`", option.path), &option.facts.types),
                };
                let message =
                    format!("{subject} must be {}, not {}", types.phrase(), node.value.kind());
                at_value(node, message, Some(type_hint(option, &node.value, releases).into()))
            }
            Self::Convertible { option, node, to } => {
                let (value, to) = (&node.value, to.value());
                let message = format!(
                    "{} in `{}` is {}, which the engine converts to {to}",
                    value.brief(),
                    option.path,
                    value.kind()
                );
                let help = match (value, &to) {
                    (Value::Str(text), Value::Float(_)) if text.contains(['e', 'E']) => {
                        format!("write {to}; in YAML a float needs a dot and a signed exponent")
                    }
                    _ => format!("write {to}"),
                };
                at_value(node, message, Some(help.into()))
            }
            Self::OutOfRange { option, node } => {
                let message = format!(
                    "`{}` must be {}, not {}",
                    option.path,
                    option.facts.range(),
                    node.value
                );
                at_value(node, message, Some(option.meaning().into()))
            }
            Self::UnknownValue { option, node } => {
                let help = Hint::among(
                    node.value.as_str().unwrap_or(""),
                    option.facts.values_in(releases),
                );
                at_value(
                    node,
                    format!("{} is no value of `{}`", node.value.brief(), option.path),
                    Some(help),
                )
            }
            Self::Empty { option, node } => at_value(
                node,
                format!("`{}` may not be empty", option.path),
                Some("fill it, or leave it out".into()),
            ),
            Self::Missing { option, map } => Wording {
                fault: *self,
                origin: map,
                at_key: true,
                message: format!("`{}` is required here", option.path),
                help: Some(format!("set it to {}", option.facts.summary(releases))),
                suggestion: None,
            },
        }
    }
}

impl Wording<'_> {
    /// Offers `name` in place of an outdated key or value.
    pub fn renamed_to(self, name: &str) -> Self {
        let message = format!("{}; it is now `{name}`", self.message);
        Self { message, help: Some(format!("write `{name}`")), ..self }
    }

    /// Gives a finding with this message the rest: its identity, its place and its cure.
    pub fn complete(self, finding: &mut Finding) -> &mut Finding {
        finding.primary.span = self.span();
        (finding.help, finding.suggestion) = (self.help, self.suggestion);
        self.fault.own_values().into_iter().fold(finding.kind(self.fault.into()), Finding::about)
    }

    pub fn span(&self) -> crate::text::Span {
        if self.at_key { self.origin.key } else { self.origin.span }
    }
}

fn outdated(
    subject: &str,
    history: &History,
    standing: Standing,
    releases: Releases,
) -> (String, Option<Hint>) {
    const BE_EXACT: &str = "name the exact version that runs the test, with --release or `release`";
    let probably = if history.inferred { "probably " } else { "" };
    let removal = history.removal_within(releases);
    let (state, cure) = match standing {
        Standing::NotYet(since) => (
            format!("is new {since}, and {} {probably}refuses it", releases.newest()),
            "remove it, or choose the later release",
        ),
        Standing::Arriving => match history.since.filter(|_| !history.unreleased) {
            Some(since) => {
                (format!("is new {since}, so {} may refuse it", releases.oldest()), BE_EXACT)
            }
            None => (
                "was seen on a development branch, but in no release".into(),
                "remove it, or name your engine's schema with --engine-schema",
            ),
        },
        Standing::Refused if history.by_schema.is_some() => {
            ("is not in the engine's schema".into(), "remove it")
        }
        Standing::Refused => (format!("is {probably}no longer accepted"), "remove it"),
        _ if let Some(removed) = removal => {
            let seen =
                removed.last_before().map_or(String::new(), |last| format!("in {last} and "));
            (format!("is {seen}{probably}gone by {}", removed.by), BE_EXACT)
        }
        _ => ("is deprecated".into(), "remove it"),
    };
    (
        format!("{subject} {state}"),
        Some(history.advice.as_deref().unwrap_or(cure).to_owned().into()),
    )
}

/// The near name, or the right nesting, of a key that is unknown where it stands.
fn key_hint(
    key: &str,
    parent: Option<&OptionInfo>,
    root: &Table,
    releases: Releases,
) -> Option<Hint> {
    let is_current =
        |option: &&OptionInfo| option.facts.history.standing(releases) == Standing::Current;
    if let Some(long) = longhand(key).filter(|long| root.get(long).is_some()) {
        return Some(
            format!("`{key}` is short for `{long}` only at the root of a role in a spec").into(),
        );
    }
    if let Some(long) = longhand(&key.to_lowercase()).filter(|long| root.get(long).is_some()) {
        let text = format!("did you mean `{long}`, or in a spec `{}`?", key.to_lowercase());
        return Some(Hint { text, ..Hint::suggesting(long) });
    }
    let all = root.all();
    let elsewhere: Vec<_> =
        all.iter().copied().filter(is_current).filter(|option| option.name() == key).collect();
    match elsewhere[..] {
        [] => {}
        [option, ..] if option.path == key => {
            return Some(format!("move `{key}` out, to the top level of its section").into());
        }
        _ => {
            return Some(
                format!(
                    "it belongs at {}",
                    one_of(elsewhere.iter().map(|option| format!("`{}`", option.path)))
                )
                .into(),
            );
        }
    }
    let siblings = parent.map_or(root, |parent| &parent.children).iter().filter(is_current);
    let near = nearest(key, siblings.map(OptionInfo::name)).or_else(|| {
        let everywhere = all.iter().copied().filter(is_current);
        let near = crate::words::nearest_within(
            key,
            everywhere.clone().map(OptionInfo::name),
            1 + key.len() / 16,
        );
        everywhere
            .into_iter()
            .find(|option| Some(option.name()) == near)
            .map(|option| option.path.as_str())
    });
    near.map(Hint::suggesting)
}

fn type_hint(option: &OptionInfo, value: &Value, releases: Releases) -> String {
    let types = &option.facts.types;
    let is_numeric = types.has(Type::Int) || types.has(Type::Float);
    match value {
        Value::Int(_) if option.path == "enable_attention_dp" => {
            "`dp` is attention DP, which is true or false and spreads over the worker's `tp` GPUs; \
             for more copies of a worker, set `num_instances`"
                .into()
        }
        Value::Null if types.has(Type::Map) => "leave it out instead, or `unset` it".into(),
        Value::Float(_) if types.has(Type::Int) => {
            "write a whole number, without a dot; where a spec divides, use `//`".into()
        }
        Value::Str(text) if is_numeric && text.parse::<f64>().is_ok_and(f64::is_finite) => match (
            text.contains(['e', 'E']),
            types.has(Type::Float),
        ) {
            (false, _) => "drop the quotes",
            (true, false) => "write out its digits, without quotes",
            (true, true) => {
                "drop any quotes; in YAML a float needs a dot and a signed exponent, as in 1.0e-5"
            }
        }
        .into(),
        Value::Float(_) if types.has(Type::Enum) || types.has(Type::String) => {
            format!("put it in quotes: \"{value}\"")
        }
        _ if types.has(Type::List) && option.facts.items.admit(value) => "put it in [ ]".into(),
        Value::Str(_) if option.facts.items.has(Type::TestList) => {
            "write the names of `list` declarations, in [ ] and without quotes".into()
        }
        Value::Str(_) if types.has(Type::Model) || option.facts.items.has(Type::Model) => {
            "declare `model NAME { path = \"...\" }`, and write its name without quotes".into()
        }
        Value::Bool(_) if types.has(Type::String) || types.has(Type::Enum) => {
            "put it in quotes; YAML takes yes, no, on and off for bools".into()
        }
        _ => format!("write {}", option.facts.summary(releases)),
    }
}
