use rustc_hash::FxHashMap;

use super::prelude::*;
use crate::plan::{Stage, Waiver};
use crate::words::did_you_mean;

pub static RULE: Rule = Rule {
    name: "waiver_misses_platform",
    level: "warning",
    finds: "A waiver whose platform is unknown, is used by no list of its test, or has a GPU that \
            the test's marks exclude. With `--all-lists`, also QA's name of a GPU for a test that \
            only CI runs, and the reverse.",
    outcome: "The waiver silently does not apply. Prefixes are matched exactly, and CI and QA name \
              one GPU differently: `B200` does not cover `DGX_B200`.",
    example: Example::file(
        "waives.txt",
        "full:@/test_x.py::test_a SKIP (https://nvbugs/1234)",
        "b200",
        "B200",
    )
    .beside("nightly.txt", "test_x.py::test_a"),
    check: Check::Plan(check),
};

/// A GPU that QA jobs and CI stages know by different prefixes.
struct Prefixes {
    qa: &'static str,
    ci: &'static [&'static str],
}

const PREFIXES: [Prefixes; 4] = [
    Prefixes { qa: "A100", ci: &["A100X", "DGX_A100"] },
    Prefixes { qa: "H100", ci: &["DGX_H100", "H100_PCIe"] },
    Prefixes { qa: "H200", ci: &["DGX_H200"] },
    Prefixes { qa: "B200", ci: &["DGX_B200"] },
];

fn check(plan: &Plan, options: &Options, report: &mut Report) {
    let waivers = super::waivers::checked(plan);
    if waivers.is_empty() {
        return;
    }
    let ids = plan
        .tests
        .iter()
        .enumerate()
        .flat_map(|(position, test)| test.node_ids.iter().map(move |id| (&id.text, position)));
    let tests: FxHashMap<_, _> = ids.collect();
    let mut by_hand: FxHashMap<_, Vec<Stage>> = FxHashMap::default();
    for list in &plan.list_files {
        for entry in &list.entries {
            by_hand.entry(&entry.name).or_default().push(list.blocks[entry.block].stage);
        }
    }
    let has_all_lists = options.has_all_lists && !plan.may_lack_lists && !plan.has_gaps;
    for (waiver, scope) in
        waivers.into_iter().filter_map(|waiver| Some((waiver, waiver.scope.as_deref()?)))
    {
        report.test = tests.get(&waiver.name).copied();
        let test = report.test.map(|position| &plan.tests[position]).filter(|test| test.is_whole);
        let lists: Vec<_> =
            test.into_iter().flat_map(|test| test.lists()).map(|(list, _)| list).collect();
        let sm = plan.scope_sm(scope);
        let in_python = || plan.python.folder_for(waiver.span.file)?.look_up(&waiver.name).marks();
        let marks = test.map(|test| test.marks_of(&waiver.name)).or_else(in_python);
        let (message, cure) = if sm.is_none()
            && plan.lists().all(|list| list.platform() != Some(scope))
        {
            let cure =
                "check its spelling; for a QA platform that is new, give a `list` this `platform`";
            (
                format!("`{scope}` is no known platform, so this waiver may never apply"),
                did_you_mean(scope, plan.platforms()).unwrap_or(cure.into()),
            )
        } else if let Some(mark) =
            marks.as_ref().zip(sm).and_then(|(marks, sm)| marks.excluding(sm))
        {
            (
                format!("the mark {} already skips this test on {scope}", mark.name),
                "remove the waiver, or correct its platform".into(),
            )
        } else if !lists.is_empty()
            && !by_hand.contains_key(&waiver.name)
            && !lists.iter().any(|list| waiver.may_apply_to(list))
        {
            let used: std::collections::BTreeSet<_> = lists
                .iter()
                .filter_map(|list| list.platform().or(list.gpu().map(|gpu| gpu.name.as_str())))
                .collect();
            (
                format!("no list of this test runs under `{scope}`"),
                format!("its lists run on {}", all_of(used)),
            )
        } else if let Some(stages) = by_hand.get(&waiver.name)
            && has_all_lists
            && lists.is_empty()
            && let Some(miss) = of_other_pipeline(waiver, stages)
        {
            miss
        } else {
            continue;
        };
        report
            .at_span(Level::Warning, waiver.span, &message)
            .about(message)
            .about(&waiver.name)
            .help(cure);
    }
}

/// The message and the cure, if the waiver's prefix is of a pipeline that never runs its test.
fn of_other_pipeline(waiver: &Waiver, stages: &[Stage]) -> Option<(String, String)> {
    // A unit test also runs wherever a list names its folder.
    let scope = waiver.scope.as_deref().filter(|_| !waiver.name.starts_with("unittest/"))?;
    let gpu = PREFIXES.iter().find(|gpu| gpu.qa == scope || gpu.ci.contains(&scope))?;
    let is_qa = gpu.qa == scope;
    if stages.iter().any(|&stage| (stage == Stage::Qa) == is_qa) {
        return None;
    }
    let (owner, runner, meant) =
        if is_qa { ("QA", "CI", gpu.ci) } else { ("CI", "QA", std::slice::from_ref(&gpu.qa)) };
    Some((
        format!("`{scope}` is a prefix of {owner}, but only {runner} runs this test"),
        format!("write {}", one_of(meant.iter().map(|prefix| format!("`full:{prefix}/`")))),
    ))
}
