use rustc_hash::FxHashSet;

use super::prelude::*;

pub static RULE: Rule = Rule {
    name: "test_in_no_list",
    level: "warning",
    finds: "A test with a node ID that no list names, whether in the specs or by hand in the lists folder.",
    outcome: "CI and QA run only what their lists name, so the test never runs.",
    example: Example::test(
        "node_id = \"test_x.py::test_a\"",
        "node_id = \"test_x.py::test_a\", lists = [nightly]",
    )
    .beside("lists.tcc", "list nightly { file = \"qa/nightly.txt\" }"),
    check: Check::Plan(check),
};

fn check(plan: &Plan, _: &Options, report: &mut Report) {
    let by_hand: FxHashSet<&str> = plan
        .list_files
        .iter()
        .flat_map(|list| &list.entries)
        .map(|entry| entry.name.as_str())
        .collect();
    for (position, test) in
        plan.tests.iter().enumerate().filter(|(_, test)| {
            test.is_whole && !test.is_hand_written() && !test.node_ids.is_empty()
        })
    {
        let has_no_lists = test
            .keys
            .lists
            .node()
            .is_none_or(|lists| lists.value.as_list().is_some_and(<[_]>::is_empty));
        if has_no_lists && !test.node_ids.iter().any(|id| by_hand.contains(id.text.as_str())) {
            report.test = Some(position);
            report
                .at_span(Level::Warning, test.span, "no list runs this test")
                .help("add `lists = [NAME]`, here or in its suite");
        }
    }
}
