//! Reading a worker's options through what it inherits, converted as the engine converts them.
//!
//! Every answer is an `Option`. `None` means that the value is unknown or malformed, which is
//! reported elsewhere, so a rule that meets it stays quiet.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::BUILT_IN;
use super::conversion::{to_bool, to_int};
use crate::text::Span;
use crate::value::{Map, Node, Origin, Value, Written, first_key};

/// The options for which `trtllm-serve` or Dynamo's worker has a flag.
const ON_THE_COMMAND_LINE: &[&str] = &[
    "tensor_parallel_size",
    "pipeline_parallel_size",
    "moe_expert_parallel_size",
    "enable_attention_dp",
    "gpus_per_node",
    "max_batch_size",
    "max_num_tokens",
    "max_seq_len",
    "max_beam_width",
    "enable_chunked_prefill",
    "kv_cache_config.free_gpu_memory_fraction",
    "kv_cache_config.dtype",
    "kv_connector_config",
    "guided_decoding_backend",
    "num_postprocess_workers",
    "reasoning_parser",
    "return_perf_metrics",
    "enable_iter_perf_stats",
    "load_format",
    "tokenizer",
    "custom_tokenizer",
    "trust_remote_code",
];

static UNKNOWN: LazyLock<Node> =
    LazyLock::new(|| Node::new(Value::Unknown, Origin::new(Span::default(), Written::ByDefault)));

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
    /// Whether a command line that tcc cannot see may add options.
    pub has_command_line: bool,
}

impl Setting<'_, i64> {
    /// Counts beyond this are nonsense, and leaving them unknown keeps products within 64 bits.
    pub const LARGEST_COUNT: i64 = 1 << 30;
}

// Rules ask these hundreds of times for each test, nearly always with a literal path. Inlined, they
// let the compiler work on that path ahead of time. docs/performance.md says what that earns.
impl<'a> Settings<'a> {
    /// The sizes whose product is a worker's number of ranks.
    pub const PARALLEL_SIZES: [&'static str; 3] =
        ["tensor_parallel_size", "pipeline_parallel_size", "context_parallel_size"];

    pub fn of(own: &'a Map) -> Self {
        Self { own, inherited: Map::EMPTY, has_command_line: false }
    }

    /// Returns what stands at a dotted path. A path below a null gives that null. A path below any
    /// other scalar gives [`Value::Unknown`], and so does an absent option that a flag may set.
    #[inline(always)]
    pub(super) fn find(self, path: &str) -> Option<(&'a Node, &'a Value)> {
        let (first, rest) = first_key(path);
        // Closures would not be inlined, so this is written without them.
        let mut node = self.own.get(first);
        if node.is_none() {
            node = self.inherited.get(first);
        }
        let found = match (node, rest) {
            (Some(node), Some(rest)) => find_below(node, rest),
            (node, _) => node.map(|node| (node, &node.value)),
        };
        if found.is_none() && self.has_command_line { self.left_to_a_flag(path) } else { found }
    }

    fn left_to_a_flag(self, path: &str) -> Option<(&'a Node, &'a Value)> {
        let has_flag = match path {
            // These two have flags as well, which count only if `ep` is 1 or a `cp_config` is written.
            "moe_cluster_parallel_size" => self.count("moe_expert_parallel_size")?.value == 1,
            "context_parallel_size" => self.own.get("cp_config").is_some(),
            _ => ON_THE_COMMAND_LINE.contains(&path),
        };
        has_flag.then(|| (&*UNKNOWN, &UNKNOWN.value))
    }

    /// Returns `path`, or the option's former name if only that is written.
    pub fn as_written(self, path: &'static str) -> &'static str {
        static FORMER: LazyLock<FxHashMap<&str, Vec<&str>>> = LazyLock::new(|| {
            let mut former = FxHashMap::<_, Vec<_>>::default();
            for old in BUILT_IN.worker.all() {
                if let Some(new) = &old.facts.history.renamed {
                    former.entry(new.as_str()).or_default().push(old.path.as_str());
                }
            }
            former
        });
        let mut former = FORMER.get(path).into_iter().flatten().copied();
        former.find(|old| !self.lacks(old) && self.lacks(path)).unwrap_or(path)
    }

    /// The node at `path`, unless it is absent, null or unknown.
    #[inline(always)]
    pub fn node(self, path: &str) -> Option<&'a Node> {
        let (node, value) = self.find(path)?;
        (!value.is_null() && !value.is_unknown()).then_some(node)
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
        let is_sane = |int: &i64| (-Setting::LARGEST_COUNT..=Setting::LARGEST_COUNT).contains(int);
        self.read(path, None, |value| to_int(value).filter(is_sane))
    }

    /// A written int of at least 1.
    #[inline(always)]
    pub fn count(self, path: &str) -> Option<Setting<'a, i64>> {
        self.int(path).filter(|count| count.value >= 1)
    }

    #[inline(always)]
    pub fn count_or(self, path: &str, default: i64) -> Option<Setting<'a, i64>> {
        self.read(path, Some(default), |value| {
            to_int(value).filter(|int| (1..=Setting::LARGEST_COUNT).contains(int))
        })
    }

    #[inline(always)]
    pub fn flag_or(self, path: &str, default: bool) -> Option<Setting<'a, bool>> {
        self.read(path, Some(default), to_bool)
    }

    /// The node that sets `path` to true.
    #[inline(always)]
    pub fn enabled(self, path: &str) -> Option<&'a Node> {
        self.node(path).filter(|node| to_bool(&node.value) == Some(true))
    }

    #[inline(always)]
    pub fn text(self, path: &str) -> Option<Setting<'a, &'a str>> {
        self.read(path, None, Value::as_str)
    }

    #[inline(always)]
    pub fn text_or(self, path: &str, default: &'a str) -> Option<Setting<'a, &'a str>> {
        self.read(path, Some(default), Value::as_str)
    }

    /// GPUs of one instance of a worker with these options.
    pub fn gpus(self) -> Option<i64> {
        let times = |gpus: i64, size| Some(gpus.saturating_mul(self.count_or(size, 1)?.value));
        Self::PARALLEL_SIZES.into_iter().try_fold(1, times)
    }

    /// The node that sets `path` to this text.
    #[inline(always)]
    pub fn is(self, path: &str, text: &str) -> Option<&'a Node> {
        self.node(path).filter(|node| node.value.as_str() == Some(text))
    }
}

#[inline(always)]
fn find_below<'a>(mut node: &'a Node, mut path: &str) -> Option<(&'a Node, &'a Value)> {
    loop {
        let (first, rest) = first_key(path);
        node = match &node.value {
            Value::Map(map) => map.get(first)?,
            Value::Null => return Some((node, &Value::Null)),
            _ => return Some((node, &Value::Unknown)),
        };
        let Some(rest) = rest else { return Some((node, &node.value)) };
        path = rest;
    }
}
