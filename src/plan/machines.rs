//! The machines that run a list or a block, as far as they are known.

use super::lists::List;
use super::mark::{Mark, Marks};
use crate::engine::hardware::GpuTypes;
use crate::engine::{Setting, Settings};
use crate::value::{Map, Node};

pub struct Machines<'a> {
    /// The most GPUs that one may have.
    pub count: Option<Setting<'a, i64>>,
    /// The SM versions that they may have; none if that is unknown.
    pub sms: Setting<'a, Vec<u32>>,
}

impl<'a> Machines<'a> {
    pub fn of_list(list: &'a List) -> Self {
        Self {
            count: most_gpus(&list.condition).or(list.keys.gpu_count.setting()),
            sms: Setting {
                value: list.sm().into_iter().collect(),
                node: list.keys.gpu.node().or(list.keys.platform.node()),
            },
        }
    }

    pub fn of_block<'t>(
        condition: &'a Map,
        types: impl Iterator<Item = &'t GpuTypes> + Clone,
    ) -> Self {
        let node = condition.at("wildcards.gpu");
        let patterns = node.into_iter().flat_map(Node::one_or_many);
        let matching = |pattern| types.clone().find_map(|types| types.matching(pattern));
        let gpus: Option<Vec<_>> = patterns.map(|it| matching(it.value.as_str()?)).collect();
        let value = gpus.into_iter().flatten().flatten().map(|gpu| gpu.sm).collect();
        Self { count: most_gpus(condition), sms: Setting { value, node } }
    }

    /// The mark that asks for more GPUs than any of them has, and how many.
    pub fn too_few_for<'m>(&self, marks: &'m Marks) -> Option<(&'m Mark, i64)> {
        marks.gpu_count().filter(|&(_, needed)| self.count.is_some_and(|it| it.value < needed))
    }

    /// A mark that excludes their architecture, if each that they may have is excluded.
    pub fn excluded_by<'m>(&self, marks: &'m Marks) -> Option<&'m Mark> {
        let all: Option<Vec<_>> = self.sms.value.iter().map(|&sm| marks.excluding(sm)).collect();
        all?.first().copied()
    }
}

fn most_gpus(condition: &Map) -> Option<Setting<'_, i64>> {
    let range = Settings::of(condition.section("ranges.system_gpu_count"));
    range.int("lte").or_else(|| range.count("lt").map(|limit| limit.with(limit.value - 1)))
}
