//! Which failures of JUnit reports a waiver answers.

use rustc_hash::FxHashSet;

use crate::ci::{FailedCase, Meaning, ReportedNames, TestChoice, TestNames};
use crate::words::shell_word;

/// A choice for each failed case that can be waived, and the reason for each other.
///
/// A line of unit tests fails with any one of them. It is left to those of its tests that failed
/// too or were `named`, since a waiver of the line would skip all the others.
pub fn choose<'a>(
    failures: &'a [FailedCase],
    named: &[TestChoice<'a>],
    names: &TestNames<'a>,
) -> (Vec<TestChoice<'a>>, Vec<String>) {
    let reported = ReportedNames::of(names);
    let (mut choices, mut problems, mut lines) = (Vec::new(), Vec::new(), Vec::new());
    for failed in failures {
        if failed.is_of_collection {
            problems.push(format!("{failed} could not be collected, which no waiver prevents"));
            continue;
        }
        match reported.find(failed).filter(|case| names.is_given_to_pytest(&case.id)) {
            Some(line) if failed.unit_line().is_some() && !is_one_test(&line, names) => {
                lines.push((failed, line))
            }
            Some(case) => choices.push(TestChoice::from(case)),
            None => problems.push(format!("{failed} is in no list, so a waiver would be stale")),
        }
    }
    let mut answered = FxHashSet::default();
    for choice in choices.iter().chain(named) {
        let around = choice.ids().flat_map(|id| names.unit_lines_around(id).chain([id]));
        answered.extend(around.map(|line| (line, choice.prefix.waiver_scope())));
    }
    let is_answered = |line: &Meaning| {
        [line.prefix.waiver_scope(), None].iter().any(|&it| answered.contains(&(&*line.id, it)))
    };
    problems.extend(lines.iter().filter(|(_, line)| !is_answered(line)).map(|(failed, line)| {
        let stage = line.prefix.scope().map_or(String::new(), |it| format!("{}/", it.text));
        format!(
            "{failed} runs many unit tests; add the `results-sub-unittests` report that says which \
             failed, or name {} before --from to waive them all",
            shell_word(&(stage + &line.id))
        )
    }));
    (choices, problems)
}

fn is_one_test(line: &Meaning, names: &TestNames) -> bool {
    let mut functions = names.functions_in(&line.id).filter_map(|(_, function)| function);
    line.id.ends_with(']') || functions.any(|it| it.name == line.id && it.cases().len() == 1)
}
