//! Holds the other counts of a perf-sanity file to its `hardware.gpus_per_node`.

use super::LAUNCHER;
use crate::engine::Settings;
use crate::rules::prelude::*;
use crate::rules::subject::widest_worker;
use crate::value::Map;

pub fn check(launch: &Launch, document: &Map, report: &mut Report) {
    let document = Settings::of(document);
    let Some(per_node) = document.count("hardware.gpus_per_node") else { return };
    let mut contradicts = |role, stated: Setting<i64>, message: String| {
        report.role = role;
        report
            .error(stated, message)
            .kind(LAUNCHER)
            .involving(per_node, &format!("a node has {}", per_node.value))
            .help("make both say how many GPUs a node has");
    };
    let busiest = widest_worker(launch).unwrap_or(0).min(per_node.value);
    if let Some(arguments) = document.text("slurm.extra_args")
        && let Some(asked) = gres(arguments.value).filter(|&asked| asked < busiest)
    {
        let message =
            format!("the job asks for {asked} GPUs a node, but a worker needs {busiest} on one");
        contradicts(None, arguments.with(asked), message);
    }
    for worker in launch.running() {
        if let Some(own) = launch.settings_of(worker).count("gpus_per_node")
            && let Some(gpus) = launch.gpus_each(worker)
            && gpus.min(own.value) != gpus.min(per_node.value)
        {
            let (expected, given) = (own.value, per_node.value);
            let message = format!("the worker expects {expected} GPUs a node, but gets {given}");
            contradicts(Some(worker.role), own, message);
        }
    }
}

/// The count in `--gres=gpu:4` or `--gres=gpu:b200:4`.
fn gres(arguments: &str) -> Option<i64> {
    let resource = arguments.split_whitespace().find_map(|it| it.strip_prefix("--gres=gpu:"))?;
    resource.split(',').next()?.rsplit(':').next()?.parse().ok()
}
