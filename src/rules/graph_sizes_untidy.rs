use super::prelude::*;
use crate::engine::graphs::SIZES;

pub static RULE: Rule = Rule {
    name: "graph_sizes_untidy",
    level: "warning; `--fix` sorts",
    finds: "CUDA graph sizes that repeat or are out of order.",
    outcome: "The engine sorts them, so nothing breaks; but it is often the trace of a typo, such \
              as 12 for 128.",
    example: Example::test(
        "generation { cuda_graph_config.batch_sizes = [1, 64, 12] }",
        "generation { cuda_graph_config.batch_sizes = [1, 64, 128] }",
    ),
    check: Check::Worker(check),
};

fn check(_: &Subject, running: &RunningRole, report: &mut Report) {
    let Some((node, sizes)) = running.graphs.as_ref().and_then(|graphs| graphs.sizes.as_ref())
    else {
        return;
    };
    let Some(pair) = sizes.windows(2).find(|pair| pair[0] >= pair[1]) else { return };
    let message = match pair[0] == pair[1] {
        true => format!("CUDA graph size {} is repeated", pair[0]),
        false => format!("CUDA graph sizes are out of order: {} follows {}", pair[1], pair[0]),
    };
    let tidy: std::collections::BTreeSet<i64> = sizes.iter().copied().collect();
    report
        .warning(*node, message)
        .kind(if pair[0] == pair[1] { "repeated" } else { "out_of_order" })
        .help("look for a typo; then sort the sizes and drop repeats")
        .fix(OptionChange::set_numbers(SIZES, node, tidy).into());
}
