//! One worker's options and nothing else, for `trtllm-serve --config` or Dynamo's
//! `--extra-engine-args`. Such a file does not say what it is, so it is known by its keys.

use std::path::Path;
use std::sync::Arc;

use super::layout::Layout;
use super::pairs;
use super::recognition::Signature;
use crate::diagnostic::Findings;
use crate::engine::BUILT_IN;
use crate::engine::options::OptionInfo;
use crate::plan::{ConfigFolder, Format, Role, Test, Worker};
use crate::value::{Key, Map, Node};
use crate::words::{nearest, nearest_within};
use crate::yaml::Sketch;

pub struct OptionsFile;

pub static FORMAT: Format = Format {
    name: "options",
    roles: &[],
    sections: |tables| &tables.options_file,
    role_keys: |tables| &tables.options_file,
    role_keys_in_file: |tables| &tables.options_file,
    has_server: false,
    has_launcher: false,
    shows_order_of_env: false,
    folder: ConfigFolder::Options,
};

/// Each file that is taken has one of these. The first few are common or nested, and prove little alone.
const WORDS: &[&str] = &[
    "max_batch_size",
    "max_seq_len",
    "max_num_tokens",
    "tensor_parallel_size",
    "decoding_type",
    "max_tokens_in_buffer",
    "free_gpu_memory_fraction",
    "enable_block_reuse",
    "enable_padding",
    // From here on, no other engine has them.
    "kv_cache_config",
    "cuda_graph_config",
    "cache_transceiver_config",
    "moe_config",
    "attention_dp_config",
    "sparse_attention_config",
    "pytorch_backend_config",
    "enable_attention_dp",
    "disable_overlap_scheduler",
    "moe_expert_parallel_size",
    "moe_tensor_parallel_size",
    "num_postprocess_workers",
    "print_iter_log",
    "enable_iter_perf_stats",
    "enable_autotuner",
    "autotuner_enabled",
    "cuda_graph_padding_enabled",
    "kv_cache_free_gpu_memory_fraction",
];
const SIGNS: &[&str] = WORDS.split_at(9).1;

/// Keys that show a file to be for another program, though that shares TensorRT-LLM's own.
const FOREIGN: &[&str] = &[
    // AutoDeploy
    "transforms",
    "compile_backend",
    "model_factory",
    "runtime",
    // TensorRT-LLM's pipeline for images and video
    "parallel_config",
    "attention_config",
    // Launchers that add keys of their own
    "triton_config",
    "llm_api_args",
];

/// Keys of other programs. One of them among TensorRT-LLM's own is a slip.
const STRAY: &[&str] = &[
    // vLLM
    "gpu_memory_utilization",
    "max_model_len",
    "max_num_seqs",
    "max_num_batched_tokens",
    "kv_transfer_config",
    // SGLang
    "mem_fraction_static",
    "model_path",
    // Launchers and front servers
    "world_size",
    "hostname",
    "port",
];
const FOREIGN_BACKENDS: [&str; 4] = ["_autodeploy", "autodeploy", "vllm", "sglang"];

pub const SIGNATURE: Signature = Signature {
    noun: "a worker's options file",
    words: WORDS,
    keys: SIGNS.split_at(4).0,
    in_broken_text: |sketch| {
        sketch.top_keys().any(|key| SIGNS.contains(&key)) && !is_foreign(sketch.top_keys())
    },
    needs: "keep only TensorRT-LLM's own options at the top level",
};

impl Layout for OptionsFile {
    fn format(&self) -> &'static Format {
        &FORMAT
    }

    fn signature(&self) -> Signature {
        SIGNATURE
    }

    fn recognises(&self, document: &Map) -> bool {
        recognises(document)
    }

    /// Some of AutoDeploy's files have only keys that the engine has too.
    fn is_foreign_place(&self, path: &Path) -> bool {
        path.iter().any(|folder| folder == "auto_deploy")
    }

    fn read(&self, document: &Map, test: &mut Test) {
        let (options, span) = (Arc::new(document.clone()), test.span);
        let worker = Worker { role: Role::Aggregated, options, env: None, span, is_written: true };
        test.launch.workers.push(worker);
        leave_to_flags(test);
    }

    fn write(&self, test: &Test, _: &mut Findings) -> Map {
        test.launch.workers.first().map_or_else(Map::default, |it| Map::clone(&it.options))
    }
}

/// Whether YAML that does not parse was meant for options, and is no template.
pub fn is_meant(sketch: Sketch) -> bool {
    (SIGNATURE.in_broken_text)(sketch) && sketch.template_code().is_none()
}

pub fn recognises(root: &Map) -> bool {
    let has = |key: &&str| root.at(key).is_some();
    let backend = root.get("backend").and_then(|node| node.value.as_str());
    let has_sign =
        root.iter().any(|(key, _)| is_sign(*key)) || has(&"speculative_config.decoding_type");
    let has_limits = ["max_batch_size", "max_seq_len", "max_num_tokens"].iter().any(has);
    let is_likely = (has(&"tensor_parallel_size") || has(&"max_num_tokens"))
        && (has_limits && root.len() > 1 || backend == Some("pytorch"));
    if !has_sign && !is_likely
        || is_foreign(root.iter().map(|(key, _)| key.as_str()))
        || backend.is_some_and(|name| FOREIGN_BACKENDS.contains(&name))
    {
        return false;
    }
    let strangers: Vec<_> = root.iter().filter(|(key, _)| !resembles_an_option(*key)).collect();
    let most_strangers = if has_sign { root.len() / 2 } else { root.len() / 4 };
    strangers.len() <= most_strangers && !strangers.iter().any(|(_, node)| is_a_role(node))
}

/// Whether the keys at the top of a file show it to be for another program.
fn is_foreign<'k>(keys: impl Iterator<Item = &'k str>) -> bool {
    let keys: Vec<_> = keys.collect();
    let count = |known: &[&str]| keys.iter().filter(|key| known.contains(key)).count();
    count(FOREIGN) > 0 || count(STRAY) > usize::from(count(SIGNS) > 0)
}

/// A long sign may be misspelt. With a short one, `model_config` would pass for `moe_config`.
fn is_sign(key: Key) -> bool {
    let long = SIGNS.iter().copied().filter(|sign| sign.len() > 12);
    SIGNS.contains(&key.as_str()) || nearest_within(key.as_str(), long, 2).is_some()
}

fn resembles_an_option(key: Key) -> bool {
    let (key, options) = (key.as_str(), &BUILT_IN.options_file);
    options.get(key).is_some()
        || SIGNS.contains(&key)
        || nearest(key, options.iter().map(OptionInfo::name)).is_some()
}

/// A section with workers of its own makes the file a larger config.
fn is_a_role(node: &Node) -> bool {
    let keys = ["num_instances", "urls", "tensor_parallel_size", "cache_transceiver_config"];
    node.value.as_map().is_some_and(|map| keys.iter().any(|key| map.get(key).is_some()))
}

/// Says that a command line starts the test's one worker, in the role that the file's name suggests.
pub fn leave_to_flags(test: &mut Test) {
    let file = test.file.rsplit('/').next().unwrap_or_default();
    let role = pairs::role_in(test.part().map_or(file, |part| part));
    test.launch.has_command_line = true;
    for worker in &mut test.launch.workers {
        // `chunked_prefill` and `long_context` are no roles.
        let has_transceiver = worker.options.get("cache_transceiver_config").is_some();
        worker.role = role.filter(|_| has_transceiver).unwrap_or(worker.role);
    }
}
