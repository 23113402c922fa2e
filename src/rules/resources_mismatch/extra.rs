//! Finds where `extra` makes a launcher's file say something else than its test does.

use super::LAUNCHER;
use crate::configs;
use crate::plan::Test;
use crate::rules::prelude::*;
use crate::value::{Key, Map};

const KEYS_OF_TEST: [&str; 4] =
    ["workload.input_tokens", "workload.output_tokens", "workload.concurrency", "gpus"];

pub fn check(test: &Test, report: &mut Report) {
    let Some(in_file) = configs::read_back(test) else { return };
    let mut differs = |role, what: &str, stated: &Node, meant: Option<&Node>, cure: &str| {
        let value = stated.value.brief();
        report.role = role;
        let finding = report
            .error(stated, format!("`extra` makes {what} {value}, which is not what the test says"))
            .kind(LAUNCHER)
            .help(format!("{cure}, where the rules see it, and remove it from `extra`"));
        if let Some(meant) = meant {
            finding.involving(meant, &format!("the test says {}", meant.value.brief()));
        }
    };
    for worker in &in_file.launch.workers {
        let Some(own) = test.launch.worker(worker.role) else { continue };
        worker.options.for_each_leaf(&mut |path, stated| {
            let meant = option_at(&own.options, path);
            let is_changed = meant.is_none_or(|meant| meant.value != stated.value);
            if is_changed && !stated.origin.is_default() {
                let what = format!("`{}`", joined(path, "."));
                differs(Some(worker.role), &what, stated, meant, "set it in the role");
            }
        });
    }
    for path in KEYS_OF_TEST {
        if let Some((stated, meant)) = in_file.keys.all.at(path).zip(test.keys.all.at(path))
            && !meant.value.extent().has_unknown
            && !stated.one_or_many().iter().all(|item| is_among(item, meant, test))
        {
            differs(None, &format!("`{path}`"), stated, Some(meant), "set it in the test");
        }
    }
    if let Some((stated, meant)) = in_file.launch.model.as_ref().zip(test.launch.model.as_ref())
        && let Some(precision) = stated.facts.quant.node().filter(|_| !stated.quants.is_empty())
        && let Some(quant) = meant.quants.first()
        && stated.quants.iter().all(|other| other.name != quant.name)
    {
        let cure = "set the model's `quant`";
        differs(None, "the precision", precision, meant.facts.quant.node(), cure);
    }
}

/// Follows a path key by key, since a dotted text cannot name a key that is an int or holds a dot.
fn option_at<'a>(options: &'a Map, path: &[&Key]) -> Option<&'a Node> {
    let (last, parents) = path.split_last()?;
    parents.iter().try_fold(options, |map, key| map.find(key)?.value.as_map())?.find(last)
}

/// Whether `items` has the value of `item`, or another name for the same GPU type.
fn is_among(item: &Node, items: &Node, test: &Test) -> bool {
    let gpu = |node: &Node| test.gpu_types().named(node.value.as_str()?);
    let is_same_gpu = |other| gpu(item).is_some() && gpu(item) == gpu(other);
    items.one_or_many().iter().any(|other| other.value == item.value || is_same_gpu(other))
}
