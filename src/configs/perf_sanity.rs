//! The config of TensorRT-LLM's perf-sanity pipeline. Its servers never share a node.

use std::sync::{Arc, LazyLock};

use super::launcher::{self, DerivedMap, Stated};
use super::layout::Layout;
use super::recognition::Signature;
use super::{perf_ids, perf_runner};
use crate::diagnostic::{Findings, code};
use crate::engine::Settings;
use crate::engine::options::Table;
use crate::plan::{ConfigFolder, Format, Launch, LauncherFile, NodeId, Role, Test};
use crate::value::{Map, Node, Value};
use crate::words::{is_identifier, joined};

pub struct PerfSanity;

pub static FORMAT: Format = Format {
    name: "perf-sanity",
    roles: &[(Role::Context, "worker_config.ctx"), (Role::Generation, "worker_config.gen")],
    sections: |_| &SECTIONS,
    role_keys: |tables| &tables.perf_role,
    role_keys_in_file: |tables| &tables.perf_worker,
    has_server: false,
    has_launcher: true,
    shows_order_of_env: true,
    folder: ConfigFolder::PerfSanity,
};

static SECTIONS: LazyLock<Table> =
    LazyLock::new(|| Table::read(include_str!("data/perf_sanity.yaml")).open());

const ROLES: [Role; 2] = [Role::Context, Role::Generation];

impl Layout for PerfSanity {
    fn format(&self) -> &'static Format {
        &FORMAT
    }

    fn signature(&self) -> Signature {
        Signature {
            noun: "a perf-sanity file",
            keys: &["worker_config"],
            words: &["worker_config"],
            in_broken_text: |sketch| {
                sketch.has_at_top("worker_config") && (sketch.has("ctx") || sketch.has("gen"))
            },
            needs: "put `worker_config` at the top level, with `ctx` and `gen` in it",
        }
    }

    fn recognises(&self, document: &Map) -> bool {
        // Many programs have a `worker_config`.
        let own = ["worker_config.ctx", "worker_config.gen", "hardware.num_gen_servers"];
        document.get("worker_config").is_some_and(|workers| workers.value.as_map().is_some())
            && own.iter().any(|path| document.at(path).is_some())
    }

    fn read(&self, document: &Map, test: &mut Test) {
        let env = |key: &str| read_pairs(document.section("environment").get(key)?);
        // Another client replays traces of its own, and the lengths are then only labels.
        let client = document.at("benchmark.benchmark_client");
        let has_lengths = client.is_none_or(|client| client.value.as_str() == Some(""));
        // Older files have them in a section of their own.
        let length = |key| {
            let mut sections = ["benchmark", "sequence"].into_iter().filter(|_| has_lengths);
            sections.find_map(|section| document.section(section).get(key))
        };
        Stated {
            model_name: document.at("metadata.model_name"),
            model_path: document.at("metadata.model_dir_name"),
            precision: document.at("metadata.precision"),
            gpus: document.at("metadata.supported_gpus"),
            input_tokens: length("input_length"),
            output_tokens: length("output_length"),
            concurrency: document.at("benchmark.concurrency_list"),
            env: env("worker_env_var")
                .zip(document.at("environment.worker_env_var"))
                .map(|(env, node)| Node::new(env, node.origin.clone())),
        }
        .fill(test);
        for role in ROLES {
            let short = role.abbreviation();
            let count = document.at(&format!("hardware.num_{short}_servers"));
            let options = document.section("worker_config").get(short);
            let env = env(&format!("{short}_worker_env_var"));
            launcher::read_worker(test, role, options, count, env);
        }
        let inherited =
            test.launch.workers.iter().find_map(|it| perf_runner::inherited_options(&it.options));
        test.launch.server = Arc::new(inherited.unwrap_or_default());
    }

    fn write(&self, test: &Test, findings: &mut Findings) -> Map {
        let section = || DerivedMap::new(test);
        let gpus: Vec<_> = launcher::named_gpus(test)
            .map(|(gpu, origin)| Node::new(gpu.name.as_str(), origin.clone()))
            .collect();
        let Launch { model, workload, .. } = &test.launch;
        let name = model.as_ref().map(|it| it.facts.perf_name.get().unwrap_or(&it.name));
        let metadata = section()
            .derived("model_name", name)
            .node("precision", launcher::precision(&test.launch))
            .derived("model_dir_name", model.as_ref().map(|model| model.path.as_str()))
            .derived("supported_gpus", (!gpus.is_empty()).then(|| Value::list(gpus)));
        let benchmark = section()
            .node("concurrency_list", launcher::concurrencies(workload, " "))
            .node("input_length", workload.input_tokens.node().cloned())
            .node("output_length", workload.output_tokens.node().cloned());
        let mut hardware =
            section().derived("gpus_per_node", launcher::gpus_per_node(test, "hardware", findings));
        let mut environment =
            section().derived("worker_env_var", write_pairs(&test.env(), findings));
        let mut workers = section();
        for worker in &test.launch.workers {
            let short = worker.role.abbreviation();
            hardware = hardware.node(&format!("num_{short}_servers"), launcher::instances(worker));
            environment = environment
                .derived(&format!("{short}_worker_env_var"), write_pairs(worker.env(), findings));
            workers = workers.derived(short, launcher::engine_options(worker));
        }
        section()
            .section("metadata", metadata)
            .section("benchmark", benchmark)
            .section("hardware", hardware)
            .section("environment", environment)
            .section("worker_config", workers)
            .into()
    }

    fn node_ids(&self, test: &Test, findings: &mut Findings) -> Option<Vec<NodeId>> {
        Some(perf_ids::derive(test, findings))
    }

    fn launcher_file(&self, document: Map, test: &Test) -> Option<LauncherFile> {
        let settings = Settings::of(&document);
        let mode = settings.text("benchmark.mode").map_or("e2e", |mode| mode.value);
        let lacks_context = mode == "gen_only_no_context";
        let mut modes = perf_ids::modes(test).peekable();
        let is_generation_only =
            lacks_context && modes.clone().all(|it| it.starts_with("gen_only"));
        let gathers = match modes.peek() {
            Some(_) => modes.any(|it| it == "gen_only") && !lacks_context,
            None => mode == "gen_only",
        };
        let per_node = settings.count("hardware.gpus_per_node");
        let concurrency = test.launch.workload.concurrency.items().first();
        Some(LauncherFile {
            nodes: per_node.and_then(|gpus| nodes(&test.launch, gpus.value, is_generation_only)),
            placeholders: Vec::new(),
            is_generation_only,
            awaited_requests: concurrency.filter(|_| gathers).cloned(),
            label: document.at("metadata.benchmark_type").cloned(),
            document,
        })
    }
}

/// The nodes that the launcher takes, which gives each worker whole ones.
fn nodes(launch: &Launch, per_node: i64, is_generation_only: bool) -> Option<i64> {
    let mut started = launch.running().filter(|it| it.role != Role::Context || !is_generation_only);
    started.try_fold(0_i64, |nodes, worker| {
        let each = (launch.gpus_each(worker)? - 1) / per_node + 1;
        Some(nodes.saturating_add(worker.instances()?.value.saturating_mul(each)))
    })
}

/// The launcher pastes the pairs into a shell command, so a value must be one plain word there.
fn is_plain_word(value: &str) -> bool {
    !value.contains(|c: char| c.is_whitespace() || c.is_control() || "'\"`\\;&|<>()#".contains(c))
}

/// `A=1 B=2` as a map, if writing that map gives this very string.
fn read_pairs(node: &Node) -> Option<Map> {
    let pairs = node.value.as_str()?.split(' ');
    let pair = |pair: &str| {
        let (name, value) = pair.split_once('=')?;
        let is_plain = is_identifier(name) && is_plain_word(value);
        is_plain.then(|| (name.into(), Node::new(value, node.origin.clone())))
    };
    pairs.clone().map(pair).collect::<Option<Map>>().filter(|map| map.len() == pairs.count())
}

fn write_pairs(env: &Map, findings: &mut Findings) -> Option<String> {
    let pairs = env.iter().filter_map(|(name, node)| {
        let value = node.value.as_str()?;
        if !is_plain_word(value) {
            let message = format!("a perf-sanity file cannot carry this value of `{name}`");
            findings
                .error(code::INVALID_SPEC, node.span(), message)
                .note("its variables are one string of NAME=value words, which a shell reads")
                .help(
                    "avoid blanks, quotes and shell operators, or write the whole string in `extra \
                     { environment { ... } }`",
                );
        }
        Some(format!("{name}={value}"))
    });
    Some(joined(pairs, " ")).filter(|pairs| !pairs.is_empty())
}
