//! GPU types, waiver platforms and skip marks.

use std::collections::BTreeMap;
use std::slice;
use std::sync::{Arc, LazyLock};

use serde::Deserialize;

use super::{Release, Releases, embedded};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Hardware {
    gpus: Vec<Gpu>,
    chips: Vec<String>,
    on_arm: Vec<String>,
    memory: BTreeMap<String, i64>,
    ci_platforms: BTreeMap<String, Vec<String>>,
    qa_platforms: BTreeMap<String, Vec<String>>,
    marks: Vec<NamedMark>,
}

static HARDWARE: LazyLock<Hardware> =
    LazyLock::new(|| embedded(include_str!("data/hardware.yaml")));

/// The CPUs, as `platform.machine()` calls them.
pub const ARM: &str = "aarch64";
pub const X86: &str = "x86_64";

/// The prefix of the stages that have no GPU.
pub const CPU_PLATFORM: &str = "CPU";

/// The name of the GPU type that a platform stands for, if it stands for any.
pub fn gpu_of_platform(platform: &str) -> &str {
    let mut all = HARDWARE.ci_platforms.iter().chain(&HARDWARE.qa_platforms);
    all.find(|(_, names)| names.iter().any(|name| name == platform))
        .map_or(platform, |(gpu, _)| gpu)
}

/// Whether `word` is part of what `nvidia-smi` calls a GPU of the type `name`. That has more words
/// than the type's, so only the name of another type is surely none of them.
pub fn name_contains(name: &str, word: &str) -> Option<bool> {
    let is_a_type = HARDWARE.gpus.iter().any(|gpu| gpu.name == word);
    Some(name.contains(word)).filter(|&is_part| is_part || is_a_type)
}

pub fn is_a_chip(pattern: &str) -> bool {
    HARDWARE.chips.iter().any(|chip| chip.eq_ignore_ascii_case(pattern))
}

/// Reads the table ahead of its first use.
pub fn load() {
    LazyLock::force(&HARDWARE);
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gpu {
    pub name: String,
    pub sm: u32,
    pub per_node: i64,
    pub wildcard: String,
}

impl Gpu {
    /// Letter case, spaces and punctuation are free: "rtx pro 6000" is `RTXPro6000`.
    pub fn is_named(&self, name: &str) -> bool {
        fn letters(name: &str) -> impl Iterator<Item = u8> {
            name.bytes().filter(|byte| !b" _-".contains(byte)).map(|byte| byte.to_ascii_lowercase())
        }
        letters(&self.name).eq(letters(name))
    }

    /// Whether the tables say what runs on its SM version.
    pub fn is_charted(&self) -> bool {
        HARDWARE.gpus.iter().any(|gpu| gpu.sm == self.sm)
    }

    /// The CPU of its machines, if it is a built-in type.
    pub fn cpu(&self) -> Option<&'static str> {
        let cpu = if HARDWARE.on_arm.contains(&self.name) { ARM } else { X86 };
        HARDWARE.gpus.iter().any(|gpu| gpu.name == self.name).then_some(cpu)
    }

    /// Its MiB, if they were ever read off a machine.
    pub fn memory(&self) -> Option<i64> {
        HARDWARE.memory.get(&self.name).copied()
    }

    /// The prefixes of the CI stages that have it.
    pub fn ci_platforms(&self) -> &[String] {
        HARDWARE.ci_platforms.get(&self.name).map_or(slice::from_ref(&self.name), Vec::as_slice)
    }

    /// The prefixes of the QA jobs that have it.
    pub fn qa_platforms(&self) -> &[String] {
        HARDWARE.qa_platforms.get(&self.name).map_or(slice::from_ref(&self.name), Vec::as_slice)
    }

    /// Each prefix under which a waiver applies to some of its machines.
    fn platforms(&self) -> impl Iterator<Item = &str> + Clone {
        let of_qa = self.qa_platforms();
        let of_ci = self.ci_platforms().iter().filter(|name| !of_qa.contains(name));
        of_qa.iter().chain(of_ci).map(String::as_str)
    }
}

/// The GPU types that can be named, sorted by SM. By default they are the built-in ones.
#[derive(Clone, Debug, Default)]
pub struct GpuTypes(Option<Arc<[Gpu]>>);

impl GpuTypes {
    pub const BUILT_IN: &'static Self = &Self(None);

    /// A declared type replaces a built-in one of its name, so that tcc can learn the name later.
    pub fn with(declared: Vec<Gpu>) -> Self {
        if declared.is_empty() {
            return Self::default();
        }
        let is_kept = |gpu: &&Gpu| !declared.iter().any(|own| own.is_named(&gpu.name));
        let mut all: Vec<_> = HARDWARE.gpus.iter().filter(is_kept).cloned().collect();
        all.extend(declared);
        all.sort_by_key(|gpu| gpu.sm);
        Self(Some(all.into()))
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Gpu> {
        self.0.as_deref().unwrap_or(&HARDWARE.gpus).iter()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.iter().map(|gpu| gpu.name.as_str())
    }

    pub fn named(&self, name: &str) -> Option<&Gpu> {
        self.iter().find(|gpu| gpu.is_named(name))
    }

    pub fn such_that(&self, keep: impl Fn(&Gpu) -> bool) -> GpuSet {
        let kept = self.iter().enumerate().filter(|&(_, gpu)| keep(gpu));
        let bits = kept.fold(0, |bits, (position, _)| bits | 1 << position);
        GpuSet { types: self.clone(), bits }
    }

    /// Those of which the tables can say what they run.
    pub fn charted(&self) -> GpuSet {
        self.such_that(|gpu| self.0.is_none() || gpu.is_charted())
    }

    /// The prefixes that waivers can have.
    pub fn platforms(&self) -> impl Iterator<Item = &str> + Clone {
        self.iter().flat_map(Gpu::platforms).chain([CPU_PLATFORM])
    }
}

/// Some of the GPU types, as bits in their order.
#[derive(Clone, Debug, Default)]
pub struct GpuSet {
    types: GpuTypes,
    bits: u128,
}

impl GpuSet {
    /// The members whose SM version passes. The types are sorted by SM, so each is asked about once.
    pub fn keeping(mut self, keep: impl Fn(u32) -> bool) -> Self {
        let mut last = None;
        let kept = self.types.iter().enumerate().filter(|(_, gpu)| match last {
            Some((sm, kept)) if sm == gpu.sm => kept,
            _ => last.insert((gpu.sm, keep(gpu.sm))).1,
        });
        self.bits &= kept.fold(0, |bits, (position, _)| bits | 1 << position);
        self
    }

    /// Adds the types of which the tables know nothing, if their SM version passes.
    pub fn with_uncharted(mut self, keep: impl Fn(u32) -> bool) -> Self {
        if self.types.0.is_some() {
            self.bits |= self.types.such_that(|gpu| !gpu.is_charted() && keep(gpu.sm)).bits;
        }
        self
    }

    pub fn iter(&self) -> impl Iterator<Item = &Gpu> + Clone {
        let members = self.types.iter().enumerate();
        members.filter(|(position, _)| self.bits & 1 << position != 0).map(|(_, gpu)| gpu)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.iter().map(|gpu| gpu.name.as_str())
    }

    pub fn contains(&self, gpu: &Gpu) -> bool {
        self.iter().any(|member| member == gpu)
    }

    pub fn is_empty(&self) -> bool {
        self.bits == 0
    }
}

/// The first and last SM version of a range.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct SmRange(pub u32, pub u32);

impl SmRange {
    pub fn contains(self, sm: u32) -> bool {
        (self.0..=self.1).contains(&sm)
    }
}

/// A `skipif` mark that the harness defines under a name.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NamedMark {
    pub name: String,
    /// Absent where it depends on more than the SM version.
    pub runs_on: Option<SmRange>,
    derived_since: Option<Release>,
}

impl NamedMark {
    pub fn all() -> &'static [Self] {
        &HARDWARE.marks
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().iter().find(|mark| mark.name == name)
    }

    /// The narrowest mark that lets a test run on all of `gpus`.
    pub fn narrowest(gpus: &GpuSet, releases: Releases) -> Option<&'static Self> {
        let exists =
            |mark: &&Self| mark.derived_since.is_some_and(|since| since <= releases.oldest());
        Self::all()
            .iter()
            .filter(exists)
            .find(|mark| !gpus.is_empty() && gpus.iter().all(|gpu| mark.admits(gpu.sm)))
    }

    pub fn admits(&self, sm: u32) -> bool {
        self.runs_on.is_none_or(|range| range.contains(sm))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_narrowest_mark_depends_on_the_release() {
        let mark = |names: &[&str], release: Option<Release>| {
            let gpus = GpuTypes::BUILT_IN.such_that(|gpu| names.contains(&gpu.name.as_str()));
            NamedMark::narrowest(&gpus, release.map_or_else(Releases::default, Releases::from))
                .map(|mark| mark.name.as_str())
        };
        assert_eq!(mark(&["H100", "H200"], None), Some("skip_no_hopper"));
        assert_eq!(mark(&["B200", "GB300"], None), Some("skip_pre_blackwell"));
        assert_eq!(mark(&["B200", "GB300"], Some(Release::V1_4)), Some("skip_no_sm100f"));
        assert_eq!(mark(&["B200", "GB10"], Some(Release::V1_4)), Some("skip_pre_blackwell"));
        assert_eq!(mark(&["L40S", "B200"], None), Some("skip_pre_ada"));
        assert_eq!(mark(&["A100", "B200"], None), None);
    }

    #[test]
    fn the_types_are_sorted_and_leave_room_for_declared_ones() {
        assert!(HARDWARE.gpus.is_sorted_by_key(|gpu| gpu.sm));
        assert!(HARDWARE.gpus.len() + crate::limits::GPU_TYPES <= u128::BITS as usize);
    }
}
