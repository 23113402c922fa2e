//! Holds a map against a table of keys. One walk finds every fault; rules decide what each weighs.

use std::marker::PhantomData;
use std::ptr;

use rustc_hash::FxHashSet;

use super::options::{Facts, OptionInfo, Table, Type, longhand};
use super::{History, Releases, Standing};
use crate::value::{Key, Map, Node, Origin, Value};
use crate::words::{choices, nearest, one_of};

#[derive(Clone, Copy, Debug)]
pub enum Fault<'a> {
    /// A key that the table lacks. `parent` is `None` at the root.
    UnknownKey {
        key: &'a Key,
        node: &'a Node,
        parent: Option<&'a OptionInfo>,
        root: &'a Table,
    },
    /// A key of another `decoding_type` or `algorithm`.
    OtherVariant {
        option: &'a OptionInfo,
        node: &'a Node,
        selector: &'a Node,
    },
    /// A key that is not current. `siblings` is the map that holds it.
    KeyHistory {
        option: &'a OptionInfo,
        node: &'a Node,
        siblings: &'a Map,
        standing: Standing,
    },
    /// A value that is not current.
    ValueHistory {
        option: &'a OptionInfo,
        node: &'a Node,
        history: &'a History,
        standing: Standing,
    },
    WrongType {
        option: &'a OptionInfo,
        node: &'a Node,
        is_item: bool,
    },
    OutOfRange {
        option: &'a OptionInfo,
        node: &'a Node,
    },
    UnknownValue {
        option: &'a OptionInfo,
        node: &'a Node,
    },
    Empty {
        option: &'a OptionInfo,
        node: &'a Node,
    },
    Missing {
        option: &'a OptionInfo,
        map: &'a Origin,
    },
}

/// The maps that have shown no fault against a table, for one choice of releases. Tests share most
/// of their maps, which then need no second walk.
#[derive(Default)]
pub struct Sound<'a>(FxHashSet<(usize, usize)>, PhantomData<(&'a Table, &'a Map)>);

/// Adds the faults of `map` to `faults`.
pub fn find<'a>(
    root: &'a Table,
    map: &'a Map,
    releases: Releases,
    sound: Option<&mut Sound<'a>>,
    faults: &mut Vec<Fault<'a>>,
) {
    Walk { root, releases, sound, faults }.unless_sound(root, map, |walk| walk.keys(None, map));
}

struct Walk<'a, 'f> {
    root: &'a Table,
    releases: Releases,
    sound: Option<&'f mut Sound<'a>>,
    faults: &'f mut Vec<Fault<'a>>,
}

impl<'a> Walk<'a, '_> {
    fn unless_sound(&mut self, table: &'a Table, map: &'a Map, walk: impl FnOnce(&mut Self)) {
        let pair = (ptr::from_ref(table).addr(), ptr::from_ref(map).addr());
        if self.sound.as_ref().is_some_and(|sound| sound.0.contains(&pair)) {
            return;
        }
        let before = self.faults.len();
        walk(self);
        if let Some(sound) = self.sound.as_mut().filter(|_| self.faults.len() == before) {
            sound.0.insert(pair);
        }
    }

    fn keys(&mut self, parent: Option<&'a OptionInfo>, map: &'a Map) {
        let table = parent.map_or(self.root, |parent| &parent.children);
        let variant = parent.and_then(|parent| parent.variant_of(map));
        let is_open = parent.map_or(self.root.is_open, |parent| {
            parent.facts.open
                || parent.facts.open_in.is_some_and(|last| self.releases.newest() <= last)
        });
        for (key, node) in map.iter() {
            let Some(option) = table.get(key.as_str()) else {
                if !is_open {
                    self.faults.push(Fault::UnknownKey { key, node, parent, root: self.root });
                }
                continue;
            };
            if !option.belongs_to(variant) {
                let selector = parent.and_then(|parent| map.get(parent.facts.variant_by.as_ref()?));
                self.faults.extend(selector.map(|selector| Fault::OtherVariant {
                    option,
                    node,
                    selector,
                }));
                continue;
            }
            let standing = option.facts.history.standing(self.releases);
            if standing != Standing::Current {
                self.faults.push(Fault::KeyHistory { option, node, siblings: map, standing });
            }
            if matches!(standing, Standing::Current | Standing::Outdated) {
                self.value(option, node, false);
            }
        }
    }

    fn value(&mut self, option: &'a OptionInfo, node: &'a Node, is_item: bool) {
        let facts = &option.facts;
        let types = if is_item { &facts.items } else { &facts.types };
        if node.value.is_unknown() || types.0.is_empty() {
            return;
        }
        if !types.admit(&node.value) {
            return self.faults.push(Fault::WrongType { option, node, is_item });
        }
        match &node.value {
            Value::Map(map) if !is_item && types.has(Type::Map) => {
                self.unless_sound(&option.children, map, |walk| {
                    walk.keys(Some(option), map);
                    walk.required(option, map, &node.origin);
                });
            }
            Value::List(_) if !is_item => {
                let items = node.one_or_many();
                if facts.non_empty && items.is_empty() {
                    self.faults.push(Fault::Empty { option, node });
                }
                items.iter().for_each(|item| self.value(option, item, true));
            }
            Value::Str(text) if facts.non_empty && text.is_empty() => {
                self.faults.push(Fault::Empty { option, node });
            }
            Value::Str(text) if facts.is_enum() => self.choice(option, node, text),
            other if other.as_number().is_some_and(|number| !facts.admits_number(number)) => {
                self.faults.push(Fault::OutOfRange { option, node });
            }
            _ => {}
        }
    }

    fn choice(&mut self, option: &'a OptionInfo, node: &'a Node, text: &str) {
        let facts = &option.facts;
        let matches =
            |value: &&String| *value == text || facts.any_case && value.eq_ignore_ascii_case(text);
        let Some(value) = facts.values.iter().find(matches) else {
            return self.faults.push(Fault::UnknownValue { option, node });
        };
        if let Some(history) = facts.changes.get(value) {
            let standing = history.standing(self.releases);
            if standing != Standing::Current {
                self.faults.push(Fault::ValueHistory { option, node, history, standing });
            }
        }
    }

    fn required(&mut self, parent: &'a OptionInfo, map: &'a Map, origin: &'a Origin) {
        let variant = parent.variant_of(map);
        let is_set =
            |option: &OptionInfo| map.get(option.name()).is_some_and(|node| !node.value.is_null());
        for option in parent.children.iter() {
            let Facts { required, required_for, .. } = &option.facts;
            if !required && !required_for.iter().any(|name| Some(name.as_str()) == variant) {
                continue;
            }
            let is_alias =
                |other: &&OptionInfo| other.facts.history.renamed.as_ref() == Some(&option.path);
            let was_refused =
                map.get(option.name()).is_some() && !option.facts.types.has(Type::Null);
            // A misspelling of it is reported as such, and one slip is one finding.
            let strangers = map
                .iter()
                .map(|(key, _)| key.as_str())
                .filter(|key| parent.children.get(key).is_none());
            let is_misspelt = || !parent.facts.open && nearest(option.name(), strangers).is_some();
            if !was_refused
                && !is_misspelt()
                && !is_set(option)
                && !parent.children.iter().filter(is_alias).any(is_set)
            {
                self.faults.push(Fault::Missing { option, map: origin });
            }
        }
    }
}

/// A fault in words.
pub struct Wording<'a> {
    pub origin: &'a Origin,
    /// Whether the key is at fault, not the value.
    pub at_key: bool,
    pub message: String,
    pub help: Option<String>,
}

impl<'a> Fault<'a> {
    pub fn wording(&self, releases: Releases) -> Wording<'a> {
        let at_key = |node: &'a Node, message, help| Wording {
            origin: &node.origin,
            at_key: true,
            message,
            help,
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
                    Some(format!("remove it; it belongs to {}", one_of(&option.facts.only))),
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
                at_value(node, message, Some(type_hint(option, &node.value, releases)))
            }
            Self::OutOfRange { option, node } => {
                let message = format!(
                    "`{}` must be {}, not {}",
                    option.path,
                    option.facts.range(),
                    node.value
                );
                at_value(node, message, Some(option.meaning().to_owned()))
            }
            Self::UnknownValue { option, node } => {
                let help =
                    choices(node.value.as_str().unwrap_or(""), option.facts.values_in(releases));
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
                origin: map,
                at_key: true,
                message: format!("`{}` is required here", option.path),
                help: Some(format!("set it to {}", option.facts.summary(releases))),
            },
        }
    }
}

impl Wording<'_> {
    pub fn span(&self) -> crate::source::Span {
        if self.at_key { self.origin.key } else { self.origin.span }
    }
}

fn outdated(
    subject: &str,
    history: &History,
    standing: Standing,
    releases: Releases,
) -> (String, Option<String>) {
    let state = match (standing, history.removed) {
        (Standing::NotYet(since), _) => {
            format!("is new in release {since}, and {} refuses it", releases.newest())
        }
        (Standing::Refused, _) => "is no longer accepted".to_owned(),
        (_, Some(removed)) if removed <= releases.newest() => {
            format!(
                "is {}refused from release {removed}",
                if history.inferred { "probably " } else { "" }
            )
        }
        _ => format!(
            "is deprecated from release {}",
            history.deprecated.unwrap_or(releases.newest())
        ),
    };
    let help = match (&history.renamed, &history.advice, standing) {
        (_, Some(advice), _) => advice.clone(),
        (Some(renamed), ..) => format!("write `{renamed}`"),
        (.., Standing::NotYet(_)) => "remove it, or choose the later release".to_owned(),
        _ => "remove it".to_owned(),
    };
    let now = history
        .renamed
        .as_ref()
        .map_or(String::new(), |renamed| format!("; it is now `{renamed}`"));
    (format!("{subject} {state}{now}"), Some(help))
}

/// The near name, or the right nesting, of a key that is unknown where it stands.
pub fn key_hint(
    key: &str,
    parent: Option<&OptionInfo>,
    root: &Table,
    releases: Releases,
) -> Option<String> {
    let is_current =
        |option: &&OptionInfo| option.facts.history.standing(releases) == Standing::Current;
    if let Some(long) = longhand(key).filter(|long| root.get(long).is_some()) {
        return Some(format!("`{key}` is short for `{long}` only at the root of a role in a spec"));
    }
    if let Some(long) = longhand(&key.to_lowercase()).filter(|long| root.get(long).is_some()) {
        return Some(format!("did you mean `{long}`, or in a spec `{}`?", key.to_lowercase()));
    }
    let all = root.all();
    let elsewhere: Vec<_> =
        all.iter().copied().filter(is_current).filter(|option| option.name() == key).collect();
    match elsewhere[..] {
        [] => {}
        [option, ..] if option.path == key => {
            return Some(format!("move `{key}` out, to the top level of its section"));
        }
        _ => {
            return Some(format!(
                "it belongs at {}",
                one_of(elsewhere.iter().map(|option| format!("`{}`", option.path)))
            ));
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
    near.map(|near| format!("did you mean `{near}`?"))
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
        Value::Float(_) if types.has(Type::Enum) => format!("put it in quotes: \"{value}\""),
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
