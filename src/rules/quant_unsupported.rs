use super::prelude::*;
use crate::engine::hardware::GpuSet;
use crate::engine::support::{CacheType, Kernels};

pub static RULE: Rule = Rule {
    name: "quant_unsupported",
    level: "error; a warning where only the engine's documentation lacks the pair, where a dense \
            model may run all the same, or in a version that tcc does not know",
    finds: "Weights or a KV cache type that a GPU of the test cannot run.",
    outcome: "The worker fails while loading. Support does not grow with the GPU's age: SM120 \
              lacks kernels that SM100 has. NVFP4 runs on Ada and Hopper only if the config asks \
              for the Marlin kernels, though from 1.4.0rc4 some dense models choose those unasked.",
    example: Example::test_of(
        "quant = \"nvfp4\", experts = 64",
        "gpus = [\"H100\"]",
        "gpus = [\"B200\"]",
    ),
    check: Check::Worker(check),
};

fn check(subject: &Subject, running: &RunningRole, report: &mut Report) {
    let cache = subject.launch.kv_type(running.settings);
    let quant = subject.stated_quant();
    let test = subject.test;
    if !subject.names_gpus && test.gpus.is_empty() && test.keys.gpus.node().is_none() {
        let weights = quant.and_then(|(_, quant)| quant.origin());
        let origin = cache.and_then(|cache| cache.origin()).or(weights);
        subject
            .age(report.error(origin, "no GPU runs these weights together with this KV cache type"))
            .involving(weights, "the weights")
            .help("choose another kv_cache_config.dtype");
    }
    for gpu in &subject.gpus {
        let kernels = Kernels::of(running.settings, subject.releases);
        let weights_run = |sm| {
            let Some((model, _)) = quant else { return true };
            model.quants.iter().any(|it| it.runs_on(sm, model.is_moe() != Some(false), &kernels))
        };
        let (sm, all) = (gpu.value.sm, || test.gpu_types().charted());
        let mut misfit = |what: &str, format: Setting<&str>, able: GpuSet, may_run: bool| {
            let (name, format_name) = (&gpu.value.name, format.value);
            let message = match may_run {
                true => format!("{name} is not documented to run {what} in {format_name}"),
                false => format!("{name} cannot run {what} in {format_name}"),
            };
            let finding =
                report.at(Level::error_if(!may_run), gpu.origin().or(format.origin()), message);
            let finding = subject
                .age(finding)
                .kind("gpu")
                .about(name)
                .about(what)
                .involving(format, "the format")
                .help(format!("use {}", one_of(able.names())));
            if may_run {
                finding.note("the documentation lags behind the kernels, so it may run");
            }
        };
        if let Some((model, quant)) = quant.filter(|_| !weights_run(sm)) {
            let may_be_dense = model.is_moe() != Some(true);
            let may_run = model.quants.iter().any(|it| it.may_run_on(sm, may_be_dense, &kernels));
            misfit("weights", quant, all().keeping(weights_run), may_run);
            // A doubt about the weights must not hide a KV cache that cannot run.
            if !may_run {
                continue;
            }
        }
        if let Some(dtype) = cache
            && let Some(cache) = CacheType::named(dtype.value).filter(|it| !it.runs_on(sm))
        {
            let able = all().keeping(|sm| cache.runs_on(sm));
            misfit("a KV cache", dtype, able, cache.may_run_on(sm));
        }
    }
}
