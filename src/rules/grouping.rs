//! Folds what was found in many tests into one finding for each slip.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::notation::Notation;
use crate::diagnostic::{Finding, FindingKey, Findings, Label, LabelReach, Level};
use crate::plan::{CaseLaunch, PlacedFinding, Plan, Role, Test, describe_loop};
use crate::text::Span;
use crate::words::{all_of, count};

/// With more findings than this around one shared line, that line is taken for the slip.
const MOST_AROUND_ONE_LINE: usize = 20;
const MOST_TESTS_NAMED: usize = 4;

/// One finding, and the tests and roles in which it arose.
struct FindingGroup {
    finding: Finding,
    subjects: Vec<(usize, Option<Role>)>,
}

/// A line of a profile or a suite that a slip involves.
#[derive(Clone, PartialEq, Eq, Hash)]
struct SharedLine {
    slip: FindingKey,
    level: Level,
    span: Span,
    is_cause: bool,
}

/// Keeps one finding for each failed statement. A `workers` block runs once for each role, so it
/// may fail twice, in words that differ only by the role.
pub fn once_per_statement(mut raised: Vec<PlacedFinding>) -> Vec<PlacedFinding> {
    let mut seen = FxHashSet::default();
    raised.retain(|PlacedFinding { finding, test, role, .. }| {
        test.is_none()
            || seen.insert((*test, *role, finding.rule, finding.span(), finding.help.clone()))
    });
    raised
}

/// A hand-written slip that is sure on one machine needs no warning for those where it is in doubt.
fn without_doubts(plan: &Plan, mut raised: Vec<PlacedFinding>) -> Vec<PlacedFinding> {
    let slip = |PlacedFinding { finding, test, .. }: &PlacedFinding| {
        test.filter(|&test| !plan.tests[test].listed_gpus.is_empty())
            .map(|_| (finding.key(), finding.span()))
    };
    let sure: FxHashSet<_> =
        raised.iter().filter(|it| it.finding.is_error()).filter_map(slip).collect();
    raised.retain(|it| it.finding.is_error() || slip(it).is_none_or(|slip| !sure.contains(&slip)));
    raised
}

pub fn group(plan: &Plan, raised: Vec<PlacedFinding>) -> Findings {
    let mut groups: Vec<FindingGroup> = Vec::new();
    let (mut positions, mut turns) = (FxHashMap::default(), FxHashMap::default());
    for PlacedFinding { mut finding, test, role, .. } in without_doubts(plan, raised) {
        // A config or a spec answers for its own lines, whichever cases override others.
        let is_overridden =
            |file, call: &CaseLaunch| call.config == Some(file) || plan.owners.contains_key(&file);
        let call = test.and_then(|test| plan.tests[test].call());
        if call.is_some_and(|call| finding.labels().all(|it| is_overridden(it.span.file, call))) {
            continue;
        }
        // One statement of a loop is one slip, though its words vary with the round.
        if test.is_some_and(|test| plan.tests[test].loop_values().is_some()) {
            finding.or_kind("in_a_loop");
        }
        let subject = test.map(|test| (test, role));
        // A line that the tests of a file share is one slip too. But if one test says different
        // things about it, those are different slips, which their turn tells apart.
        let mut turn = 0;
        if test.is_some_and(|test| plan.tests[test].part().is_some()) {
            let said = finding.key();
            finding.or_kind("in_a_part");
            let all_said: &mut FxHashMap<_, _> =
                turns.entry((subject, finding.key(), finding.span())).or_default();
            let next = all_said.len();
            turn = *all_said.entry(said).or_insert(next);
        }
        let identity = (finding.key(), finding.span(), finding.level, turn);
        match *positions.entry(identity).or_insert(groups.len()) {
            position if position < groups.len() => groups[position].subjects.extend(subject),
            _ => groups.push(FindingGroup { finding, subjects: subject.into_iter().collect() }),
        }
    }
    for FindingGroup { finding, subjects } in &mut groups {
        for proposal in &mut finding.fix {
            proposal.tests = subjects.iter().map(|&(test, _)| test).sorted().dedup().collect();
        }
    }
    let groups = fold_around_shared_lines(groups);
    Findings(groups.into_iter().map(|group| group.into_finding(plan)).collect())
}

/// Makes one finding of the many that involve the same shared line. A wrong value in a profile
/// may clash with a line in each test, and rules point at the latter.
fn fold_around_shared_lines(groups: Vec<FindingGroup>) -> Vec<FindingGroup> {
    let shared_lines = |FindingGroup { finding, .. }: &FindingGroup| {
        let line = |label: &Label| {
            let is_cause = label.reach == LabelReach::Cause;
            SharedLine { slip: finding.key(), level: finding.level, span: label.span, is_cause }
        };
        finding.related.iter().filter(|it| it.reach != LabelReach::Own).map(line).collect_vec()
    };
    let mut crowd = FxHashMap::<_, usize>::default();
    groups.iter().flat_map(shared_lines).for_each(|line| *crowd.entry(line).or_default() += 1);
    let mut folded: Vec<FindingGroup> = Vec::new();
    let mut positions = FxHashMap::default();
    for mut group in groups {
        let busiest = shared_lines(&group).into_iter().rev().max_by_key(|line| crowd[line]);
        let is_the_slip =
            |line: &SharedLine| crowd[line] > if line.is_cause { 1 } else { MOST_AROUND_ONE_LINE };
        let Some(line) = busiest.filter(is_the_slip) else {
            folded.push(group);
            continue;
        };
        let position = *positions.entry(line.clone()).or_insert(folded.len());
        match folded.get_mut(position) {
            Some(first) => {
                first.finding.related.extend(line.is_cause.then(|| example(&group.finding, &line)));
                first.subjects.extend(group.subjects);
                first.finding.fix.extend(group.finding.fix);
            }
            None => {
                point_at(&mut group.finding, &line);
                folded.push(group);
            }
        }
    }
    folded
}

/// What a finding's own place becomes, once the shared line is taken for the slip.
fn example(finding: &Finding, line: &SharedLine) -> Label {
    match line.is_cause {
        true => Label { reach: LabelReach::Folded, ..Label::new(finding.span(), "found here") },
        false => Label::new(finding.span(), "in the first test"),
    }
}

fn point_at(finding: &mut Finding, line: &SharedLine) {
    let example = example(finding, line);
    if let Some(label) = finding.related.iter_mut().find(|label| label.span == line.span) {
        finding.primary = std::mem::replace(label, example);
    }
}

impl FindingGroup {
    fn into_finding(self, plan: &Plan) -> Finding {
        let Self { mut finding, mut subjects } = self;
        let places = Some(finding.places().len()).filter(|&places| places > 1);
        finding.notes.extend(places.map(|places| format!("found at {places} places")));
        subjects.sort_unstable();
        subjects.dedup();
        let by_test = subjects.chunk_by(|a, b| a.0 == b.0);
        let tests: Vec<_> = by_test.map(|roles| (&plan.tests[roles[0].0], roles)).collect();
        for (test, roles) in tests.iter().take(MOST_TESTS_NAMED) {
            let roles: Vec<_> = roles.iter().filter_map(|(_, role)| role.map(Role::name)).collect();
            let is_pointed_at = tests.len() == 1 && test.span == finding.span();
            finding.notes.extend(whereabouts(test, &roles, is_pointed_at));
        }
        let in_all = || count(tests.len(), "test");
        if tests.len() > MOST_TESTS_NAMED {
            let more = tests.len() - MOST_TESTS_NAMED;
            finding.note(format!("and {more} more: {} in all", in_all()));
        } else if tests.len() > 1 && tests[0].0.part().is_some() {
            finding.note(format!("{} in all", in_all()));
        }
        finding.tests = tests.iter().map(|(test, _)| test.name.clone()).collect();
        finding
    }
}

/// The note that names a test and its roles, as far as the finding's place does not.
fn whereabouts(test: &Test, roles: &[&str], is_pointed_at: bool) -> Option<String> {
    // The role of options that stand alone tells nothing apart.
    let is_alone = test.format.is_one_engine()
        || test.launch.has_command_line
        || test.call().is_some() && test.launch.workers.len() == 1;
    let roles = (!roles.is_empty() && !is_alone)
        .then(|| format!("the {} role{}", all_of(roles), if roles.len() > 1 { "s" } else { "" }));
    let name = match (Notation::of(test), test.loop_values()) {
        (Notation::Yaml | Notation::Python, _) => test.part().map(|part| part.to_string()),
        (Notation::Spec, Some(values)) => {
            Some(format!("{} ({})", test.name, describe_loop(values)))
        }
        (Notation::Spec, None) if is_pointed_at && roles.is_none() => None,
        (Notation::Spec, None) => Some(test.name.to_string()),
    };
    match (roles, name) {
        (Some(roles), Some(name)) => Some(format!("in {roles} of {name}")),
        (None, Some(name)) if test.part().is_none() => Some(format!("in test {name}")),
        (roles, name) => Some(format!("in {}", roles.or(name)?)),
    }
}
