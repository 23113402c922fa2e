use rustc_hash::FxHashMap;

use super::prelude::*;
use crate::diagnostic::Finding;
use crate::plan::{Machines, Mark, Marks, Test};
use crate::text::Span;
use crate::value::Origin;

pub static RULE: Rule = Rule {
    name: "list_would_skip",
    level: "error; a warning for a hand-written line whose test has its marks in Python that is \
            not at hand, and for a spec's list that only the Python's marks exclude",
    finds: "A test in a list whose stage has too few GPUs for it, or a GPU type that its marks \
            exclude. The marks are those of the Python where that is at hand, and else those that \
            tcc derives. `tcc check` also judges the lines that people add for tests of the specs.",
    outcome: "pytest skips the test and the stage passes, so nobody learns that it never runs.",
    example: Example::test(
        "workers { tp = 4 }\nnode_id = \"test_x.py::test_a\", lists = [four_gpus]",
        "workers { tp = 2 }\nnode_id = \"test_x.py::test_a\", lists = [four_gpus]",
    )
    .beside(
        "lists.tcc",
        "list four_gpus { file = \"test-db/l0_b200.yml\", gpu = \"B200\", gpu_count = 4 }",
    ),
    check: Check::Plan(check),
};

/// What puts a test on some machines.
struct Listing<'a> {
    machines: &'a Machines<'a>,
    /// "list `nightly`" or "this block".
    name: &'a str,
    span: Span,
    /// The item of the test's `lists`, if it is no hand-written line.
    item: Option<&'a Origin>,
}

fn check(plan: &Plan, options: &Options, report: &mut Report) {
    let tests = plan.tests.iter().enumerate();
    let tests = tests.filter(|(_, test)| test.is_whole && !test.is_hand_written());
    let declared =
        plan.lists().map(|it| (it.span, (Machines::of_list(it), format!("list `{}`", it.name))));
    let declared: FxHashMap<Span, _> = declared.collect();
    for (position, test) in tests.clone() {
        report.test = Some(position);
        for (list, item) in test.lists() {
            let (machines, name) = &declared[&list.span];
            let listing = Listing { machines, name, span: item.span(), item: Some(&item.origin) };
            test.node_ids.iter().for_each(|id| listing.judge_spec(test, &id.text, report));
        }
    }
    if plan.list_files.is_empty() {
        return;
    }
    let ids = tests.flat_map(|(at, test)| test.node_ids.iter().map(move |id| (&id.text, at)));
    let positions: FxHashMap<_, _> = ids.collect();
    for file in &plan.list_files {
        let blocks =
            file.blocks.iter().map(|it| Machines::of_block(&it.condition, plan.gpu_types()));
        let blocks: Vec<_> = blocks.collect();
        for entry in &file.entries {
            let (machines, span) = (&blocks[entry.block], entry.span);
            let listing = Listing { machines, name: "this block", span, item: None };
            report.test = positions.get(&entry.name).copied();
            match report.test.map(|position| &plan.tests[position]) {
                Some(test) if file.is_checked || options.judges_foreign_lines => {
                    listing.judge_spec(test, &entry.name, report);
                }
                Some(_) => {}
                None => {
                    let found = plan.python.judged(&entry.name, file.file, file.is_checked);
                    let marks = found.and_then(|found| found.marks());
                    marks.inspect(|marks| listing.judge(marks, None, [Level::Error; 2], report));
                }
            }
        }
    }
}

impl Listing<'_> {
    fn judge_spec(&self, test: &Test, id: &str, report: &mut Report) {
        let mut derived = Marks::from(test.marks());
        // A multi-node stage counts the GPUs of one node or of all, as its launcher sees fit.
        if test.launcher_file.is_some() && test.suite.is_none() {
            derived.known.retain(|mark| mark.name != Mark::GPU_COUNT);
        }
        match (test.marks_in_python(id), self.item) {
            // The Python is not the project's, so it alone stops no build.
            (Some(marks), Some(_)) => {
                let agreed = [
                    self.machines.too_few_for(&derived).is_some(),
                    self.machines.excluded_by(&derived).is_some(),
                ];
                self.judge(&marks, Some(test), agreed.map(Level::error_if), report);
            }
            (Some(marks), None) => self.judge(&marks, Some(test), [Level::Error; 2], report),
            // Without a suite, whether the function has the marks that tcc derives is not known.
            (None, item) => {
                let level = Level::error_if(item.is_some() || test.suite.is_some());
                self.judge(&derived, Some(test), [level; 2], report);
            }
        }
    }

    /// The levels are those for too few GPUs, and for another architecture.
    fn judge(&self, marks: &Marks, spec: Option<&Test>, levels: [Level; 2], report: &mut Report) {
        let (Self { name, .. }, Machines { count, sms }) = (self, self.machines);
        if let Some(((mark, needed), offered)) = self.machines.too_few_for(marks).zip(*count) {
            let message =
                format!("the test needs {needed} GPUs, but {name} runs on {}", offered.value);
            let finding = self.report(levels[0], message, report);
            finding.kind("too_few_gpus").about(name).involving(offered, "the stage's GPUs");
            match (mark.span, spec) {
                (None, Some(test)) => explain_count(test, finding),
                (span, _) => {
                    finding.related(span, "this skips it").help(format!(
                        "move the line to a block with {needed} GPUs, or lower the mark"
                    ));
                }
            }
        }
        if let Some(mark) = self.machines.excluded_by(marks) {
            let message = format!("the mark {} skips the test on the GPUs of {name}", mark.name);
            let finding =
                self.report(levels[1], message, report).involving(sms.origin(), "the stage's GPU");
            match (mark.span, spec) {
                (None, Some(test)) => {
                    let cause = test.keys.marks.map().get(&mark.name).or(test.keys.gpus.node());
                    finding
                        .involving(cause.map(|node| &node.origin), "the cause of the mark")
                        .help(format!("use a list for {}", one_of(test.gpus.names())));
                }
                (span, _) => {
                    finding.related(span, "this skips it").help("move the line to a block for GPUs that the mark admits, or change the mark");
                }
            }
        }
    }

    fn report<'r>(&self, level: Level, message: String, report: &'r mut Report) -> &'r mut Finding {
        match self.item {
            Some(item) => report.at(level, item, message),
            None => report.at_span(level, self.span, message),
        }
    }
}

fn explain_count(test: &Test, finding: &mut Finding) {
    finding.help("use a list with more GPUs; or to share GPUs on purpose, set `gpu_count`");
    for size in test.sizes() {
        finding.involving(size, "counted");
    }
}
