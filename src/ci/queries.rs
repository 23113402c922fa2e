//! What a machine answers when a test or a mark asks about it.

use super::condition::Interval;
use super::machine::{Machine, NodeCount, Truth};
use crate::engine::hardware::{Gpu, name_contains};
use crate::plan::Skip;
use crate::plan::python::{Query, Rehearsal};
use crate::value::{Node, Value};

/// The GPUs of a node whose type is not known.
const USUAL_NODE: i64 = 8;

impl<'a> Machine<'a> {
    pub fn answer(self, query: Query) -> Value {
        let answer = match query {
            Query::Sm => self.sm.map(|sm| i64::from(sm).into()),
            Query::HasMajor(major) => self.sm.map(|sm| (sm / 10 == major).into()),
            Query::GpuType => self.gpu.map(|gpu| gpu.name.as_str().into()),
            Query::GpuMemory => self.gpu.and_then(Gpu::memory).map(Into::into),
            Query::NodeGpus => self.node_gpus().only().map(Into::into),
            Query::Ranks => self.ranks().map(Into::into),
            Query::Cpu => self.cpu().map(Into::into),
            Query::IsRay => self.is_ray().map(Into::into),
        };
        answer.unwrap_or(Value::Unknown)
    }

    /// Whether a rehearsal got just the answers that this machine gives.
    pub fn gives_answers_of(self, rehearsal: &Rehearsal) -> bool {
        rehearsal.answers.iter().all(|(query, answer)| self.answer(*query) == *answer)
    }

    /// The position of the rehearsal that holds here. One that knew less of the machine does too.
    pub fn rehearsal_among(self, rehearsals: &[Rehearsal]) -> Option<usize> {
        let holds = |rehearsal: &Rehearsal| {
            let mut known = rehearsal.answers.iter().filter(|(_, answer)| !answer.is_unknown());
            known.all(|(query, answer)| self.answer(*query) == *answer)
        };
        let exact = rehearsals.iter().position(|it| self.gives_answers_of(it));
        exact.or_else(|| rehearsals.iter().position(holds))
    }

    /// The GPUs of each of its nodes.
    pub fn node_gpus(self) -> Interval {
        let Interval { least, most } = self.gpu_count;
        match self.nodes {
            NodeCount::Exactly(nodes) => {
                let share = |gpus: f64| (gpus / nodes.max(1) as f64).ceil();
                Interval { least: least.map(share), most: most.map(share) }
            }
            NodeCount::AsNeeded => {
                let usual = self.gpu.map_or(USUAL_NODE, |gpu| gpu.per_node);
                Interval { least: least.map(|least| least.min(usual as f64)), most }
            }
            NodeCount::Unknown => Interval { least: None, most },
        }
    }

    /// pytest runs under an MPI launcher only where there are several nodes.
    fn ranks(self) -> Option<i64> {
        let (all, of_node) = self.gpu_count.only().zip(self.node_gpus().only())?;
        Some(if all > of_node { all } else { 1 })
    }

    fn cpu(self) -> Option<&'a str> {
        self.cpu.or_else(|| self.gpu?.cpu())
    }

    fn is_ray(self) -> Option<bool> {
        let of_block = || Some(self.condition.term("orchestrator")? == "ray");
        self.name.map(|name| name.is_ray()).or_else(of_block)
    }

    fn has_gpu_named(self, word: &str) -> Truth {
        self.gpu.and_then(|gpu| name_contains(&gpu.name, word)).into()
    }

    /// Whether a mark skips its test here.
    pub(super) fn is_skipped(self, skip: Skip) -> Truth {
        let is_in_name = |word: &Node| {
            word.value.as_str().map_or(Truth::Perhaps, |word| self.has_gpu_named(word))
        };
        match skip {
            Skip::Always => Truth::Yes,
            Skip::OutsideOf(range) => self.sm.map(|sm| !range.contains(sm)).into(),
            Skip::WithFewerGpus(needed) => self.node_gpus().is_below(needed).into(),
            Skip::WithFewerRanks(needed) => self.gpu_count.is_below(needed).into(),
            Skip::WithLessMemory(needed) => {
                self.gpu.and_then(Gpu::memory).map(|memory| memory < needed).into()
            }
            Skip::OnOtherGpus(words) => !words.iter().map(is_in_name).max().unwrap_or(Truth::No),
            Skip::OnGpu(word) => self.has_gpu_named(word),
            Skip::OnCpu(cpu) => self.cpu().map(|own| own == cpu).into(),
            Skip::IfRayIs(wanted) => self.is_ray().map(|own| own == wanted).into(),
            Skip::OnCondition | Skip::Unknown => Truth::Perhaps,
        }
    }
}
