//! Folds what was found in many tests into one finding for each slip.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Finding, FindingKey, Findings, Label, Level};
use crate::plan::{PlacedFinding, Plan, Role, describe_loop};
use crate::text::Span;
use crate::words::{all_of, count};

/// With more findings than this around one shared line, that line is taken for the slip.
const MOST_AROUND_ONE_LINE: usize = 20;
const MOST_TESTS_NAMED: usize = 4;

struct Group {
    finding: Finding,
    subjects: Vec<(usize, Option<Role>)>,
}

/// A line of a profile or a suite that a slip involves.
#[derive(Clone, PartialEq, Eq, Hash)]
struct SharedLine {
    slip: FindingKey,
    level: Level,
    span: Span,
}

/// A `workers` block runs once for each role, and so may fail twice in words that name the role.
pub fn once_per_statement(mut raised: Vec<PlacedFinding>) -> Vec<PlacedFinding> {
    let mut seen = FxHashSet::default();
    raised.retain(|PlacedFinding { finding, test, role, .. }| {
        test.is_none()
            || seen.insert((*test, *role, finding.rule, finding.span(), finding.help.clone()))
    });
    raised
}

pub fn group(plan: &Plan, raised: Vec<PlacedFinding>) -> Findings {
    let mut groups: Vec<Group> = Vec::new();
    let (mut positions, mut turns) = (FxHashMap::default(), FxHashMap::default());
    for PlacedFinding { mut finding, test, role, .. } in raised {
        // One statement of a loop is one slip, though its words vary with the round.
        if test.is_some_and(|test| plan.tests[test].loop_values.is_some()) {
            finding.or_kind("in_a_loop");
        }
        let subject = test.map(|test| (test, role));
        // So is a line that the tests of a file share. What one test says of it twice is two slips.
        let mut turn = 0;
        if test.is_some_and(|test| plan.tests[test].part().is_some()) {
            let said = finding.key();
            finding.or_kind("in_a_part");
            let all_said: &mut Vec<_> =
                turns.entry((subject, finding.key(), finding.span())).or_default();
            turn = all_said.iter().position(|it| *it == said).unwrap_or(all_said.len());
            all_said.extend((turn == all_said.len()).then_some(said));
        }
        let identity = (finding.key(), finding.span(), finding.level, turn);
        match *positions.entry(identity).or_insert(groups.len()) {
            position if position < groups.len() => groups[position].subjects.extend(subject),
            _ => groups.push(Group { finding, subjects: subject.into_iter().collect() }),
        }
    }
    for Group { finding, subjects } in &mut groups {
        for proposal in &mut finding.fix {
            proposal.tests = subjects.iter().map(|&(test, _)| test).collect();
            proposal.tests.sort_unstable();
            proposal.tests.dedup();
        }
    }
    let groups = fold_around_shared_lines(groups);
    Findings(groups.into_iter().map(|group| group.into_finding(plan)).collect())
}

/// A wrong value in a profile may clash with a line of each test's own, where its rule points.
fn fold_around_shared_lines(groups: Vec<Group>) -> Vec<Group> {
    let shared_lines = |Group { finding, .. }: &Group| {
        let spans = finding.related.iter().filter(|label| label.is_shared).map(|label| label.span);
        spans
            .map(|span| SharedLine { slip: finding.key(), level: finding.level, span })
            .collect::<Vec<_>>()
    };
    let mut crowd = FxHashMap::<_, usize>::default();
    groups.iter().flat_map(shared_lines).for_each(|line| *crowd.entry(line).or_default() += 1);
    let mut folded: Vec<Group> = Vec::new();
    let mut positions = FxHashMap::default();
    for mut group in groups {
        let busiest = shared_lines(&group).into_iter().rev().max_by_key(|line| crowd[line]);
        let Some(line) = busiest.filter(|line| crowd[line] > MOST_AROUND_ONE_LINE) else {
            folded.push(group);
            continue;
        };
        let position = *positions.entry(line.clone()).or_insert(folded.len());
        match folded.get_mut(position) {
            Some(first) => {
                first.subjects.extend(group.subjects);
                first.finding.fix.extend(group.finding.fix);
            }
            None => {
                point_at(&mut group.finding, line.span);
                folded.push(group);
            }
        }
    }
    folded
}

fn point_at(finding: &mut Finding, span: Span) {
    if let Some(label) = finding.related.iter_mut().find(|label| label.span == span) {
        let example = Label::new(finding.primary.span, "in the first test");
        finding.primary = std::mem::replace(label, example);
    }
}

impl Group {
    fn into_finding(mut self, plan: &Plan) -> Finding {
        self.subjects.sort_unstable();
        self.subjects.dedup();
        let tests: Vec<_> = self.subjects.chunk_by(|a, b| a.0 == b.0).collect();
        let mut notes = Vec::new();
        for subjects in tests.iter().take(MOST_TESTS_NAMED) {
            let test = &plan.tests[subjects[0].0];
            let roles: Vec<_> =
                subjects.iter().filter_map(|(_, role)| role.map(Role::name)).collect();
            // The role of options that stand alone is a guess, and tells nothing apart.
            let roles = (!roles.is_empty() && !test.has_command_line).then(|| {
                format!("the {} role{}", all_of(&roles), if roles.len() > 1 { "s" } else { "" })
            });
            let values = test
                .loop_values
                .as_ref()
                .map_or(String::new(), |values| format!(" ({})", describe_loop(values)));
            notes.extend(match roles {
                roles if test.is_hand_written() => match (roles, test.part()) {
                    (Some(roles), Some(part)) => Some(format!("in {roles} of {part}")),
                    (None, Some(part)) => Some(format!("in {part}")),
                    (roles, None) => roles.map(|roles| format!("in {roles}")),
                },
                Some(roles) => Some(format!("in {roles} of {}{values}", test.name)),
                // A finding at the name of its one test has already said which that is.
                None if tests.len() == 1
                    && values.is_empty()
                    && test.span == self.finding.span() =>
                {
                    None
                }
                None => Some(format!("in test {}{values}", test.name)),
            });
        }
        if tests.len() > MOST_TESTS_NAMED {
            notes.push(format!(
                "and {} more: {} in all",
                tests.len() - MOST_TESTS_NAMED,
                count(tests.len(), "test")
            ));
        } else if tests.len() > 1 && plan.tests[tests[0][0].0].part().is_some() {
            notes.push(format!("{} in all", count(tests.len(), "test")));
        }
        self.finding.notes.extend(notes);
        self.finding.tests =
            tests.iter().map(|subjects| plan.tests[subjects[0].0].name.clone()).collect();
        self.finding
    }
}
