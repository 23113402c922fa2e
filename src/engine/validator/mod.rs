//! Asks `jsonschema` what the engine's own schemas make of a launch.
//!
//! It has the last word on all that a schema states. The option tables only word what it refuses.

mod compiled;
mod phrases;
mod refusal;
mod trail;
mod value_path;

use rustc_hash::FxHashSet;
use serde_json::{Map as Object, Value as Json};

pub use self::compiled::Compiled;
pub use self::refusal::{RefusalKind, SchemaRefusal};
use super::options::{OptionInfo, Table};
use super::tables::SECTIONS;
use super::{Settings, Standing, Tables};
use crate::value::{Key, Map, Node, Value};

/// The schema of a worker, that of a disaggregated config, or both.
pub struct Validator {
    pub worker: Option<Compiled>,
    pub disagg: Option<Compiled>,
    pub keys: StatedKeys,
}

/// The keys that each schema speaks of.
pub struct StatedKeys {
    pub worker: Table,
    pub role: Table,
    pub top: Table,
}

/// The options of one worker.
#[derive(Clone, Copy)]
pub struct Submission<'a> {
    pub settings: Settings<'a>,
    /// The keys that its own map may hold.
    pub table: &'a Table,
    /// Its section, if it is a role of a disaggregated config.
    pub section: Option<&'static str>,
}

#[derive(Default)]
pub struct Judgement<'a> {
    /// Each with the position of the worker that it is about, unless it is about the top of the file.
    pub refusals: Vec<(Option<usize>, SchemaRefusal<'a>)>,
    /// The keys that a launcher or the harness keeps for itself, which no schema has seen.
    pub unjudged: FxHashSet<Key>,
}

impl Validator {
    /// Judges each worker with what it inherits from `top`, and then the config that they make up.
    pub fn judge<'a>(
        &self,
        tables: &'a Tables,
        top: &'a Map,
        workers: &[Submission<'a>],
    ) -> Judgement<'a> {
        let mut judgement = Judgement::default();
        let is_disagg = workers.iter().all(|worker| worker.section.is_some());
        let disagg = self.disagg.as_ref().filter(|_| is_disagg || self.worker.is_none());
        let section_of = |worker: &Submission| worker.section.unwrap_or(SECTIONS[1]);
        let mut config = Object::new();
        for (position, worker) in workers.iter().enumerate() {
            let (mut options, mut section) = (Object::new(), Object::new());
            for (key, node, table) in worker.entries(tables) {
                let is_in = |keys: &Table| keys.get(key.as_str()).is_some();
                let recipient = if is_in(&self.keys.worker) || !is_known(table, key) {
                    &mut options
                } else if disagg.is_some() && is_in(&tables.role) && is_in(&self.keys.role) {
                    &mut section
                } else if disagg.is_some() && is_in(&self.keys.top) && worker.inherits(key) {
                    &mut config
                } else {
                    judgement.unjudged.insert(key);
                    continue;
                };
                recipient.insert(key.to_string(), received(node, table.get(key.as_str())));
            }
            if is_disagg {
                [&mut options, &mut config].into_iter().for_each(supply_cluster_uri);
            }
            if let Some(schema) = &self.worker {
                let found = schema.refusals(&mut options, &|_| (worker.settings, 0));
                judgement.refusals.extend(found.into_iter().map(|it| (Some(position), it)));
                options.retain(|key, _| self.keys.role.get(key).is_some());
            }
            section.append(&mut options);
            config.insert(section_of(worker).into(), section.into());
        }
        if let Some(schema) = disagg {
            let position = |key: &str| workers.iter().position(|it| section_of(it) == key);
            let source = |key: &str| match position(key) {
                Some(position) => (workers[position].settings, 1),
                None => (Settings::of(top), 0),
            };
            let found = schema.refusals(&mut config, &source).into_iter();
            judgement.refusals.extend(found.map(|it| (position(&it.root), it)));
        }
        judgement
    }
}

impl<'a> Submission<'a> {
    fn inherits(&self, key: Key) -> bool {
        self.settings.own.find(&key).is_none()
    }

    /// Its own entries and those that it inherits, each with the table of its map.
    fn entries(&self, tables: &'a Tables) -> impl Iterator<Item = (Key, &'a Node, &'a Table)> {
        let own = self.settings.own.iter().map(|(key, node)| (*key, node, self.table));
        let inherited = self.settings.inherited.iter().filter(|(key, _)| self.inherits(*key));
        own.chain(inherited.map(|(key, node)| (*key, node, &tables.disagg_file)))
    }
}

/// The test harness starts the service at which workers register, so a config need not name that.
fn supply_cluster_uri(options: &mut Object<String, Json>) {
    if let Some(Json::Object(cluster)) = options.get_mut("disagg_cluster") {
        cluster.entry("cluster_uri").or_insert("".into());
    }
}

/// Whether something takes the key, be that the engine or what launches it.
fn is_known(table: &Table, key: Key) -> bool {
    table.get(key.as_str()).is_some_and(|it| it.facts.history.by_schema != Some(Standing::Refused))
}

/// A value as pydantic receives it, after the engine has folded letter case and dropped old keys.
fn received(node: &Node, option: Option<&OptionInfo>) -> Json {
    match &node.value {
        Value::Map(map) => {
            let entry = |(key, node): &(Key, Node)| {
                let option = option.and_then(|it| it.children.get(key.as_str()));
                let is_dropped = option.is_some_and(|it| it.facts.tolerated);
                (!is_dropped).then(|| (key.to_string(), received(node, option)))
            };
            map.iter().filter_map(entry).collect()
        }
        Value::List(_) => node.one_or_many().iter().map(|item| received(item, option)).collect(),
        Value::Str(text) => option.and_then(|it| it.facts.choice(text)).unwrap_or(text).into(),
        // JSON has neither infinities nor NaN.
        Value::Float(number) if !number.is_finite() => f64::MAX.copysign(*number).into(),
        scalar => scalar.to_json(),
    }
}
