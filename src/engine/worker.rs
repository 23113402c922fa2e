//! What a worker's options amount to once inheritance and defaults have had their say.
//!
//! Every answer is an `Option`. `None` means that the value is unknown or malformed, which is
//! reported elsewhere, so a rule that meets it stays quiet.

use std::sync::LazyLock;

use super::options::Facts;
use super::{BUILT_IN, Release, Releases, Setting, Settings};
use crate::value::Value;

/// The values that most rules start from.
#[derive(Clone, Copy, Debug)]
pub struct Effective<'a> {
    pub settings: Settings<'a>,
    pub releases: Releases,
    pub tp: Option<Setting<'a, i64>>,
    pub pp: Option<Setting<'a, i64>>,
    pub cp: Option<Setting<'a, i64>>,
    pub attention_dp: Option<Setting<'a, bool>>,
    pub batch: Option<Setting<'a, i64>>,
    pub tokens: Option<Setting<'a, i64>>,
    /// `max_seq_len` is unknown when unset, as the model's own limit then applies.
    pub sequence: Option<Setting<'a, i64>>,
    pub speculation: Option<Speculation<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Speculation<'a> {
    /// The `decoding_type`, under its current name.
    pub method: Setting<'a, &'a str>,
    pub length: Option<Setting<'a, i64>>,
}

/// An implementation of the cache transceiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Runtime {
    Cpp,
    Python,
}

fn facts_of(path: &str) -> &'static Facts {
    &BUILT_IN.worker.at(path.split('.')).expect("the table has this option").facts
}

/// The defaults that are the same in every release. Most workers need them, so they are read once.
struct UsualDefaults {
    tp: i64,
    pp: i64,
    cp: i64,
    attention_dp: bool,
    batch: i64,
    tokens: i64,
    block: i64,
    attention: String,
    sparse_kernels: String,
}

static USUAL: LazyLock<UsualDefaults> = LazyLock::new(|| {
    fn read<T: std::str::FromStr>(path: &str) -> T {
        let default = facts_of(path).default_throughout(Releases::default());
        default.expect("the table has one default for all releases")
    }
    UsualDefaults {
        tp: read("tensor_parallel_size"),
        pp: read("pipeline_parallel_size"),
        cp: read("context_parallel_size"),
        attention_dp: read("enable_attention_dp"),
        batch: read("max_batch_size"),
        tokens: read("max_num_tokens"),
        block: read("kv_cache_config.tokens_per_block"),
        attention: read("attn_backend"),
        sparse_kernels: read("sparse_attention_config.implementation"),
    }
});

impl Speculation<'_> {
    /// The first version in which MTP reads `max_draft_len`.
    pub const MTP_READS_DRAFT_LEN: Release = Release::candidate((1, 3), 15);
}

impl Runtime {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl<'a> Effective<'a> {
    pub fn new(settings: Settings<'a>, releases: Releases) -> Self {
        let usual = &*USUAL;
        Self {
            settings,
            releases,
            tp: settings.count_or("tensor_parallel_size", usual.tp),
            pp: settings.count_or("pipeline_parallel_size", usual.pp),
            cp: settings.count_or("context_parallel_size", usual.cp),
            attention_dp: settings.flag_or("enable_attention_dp", usual.attention_dp),
            batch: settings.count_or("max_batch_size", usual.batch),
            tokens: settings.count_or("max_num_tokens", usual.tokens),
            sequence: settings.count("max_seq_len"),
            speculation: speculation(settings, releases),
        }
    }

    /// The ways that attention heads are split, apart from context parallelism.
    pub fn attention_tp(&self) -> Option<i64> {
        Some(if self.attention_dp?.value { 1 } else { self.tp?.value })
    }

    /// The ranks that each have a batch of their own.
    pub fn batching_ranks(&self) -> Option<i64> {
        Some(if self.attention_dp?.value { self.tp?.value } else { 1 })
    }

    /// The written `ep` or `moe_tp`: `Some(None)` where the engine works it out.
    #[inline(always)]
    pub fn moe_size(&self, path: &str) -> Option<Option<Setting<'a, i64>>> {
        match self.settings.int(path) {
            Some(size) if size.value >= 1 => Some(Some(size)),
            Some(size) => (size.value == -1).then_some(None),
            None => self.settings.lacks(path).then_some(None),
        }
    }

    /// The groups that experts are dealt to, if the split is sound.
    pub fn expert_groups(&self) -> Option<Setting<'a, i64>> {
        let ranks = self.tp?.value * self.cp?.value;
        let ep = self.moe_size("moe_expert_parallel_size")?;
        match (ep, self.moe_size("moe_tensor_parallel_size")?) {
            (Some(ep), _) => (ranks % ep.value == 0).then_some(ep),
            (None, Some(tp)) => (ranks % tp.value == 0).then(|| tp.with(ranks / tp.value)),
            (None, None) => Some(Setting::default(1)),
        }
    }

    /// Tokens that one request costs in a decode step.
    pub fn step(&self) -> Option<Setting<'a, i64>> {
        let Some(Speculation { method, length }) = self.speculation else {
            return self.settings.lacks("speculative_config").then(|| Setting::default(1));
        };
        let is_tree = self.settings.enabled("speculative_config.use_dynamic_tree").is_some()
            || !self.settings.lacks("speculative_config.eagle_choices");
        let tree = || self.settings.count("speculative_config.max_total_draft_tokens");
        let drafts = if is_tree { tree()? } else { length? };
        Some(drafts.with(if method.value == "PARD" { 2 * drafts.value } else { 1 + drafts.value }))
    }

    /// `max_num_tokens` as the engine lowers it to what full sequences can fill.
    pub fn token_budget(&self) -> Option<i64> {
        let (tokens, batch) = (self.tokens?.value, self.batch?.value);
        Some(self.sequence.map_or(tokens, |sequence| tokens.min(sequence.value * batch)))
    }

    /// Tokens in a cache block. `is_mla_on_hopper` says whether the engine's override applies.
    pub fn block(&self, is_mla_on_hopper: bool) -> Option<Setting<'a, i64>> {
        let settings = self.settings;
        let attention = settings.text_or("attn_backend", &USUAL.attention)?.value;
        if attention == "VANILLA" {
            return None;
        }
        if let Some(algorithm) = settings.is("sparse_attention_config.algorithm", "minimax_m3") {
            let kernels = settings
                .text_or("sparse_attention_config.implementation", &USUAL.sparse_kernels)?;
            let value = if kernels.value == "msa" { 128 } else { 32 };
            return Some(Setting { value, node: Some(algorithm) });
        }
        if is_mla_on_hopper && attention == "TRTLLM" {
            return Some(Setting::default(64));
        }
        self.configured_block().filter(|block| (block.value as u64).is_power_of_two())
    }

    /// `tokens_per_block`, before the engine overrides it.
    pub fn configured_block(&self) -> Option<Setting<'a, i64>> {
        self.settings.count_or("kv_cache_config.tokens_per_block", USUAL.block)
    }

    /// The transceiver's runtime, where it is sure. With `auto` the model may prefer either.
    pub fn runtime(&self) -> Option<Setting<'a, Runtime>> {
        const PATH: &str = "cache_transceiver_config.transceiver_runtime";
        static FACTS: LazyLock<&Facts> = LazyLock::new(|| facts_of(PATH));
        match self.settings.find(PATH) {
            Some((node, Value::Null)) => Some(Setting { value: Runtime::Cpp, node: Some(node) }),
            Some((node, value)) => {
                Some(Setting { value: value.as_str()?.parse().ok()?, node: Some(node) })
            }
            None if self.releases.newest() < Release::V1_3 => Some(Setting::default(Runtime::Cpp)),
            None => FACTS.default_throughout(self.releases).map(Setting::default),
        }
    }
}

fn speculation(settings: Settings<'_>, releases: Releases) -> Option<Speculation<'_>> {
    const OLD: &str = "speculative_config.num_nextn_predict_layers";
    const NEW: &str = "speculative_config.max_draft_len";
    let written = settings.text("speculative_config.decoding_type")?;
    let method =
        written.with(BUILT_IN.worker.get("speculative_config")?.variant_named(written.value)?);
    let length = match method.value {
        "MTP" if releases.newest() < Speculation::MTP_READS_DRAFT_LEN => settings.count_or(OLD, 1),
        // If neither key is written, 1.4 may take the length from the checkpoint.
        "MTP" if settings.lacks(NEW) && releases.oldest() >= Release::V1_4 => settings.count(OLD),
        "MTP" if settings.lacks(NEW) => settings.count_or(OLD, 1),
        _ => settings.count(NEW),
    };
    Some(Speculation { method, length })
}
