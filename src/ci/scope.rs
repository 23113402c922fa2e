//! What the prefix of a line or of a test's name says about a machine.

use crate::engine::hardware::{CPU_PLATFORM, Gpu, gpu_of_platform};

const BACKENDS: [&str; 6] = ["pytorch", "tensorrt", "cpp", "triton", "fmha", "generic"];

/// The text between `full:` and `/`, with what the tables know of it.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub text: &'a str,
    /// `None` for an `smNN`.
    pub platform: Option<&'a str>,
    /// The stage, if it names only one of its platform.
    pub stage: Option<StageName<'a>>,
    pub gpu: Option<&'a Gpu>,
    pub sm: Option<u32>,
    /// Whether some machine is known to have it.
    pub is_known: bool,
}

impl<'a> Scope<'a> {
    pub fn parse(text: &'a str, mut gpus: impl Iterator<Item = &'a Gpu>) -> Self {
        if let sm @ Some(_) = text.strip_prefix("sm").and_then(|digits| digits.parse().ok()) {
            let is_known = gpus.any(|gpu| Some(gpu.sm) == sm);
            return Self { text, platform: None, stage: None, gpu: None, sm, is_known };
        }
        let (platform, stage) = match text.split_once('-') {
            Some((platform, _)) => (platform, Some(StageName(text))),
            None => (text, None),
        };
        let name = gpu_of_platform(platform);
        let gpu = gpus.find(|gpu| gpu.name == name);
        let sm = gpu.map(|gpu| gpu.sm).or((platform == CPU_PLATFORM).then_some(0));
        Self { text, platform: Some(platform), stage, gpu, sm, is_known: sm.is_some() }
    }

    /// Whether every machine of `other` is one of its own.
    pub fn includes(self, other: Self) -> bool {
        match self.platform {
            None => self.sm == other.sm,
            Some(_) => self.text == other.text || Some(self.text) == other.platform,
        }
    }
}

/// Such as `DGX_B200-8_GPUs-PyTorch-Post-Merge-1`.
#[derive(Clone, Copy, PartialEq)]
pub struct StageName<'a>(pub &'a str);

impl StageName<'_> {
    pub fn gpu_count(self) -> i64 {
        self.count_of("_GPUs").unwrap_or(self.has_gpus().into())
    }

    pub fn node_count(self) -> i64 {
        self.count_of("_Nodes").unwrap_or(1)
    }

    pub fn has_gpus(self) -> bool {
        self.0.split('-').next() != Some(CPU_PLATFORM)
    }

    fn count_of(self, unit: &str) -> Option<i64> {
        self.0.split('-').find_map(|word| word.strip_suffix(unit)?.parse().ok())
    }

    fn has(self, word: &str) -> bool {
        self.0.split('-').skip(1).any(|it| it.eq_ignore_ascii_case(word))
    }

    pub fn is_ray(self) -> bool {
        self.has("Ray")
    }

    /// The terms by which it selects blocks. It leaves one without a value open.
    pub fn terms(self) -> [(&'static str, Option<&'static str>); 4] {
        let has = |word| self.has(word);
        let triggers = [("DeepSeek", "deepseek"), ("GptOss", "gpt_oss")];
        let trigger = triggers.into_iter().find(|&(word, _)| has(word));
        [
            ("stage", Some(if has("Post") { "post_merge" } else { "pre_merge" })),
            ("backend", BACKENDS.into_iter().find(|backend| has(backend))),
            ("orchestrator", Some(if self.is_ray() { "ray" } else { "mpi" })),
            ("auto_trigger", Some(trigger.map_or("others", |(_, term)| term))),
        ]
    }
}
