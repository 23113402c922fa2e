//! An aggregated file of TensorRT-LLM's perf-sanity pipeline: each of its `server_configs` is a test.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashSet;

use super::launcher::{self, Section, Stated};
use super::perf_runner;
use super::reader::{ConfigFile, Part, Reader, past_the_limits};
use super::recognition::Signature;
use crate::diagnostic::{Finding, Findings, Level, code};
use crate::engine::options::Table;
use crate::engine::{BUILT_IN, Settings};
use crate::plan::keys::Workload;
use crate::plan::{ConfigFolder, Format, LauncherFile, Role, Test};
use crate::value::{Key, Map, Node, Origin, Text, Value, Written};
use crate::words::{Hint, nearest};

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
            let part = part(root, entry, keys, name(keys, position, &mut names));
            tests.push(read(file.test_of(part, &FORMAT), findings));
        }
        Some(tests)
    }
}

/// Many programs have `server_configs`.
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

fn read(mut test: Test, findings: &mut Findings) -> Test {
    let document = test.document().map(|it| it.root.clone()).unwrap_or_default();
    let entry = document.section(SERVERS);
    Stated {
        model_name: entry.get("model_name").or(document.at("metadata.model_name")),
        gpus: document.at("metadata.supported_gpus"),
        ..Stated::default()
    }
    .fill(&mut test);

    let clients = entry.get(CLIENTS).and_then(|node| node.value.as_list()).unwrap_or_default();
    let workloads: Vec<_> = clients.iter().filter_map(|it| workload(&test, it)).collect();
    let mut workloads = workloads.into_iter();
    test.workload = workloads.next().unwrap_or_default();
    test.more_workloads = workloads.collect();

    for keys in clients.iter().filter_map(|client| client.value.as_map()) {
        let slip = |it| misspelt(it, keys, &[SERVERS, CLIENTS], Level::Warning);
        findings.0.extend(keys.iter().filter_map(slip));
    }
    let slip = |it: &(Key, Node)| {
        misspelt(it, entry, &[SERVERS], Level::Error)
            .filter(|_| BUILT_IN.worker.get(it.0.as_str()).is_none())
    };
    findings.0.extend(entry.iter().filter_map(slip));

    let is_option =
        |it: &&(Key, Node)| SECTIONS.at([SERVERS, it.0.as_str()]).is_none() && slip(it).is_none();
    let options: Map = entry.iter().filter(is_option).cloned().collect();
    let options = Node::new(options, Origin::new(test.span, Written::Literally));
    launcher::read_worker(&mut test, Role::Aggregated, Some(&options), None, None);
    test.server = Arc::new(perf_runner::inherited_options(entry).unwrap_or_default());
    let refusals = perf_runner::null_maps(&test).collect();
    let nodes = nodes(&document, &test);
    test.launcher_file =
        Some(Box::new(LauncherFile { nodes, refusals, ..LauncherFile::of(document) }));
    test
}

/// A key that is nearly one which the runner looks for in `map`, in vain. In an entry it reaches
/// the engine, which refuses it; in a client it is passed over.
fn misspelt((key, node): &(Key, Node), map: &Map, path: &[&str], level: Level) -> Option<Finding> {
    let known = SECTIONS.at(path.iter().copied()).map(|section| &section.children);
    let known = known.filter(|known| known.get(key.as_str()).is_none())?;
    let absent = known.iter().map(|it| it.name()).filter(|name| map.get(name).is_none());
    let meant = nearest(key.as_str(), absent)?;
    let message = format!("unknown key `{key}`");
    let mut finding = Finding::new(level, code::UNKNOWN_OPTION, node.origin.key, message);
    finding.help(Hint::suggesting(meant));
    Some(finding)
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
    let workload = Section::new(test)
        .node("input_tokens", length("isl"))
        .node("output_tokens", length("osl"))
        .node("concurrency", count("concurrency"));
    Some(Workload::read(workload.into()))
}

fn nodes(document: &Map, test: &Test) -> Option<i64> {
    let stated = Settings::of(document.section(SERVERS)).count("world_size");
    let gpus = stated.map(|it| it.value).or_else(|| test.gpus_used())?;
    Some((gpus - 1) / Settings::of(document).count("hardware.gpus_per_node")?.value + 1)
}
