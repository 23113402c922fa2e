use rustc_hash::{FxHashMap, FxHashSet};

use super::prelude::*;
use crate::engine::hardware;
use crate::words::did_you_mean;

pub static RULE: Rule = Rule {
    name: "waiver_misses_platform",
    level: "warning",
    finds: "A waiver whose platform is unknown, is used by no list of its test, or has a GPU that \
            the test's marks exclude.",
    outcome: "The waiver silently does not apply. Prefixes are matched exactly, and CI and QA name \
              one GPU differently: `B200` does not cover `DGX_B200`.",
    example: Example::file(
        "waives.txt",
        "full:@/test_x.py::test_a SKIP (https://nvbugs/1234)",
        "DGX_b200",
        "DGX_B200",
    )
    .beside("nightly.txt", "test_x.py::test_a"),
    check: Check::Plan(check),
};

fn check(plan: &Plan, _: &Options, report: &mut Report) {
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
    let by_hand: FxHashSet<_> =
        plan.list_files.iter().flat_map(|list| &list.entries).map(|entry| &entry.name).collect();
    for (waiver, scope) in
        waivers.into_iter().filter_map(|waiver| Some((waiver, waiver.scope.as_deref()?)))
    {
        report.test = tests.get(&waiver.name).copied();
        let test = report.test.map(|position| &plan.tests[position]).filter(|test| test.is_whole);
        let lists: Vec<_> =
            test.into_iter().flat_map(|test| test.lists(plan)).map(|(list, _)| list).collect();
        let sm = hardware::scope_sm(scope);
        let (message, cure) = if sm.is_none()
            && plan.lists.iter().all(|list| list.platform() != Some(scope))
        {
            let cure =
                "check its spelling; for a QA platform that is new, give a `list` this `platform`";
            (
                format!("`{scope}` is no known platform, so this waiver may never apply"),
                did_you_mean(scope, hardware::platforms()).unwrap_or(cure.into()),
            )
        } else if let Some(mark) =
            test.zip(sm).and_then(|(test, sm)| test.mark_excluding(sm, plan.project.releases))
        {
            (
                format!("the mark {} already skips this test on {scope}", mark.name),
                "remove the waiver, or correct its platform".into(),
            )
        } else if !lists.is_empty()
            && !by_hand.contains(&waiver.name)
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
        } else {
            continue;
        };
        report.at_span(Level::Warning, waiver.span, message).help(cure);
    }
}
