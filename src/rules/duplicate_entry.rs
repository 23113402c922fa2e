use rustc_hash::FxHashMap;

use super::prelude::*;
use crate::formats::{self, test_db};
use crate::plan::Test;
use crate::source::Span;

pub static RULE: Rule = Rule {
    name: "duplicate_entry",
    level: "error",
    finds: "One node ID twice in a list or a block; two tests with one node ID; or one file with \
            two contents. File names that differ only in letter case count as one.",
    outcome: "A repeated line runs its test twice. Two cases with one ID are both renamed by \
              pytest, after which their list lines and waivers match nothing.",
    example: Example::file(
        "nightly.txt",
        "test_x.py::test_a[one]\ntest_x.py::test_a[@]",
        "one",
        "two",
    ),
    check: Check::Plan(check),
};

fn check(plan: &Plan, _: &Options, report: &mut Report) {
    for list in plan.list_files.iter().filter(|list| list.is_checked) {
        let mut seen = FxHashMap::default();
        for entry in &list.entries {
            if let Some(first) = seen.insert((entry.block, &entry.scope, &entry.name), entry.span) {
                report
                    .at_span(
                        Level::Error,
                        entry.span,
                        "this test is listed twice, so it would run twice",
                    )
                    .related(first, "also listed here")
                    .help("remove one of the lines");
            }
        }
    }
    if !plan.is_hand_written {
        node_ids(plan, report);
        files(plan, report);
        lists(plan, report);
    }
}

fn loop_note(test: &Test) -> String {
    let values = test
        .loop_values
        .as_ref()
        .map_or(String::new(), |values| format!(" ({})", crate::plan::describe_loop(values)));
    format!("the other test is {}{values}", test.name)
}

fn node_ids(plan: &Plan, report: &mut Report) {
    let mut seen = FxHashMap::default();
    for (position, test) in plan.tests.iter().enumerate() {
        report.test = Some(position);
        for id in &test.node_ids {
            if let Some((first, span)) = seen.insert(&id.text, (test, id.span)) {
                report
                    .at_span(
                        Level::Error,
                        id.span,
                        format!("the node ID {} is used twice", id.text),
                    )
                    .related(span, "also used here")
                    .note(loop_note(first))
                    .help("give each case an ID of its own; \"{name}\" is one");
            }
        }
    }
}

fn file_span(test: &Test) -> Span {
    test.keys.get("file").filter(|file| file.origin.via.is_none()).map_or(test.span, Node::span)
}

fn files(plan: &Plan, report: &mut Report) {
    let mut seen: FxHashMap<String, &Test> =
        FxHashMap::with_capacity_and_hasher(plan.tests.len(), Default::default());
    for (position, test) in plan.tests.iter().enumerate().filter(|(_, test)| !test.file.is_empty())
    {
        let first = *seen.entry(test.file.to_lowercase()).or_insert(test);
        if std::ptr::eq(first, test) {
            continue;
        }
        let (ours, theirs) = (formats::document(test), formats::document(first));
        let is_known = [&ours, &theirs]
            .iter()
            .all(|document| !Value::from(document.as_ref().clone()).extent().has_unknown);
        let message = if first.file != test.file {
            format!(
                "the files {} and {} differ only in letter case, which some systems ignore",
                first.file, test.file
            )
        } else if test.is_whole && first.is_whole && is_known && ours != theirs {
            format!("two tests give {} different contents", test.file)
        } else {
            continue;
        };
        report.test = Some(position);
        report
            .at_span(Level::Error, file_span(test), message)
            .related(file_span(first), "the other test")
            .note(loop_note(first))
            .help("give each its own `file`");
        report.insist();
    }
}

fn lists(plan: &Plan, report: &mut Report) {
    for (position, test) in plan.tests.iter().enumerate() {
        let lists = test.lists(plan).filter(|(list, _)| !list.file.is_empty());
        for (earlier, (list, item)) in lists.clone().enumerate() {
            let is_same = |(other, _): &(&crate::plan::List, &Node)| {
                other.file == list.file
                    && test_db::is_same_condition(&other.condition, &list.condition)
            };
            if let Some((_, first)) = lists.clone().take(earlier).find(is_same) {
                report.test = Some(position);
                report
                    .error(item, format!("this puts the test into {} a second time", list.file))
                    .involving(first, "the first time")
                    .help("remove one of the two");
                report.insist();
                break;
            }
        }
    }
}
