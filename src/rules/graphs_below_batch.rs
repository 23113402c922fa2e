use super::prelude::*;
use crate::engine::graphs::Graphs;

pub static RULE: Rule = Rule {
    name: "graphs_below_batch",
    level: "warning",
    finds: "A generation worker whose written CUDA graph sizes stop short of its written `max_batch_size`.",
    outcome: "The fullest batches run without a graph, so the test is slowest just where it is loaded most.",
    example: Example::test(
        "generation { max_batch_size = 64, cuda_graph_config.batch_sizes = [1, 8, 32] }",
        "generation { max_batch_size = 64, cuda_graph_config.batch_sizes = [1, 8, 64] }",
    ),
    check: Check::Worker(check),
};

fn check(_: &Subject, running: &RunningRole, report: &mut Report) {
    if running.role == Role::Generation
        && let Some(batch) = running.batch.filter(|batch| batch.node.is_some())
        && let Some((node, largest)) = running.graphs.as_ref().and_then(Graphs::largest_written)
        && let Some(limit) = Graphs::limit(running).filter(|&limit| largest < limit)
    {
        let message =
            format!("CUDA graphs stop at batch size {largest}, but batches reach {limit}");
        report
            .warning(node, message)
            .kind("below_batch")
            .involving(batch, "max_batch_size")
            .help("extend the sizes that far, or lower max_batch_size");
    }
}
