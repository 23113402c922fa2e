//! Which GPUs run a format of weights, a type of KV cache and an MoE backend.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;
use serde::Deserialize;

use super::hardware::SmRange;
use super::{Release, Releases, Setting, Settings, embedded};

type Ranges = Vec<SmRange>;
/// The GPUs of each MoE backend.
type Backends = BTreeMap<String, Ranges>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Support {
    formats: Vec<Quant>,
    kv_cache: BTreeMap<String, CacheType>,
    tactics: BTreeMap<String, String>,
    precisions: BTreeMap<String, Vec<String>>,
    words: BTreeMap<String, Vec<String>>,
}

static SUPPORT: LazyLock<Support> = LazyLock::new(|| embedded(include_str!("data/support.yaml")));

/// Reads the table ahead of its first use.
pub fn load() {
    LazyLock::force(&SUPPORT);
}

/// A format of weights. `data/support.yaml` explains the fields.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quant {
    pub name: String,
    runs: Option<Ranges>,
    #[serde(default)]
    runs_as_moe: Ranges,
    #[serde(default)]
    runs_marlin: Ranges,
    #[serde(default)]
    may_run: Ranges,
    moe: Option<Backends>,
    #[serde(default)]
    moe_in_1_2: Backends,
    #[serde(default)]
    auto: Backends,
}

fn within(ranges: &[SmRange], sm: u32) -> bool {
    ranges.iter().any(|range| range.contains(sm))
}

/// Whether a table gives `sm` to `backend`.
fn lists(backends: &Backends, backend: &str, sm: u32) -> bool {
    backends.get(backend).is_some_and(|ranges| within(ranges, sm))
}

impl Quant {
    pub fn all() -> &'static [Self] {
        &SUPPORT.formats
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().iter().find(|quant| quant.name == name)
    }

    /// The format that a `quant_algo` of the engine stands for.
    pub fn of_algorithm(algorithm: &str) -> Option<&'static Self> {
        Self::named(match algorithm.to_lowercase().as_str() {
            "fp8_block_scales" | "fp8_pb_wo" => "fp8_block",
            "fp8_per_channel_per_token" => "fp8_rowwise",
            same => same,
        })
    }

    /// Every format that a multi-node file's `precision` may mean.
    pub fn meant_by(precision: &str) -> Vec<&'static Self> {
        match SUPPORT.precisions.get(precision) {
            Some(names) => names.iter().filter_map(|name| Self::named(name)).collect(),
            None => Self::named(precision).into_iter().collect(),
        }
    }

    /// Every format that a checkpoint's name may mean, such as `Foo-NVFP4` or `Foo/fp8`.
    pub fn suggested_by(name: &str) -> Vec<&'static Self> {
        static KNOWN: LazyLock<Vec<(&String, &Vec<String>)>> =
            LazyLock::new(|| SUPPORT.words.iter().chain(&SUPPORT.precisions).collect());
        let words = name.split(|c: char| !c.is_ascii_alphanumeric());
        let with_neighbours = [""].into_iter().chain(words).chain([""]).tuple_windows();
        let meanings = with_neighbours.filter_map(|(before, word, after)| {
            let (_, formats) = KNOWN.iter().find(|(known, _)| known.eq_ignore_ascii_case(word))?;
            // In `Foo-FP8-KV` the format is that of the cache.
            [before, after].iter().all(|it| !it.eq_ignore_ascii_case("kv")).then_some(*formats)
        });
        meanings.flatten().filter_map(|name| Self::named(name)).collect()
    }

    /// The `precision` that multi-node files give this format.
    pub fn precision(&self) -> &str {
        let found = SUPPORT.precisions.iter().find(|(_, names)| names.contains(&self.name));
        found.map_or(&self.name, |(precision, _)| precision)
    }

    /// Whether the engine's documentation says where it loads.
    pub fn is_charted(&self) -> bool {
        self.runs.is_some()
    }

    /// Whether weights of this format load on `sm`.
    pub fn runs_on(&self, sm: u32, may_be_moe: bool, kernels: &Kernels) -> bool {
        self.runs.as_ref().is_none_or(|ranges| within(ranges, sm))
            || may_be_moe && within(&self.runs_as_moe, sm)
            || kernels.asks_for_marlin && within(&self.runs_marlin, sm)
    }

    /// Whether they may load on `sm`, whatever the documentation says.
    pub fn may_run_on(&self, sm: u32, may_be_dense: bool, kernels: &Kernels) -> bool {
        const DENSE_MODELS_CHOOSE_MARLIN: Release = Release::candidate((1, 4), 4);
        let may_choose = may_be_dense && kernels.releases.newest() >= DENSE_MODELS_CHOOSE_MARLIN;
        within(&self.may_run, sm) || may_choose && within(&self.runs_marlin, sm)
    }

    /// Whether `backend` ran this format on `sm` in release 1.2, though it no longer does.
    pub fn backend_once_ran_on(&self, backend: &str, sm: u32) -> bool {
        lists(&self.moe_in_1_2, backend, sm)
    }

    /// Whether `backend` runs this format on `sm`; true where nothing is known.
    pub fn backend_runs_on(&self, backend: &str, sm: u32) -> bool {
        self.moe.as_ref().is_none_or(|moe| lists(moe, backend, sm))
    }

    /// Whether the backend that the worker gets runs this format on `sm`, in one of the releases.
    pub fn moe_runs_on(&self, sm: u32, kernels: &Kernels) -> bool {
        match kernels.moe {
            Moe::Named(backend) => self.backend_runs_on(backend.value, sm),
            Moe::Unknown => true,
            Moe::Automatic => {
                let picked = self.auto.iter().find(|(_, ranges)| within(ranges, sm));
                let runs_in = |release| match picked {
                    Some((backend, _)) if release >= Release::V1_3 => {
                        self.backend_runs_on(backend, sm)
                    }
                    _ => self.backend_runs_on("CUTLASS", sm),
                };
                runs_in(kernels.releases.oldest()) || runs_in(kernels.releases.newest())
            }
        }
    }

    /// The backends that run this format on `sm`, other than the slow reference one.
    pub fn backends_on(&self, sm: u32) -> impl Iterator<Item = &str> {
        let fitting = self.moe.iter().flatten().filter(move |(_, ranges)| within(ranges, sm));
        fitting.map(|(backend, _)| backend.as_str()).filter(|&backend| backend != "VANILLA")
    }
}

/// Whether `backend` runs any format at all on `sm`.
pub fn backend_has_kernels(backend: &str, sm: u32) -> bool {
    moe_tables().any(|table| lists(table, backend, sm))
}

fn moe_tables() -> impl Iterator<Item = &'static Backends> {
    Quant::all().iter().flat_map(|quant| &quant.moe)
}

/// A type of KV cache that not every GPU runs.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CacheType {
    runs: Ranges,
    #[serde(default)]
    may_run: Ranges,
}

impl CacheType {
    pub fn named(dtype: &str) -> Option<&'static Self> {
        SUPPORT.kv_cache.iter().find(|(name, _)| name.eq_ignore_ascii_case(dtype)).map(|(_, it)| it)
    }

    pub fn runs_on(&self, sm: u32) -> bool {
        within(&self.runs, sm)
    }

    /// Whether it may run on `sm`, whatever the documentation says.
    pub fn may_run_on(&self, sm: u32) -> bool {
        within(&self.may_run, sm)
    }
}

/// The kernels that a worker asks for.
#[derive(Clone, Copy)]
pub struct Kernels<'a> {
    pub moe: Moe<'a>,
    asks_for_marlin: bool,
    releases: Releases,
}

#[derive(Clone, Copy)]
pub enum Moe<'a> {
    Automatic,
    Named(Setting<'a, &'a str>),
    /// A backend that the tables do not cover.
    Unknown,
}

impl<'a> Kernels<'a> {
    pub fn of(settings: Settings<'a>, releases: Releases) -> Self {
        let is_covered = |backend| moe_tables().any(|table| table.contains_key(backend));
        let tactic = settings.text("moe_config.tactic");
        let moe = match (tactic, settings.text_or("moe_config.backend", "AUTO")) {
            (Some(tactic), _) => match SUPPORT.tactics.get(&tactic.value.trim().to_lowercase()) {
                Some(backend) => Moe::Named(tactic.with(backend.as_str())),
                None => Moe::Unknown,
            },
            (_, Some(Setting { value: "AUTO", .. })) => Moe::Automatic,
            (_, Some(backend)) if is_covered(backend.value) => Moe::Named(backend),
            _ => Moe::Unknown,
        };
        let libraries = settings.node("nvfp4_gemm_config.allowed_backends");
        let libraries = libraries.map_or(&[][..], |node| node.one_or_many());
        let asks_for_marlin = releases.newest() >= Release::V1_3
            && (matches!(moe, Moe::Named(Setting { value: "MARLIN", .. }))
                || libraries.iter().any(|library| library.value.as_str() == Some("marlin")));
        Self { moe, asks_for_marlin, releases }
    }
}
