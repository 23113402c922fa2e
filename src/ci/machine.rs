//! What is known of a machine on which pytest runs.

use std::path::Path;

use super::condition::{Condition, Interval};
use super::scope::{Scope, StageName};
use crate::engine::hardware::Gpu;
use crate::plan::{List, Plan, Skip, Stage};

/// Whether something is so, as far as the facts tell. The least of several is that of them all.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    Perhaps,
    Yes,
}

impl From<Option<bool>> for Truth {
    fn from(known: Option<bool>) -> Self {
        known.map_or(Self::Perhaps, |is_so| if is_so { Self::Yes } else { Self::No })
    }
}

/// A fact that is not known is `None`.
#[derive(Clone, Copy)]
pub struct Machine<'a> {
    pub stage: Stage,
    pub condition: Condition<'a>,
    pub gpu: Option<&'a Gpu>,
    pub sm: Option<u32>,
    pub gpu_count: Interval,
    pub platform: Option<&'a str>,
    /// False if the platform is only what tcc's tables give for the GPU, so that CI may have others.
    is_platform_sure: bool,
    name: Option<StageName<'a>>,
}

impl<'a> Machine<'a> {
    /// One of which nothing is known but that it meets a condition.
    pub(super) fn meeting(condition: Condition<'a>, stage: Stage) -> Self {
        let gpu_count = condition.gpu_count().unwrap_or_default();
        let (gpu, sm, platform, name) = Default::default();
        Self { stage, condition, gpu, sm, gpu_count, platform, is_platform_sure: false, name }
    }

    /// The machines that run a block with its condition, in the test-db file at `path`.
    pub(super) fn of_block(self, path: &Path, plan: &'a Plan) -> Vec<Self> {
        self.with_any_of(&self.condition.gpus(plan.gpus()).unwrap_or_default(), path)
    }

    pub(super) fn of_list(list: &'a List, plan: &'a Plan) -> Vec<Self> {
        let mut any = Self::meeting(Condition(&list.condition), list.stage());
        if let Some(count) = list.keys.gpu_count.get().filter(|_| any.gpu_count.most.is_none()) {
            any.gpu_count = Interval::exactly(count);
        }
        let path = Path::new(&*list.file);
        let mut machines = match list.gpu() {
            Some(gpu) => any.with_any_of(&[gpu], path),
            None => any.of_block(path, plan),
        };
        if let Some(platform) = list.platform() {
            machines = vec![machines[0].within(Scope::parse(platform, plan.gpus()))];
        }
        machines
    }

    /// A file such as `l0_dgx_h100.yml` is for one platform. `l0_h100.yml` is for all that have the GPU.
    fn with_any_of(self, gpus: &[&'a Gpu], path: &Path) -> Vec<Self> {
        let all: Vec<_> = gpus.iter().flat_map(|gpu| self.with_gpu(gpu)).collect();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy() + "_";
        let names_the_file = |machine: &&Self| {
            machine.platform.zip(machine.gpu).is_some_and(|(platform, gpu)| {
                platform != gpu.name && stem.starts_with(&format!("l0_{platform}_").to_lowercase())
            })
        };
        match all.iter().find(names_the_file) {
            Some(&only) => vec![Self { is_platform_sure: true, ..only }],
            None if all.is_empty() => vec![self],
            None => all,
        }
    }

    /// What it may be if it has this GPU: a machine for each platform.
    pub fn with_gpu(self, gpu: &'a Gpu) -> impl Iterator<Item = Self> {
        self.platforms_with(gpu).iter().map(move |platform| Self {
            gpu: Some(gpu),
            sm: Some(gpu.sm),
            platform: self.platform.or(Some(platform)),
            is_platform_sure: self.is_platform_sure || self.stage == Stage::Qa,
            ..self
        })
    }

    /// Whether anything is known by which a mark could skip a test.
    pub fn is_known_in_part(self) -> bool {
        self.sm.is_some() || self.gpu_count.most.is_some()
    }

    /// CI and QA have different names for one GPU.
    pub fn platforms_with(self, gpu: &Gpu) -> &[String] {
        if self.stage == Stage::Qa { gpu.qa_platforms() } else { gpu.ci_platforms() }
    }

    /// The same machine, with what follows if it is in `scope`.
    pub(super) fn within(self, scope: Scope<'a>) -> Self {
        Self {
            gpu: scope.gpu.or(self.gpu),
            sm: scope.sm.or(self.sm),
            gpu_count: scope.stage.map_or(self.gpu_count, |it| Interval::exactly(it.gpu_count())),
            platform: scope.platform.or(self.platform),
            is_platform_sure: self.is_platform_sure || scope.platform.is_some(),
            name: scope.stage.or(self.name),
            ..self
        }
    }

    /// Whether a line that starts with `full:SCOPE/` applies to it.
    pub(super) fn is_in(self, scope: Scope) -> Truth {
        let has_sm = Truth::from(self.sm.zip(scope.sm).map(|(own, wanted)| own == wanted));
        let Some(platform) = scope.platform else { return has_sm };
        // A whole stage's name shows that CI has the platform, whatever the tables say.
        let is_of_its_pipeline = scope.stage.is_some()
            || scope.gpu.is_none_or(|gpu| self.platforms_with(gpu).iter().any(|it| it == platform));
        let has_platform = match self.platform {
            Some(own) if own == platform => Truth::Yes,
            _ if self.is_platform_sure || !is_of_its_pipeline => Truth::No,
            _ if self.condition.admits_platform(platform, scope.gpu) => has_sm.min(Truth::Perhaps),
            _ => Truth::No,
        };
        has_platform.min(scope.stage.map_or(Truth::Yes, |stage| self.is_stage(stage)))
    }

    fn is_stage(self, stage: StageName) -> Truth {
        match self.name {
            Some(own) => Some(own == stage).into(),
            None if self.stage != Stage::Qa && self.condition.admits_stage(stage) => Truth::Perhaps,
            None => Truth::No,
        }
    }

    /// Whether a mark skips its test here.
    pub(super) fn is_skipped(self, skip: Skip) -> Truth {
        match skip {
            Skip::Always => Truth::Yes,
            Skip::OutsideOf(range) => self.sm.map(|sm| !range.contains(sm)).into(),
            Skip::WithFewerGpus(needed) => match self.gpu_count {
                Interval { most: Some(most), .. } if most < needed as f64 => Truth::Yes,
                Interval { least: Some(least), .. } if least >= needed as f64 => Truth::No,
                _ => Truth::Perhaps,
            },
            Skip::Unknown => Truth::Perhaps,
        }
    }
}
