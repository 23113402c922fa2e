//! What a worker's options amount to once inheritance and defaults have had their say.
//!
//! Every answer is an `Option`. `None` means that the value is unknown or malformed, which is
//! reported elsewhere, so a rule that meets it stays quiet.

use super::options::WORKER;
use super::{Release, Releases};
use crate::value::{Map, Node, Origin, Value, first_key};

/// A value in force, and the node that wrote it unless it is a default.
#[derive(Clone, Copy, Debug)]
pub struct Setting<'a, T> {
    pub value: T,
    pub node: Option<&'a Node>,
}

impl<'a, T> Setting<'a, T> {
    pub fn default(value: T) -> Self {
        Self { value, node: None }
    }

    pub fn origin(&self) -> Option<&'a Origin> {
        self.node.map(|node| &node.origin)
    }

    /// Another value that comes from the same line.
    pub fn with<U>(&self, value: U) -> Setting<'a, U> {
        Setting { value, node: self.node }
    }
}

impl<'a, T> From<Setting<'a, T>> for Option<&'a Origin> {
    fn from(setting: Setting<'a, T>) -> Self {
        setting.origin()
    }
}

/// A map over the one it inherits from. A key of its own replaces the inherited one whole.
#[derive(Clone, Copy, Debug)]
pub struct Settings<'a> {
    pub own: &'a Map,
    pub inherited: &'a Map,
}

/// Counts beyond this are nonsense, and leaving them unknown keeps products within 64 bits.
const LARGEST_COUNT: i64 = 1 << 30;

// Rules ask these hundreds of times for each test, nearly always with a literal path. Inlined, they
// let the compiler work on that path ahead of time.
impl<'a> Settings<'a> {
    pub fn of(own: &'a Map) -> Self {
        Self { own, inherited: Map::EMPTY }
    }

    /// What stands at a dotted path. Below a null it is that null, and below any other value
    /// that is no map it is [`Value::Unknown`].
    #[inline(always)]
    fn find(self, path: &str) -> Option<(&'a Node, &'a Value)> {
        let (first, rest) = first_key(path);
        let node = self.own.get(first).or_else(|| self.inherited.get(first))?;
        rest.map_or(Some((node, &node.value)), |rest| find_below(node, rest))
    }

    /// The node at `path`, unless it is absent, null or unknown.
    #[inline(always)]
    pub fn node(self, path: &str) -> Option<&'a Node> {
        self.find(path)
            .filter(|(_, value)| !value.is_null() && !value.is_unknown())
            .map(|(node, _)| node)
    }

    /// Whether `path` is surely absent or null.
    #[inline(always)]
    pub fn lacks(self, path: &str) -> bool {
        self.find(path).is_none_or(|(_, value)| value.is_null())
    }

    /// The node at `path`, if it is an explicit null.
    #[inline(always)]
    pub fn null(self, path: &str) -> Option<&'a Node> {
        self.find(path).filter(|(_, value)| value.is_null()).map(|(node, _)| node)
    }

    #[inline(always)]
    fn read<T>(
        self,
        path: &str,
        default: Option<T>,
        convert: impl Fn(&'a Value) -> Option<T>,
    ) -> Option<Setting<'a, T>> {
        match self.find(path) {
            None | Some((_, Value::Null)) => default.map(Setting::default),
            Some((node, value)) => Some(Setting { value: convert(value)?, node: Some(node) }),
        }
    }

    /// A written int, zero and negative ones included.
    #[inline(always)]
    pub fn int(self, path: &str) -> Option<Setting<'a, i64>> {
        self.read(path, None, |value| {
            value.as_int().filter(|int| (-LARGEST_COUNT..=LARGEST_COUNT).contains(int))
        })
    }

    /// A written int of at least 1.
    #[inline(always)]
    pub fn count(self, path: &str) -> Option<Setting<'a, i64>> {
        self.int(path).filter(|count| count.value >= 1)
    }

    #[inline(always)]
    pub fn count_or(self, path: &str, default: i64) -> Option<Setting<'a, i64>> {
        self.read(path, Some(default), |value| {
            value.as_int().filter(|int| (1..=LARGEST_COUNT).contains(int))
        })
    }

    #[inline(always)]
    pub fn flag_or(self, path: &str, default: bool) -> Option<Setting<'a, bool>> {
        self.read(path, Some(default), Value::as_bool)
    }

    /// The node that sets `path` to true.
    #[inline(always)]
    pub fn enabled(self, path: &str) -> Option<&'a Node> {
        self.node(path).filter(|node| node.value.as_bool() == Some(true))
    }

    /// A switch that is surely off, given that it is off by default.
    #[inline(always)]
    pub fn disabled(self, path: &str) -> Option<Setting<'a, bool>> {
        self.flag_or(path, false).filter(|flag| !flag.value)
    }

    #[inline(always)]
    pub fn text(self, path: &str) -> Option<Setting<'a, &'a str>> {
        self.read(path, None, Value::as_str)
    }

    #[inline(always)]
    pub fn text_or(self, path: &str, default: &'a str) -> Option<Setting<'a, &'a str>> {
        self.read(path, Some(default), Value::as_str)
    }

    /// The node that sets `path` to this text.
    #[inline(always)]
    pub fn is(self, path: &str, text: &str) -> Option<&'a Node> {
        self.node(path).filter(|node| node.value.as_str() == Some(text))
    }
}

fn find_below<'a>(node: &'a Node, path: &str) -> Option<(&'a Node, &'a Value)> {
    let (first, rest) = first_key(path);
    match &node.value {
        Value::Map(map) => {
            let node = map.get(first)?;
            rest.map_or(Some((node, &node.value)), |rest| find_below(node, rest))
        }
        Value::Null => Some((node, &Value::Null)),
        _ => Some((node, &Value::Unknown)),
    }
}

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
    /// Unknown when unset, as the model's own limit then applies.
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    Cpp,
    Python,
}

impl Runtime {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cpp => "CPP",
            Self::Python => "PYTHON",
        }
    }
}

impl<'a> Effective<'a> {
    pub const DEFAULT_BATCH: i64 = 2048;
    pub const DEFAULT_TOKENS: i64 = 8192;
    pub const DEFAULT_BLOCK: i64 = 32;

    pub fn new(settings: Settings<'a>, releases: Releases) -> Self {
        Self {
            settings,
            releases,
            tp: settings.count_or("tensor_parallel_size", 1),
            pp: settings.count_or("pipeline_parallel_size", 1),
            cp: settings.count_or("context_parallel_size", 1),
            attention_dp: settings.flag_or("enable_attention_dp", false),
            batch: settings.count_or("max_batch_size", Self::DEFAULT_BATCH),
            tokens: settings.count_or("max_num_tokens", Self::DEFAULT_TOKENS),
            sequence: settings.count("max_seq_len"),
            speculation: speculation(settings, releases),
        }
    }

    /// GPUs of one instance.
    pub fn gpus(&self) -> Option<i64> {
        Some((self.tp?.value * self.pp?.value).saturating_mul(self.cp?.value))
    }

    /// The ways that attention heads are split, apart from context parallelism.
    pub fn attention_tp(&self) -> Option<i64> {
        Some(if self.attention_dp?.value { 1 } else { self.tp?.value })
    }

    /// The written `ep` or `moe_tp`: `Some(None)` where the engine works it out.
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
        let written = (
            self.moe_size("moe_expert_parallel_size")?,
            self.moe_size("moe_tensor_parallel_size")?,
        );
        match written {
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
        let drafts = if is_tree {
            self.settings.count("speculative_config.max_total_draft_tokens")?
        } else {
            length?
        };
        Some(drafts.with(if method.value == "PARD" { 2 * drafts.value } else { 1 + drafts.value }))
    }

    /// `max_num_tokens` as the engine lowers it to what full sequences can fill.
    pub fn token_budget(&self) -> Option<i64> {
        let (tokens, batch) = (self.tokens?.value, self.batch?.value);
        Some(self.sequence.map_or(tokens, |sequence| tokens.min(sequence.value * batch)))
    }

    /// Tokens in a cache block. `is_mla_on_hopper` says whether the engine's override applies.
    pub fn block(&self, is_mla_on_hopper: bool) -> Option<Setting<'a, i64>> {
        let attention = self.settings.text_or("attn_backend", "TRTLLM")?.value;
        if attention == "VANILLA" {
            return None;
        }
        if let Some(algorithm) = self.settings.is("sparse_attention_config.algorithm", "minimax_m3")
        {
            let kernels =
                self.settings.text_or("sparse_attention_config.implementation", "triton")?;
            return Some(Setting {
                value: if kernels.value == "msa" { 128 } else { 32 },
                node: Some(algorithm),
            });
        }
        if is_mla_on_hopper && attention == "TRTLLM" {
            return Some(Setting::default(64));
        }
        let block =
            self.settings.count_or("kv_cache_config.tokens_per_block", Self::DEFAULT_BLOCK)?;
        (block.value as u64).is_power_of_two().then_some(block)
    }

    /// The transceiver's runtime, where it is sure. With `auto` the model may prefer either.
    pub fn runtime(&self) -> Option<Setting<'a, Runtime>> {
        const PATH: &str = "cache_transceiver_config.transceiver_runtime";
        match self.settings.find(PATH) {
            Some((node, Value::Null)) => Some(Setting { value: Runtime::Cpp, node: Some(node) }),
            Some((node, value)) => {
                let runtime = [Runtime::Cpp, Runtime::Python]
                    .into_iter()
                    .find(|it| value.as_str() == Some(it.name()));
                Some(Setting { value: runtime?, node: Some(node) })
            }
            None => {
                (self.releases.0 == Some(Release::V1_2)).then(|| Setting::default(Runtime::Cpp))
            }
        }
    }
}

fn speculation(settings: Settings<'_>, releases: Releases) -> Option<Speculation<'_>> {
    const OLD: &str = "speculative_config.num_nextn_predict_layers";
    const NEW: &str = "speculative_config.max_draft_len";
    let written = settings.text("speculative_config.decoding_type")?;
    let method = written.with(WORKER.get("speculative_config")?.variant_named(written.value)?);
    let length = match method.value {
        "MTP" if releases.0 == Some(Release::V1_2) || settings.lacks(NEW) => {
            settings.count_or(OLD, 1)
        }
        _ => settings.count(NEW),
    };
    Some(Speculation { method, length })
}
