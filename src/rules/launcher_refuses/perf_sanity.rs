//! What the launcher and the runner of the perf-sanity pipeline refuse.

use itertools::Itertools;

use crate::configs;
use crate::diagnostic::code;
use crate::plan::{Stage, Test};
use crate::rules::prelude::*;
use crate::value::Map;
use crate::words::Hint;

/// The maps that the runner looks into, and for which the engine would take null.
const OPENED_MAPS: [&str; 3] =
    ["speculative_config", "attention_dp_config", "moe_config.load_balancer"];

/// Checks a disaggregated file.
pub fn check(test: &Test, document: &Map, report: &mut Report) {
    let mut require = |section: &str, keys: &str| {
        if document.get(section).is_none() {
            let message = format!("a perf-sanity file needs `{section}`");
            report.error(None, message).help(format!("add `{section}: {{{keys}}}`"));
        }
    };
    require("hardware", "gpus_per_node: 4, num_ctx_servers: 1, num_gen_servers: 1");
    // The benchmark among upstream's examples takes the same layout, with a path for the model.
    // It has a launcher of its own, and no runner.
    if document.get("metadata").is_some() || document.at("environment.model_path").is_none() {
        require("metadata", "model_name: NAME");
        several_concurrencies(test, report);
        null_maps(&test.launch, report);
        stray_ids(test, report);
    }
}

fn several_concurrencies(test: &Test, report: &mut Report) {
    let levels = test.launch.workload.concurrency.node();
    if let Some(levels) = levels.filter(|levels| levels.one_or_many().len() > 1) {
        // pytest alone would run them all.
        let is_in_ci = test.lists().any(|(list, _)| list.stage() != Stage::Qa);
        let message = "CI's launcher takes one concurrency for a perf-sanity file";
        report
            .at_span(Level::error_if(is_in_ci), levels.span(), message)
            .help("make a file for each; in a spec, repeat the test with `for`");
    }
}

pub fn null_maps(launch: &Launch, report: &mut Report) {
    for (worker, path) in launch.workers.iter().cartesian_product(OPENED_MAPS) {
        if let Some(node) = worker.options.at(path).filter(|node| node.value.is_null()) {
            let message = format!("the perf-sanity runner looks into `{path}`, and fails on null");
            report
                .at_span(Level::Error, node.span(), message)
                .help("leave the key out; in a spec, `unset` removes it");
        }
    }
}

fn stray_ids(test: &Test, report: &mut Report) {
    for id in configs::stray_ids(test) {
        let cure = match configs::usual_id(test) {
            Some(usual) => format!("remove `node_id`; a test with `lists` gets {usual}"),
            None => configs::UNCOLLECTED.into(),
        };
        let message = format!("this ID does not select {}", test.file);
        report.at_span(Level::Warning, id.span(), message).help(cure);
    }
}

/// Reports the near misses of the runner's keys in an aggregated file, as unknown options.
pub fn misspelt_keys(document: &Map, report: &mut Report) {
    for slip in configs::misspelt_keys(document) {
        let message = format!("unknown key `{}`", slip.key);
        let level = Level::error_if(slip.reaches_engine);
        let finding = report.at_span(level, slip.node.origin.key, message);
        finding.help(Hint::suggesting(slip.meant)).rule = code::UNKNOWN_OPTION;
    }
}
