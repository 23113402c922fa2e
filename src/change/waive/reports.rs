//! Which failures of JUnit reports a waiver answers.

use rustc_hash::FxHashSet;

use super::obstacle;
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
        match case_of(failed, &reported, names) {
            Ok(line) if failed.unit_line().is_some() && !is_one_test(&line, names) => {
                lines.push((failed, line))
            }
            Ok(case) => choices.push(TestChoice::from(case)),
            Err(problem) => problems.push(problem),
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

/// The case that failed, or why it cannot be waived.
fn case_of<'a>(
    failed: &'a FailedCase,
    reported: &ReportedNames<'_, 'a>,
    names: &TestNames,
) -> Result<Meaning<'a>, String> {
    if failed.is_of_collection {
        return Err(format!("{failed} could not be collected, which no waiver prevents"));
    }
    let case = reported
        .find(failed)
        .ok_or_else(|| format!("{failed} is no test of this checkout's lists"))?;
    obstacle(&case.id, names)
        .map_or(Ok(case), |problem| Err(format!("{}: {problem}", failed.place)))
}

fn is_one_test(line: &Meaning, names: &TestNames) -> bool {
    let mut functions = names.functions_in(&line.id).filter_map(|(_, function)| function);
    line.id.ends_with(']') || functions.any(|it| it.name == line.id && it.cases().len() == 1)
}
