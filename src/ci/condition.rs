//! The condition of a test-db block: what it says of the machines that run the block.

use itertools::Itertools;
use wildmatch::WildMatch;

use super::scope::StageName;
use crate::engine::hardware::{ARM, Gpu, X86, is_a_chip};
use crate::value::{Map, Node};

/// That of a QA list is empty.
#[derive(Clone, Copy)]
pub struct Condition<'a>(pub &'a Map);

impl<'a> Condition<'a> {
    /// Where it names the GPU types.
    pub fn gpu_node(self) -> Option<&'a Node> {
        self.0.at("wildcards.gpu")
    }

    /// Where it bounds the number of GPUs from above.
    pub fn most_gpus_node(self) -> Option<&'a Node> {
        let range = self.0.section("ranges.system_gpu_count");
        range.get("lte").or(range.get("lt"))
    }

    pub fn gpu_count(self) -> Option<Interval> {
        self.0.at("ranges.system_gpu_count").map(Interval::of)
    }

    pub fn gpu_patterns(self) -> impl Iterator<Item = &'a str> {
        patterns(self.gpu_node())
    }

    /// The types among `known` that it is meant for. `None` if one of its patterns is for another.
    ///
    /// `*b200*` is meant for the B200, though it matches a GB200 too. But where the CPU rules out
    /// the pattern's own type, as `aarch64` does for `*h200*`, the other types that it matches are meant.
    pub fn gpus<'g>(self, known: impl Iterator<Item = &'g Gpu> + Clone) -> Option<Vec<&'g Gpu>> {
        let mut meant = Vec::new();
        for pattern in self.gpu_patterns().filter(|pattern| !is_a_chip(pattern)) {
            let is_own = |gpu: &&Gpu| {
                gpu.wildcard.trim_matches('*').eq_ignore_ascii_case(pattern.trim_matches('*'))
            };
            let own = known.clone().find(is_own)?;
            let is_other = |gpu: &&Gpu| matches(pattern, &gpu.name) && self.admits_cpu_of(gpu);
            let other = || known.clone().find(is_other).filter(|_| !self.admits_cpu_of(own));
            meant.push(other().unwrap_or(own));
        }
        Some(meant)
    }

    /// Whether the stages of a platform may meet it. `gpu` is the platform's, if that is known.
    pub fn admits_platform(self, platform: &str, gpu: Option<&Gpu>) -> bool {
        let is_own = |pattern| gpu.is_some_and(|gpu| gpu.wildcard == pattern);
        let mut patterns = self.gpu_patterns().peekable();
        (patterns.peek().is_none() || patterns.any(|it| matches(it, platform) || is_own(it)))
            && gpu.is_none_or(|gpu| self.admits_cpu_of(gpu))
    }

    fn admits_cpu_of(self, gpu: &Gpu) -> bool {
        let wanted = self.0.at("wildcards.cpu").zip(gpu.cpu());
        wanted.is_none_or(|(node, cpu)| patterns(Some(node)).any(|it| matches(it, cpu)))
    }

    /// The CPU or the SM version, where it leaves no choice.
    pub fn cpu(self) -> Option<&'a str> {
        patterns(self.0.at("wildcards.cpu")).exactly_one().ok().filter(|it| [ARM, X86].contains(it))
    }

    pub fn sm(self) -> Option<u32> {
        let written = &self.0.at("terms.compute_capability")?.value;
        let version = written.as_number().or_else(|| written.as_str()?.parse().ok())?;
        Some((version * 10.0).round() as u32)
    }

    pub fn term(self, key: &str) -> Option<&'a str> {
        self.0.section("terms").get(key)?.value.as_str()
    }

    /// Whether it admits the terms that follow from a stage's name, and so many GPUs.
    pub fn admits_stage(self, stage: StageName, gpus: i64) -> bool {
        let agrees = |(key, own): (&str, Option<&str>)| {
            self.term(key).zip(own).is_none_or(|(wanted, own)| wanted == own)
        };
        stage.terms().into_iter().all(agrees)
            && self.gpu_count().is_none_or(|it| it.meets(Interval::exactly(gpus)))
    }
}

fn patterns(node: Option<&Node>) -> impl Iterator<Item = &str> {
    node.into_iter().flat_map(Node::one_or_many).filter_map(|item| item.value.as_str())
}

fn matches(pattern: &str, text: &str) -> bool {
    WildMatch::new_case_insensitive(pattern).matches(text)
}

/// The numbers that a range admits, ends included. `None` is an end that is left open.
#[derive(Clone, Copy, Default)]
pub struct Interval {
    pub least: Option<f64>,
    pub most: Option<f64>,
}

impl Interval {
    pub fn exactly(count: i64) -> Self {
        Self { least: Some(count as f64), most: Some(count as f64) }
    }

    /// The one number that it admits.
    pub fn only(self) -> Option<i64> {
        self.least.filter(|_| self.least == self.most).map(|number| number as i64)
    }

    /// Whether its numbers are below `limit`, if they all agree on that.
    pub fn is_below(self, limit: i64) -> Option<bool> {
        match self {
            Self { most: Some(most), .. } if most < limit as f64 => Some(true),
            Self { least: Some(least), .. } if least >= limit as f64 => Some(false),
            _ => None,
        }
    }

    pub fn of(range: &Node) -> Self {
        let bound = |name| range.value.as_map()?.get(name).map(|node| &node.value);
        // Ints count things, so nothing lies between two of them.
        let end = |inclusive, exclusive, step: f64, next: fn(f64) -> f64| match bound(exclusive) {
            Some(value) if value.as_int().is_some() => Some(value.as_number()? + step),
            Some(value) => value.as_number().map(next),
            None => bound(inclusive)?.as_number(),
        };
        Self {
            least: end("gte", "gt", 1.0, f64::next_up),
            most: end("lte", "lt", -1.0, f64::next_down),
        }
    }

    /// Whether the ends that `other` has lie within its own.
    pub fn holds(self, other: Self) -> bool {
        is_ordered(self.least, other.least) && is_ordered(other.most, self.most)
    }

    pub fn meets(self, other: Self) -> bool {
        is_ordered(self.least, other.most) && is_ordered(other.least, self.most)
    }
}

fn is_ordered(low: Option<f64>, high: Option<f64>) -> bool {
    low.zip(high).is_none_or(|(low, high)| low <= high)
}
