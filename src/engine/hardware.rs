//! GPU types, waiver platforms and skip marks.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Release, Releases, embedded};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Hardware {
    gpus: Vec<Gpu>,
    platforms: BTreeMap<String, u32>,
    marks: Vec<NamedMark>,
}

static HARDWARE: LazyLock<Hardware> =
    LazyLock::new(|| embedded(include_str!("data/hardware.yaml")));

/// Reads the table ahead of its first use.
pub fn load() {
    LazyLock::force(&HARDWARE);
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gpu {
    pub name: String,
    pub sm: u32,
    pub per_node: i64,
    pub wildcard: String,
}

impl Gpu {
    pub fn all() -> &'static [Self] {
        &HARDWARE.gpus
    }

    pub fn names() -> impl Iterator<Item = &'static str> + Clone {
        Self::all().iter().map(|gpu| gpu.name.as_str())
    }

    /// Letter case, spaces and punctuation are free: "rtx pro 6000" is `RTXPro6000`.
    pub fn named(name: &str) -> Option<&'static Self> {
        fn letters(name: &str) -> impl Iterator<Item = u8> {
            name.bytes().filter(|byte| !b" _-".contains(byte)).map(|byte| byte.to_ascii_lowercase())
        }
        Self::all().iter().find(|gpu| letters(&gpu.name).eq(letters(name)))
    }
}

/// A set of GPU types, as bits in the order of the table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GpuSet(u32);

impl GpuSet {
    pub fn such_that(keep: impl Fn(&'static Gpu) -> bool) -> Self {
        let kept = Gpu::all().iter().enumerate().filter(|&(_, gpu)| keep(gpu));
        Self(kept.fold(0, |bits, (position, _)| bits | 1 << position))
    }

    pub fn all() -> Self {
        Self((1 << Gpu::all().len()) - 1)
    }

    /// The members whose SM version passes. The table is sorted by SM, so each is asked about once.
    pub fn keeping(self, keep: impl Fn(u32) -> bool) -> Self {
        let mut last = None;
        let kept = Gpu::all().iter().enumerate().filter(|(_, gpu)| match last {
            Some((sm, kept)) if sm == gpu.sm => kept,
            _ => last.insert((gpu.sm, keep(gpu.sm))).1,
        });
        Self(self.0 & kept.fold(0, |bits, (position, _)| bits | 1 << position))
    }

    pub fn iter(self) -> impl Iterator<Item = &'static Gpu> + Clone {
        Gpu::all()
            .iter()
            .enumerate()
            .filter(move |(position, _)| self.0 & 1 << position != 0)
            .map(|(_, gpu)| gpu)
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> + Clone {
        self.iter().map(|gpu| gpu.name.as_str())
    }

    pub fn contains(self, gpu: &Gpu) -> bool {
        self.iter().any(|member| member == gpu)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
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
    pub fn narrowest(gpus: GpuSet, releases: Releases) -> Option<&'static Self> {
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

/// The SM version that a waiver's scope stands for, if the scope is known.
///
/// A scope is `smNN`, a platform, or a whole stage name that starts with one.
pub fn scope_sm(scope: &str) -> Option<u32> {
    match scope.strip_prefix("sm").and_then(|digits| digits.parse().ok()) {
        Some(sm) => HARDWARE.platforms.values().any(|&known| known == sm).then_some(sm),
        None => HARDWARE.platforms.get(scope.split('-').next().unwrap_or(scope)).copied(),
    }
}

pub fn platforms() -> impl Iterator<Item = &'static str> + Clone {
    HARDWARE.platforms.keys().map(String::as_str)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_narrowest_mark_depends_on_the_release() {
        let mark = |names: &[&str], release| {
            let gpus = GpuSet::such_that(|gpu| names.contains(&gpu.name.as_str()));
            NamedMark::narrowest(gpus, Releases(release)).map(|mark| mark.name.as_str())
        };
        assert_eq!(mark(&["H100", "H200"], None), Some("skip_no_hopper"));
        assert_eq!(mark(&["B200", "GB300"], None), Some("skip_pre_blackwell"));
        assert_eq!(mark(&["B200", "GB300"], Some(Release::V1_4)), Some("skip_no_sm100f"));
        assert_eq!(mark(&["B200", "GB10"], Some(Release::V1_4)), Some("skip_pre_blackwell"));
        assert_eq!(mark(&["L40S", "B200"], None), Some("skip_pre_ada"));
        assert_eq!(mark(&["A100", "B200"], None), None);
    }

    #[test]
    fn every_gpu_fits_the_set_and_is_a_platform() {
        assert_eq!(GpuSet::all().iter().count(), Gpu::all().len());
        assert!(Gpu::all().iter().all(|gpu| scope_sm(&gpu.name) == Some(gpu.sm)));
    }
}
