//! What is known of a machine on which pytest runs.

use std::path::Path;

use super::condition::{Condition, Interval};
use super::scope::{Scope, StageName};
use crate::engine::hardware::{Gpu, is_a_chip};
use crate::plan::{List, ListFile, Plan, Stage, StageRow, StageTable};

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

impl std::ops::Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Perhaps => Self::Perhaps,
            Self::Yes => Self::No,
        }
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
    pub name: Option<StageName<'a>>,
    pub(super) nodes: NodeCount,
    pub(super) cpu: Option<&'a str>,
    /// The Jenkins table, and the context that a stage must ask for to get the block.
    table: Option<(&'a StageTable, &'a str)>,
    /// Its row of that table.
    pub row: Option<&'a StageRow>,
}

#[derive(Clone, Copy)]
pub(super) enum NodeCount {
    Exactly(i64),
    /// One, unless it has more GPUs than a node usually does.
    AsNeeded,
    Unknown,
}

impl<'a> Machine<'a> {
    /// One of which nothing is known but that it meets a condition.
    pub(super) fn meeting(condition: Condition<'a>, stage: Stage) -> Self {
        let gpu_count = condition.gpu_count().unwrap_or_default();
        Self {
            stage,
            condition,
            gpu: None,
            sm: condition.sm(),
            gpu_count,
            platform: None,
            is_platform_sure: false,
            name: None,
            nodes: NodeCount::AsNeeded,
            cpu: condition.cpu(),
            table: None,
            row: None,
        }
    }

    /// The machines that run a block of a list: the stages that select it, or else all that its
    /// condition admits.
    pub fn of_block(file: &'a ListFile, position: usize, plan: &'a Plan) -> Vec<Self> {
        let block = &file.blocks[position];
        let context = file.contexts.iter().find(|context| context.blocks.contains(&position));
        let table = file.stage_table.as_deref().zip(context.map(|it| it.name.as_str()));
        let any = Self { table, ..Self::meeting(Condition(&block.condition), block.stage) };
        let rows = table.into_iter().flat_map(|(table, _)| &table.rows);
        let stages: Vec<_> = rows.filter_map(|row| any.as_stage(row, plan)).collect();
        if stages.is_empty() { any.by_condition(&file.path, plan) } else { stages }
    }

    /// What it is as the stage of `row`, if that selects its block.
    fn as_stage(self, row: &'a StageRow, plan: &'a Plan) -> Option<Self> {
        self.table.filter(|&(_, context)| context == row.context)?;
        let (scope, condition) = (Scope::parse(&row.name, plan.gpus()), self.condition);
        // A pattern that tcc does not know may be the name of the stage's chip.
        let has_gpu = scope.gpu.is_none()
            || condition.gpu_patterns().any(is_a_chip)
            || condition.gpus(plan.gpus()).is_none()
            || scope.platform.is_some_and(|it| condition.admits_platform(it, scope.gpu));
        let fits = has_gpu
            && condition.admits_stage(StageName(&row.name), row.gpus)
            && self.sm.zip(scope.sm).is_none_or(|(wanted, own)| wanted == own)
            && self.cpu.zip(row.cpu).is_none_or(|(wanted, own)| wanted == own);
        fits.then(|| Self {
            gpu_count: Interval::exactly(row.gpus),
            nodes: NodeCount::Exactly(row.nodes),
            cpu: row.cpu.or(self.cpu),
            row: Some(row),
            ..self.within(scope)
        })
    }

    fn by_condition(self, path: &Path, plan: &'a Plan) -> Vec<Self> {
        self.with_any_of(&self.condition.gpus(plan.gpus()).unwrap_or_default(), path)
    }

    /// Whether the Jenkins table shows that no stage selects its block.
    pub fn lacks_a_stage(self) -> bool {
        let is_all_seen = |(table, context): (&StageTable, _)| !table.other_texts.contains(context);
        self.row.is_none() && self.table.is_some_and(is_all_seen)
    }

    /// Whether the Jenkins table has the stage of this name.
    pub(super) fn knows(self, stage: StageName) -> bool {
        self.table.is_some_and(|(table, _)| table.rows.iter().any(|row| row.name == stage.0))
    }

    pub(super) fn of_list(list: &'a List, plan: &'a Plan) -> Vec<Self> {
        let mut any = Self::meeting(Condition(&list.condition), list.stage());
        if let Some(count) = list.keys.gpu_count.get().filter(|_| any.gpu_count.most.is_none()) {
            any.gpu_count = Interval::exactly(count);
        }
        let path = Path::new(&*list.file);
        let mut machines = match list.gpu() {
            Some(gpu) => any.with_any_of(&[gpu], path),
            None => any.by_condition(path, plan),
        };
        if let Some(platform) = list.platform() {
            machines = vec![machines[0].within(Scope::parse(platform, plan.gpus()))];
        }
        machines
    }

    /// A file such as `l0_dgx_h100.yml` is for one platform. `l0_h100.yml` is for all that have the GPU.
    fn with_any_of(mut self, gpus: &[&'a Gpu], path: &Path) -> Vec<Self> {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy() + "_";
        if stem.contains("multi_node") {
            self.nodes = NodeCount::Unknown;
        }
        let all: Vec<_> = gpus.iter().flat_map(|gpu| self.with_gpu(gpu)).collect();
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

    /// Itself if its SM version is known, and else what it is with each type of GPU, the oldest first.
    pub fn by_gpu(self, plan: &'a Plan) -> impl Iterator<Item = Self> {
        let open = plan.gpus().filter(move |_| self.sm.is_none());
        self.sm.map(|_| self).into_iter().chain(open.flat_map(move |gpu| self.with_gpu(gpu).next()))
    }

    /// CI and QA have different names for one GPU.
    pub fn platforms_with(self, gpu: &Gpu) -> &[String] {
        if self.stage == Stage::Qa { gpu.qa_platforms() } else { gpu.ci_platforms() }
    }

    /// The same machine, with what follows if it is in `scope`.
    pub(super) fn within(self, scope: Scope<'a>) -> Self {
        if self.row.is_some() {
            return self;
        }
        Self {
            nodes: scope.stage.map_or(self.nodes, |it| NodeCount::Exactly(it.node_count())),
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
        let may_select = || self.condition.admits_stage(stage, stage.gpu_count());
        match self.name {
            Some(own) => Some(own == stage).into(),
            None if self.stage != Stage::Qa && !self.knows(stage) && may_select() => Truth::Perhaps,
            None => Truth::No,
        }
    }
}
