use super::prelude::*;
use crate::ci::{Case, Listing};
use crate::diagnostic::Finding;
use crate::plan::{Mark, Skip, Test};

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
    check: Check::Runs(check),
};

fn check(listings: &Listings, options: &Options, report: &mut Report) {
    let plan = listings.plan;
    for (id, of_case) in listings.listed() {
        for listing in of_case.iter().filter(|listing| listing.machines[0].is_known_in_part()) {
            let stating = || listings.test_of(id).filter(|&at| plan.tests[at].states(id));
            let position = listing.declared.map(|declared| declared.test).or_else(stating);
            let spec = position.map(|position| &plan.tests[position]);
            let is_judged = match listing.own_line() {
                None => true,
                Some((list, _)) if spec.is_some() => {
                    list.is_checked || options.judges_foreign_lines
                }
                Some((list, _)) => plan.python.judges(id, list.file, list.is_checked),
            };
            if is_judged && spec.is_none_or(|test| test.is_whole) {
                report.test = position;
                let case = match spec {
                    Some(test) => listings.case_of(test, id),
                    None => listings.case_in(listing.span().file, id),
                };
                judge(case, listing, report);
            }
        }
    }
}

fn judge(mut case: Case, listing: &Listing, report: &mut Report) {
    let found = skipping_marks(&case, listing);
    if found.iter().all(Option::is_none) {
        return;
    }
    let is_sure = match (case.spec, case.marks_in_python()) {
        // The Python is not the project's, so it stops a build only where the spec agrees.
        (Some(test), Some(_)) if listing.declared.is_some() => {
            case.marks = Some(test.expected_marks());
            skipping_marks(&case, listing).map(|mark| mark.is_some())
        }
        // Without a suite, whether the function has the marks that tcc derives is not known.
        (Some(test), None) => [listing.declared.is_some() || test.suite().is_some(); 2],
        _ => [true; 2],
    };
    let name = listing.list().map_or("this block".into(), |list| format!("list `{}`", list.name));
    for (mark, is_sure) in found.iter().zip(is_sure) {
        let Some(mark) = mark else { continue };
        let most = listing.machines[0].gpu_count.most;
        let message = match mark.skip().zip(most) {
            Some((Skip::WithFewerGpus(needed), most)) => {
                format!("the test needs {needed} GPUs, but {name} runs on {most}")
            }
            _ => format!("the mark {} skips the test on the GPUs of {name}", mark.name),
        };
        let finding = match listing.declared {
            Some(declared) => report.at(Level::error_if(is_sure), &declared.item.origin, message),
            None => report.at_span(Level::error_if(is_sure), listing.span(), message),
        };
        let spec = case.spec.filter(|_| mark.span.is_none());
        match mark.number().filter(|_| mark.name == Mark::GPU_COUNT) {
            Some(needed) => explain_count(needed, spec, listing, finding.about(&name)),
            None => explain_architecture(mark, spec, listing, finding),
        }
        finding.related(mark.span, "this skips it");
    }
}

/// The mark for the number of GPUs, and one for their architecture, if that stops each run.
fn skipping_marks(case: &Case, listing: &Listing) -> [Option<Mark>; 2] {
    let verdicts: Vec<_> = case.runs(listing).map(|run| run.verdict()).collect();
    let of_kind = |is_kind: fn(Skip) -> bool| {
        let marks = verdicts.iter().map(|verdict| {
            let mut marks = verdict.stops().iter().filter_map(|reason| reason.mark());
            marks.find(|mark| mark.skip().is_some_and(is_kind))
        });
        marks.reduce(|first, next| next.and(first))?.cloned()
    };
    [
        of_kind(|skip| matches!(skip, Skip::WithFewerGpus(_))),
        of_kind(|skip| matches!(skip, Skip::OutsideOf(_))),
    ]
}

/// `spec` is the test, if tcc derives the mark from it.
fn explain_count(needed: i64, spec: Option<&Test>, listing: &Listing, finding: &mut Finding) {
    let declared = listing.list().and_then(|list| list.keys.gpu_count.node());
    let offered = listing.condition().most_gpus_node().or(declared);
    finding.kind("too_few_gpus").involving(offered.map(|node| &node.origin), "the stage's GPUs");
    finding.help(match spec {
        Some(_) => "use a list with more GPUs; or to share GPUs on purpose, set `gpu_count`".into(),
        None => format!("move the line to a block with {needed} GPUs, or lower the mark"),
    });
    for size in spec.into_iter().flat_map(|test| test.launch.sizes()) {
        finding.involving(size, "counted");
    }
}

fn explain_architecture(
    mark: &Mark,
    spec: Option<&Test>,
    listing: &Listing,
    finding: &mut Finding,
) {
    let declared =
        listing.list().and_then(|list| list.keys.gpu.node().or(list.keys.platform.node()));
    let offered = declared.or(listing.condition().gpu_node());
    finding.involving(offered.map(|node| &node.origin), "the stage's GPU");
    let Some(test) = spec else {
        finding.help("move the line to a block for GPUs that the mark admits, or change the mark");
        return;
    };
    let cause = test.keys.marks.map().get(&mark.name).or(test.keys.gpus.node());
    finding
        .involving(cause.map(|node| &node.origin), "the cause of the mark")
        .help(format!("use a list for {}", one_of(test.gpus.names())));
}
