use super::prelude::*;
use crate::engine::conversion::to_int;
use crate::engine::graphs::{Graphs, SIZES, TOP};
use crate::value::Written;

pub static RULE: Rule = Rule {
    name: "graph_size_above_batch",
    level: "error in specs, a warning in hand-written files; `--fix` writes the sizes that are captured",
    finds: "A CUDA graph size, or the graphs' own `max_batch_size`, above the worker's `max_batch_size`.",
    outcome: "The engine drops such sizes, so the config promises graphs that the test never has. \
              With padding it captures the limit in their place, which is why deleting them by \
              hand can change what runs.",
    example: Example::test(
        "generation { max_batch_size = 32, cuda_graph_config.batch_sizes = [1, 8, 32, 64] }",
        "generation { max_batch_size = 32, cuda_graph_config.batch_sizes = [1, 8, 32] }",
    ),
    check: Check::Worker(check),
};

fn check(subject: &Subject, running: &RunningRole, report: &mut Report) {
    let (Some(graphs), Some(batch)) = (&running.graphs, running.batch) else { return };
    let Some((node, largest)) =
        graphs.largest_written().filter(|&(_, largest)| largest > batch.value)
    else {
        return;
    };
    let above: Vec<&Node> =
        node.one_or_many().iter().filter(|size| to_int(&size.value) > Some(batch.value)).collect();
    let (what, cure) = match (&graphs.sizes, above.len()) {
        (None, _) => (
            format!("the CUDA graphs' limit of {largest} exceeds"),
            "write `max_batch_size` as its value",
        ),
        (_, 1) => (
            format!("CUDA graph size {largest} exceeds"),
            "write `powers_of_two(max_batch_size)`, or `up_to([...], max_batch_size)`",
        ),
        _ => (
            format!("CUDA graph sizes {} exceed", all_of(above.iter().map(|size| &size.value))),
            "write `powers_of_two(max_batch_size)`, or `up_to([...], max_batch_size)`",
        ),
    };
    let is_hand_written = subject.test.is_hand_written();
    let finding = report.at(
        Level::error_if(!is_hand_written),
        node,
        format!("{what} max_batch_size {}", batch.value),
    );
    let label = node
        .origin
        .via
        .as_ref()
        .map_or("never captured".into(), |via| format!("never captured; set by {via}"));
    finding
        .kind(if graphs.sizes.is_some() { "sizes" } else { "limit" })
        .label(label)
        .involving(batch, "the limit")
        .help(cure);
    let Some(captured) = Graphs::limit(running).map(|limit| graphs.captured(limit)) else { return };
    match captured.last() {
        None => {
            finding.help(
                "the engine captures no graph at all; list sizes that fit, or set \
                 cuda_graph_config to null",
            );
        }
        Some(&top) => {
            finding.fix(fix(graphs, &captured, top));
            if is_hand_written && graphs.sizes.is_none() {
                finding.help(format!("write {top}, which is where the engine stops"));
            } else if is_hand_written {
                let sizes = Value::list_of(captured, &node.origin);
                finding.help(format!("write the sizes that the engine captures: {sizes}"));
            }
        }
    }
    if is_hand_written && node.origin.written == Written::Literally {
        finding.primary.span = above[0].span().to(above[above.len() - 1].span());
    }
}

fn fix(graphs: &Graphs, captured: &[i64], top: i64) -> Fix {
    let sizes = graphs
        .sizes
        .iter()
        .map(|(node, _)| Change::set_numbers(SIZES, node, captured.iter().copied()));
    let limit = graphs.top.and_then(|top| top.node).map(|node| Change::set(TOP, node, top));
    Fix::Options(sizes.chain(limit).collect())
}
