//! An aggregated file of TensorRT-LLM's perf-sanity pipeline: each of its `server_configs` is a test.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashSet;

use super::launcher::{self, DerivedMap, Stated};
use super::perf_runner;
use super::reader::{ConfigFile, Part, Reader, past_the_limits};
use super::recognition::Signature;
use crate::diagnostic::{Findings, code};
use crate::engine::options::Table;
use crate::engine::{BUILT_IN, Settings};
use crate::plan::keys::Workload;
use crate::plan::{ConfigFolder, Format, Launch, LauncherFile, Role, Test};
use crate::value::{Key, Map, Node, Origin, Text, Value, Written};
use crate::words::nearest;

pub struct AggregatedPerf;

/// A test's document is the file, with its own entry in place of the list.
pub static FORMAT: Format = Format {
    name: "aggregated perf-sanity",
    roles: &[(Role::Aggregated, SERVERS)],
    sections: |_| &SECTIONS,
    role_keys: |tables| &tables.worker,
    role_keys_in_file: |tables| &tables.worker,
    has_server: false,
    has_launcher: true,
    shows_order_of_env: true,
    folder: ConfigFolder::Configs,
};

static SECTIONS: LazyLock<Table> =
    LazyLock::new(|| Table::read(include_str!("data/aggregated_perf.yaml")).open());

const SERVERS: &str = "server_configs";
const CLIENTS: &str = "client_configs";
/// The runner's `isl` and `osl` for a client that does not say.
const DEFAULT_LENGTH: i64 = 1024;

impl Reader for AggregatedPerf {
    fn format(&self) -> &'static Format {
        &FORMAT
    }

    fn signature(&self) -> Signature {
        Signature {
            noun: "an aggregated perf-sanity file",
            keys: &[SERVERS],
            words: &[SERVERS],
            in_broken_text: |sketch| {
                sketch.has_at_top(SERVERS) && (sketch.has(CLIENTS) || sketch.has("supported_gpus"))
            },
            needs: "make `server_configs` a list at the top level, with `client_configs` in each entry",
        }
    }

    fn tests(&self, file: &ConfigFile, findings: &mut Findings) -> Option<Vec<Test>> {
        let root = file.root();
        let list = root.get(SERVERS)?;
        let entries = list.value.as_list().filter(|entries| is_ours(root, entries))?;
        let shared = Value::from(root.filtered(|key| key.as_str() != SERVERS)).extent().size;
        let size = entries.len().saturating_mul(shared as usize);
        if let Some(excess) = past_the_limits(entries.len(), size, list.origin.key) {
            findings.0.push(excess);
            return Some(Vec::new());
        }
        let (mut tests, mut names) = (Vec::new(), FxHashSet::default());
        for (position, entry) in entries.iter().enumerate() {
            let Some(keys) = entry.value.as_map() else {
                let message = format!("a server must be a map, but this is {}", entry.value.kind());
                findings.error(code::INVALID_VALUE, entry.span(), message);
                continue;
            };
            tests.push(read(file, part(root, entry, keys, name(keys, position, &mut names))));
        }
        Some(tests)
    }
}

/// Whether these are perf-sanity's `server_configs`, for many programs have such a key.
fn is_ours(root: &Map, entries: &[Node]) -> bool {
    entries.iter().filter_map(|entry| entry.value.as_map()).any(|it| it.get(CLIENTS).is_some())
        || !entries.is_empty() && root.at("metadata.supported_gpus").is_some()
}

/// An entry's own name, with its position if that does not tell it apart.
fn name<'a>(keys: &'a Map, position: usize, taken: &mut FxHashSet<&'a str>) -> Text {
    match keys.get("name").and_then(|name| name.value.as_str()) {
        Some(name) if taken.insert(name) => name.into(),
        other => format!("{}[{position}]", other.unwrap_or(SERVERS)).into(),
    }
}

fn part(root: &Map, entry: &Node, keys: &Map, name: Text) -> Part {
    let first_key = keys.first().map_or(entry.span(), |(_, node)| node.origin.key);
    let span = keys.get("name").map_or(first_key, Node::span);
    let own = Node::new(entry.value.clone(), Origin::keyed(span, entry.span(), Written::Literally));
    Part { name, span, root: root.iter().cloned().chain([(SERVERS.into(), own)]).collect() }
}

fn read(file: &ConfigFile, part: Part) -> Test {
    let document = part.root.clone();
    let mut test = file.test_of(part, &FORMAT);
    let entry = document.section(SERVERS);
    Stated {
        model_name: entry.get("model_name").or(document.at("metadata.model_name")),
        gpus: document.at("metadata.supported_gpus"),
        ..Stated::default()
    }
    .fill(&mut test);

    let workloads: Vec<_> = clients(entry).iter().filter_map(|it| workload(&test, it)).collect();
    let mut workloads = workloads.into_iter();
    test.launch.workload = workloads.next().unwrap_or_default();
    test.launch.more_workloads = workloads.collect();

    let is_option = |key: &Key| {
        SECTIONS.at([SERVERS, key.as_str()]).is_none() && meant_in_entry(key, entry).is_none()
    };
    let options = Node::new(entry.filtered(is_option), Origin::new(test.span, Written::Literally));
    launcher::read_worker(&mut test, Role::Aggregated, Some(&options), None, None);
    test.launch.server = Arc::new(perf_runner::inherited_options(entry).unwrap_or_default());
    let nodes = nodes(&document, &test.launch);
    test.launcher_file = Some(Box::new(LauncherFile { document, nodes, ..Default::default() }));
    test
}

fn clients(entry: &Map) -> &[Node] {
    entry.get(CLIENTS).and_then(|node| node.value.as_list()).unwrap_or_default()
}

/// A key that is nearly one which the runner looks for, and does not find.
pub struct MisspeltKey<'a> {
    pub key: &'a Key,
    pub node: &'a Node,
    pub meant: &'static str,
    /// The runner hands the other keys of an entry to the engine, and ignores those of a client.
    pub reaches_engine: bool,
}

/// The misspelt keys of a test's entry and of its clients.
pub fn misspelt_keys(document: &Map) -> impl Iterator<Item = MisspeltKey<'_>> {
    let entry = document.section(SERVERS);
    let of_entry = entry.iter().filter_map(|(key, node)| {
        Some(MisspeltKey { key, node, meant: meant_in_entry(key, entry)?, reaches_engine: true })
    });
    let of_clients = clients(entry).iter().filter_map(|it| it.value.as_map()).flat_map(|client| {
        client.iter().filter_map(|(key, node)| {
            let meant = meant_by(key, client, &[SERVERS, CLIENTS])?;
            Some(MisspeltKey { key, node, meant, reaches_engine: false })
        })
    });
    of_entry.chain(of_clients)
}

fn meant_in_entry(key: &Key, entry: &Map) -> Option<&'static str> {
    meant_by(key, entry, &[SERVERS]).filter(|_| BUILT_IN.worker.get(key.as_str()).is_none())
}

/// The runner's key that `map`, which stands at `path`, lacks and has `key` in place of.
fn meant_by(key: &Key, map: &Map, path: &[&str]) -> Option<&'static str> {
    let known = SECTIONS.at(path.iter().copied()).map(|section| &section.children);
    let known = known.filter(|known| known.get(key.as_str()).is_none())?;
    nearest(key.as_str(), known.iter().map(|it| it.name()).filter(|name| map.get(name).is_none()))
}

fn workload(test: &Test, client: &Node) -> Option<Workload> {
    let keys = Settings::of(client.value.as_map()?);
    // Another client replays traces of its own, and the lengths are then only labels.
    let has_lengths = keys.text("benchmark_client").is_none_or(|it| it.value.is_empty());
    let count = |key| keys.count(key)?.node.cloned();
    let length = |key| {
        let origin = keys.own.first().map_or(&client.origin, |(_, node)| &node.origin);
        let default = Node::new(DEFAULT_LENGTH, Origin::new(origin.key, Written::ByDefault));
        count(key).or(keys.own.get(key).is_none().then_some(default)).filter(|_| has_lengths)
    };
    let workload = DerivedMap::new(test)
        .node("input_tokens", length("isl"))
        .node("output_tokens", length("osl"))
        .node("concurrency", count("concurrency"));
    Some(Workload::read(workload.into()))
}

fn nodes(document: &Map, launch: &Launch) -> Option<i64> {
    let stated = Settings::of(document.section(SERVERS)).count("world_size");
    let gpus = stated.map(|it| it.value).or_else(|| launch.gpus_used())?;
    Some((gpus - 1) / Settings::of(document).count("hardware.gpus_per_node")?.value + 1)
}
