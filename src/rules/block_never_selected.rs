use super::prelude::*;
use crate::lists::kind;
use crate::plan::{Context, ListFile};
use crate::value::Map;
use crate::words::{Hint, nearest};

pub static RULE: Rule = Rule {
    name: "block_never_selected",
    level: "warning",
    finds: "A test-db file whose only context is not named as the file, and a condition with a \
            misspelt part or `stage`.",
    outcome: "A stage asks for a context by its file's name, and for blocks by their conditions. \
              It gets other tests than were meant, or none.",
    example: Example::file(
        "l0_h100.yml",
        "version: 0.0.1\n@:\n- condition:\n    terms: {stage: pre_merge}\n  tests:\n  - test_x.py::test_a",
        "l0_a100",
        "l0_h100",
    ),
    check: Check::Plan(check),
};

const STAGES: [&str; 2] = ["pre_merge", "post_merge"];

fn check(plan: &Plan, _: &Options, report: &mut Report) {
    for list in plan.list_files.iter().filter(|list| list.is_checked) {
        context(list, report);
        list.blocks.iter().for_each(|it| condition(&it.condition, report));
    }
}

fn context(list: &ListFile, report: &mut Report) {
    // Of several contexts, the stages must name each on its own.
    if let [Context { name, span, stem, .. }] = &list.contexts[..]
        && name != stem
    {
        let message = format!("a stage that asks for `{stem}` finds no such context");
        report
            .at_span(Level::Warning, *span, message)
            .kind("context")
            .about(name)
            .help(format!("name the context `{stem}`, as its file is named"));
    }
}

fn condition(condition: &Map, report: &mut Report) {
    for (part, node) in condition.iter() {
        if !kind::PARTS.contains(&part.as_str())
            && let Some(meant) = nearest(part.as_str(), kind::PARTS)
        {
            let message = format!("a condition has no part `{part}`");
            let finding = report.at_span(Level::Warning, node.origin.key, message);
            finding.kind("part").about(part).help(Hint::suggesting(meant));
        }
    }
    if let Some(node) = condition.at("terms.stage")
        && let Some(stage) = node.value.as_str().filter(|stage| !STAGES.contains(stage))
        && let Some(meant) = nearest(stage, STAGES)
    {
        let message = format!("no stage is `{stage}`, so none runs this block");
        report.warning(node, message).kind("stage").about(stage).help(Hint::suggesting(meant));
    }
}
