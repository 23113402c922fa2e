use rustc_hash::FxHashSet;

use super::prelude::*;
use super::waivers::OwnFunctions;
use crate::plan::Waiver;
use crate::plan::node_id::{function_of, is_made_from_lists};

pub static RULE: Rule = Rule {
    name: "waiver_stale",
    level: "error",
    finds: "A waiver for a test that no list names. A build looks at the waivers of the project's \
            own pytest functions; for hand-written files it takes `--all-lists`, which says that \
            every list was given. Without that, `unknown_test` finds a waiver whose test the Python lacks.",
    outcome: "The waiver matches nothing and says nothing, so a renamed test runs again and fails. \
              Upstream's list check refuses it.",
    example: Example::file(
        "waives.txt",
        "test_x.py::test_a[@] SKIP (https://nvbugs/1234)",
        "old_name",
        "new_name",
    )
    .beside("nightly.txt", "test_x.py::test_a[new_name]"),
    check: Check::Plan(check),
};

/// Each hint looks at every listed test.
const MOST_HINTS: usize = 100;

/// The IDs of the tests of the specs that their lists have, or that are in none.
fn of_specs(plan: &Plan, is_listed: bool) -> impl Iterator<Item = &str> {
    let tests = plan.tests.iter().filter(move |test| test.lists().next().is_some() == is_listed);
    tests.flat_map(|test| &test.node_ids).map(|id| id.text.as_str())
}

fn listed(plan: &Plan) -> FxHashSet<&str> {
    let by_hand = plan.list_files.iter().flat_map(|list| &list.entries);
    of_specs(plan, true).chain(by_hand.map(|entry| entry.name.as_str())).collect()
}

/// The waivers of which it is known that no list names their tests.
pub fn stale<'p>(plan: &'p Plan, options: &Options) -> Vec<&'p Waiver> {
    if plan.waivers.is_empty() || plan.has_gaps || plan.may_lack_lists {
        return Vec::new();
    }
    let (own, listed) = (OwnFunctions::of(plan), listed(plan));
    let mut stale = Vec::new();
    for file in &plan.waivers {
        // Unit tests are also matched by file and function, and perf tests build themselves from lists.
        let is_judged = |name: &str| {
            own.have(name) || options.has_all_lists && file.is_checked && !is_made_from_lists(name)
        };
        stale.extend(
            file.waivers.iter().filter(|it| is_judged(&it.name) && !listed.contains(&*it.name)),
        );
    }
    stale
}

fn check(plan: &Plan, options: &Options, report: &mut Report) {
    let stale = stale(plan, options);
    if stale.is_empty() {
        return;
    }
    let (listed, unlisted) = (listed(plan), FxHashSet::from_iter(of_specs(plan, false)));
    let built = plan.list_files.iter().flat_map(|list| &list.built);
    let built: FxHashSet<&str> = built.map(|line| line.name.as_str()).collect();
    for (earlier, waiver) in stale.into_iter().enumerate() {
        let near = || {
            let ids = (earlier < MOST_HINTS).then(|| listed.iter().chain(&unlisted).copied())?;
            // A test that was just renamed is one that no build has listed yet.
            let new = ids.clone().filter(|id| !built.contains(id));
            nearest_id(&waiver.name, new).or_else(|| nearest_id(&waiver.name, ids))
        };
        let cure = match unlisted.contains(waiver.name.as_str()) {
            true => "put the test in a list, or remove the waiver".to_owned(),
            false => near().map_or("remove the waiver".into(), |near| {
                format!("if the test was renamed, waive {near}; else remove the waiver")
            }),
        };
        report
            .at_span(Level::Error, waiver.span, "no list names the test that this line waives")
            .about(&waiver.name)
            .help(cure);
    }
}

/// The ID that shares the most with both ends of `stale`, if it is of that function or nearly the same.
fn nearest_id<'a>(stale: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let shared = |candidate: &str| {
        let same = |(a, b): &(u8, u8)| a == b;
        let start = stale.bytes().zip(candidate.bytes()).take_while(same).count();
        let end = stale.bytes().rev().zip(candidate.bytes().rev()).take_while(same).count();
        (start + end).min(stale.len()).min(candidate.len())
    };
    let is_near = |&(shared, candidate): &(usize, &str)| {
        function_of(candidate) == function_of(stale) || 10 * shared >= 9 * stale.len()
    };
    let scored = candidates.map(|candidate| (shared(candidate), candidate)).filter(is_near);
    scored
        .max_by_key(|&(shared, candidate)| {
            (shared, std::cmp::Reverse((candidate.len(), candidate)))
        })
        .map(|(_, candidate)| candidate)
}
