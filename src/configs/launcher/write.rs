//! Makes the launcher's file of a test from its spec, and holds `extra` to what the test says.

use std::sync::Arc;

use crate::configs::layout::attach;
use crate::configs::registry::layout;
use crate::diagnostic::{Finding, Findings};
use crate::plan::{Contradiction, Test, Worker};
use crate::value::{Map, Node};

/// Derives the document of a multi-node test from a spec, and applies its `extra`.
pub fn lay_out(test: &mut Test) -> Findings {
    let mut findings = Findings::default();
    if !test.format.has_launcher || !test.is_whole {
        return findings;
    }
    // These files have no top level to inherit from, so each worker gets its copy.
    let written = test.server.iter().filter(|(_, node)| !node.origin.is_default()).cloned();
    let inherited: Map = written.collect();
    for worker in test.workers.iter_mut().filter(|_| !inherited.is_empty()) {
        worker.options = Arc::new(inherited.iter().chain(worker.options.iter()).cloned().collect());
    }
    test.server = Arc::default();

    let derived = layout(test.format).write(test, &mut findings);
    match test.extra.apply(&derived) {
        Ok(document) => {
            let overrides = overrides(&document, test);
            attach(layout(test.format), test, document);
            if let Some(cluster) = test.launcher_file.as_mut().filter(|_| !overrides.is_empty()) {
                cluster.contradictions = overrides;
            }
        }
        Err(error) => findings.0.push(Finding::from(&error)),
    }
    findings
}

/// Where the finished document says something else than the test does.
fn overrides(document: &Map, test: &Test) -> Vec<Contradiction> {
    let mut stated = Test::new(test.name.clone(), test.span, test.format, test.origin.clone());
    layout(test.format).read(document, &mut stated);
    let mut found = Vec::new();
    let mut differs = |role, path: &str, stated: &Node, meant: Option<&Node>, cure: &str| {
        let against = meant
            .map(|meant| (meant.origin.clone(), format!("the test says {}", meant.value.brief())));
        found.push(Contradiction {
            role,
            breaks_the_run: true,
            stated: stated.origin.clone(),
            message: format!(
                "`extra` makes {path} {}, which is not what the test says",
                stated.value.brief()
            ),
            against: against.into_iter().collect(),
            cure: format!("{cure}, where the rules see it, and remove it from `extra`"),
        });
    };
    for (worker, meant) in
        stated.workers.iter().filter_map(|worker| Some((worker, test.worker(worker.role)?)))
    {
        worker.options.for_each_leaf(&mut |path, node| {
            let path = crate::words::joined(path, ".");
            let meant = meant.options.at(&path);
            if meant.is_none_or(|meant| meant.value != node.value)
                && !is_same_line(node, meant, worker, test)
            {
                differs(Some(worker.role), &format!("`{path}`"), node, meant, "set it in the role");
            }
        });
    }
    for path in ["workload.input_tokens", "workload.output_tokens", "workload.concurrency", "gpus"]
    {
        let Some((stated, meant)) = stated.keys.all.at(path).zip(test.keys.all.at(path)) else {
            continue;
        };
        let is_meant = |item: &Node| {
            meant
                .one_or_many()
                .iter()
                .any(|meant| meant.value == item.value || same_gpu(test, meant, item))
        };
        if !stated.one_or_many().iter().all(is_meant) && !meant.value.extent().has_unknown {
            differs(None, &format!("`{path}`"), stated, Some(meant), "set it in the test");
        }
    }
    if let Some((stated, meant)) = stated.model.as_ref().zip(test.model.as_ref())
        && let Some(precision) = stated.facts.quant.node().filter(|_| !stated.quants.is_empty())
        && meant
            .quants
            .first()
            .is_some_and(|meant| stated.quants.iter().all(|quant| quant.name != meant.name))
    {
        differs(
            None,
            "the precision",
            precision,
            meant.facts.quant.node(),
            "set the model's `quant`",
        );
    }
    found
}

/// A dotted path cannot find a key that is an int or holds a dot; its origin tells that it is the role's own.
fn is_same_line(node: &Node, meant: Option<&Node>, worker: &Worker, test: &Test) -> bool {
    let mut is_own = node.origin.is_default();
    if let (None, Some(own)) = (meant, test.worker(worker.role)) {
        own.options.for_each_leaf(&mut |_, leaf| {
            is_own |= leaf.origin.identity() == node.origin.identity()
        });
    }
    is_own
}

fn same_gpu(test: &Test, a: &Node, b: &Node) -> bool {
    let gpu = |node: &Node| test.gpu_types().named(node.value.as_str()?);
    gpu(a).is_some() && gpu(a) == gpu(b)
}
