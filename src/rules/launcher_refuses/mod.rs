mod perf_sanity;
mod srt_slurm;

use super::prelude::*;
use crate::configs::Launcher;

pub static RULE: Rule = Rule {
    name: "launcher_refuses",
    level: "error; a warning for a key or a choice that may be newer than tcc, for a refusal that \
            is only likely, for a file's name or a `node_id`, and for concurrencies that no CI list runs",
    finds: "An srt-slurm recipe with a misspelt key, a key of the other schema, no `model.container` \
            or another required key, a role without workers, a setting for another engine, or \
            settings that exclude each other. A perf-sanity file without `hardware` or `metadata`, \
            with several concurrencies, with null for a map that its runner looks into, or whose \
            `node_id` selects another file. An aggregated one with `-` in its name, with \
            `world_size`, or without `model_name`.",
    outcome: "The job is not submitted, or stops at once. A recipe without `model`, or with `@name` \
              values, is a fragment that another launcher completes, so it may lack keys.",
    example: Example::test_of(
        "quant = \"fp8\"",
        "format = \"srt-slurm-2\", gpus = [\"GB200\"]",
        "format = \"srt-slurm-2\", gpus = [\"GB200\"]\nextra { model.container = \"trtllm\" }",
    ),
    check: Check::Keys(check),
};

fn check(subject: &Subject, report: &mut Report) {
    match subject.launcher {
        Some(Launcher::Srtctl(recipe)) => srt_slurm::check(subject, recipe, report),
        Some(Launcher::PerfSanity(document)) => {
            perf_sanity::disaggregated(subject, document, report)
        }
        Some(Launcher::AggregatedPerf(document)) => {
            perf_sanity::aggregated(subject, document, report)
        }
        None => {}
    }
}
