//! The config of TensorRT-LLM's perf-sanity pipeline. Its servers never share a node.

use std::sync::LazyLock;

use super::Layout;
use super::cluster::{self, Section, Stated};
use crate::diagnostic::{Findings, code};
use crate::engine::Settings;
use crate::engine::options::Table;
use crate::plan::{Cluster, Contradiction, Role, Test};
use crate::value::{Map, Node, Value};
use crate::words::{is_identifier, joined};

pub struct PerfSanity;

static SECTIONS: LazyLock<Table> =
    LazyLock::new(|| Table::read(include_str!("data/perf_sanity.yaml")).open());

const ROLES: [Role; 2] = [Role::Context, Role::Generation];

impl Layout for PerfSanity {
    fn recognises(&self, document: &Map) -> bool {
        document.get("worker_config").is_some_and(|workers| workers.value.as_map().is_some())
    }

    fn read(&self, document: &Map, test: &mut Test) {
        let env = |key: &str| read_pairs(document.section("environment").get(key)?);
        // Another client replays traces of its own, and the lengths are then only labels.
        let length = |path| {
            document.at(path).filter(|_| document.at("benchmark.benchmark_client").is_none())
        };
        Stated {
            model_name: document.at("metadata.model_name"),
            model_path: document.at("metadata.model_dir_name"),
            precision: document.at("metadata.precision"),
            gpus: document.at("metadata.supported_gpus"),
            input_tokens: length("benchmark.input_length"),
            output_tokens: length("benchmark.output_length"),
            concurrency: document.at("benchmark.concurrency_list"),
            env: env("worker_env_var")
                .zip(document.at("environment.worker_env_var"))
                .map(|(env, node)| Node::new(env, node.origin.clone())),
        }
        .fill(test);
        for role in ROLES {
            let short = role.abbreviation();
            let count = document.at(&format!("hardware.num_{short}_servers"));
            cluster::read_worker(
                test,
                role,
                document.section("worker_config").get(short),
                count,
                env(&format!("{short}_worker_env_var")),
            );
        }
    }

    fn write(&self, test: &Test, findings: &mut Findings) -> Map {
        let section = || Section::new(test);
        let gpus: Vec<_> = cluster::named_gpus(test)
            .map(|(gpu, origin)| Node::new(gpu.name.as_str(), origin.clone()))
            .collect();
        let metadata = section()
            .derived("model_name", test.model.as_ref().map(|model| model.name.as_str()))
            .node("precision", cluster::precision(test))
            .derived("model_dir_name", test.model.as_ref().map(|model| model.path.as_str()))
            .derived("supported_gpus", (!gpus.is_empty()).then(|| Value::list(gpus)));
        let benchmark = section()
            .node("concurrency_list", cluster::concurrencies(test, " "))
            .node("input_length", test.keys.at("workload.input_tokens").cloned())
            .node("output_length", test.keys.at("workload.output_tokens").cloned());
        let mut hardware =
            section().derived("gpus_per_node", cluster::gpus_per_node(test, "hardware", findings));
        let mut environment =
            section().derived("worker_env_var", write_pairs(&test.env(), findings));
        let mut workers = section();
        for worker in &test.workers {
            let short = worker.role.abbreviation();
            hardware = hardware.node(&format!("num_{short}_servers"), cluster::instances(worker));
            environment = environment
                .derived(&format!("{short}_worker_env_var"), write_pairs(worker.env(), findings));
            workers =
                workers.derived(short, worker.is_written.then(|| cluster::engine_options(worker)));
        }
        section()
            .section("metadata", metadata)
            .section("benchmark", benchmark)
            .section("hardware", hardware)
            .section("environment", environment)
            .section("worker_config", workers)
            .into()
    }

    fn sections(&self) -> &'static Table {
        &SECTIONS
    }

    fn role_path(&self, role: Role) -> Option<&'static str> {
        [Some("worker_config.ctx"), Some("worker_config.gen"), None][role as usize]
    }

    fn account(&self, cluster: &mut Cluster, test: &Test) {
        let document = Settings::of(&cluster.document);
        cluster.is_generation_only = document.is("benchmark.mode", "gen_only_no_context").is_some();
        let Some(per_node) = document.count("hardware.gpus_per_node") else { return };
        cluster.nodes = test.running().try_fold(0_i64, |nodes, worker| {
            let each = (test.gpus_each(worker)? - 1) / per_node.value + 1;
            Some(nodes.saturating_add(worker.instances()?.value.saturating_mul(each)))
        });
        let mut contradicts = |role, stated: &Node, message: String| {
            let against = per_node
                .origin()
                .map(|origin| (origin.clone(), format!("a node has {}", per_node.value)));
            cluster.contradictions.push(Contradiction {
                role,
                breaks_the_run: true,
                stated: stated.origin.clone(),
                message,
                against: against.into_iter().collect(),
                cure: "make both say how many GPUs a node has".into(),
            });
        };
        let on_one_node = |gpus: i64| gpus.min(per_node.value);
        let busiest = test
            .running()
            .filter_map(|worker| test.gpus_each(worker))
            .map(on_one_node)
            .max()
            .unwrap_or(0);
        if let Some((node, asked)) = document
            .node("slurm.extra_args")
            .and_then(|node| Some((node, gres(node.value.as_str()?)?)))
            && asked < busiest
        {
            contradicts(
                None,
                node,
                format!(
                    "the job asks for {asked} GPUs a node, but a worker needs {busiest} on one"
                ),
            );
        }
        for worker in test.running() {
            if let Some((own, gpus)) =
                test.settings_of(worker).count("gpus_per_node").zip(test.gpus_each(worker))
                && let Some(node) = own.node.filter(|_| gpus.min(own.value) != on_one_node(gpus))
            {
                contradicts(
                    Some(worker.role),
                    node,
                    format!(
                        "the worker expects {} GPUs a node, but gets {}",
                        own.value, per_node.value
                    ),
                );
            }
        }
    }
}

/// The count in `--gres=gpu:4` or `--gres=gpu:b200:4`.
fn gres(arguments: &str) -> Option<i64> {
    let resource =
        arguments.split_whitespace().find_map(|argument| argument.strip_prefix("--gres=gpu:"))?;
    resource.split(',').next()?.rsplit(':').next()?.parse().ok()
}

/// The launcher pastes the pairs into a shell command, so a value must be one plain word there.
fn is_plain_word(value: &str) -> bool {
    !value.contains(|c: char| c.is_whitespace() || c.is_control() || "'\"`\\;&|<>()#".contains(c))
}

/// `A=1 B=2` as a map, if writing that map gives this very string.
fn read_pairs(node: &Node) -> Option<Map> {
    let pairs = node.value.as_str()?.split(' ');
    let pair = |pair: &str| {
        let (name, value) = pair
            .split_once('=')
            .filter(|(name, value)| is_identifier(name) && is_plain_word(value))?;
        Some((name.into(), Node::new(value, node.origin.clone())))
    };
    pairs.clone().map(pair).collect::<Option<Map>>().filter(|map| map.len() == pairs.count())
}

fn write_pairs(env: &Map, findings: &mut Findings) -> Option<String> {
    let pairs = env.iter().filter_map(|(name, node)| {
        let value = node.value.as_str()?;
        if !is_plain_word(value) {
            findings
                .error(
                    code::INVALID_SPEC,
                    node.span(),
                    format!("a perf-sanity file cannot carry this value of `{name}`"),
                )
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
