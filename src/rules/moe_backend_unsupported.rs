use super::prelude::*;
use crate::engine::hardware::{Gpu, GpuSet};
use crate::engine::support::{Kernels, Moe};

pub static RULE: Rule = Rule {
    name: "moe_backend_unsupported",
    level: "error",
    finds: "An MoE backend that does not run the model's format on a GPU of the test, or on any GPU.",
    outcome: "Usually CUTLASS runs in its place, so the test exercises another backend than it \
              names. Where CUTLASS does not fit either, the worker exits.",
    example: Example::test_of(
        "quant = \"nvfp4\", experts = 64",
        "workers { moe_config.backend = \"DEEPGEMM\" }",
        "workers { moe_config.backend = \"TRTLLM\" }",
    ),
    check: Check::Worker(check),
};

fn check(subject: &Subject, unit: &Unit, report: &mut Report) {
    let Some((model, quant)) = subject
        .model
        .filter(|model| !model.quants.is_empty())
        .and_then(|model| Some((model, model.quant()?)))
    else {
        return;
    };
    let kernels = Kernels::of(unit.settings, subject.releases);
    let backend = match kernels.moe {
        Moe::Named(backend) => backend,
        Moe::Automatic => Setting::default("the default MoE backend"),
        Moe::Unknown => return,
    };
    // A hand-written file states no facts, but it would not name a backend for a dense model.
    if !model.is_moe().unwrap_or(subject.plan.is_hand_written && backend.node.is_some()) {
        return;
    }
    let loadable =
        |sm: u32| model.quants.iter().filter(move |quant| quant.runs_on(sm, true, &kernels));
    let runs = |sm| loadable(sm).any(|quant| quant.moe_runs_on(sm, &kernels));
    let able = GpuSet::all().keeping(runs);
    let mut misfit = |gpu: &Gpu, place: Option<Setting<&Gpu>>| {
        let on = place.map_or("any GPU", |gpu| &gpu.value.name);
        let falls_back = backend.value != "VANILLA"
            && subject.releases.newest() > Release::V1_2
            && loadable(gpu.sm).any(|quant| quant.backend_runs_on("CUTLASS", gpu.sm));
        let others: std::collections::BTreeSet<&str> =
            loadable(gpu.sm).flat_map(|quant| quant.backends_on(gpu.sm)).collect();
        let elsewhere = if able.is_empty() {
            String::new()
        } else {
            format!("; or run on {}", one_of(able.names()))
        };
        let place = place.and_then(|gpu| gpu.origin());
        report
            .error(
                backend.origin().or(place),
                format!("{} does not run {} on {on}", backend.value, quant.value),
            )
            .involving(quant, "the model's format")
            .involving(place, "the GPU")
            .note(if falls_back {
                "CUTLASS would run in its place"
            } else {
                "the worker would exit at start-up"
            })
            .help(format!("on {} use {}{elsewhere}", gpu.name, one_of(others)));
    };
    let stated = subject
        .gpus
        .iter()
        .find(|gpu| loadable(gpu.value.sm).next().is_some() && !runs(gpu.value.sm));
    match (
        stated,
        subject.test.gpus.iter().find(|gpu| gpu.sm == 100).or(subject.test.gpus.iter().next()),
    ) {
        (Some(gpu), _) => misfit(gpu.value, Some(*gpu).filter(|_| !able.is_empty())),
        (None, Some(example)) if able.is_empty() && subject.gpus.is_empty() => {
            misfit(example, None)
        }
        _ if subject.gpus.is_empty()
            && !subject.test.gpus.is_empty()
            && subject.test.gpus_able(subject.releases, true).is_empty() =>
        {
            let each_fits = subject.units.iter().all(|other| {
                let kernels = Kernels::of(other.settings, subject.releases);
                Gpu::all()
                    .iter()
                    .any(|gpu| model.quants.iter().any(|quant| quant.moe_runs_on(gpu.sm, &kernels)))
            });
            if each_fits && backend.node.is_some() {
                let message = format!(
                    "{} runs {} only on {}, where the rest of the test does not run",
                    backend.value,
                    quant.value,
                    all_of(able.names())
                );
                report
                    .error(backend, message)
                    .help("choose MoE backends and a KV cache type for one kind of GPU");
            }
        }
        _ => {}
    }
}
