//! What the name of a CI stage says about its machine, and about the blocks that it runs.

use crate::engine::Settings;
use crate::plan::Stage;
use crate::value::{Map, Node};

const BACKENDS: [&str; 6] = ["pytorch", "tensorrt", "cpp", "triton", "fmha", "generic"];

/// Such as `DGX_B200-8_GPUs-PyTorch-Post-Merge-1`, or only a platform or an `smNN`.
#[derive(Clone, Copy)]
pub struct StageName<'a> {
    pub name: &'a str,
    pub sm: Option<u32>,
}

impl<'a> StageName<'a> {
    fn platform(self) -> &'a str {
        self.name.split('-').next().unwrap_or(self.name)
    }

    /// Whether it names one stage, and not all of a platform.
    fn is_whole(self) -> bool {
        self.name.contains('-')
    }

    pub fn is_architecture(self) -> bool {
        self.name.starts_with("sm")
    }

    fn has(self, word: &str) -> bool {
        self.name.split('-').skip(1).any(|part| part.eq_ignore_ascii_case(word))
    }

    pub fn gpu_count(self) -> Option<i64> {
        let written = self.name.split('-').find_map(|it| it.strip_suffix("_GPUs")?.parse().ok());
        written.or(self.is_whole().then(|| (self.platform() != "CPU").into()))
    }

    /// Whether a line that starts with `full:SCOPE/` applies to it; `None` if that depends on more.
    pub fn is_in(self, scope: StageName) -> Option<bool> {
        if scope.name == self.name || scope.name == self.platform() {
            Some(true)
        } else if scope.is_architecture() {
            Some(scope.sm? == self.sm?)
        } else if self.is_architecture() {
            scope.sm.filter(|&sm| Some(sm) != self.sm).map(|_| false)
        } else {
            (self.is_whole() || scope.platform() != self.name).then_some(false)
        }
    }

    /// Whether it may run a block with this condition.
    pub fn selects(self, condition: &Map, stage: Stage) -> bool {
        self.has_gpu_of(condition)
            && (!self.is_whole()
                || stage != Stage::Qa && self.has_count_of(condition) && self.has_terms(condition))
    }

    fn has_gpu_of(self, condition: &Map) -> bool {
        let matches = |key, own: &str| {
            let is_match = |pattern: &Node| {
                let pattern = pattern.value.as_str().unwrap_or_default().to_lowercase();
                pattern.split('*').all(|part| own.contains(part))
            };
            condition.at(key).is_none_or(|patterns| patterns.one_or_many().iter().any(is_match))
        };
        let platform = self.platform().to_lowercase();
        // `*b200*` matches a GB200 too, so lists tell them apart by its Grace CPU.
        let cpu = if platform.starts_with('g') { "aarch64" } else { "x86_64" };
        self.is_architecture()
            || matches("wildcards.gpu", &platform) && matches("wildcards.cpu", cpu)
    }

    fn has_count_of(self, condition: &Map) -> bool {
        let range = Settings::of(condition.section("ranges.system_gpu_count"));
        let holds = |key, compare: fn(&i64, &i64) -> bool| {
            range.int(key).zip(self.gpu_count()).is_none_or(|(it, own)| compare(&own, &it.value))
        };
        holds("gte", i64::ge)
            && holds("gt", i64::gt)
            && holds("lte", i64::le)
            && holds("lt", i64::lt)
    }

    fn has_terms(self, condition: &Map) -> bool {
        let triggers = [("DeepSeek", "deepseek"), ("GptOss", "gpt_oss")];
        let trigger = triggers.into_iter().find(|(word, _)| self.has(word));
        let terms = [
            ("stage", Some(if self.has("Post") { "post_merge" } else { "pre_merge" })),
            ("backend", BACKENDS.into_iter().find(|backend| self.has(backend))),
            ("orchestrator", Some(if self.has("Ray") { "ray" } else { "mpi" })),
            ("auto_trigger", Some(trigger.map_or("others", |(_, term)| term))),
        ];
        terms.into_iter().all(|(key, own)| {
            let wanted = condition.section("terms").get(key).and_then(|node| node.value.as_str());
            wanted.zip(own).is_none_or(|(wanted, own)| wanted == own)
        })
    }
}
