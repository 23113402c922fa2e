use super::prelude::*;
use crate::engine::hardware::GpuSet;
use crate::engine::support::{Kernels, kv_cache_runs_on};

pub static RULE: Rule = Rule {
    name: "quant_unsupported",
    level: "error",
    finds: "Weights or a KV cache type that a GPU of the test cannot run.",
    outcome: "The worker fails while loading. Support does not grow with the GPU's age: SM120 \
              lacks kernels that SM100 has. NVFP4 runs on Ada and Hopper only if the config asks \
              for the Marlin kernels.",
    example: Example::test_of("quant = \"nvfp4\"", "gpus = [\"H100\"]", "gpus = [\"B200\"]"),
    check: Check::Worker(check),
};

fn check(subject: &Subject, unit: &Unit, report: &mut Report) {
    let cache = subject.test.kv_type(unit.settings);
    let quant = subject
        .model
        .and_then(|model| Some((model, model.quant().filter(|_| !model.quants.is_empty())?)));
    if subject.gpus.is_empty()
        && subject.test.gpus.is_empty()
        && subject.test.keys.get("gpus").is_none()
    {
        let weights = quant.and_then(|(_, quant)| quant.origin());
        let origin = cache.and_then(|cache| cache.origin()).or(weights);
        report
            .error(origin, "no GPU runs these weights together with this KV cache type")
            .involving(weights, "the weights")
            .help("choose another kv_cache_config.dtype");
    }
    for gpu in &subject.gpus {
        let kernels = Kernels::of(unit.settings, subject.releases);
        let weights_run = |sm| {
            quant.is_none_or(|(model, _)| {
                model
                    .quants
                    .iter()
                    .any(|quant| quant.runs_on(sm, model.is_moe() != Some(false), &kernels))
            })
        };
        let cache_runs = |sm| cache.is_none_or(|cache| kv_cache_runs_on(cache.value, sm));
        let (what, format, able) = match (quant, cache) {
            (Some((_, quant)), _) if !weights_run(gpu.value.sm) => {
                ("weights", quant, GpuSet::all().keeping(weights_run))
            }
            (_, Some(cache)) if !cache_runs(gpu.value.sm) => {
                ("a KV cache", cache, GpuSet::all().keeping(cache_runs))
            }
            _ => continue,
        };
        report
            .error(
                gpu.origin().or(format.origin()),
                format!("{} cannot run {what} in {}", gpu.value.name, format.value),
            )
            .involving(format, "the format")
            .help(format!("use {}", one_of(able.names())));
    }
}
