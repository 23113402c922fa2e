//! Folds what was found in many tests into one finding for each slip.

use rustc_hash::FxHashMap;

use crate::diagnostic::{Finding, Findings, Label};
use crate::plan::{Plan, Raised, Role, describe_loop};
use crate::source::Span;
use crate::words::{all_of, count};

/// With more findings than this around one shared line, that line is taken for the slip.
const MOST_AROUND_ONE_LINE: usize = 20;
const MOST_TESTS_NAMED: usize = 4;

struct Group {
    finding: Finding,
    subjects: Vec<(usize, Option<Role>)>,
}

pub fn group(plan: &Plan, raised: Vec<Raised>) -> Findings {
    let mut groups: Vec<Group> = Vec::new();
    let mut positions = FxHashMap::default();
    for Raised { finding, test, role, .. } in raised {
        let subject = test.map(|test| (test, role));
        // Where the only place is a test's name or a file's top, the message tells slips apart.
        let is_unplaced = test.is_some_and(|test| plan.tests[test].span == finding.span())
            && plan.is_hand_written;
        let identity = (
            finding.rule,
            finding.span(),
            finding.check,
            finding.level,
            is_unplaced.then(|| finding.message.clone()),
        );
        match *positions.entry(identity).or_insert(groups.len()) {
            position if position < groups.len() => groups[position].subjects.extend(subject),
            _ => groups.push(Group { finding, subjects: subject.into_iter().collect() }),
        }
    }
    let groups = if plan.is_hand_written { groups } else { fold_around_shared_lines(groups) };
    Findings(groups.into_iter().map(|group| group.into_finding(plan)).collect())
}

/// A wrong value in a profile may clash with a line of each test's own, where its rule points.
fn fold_around_shared_lines(groups: Vec<Group>) -> Vec<Group> {
    let shared_lines = |group: &Group| {
        let Finding { rule, check, level, related, .. } = &group.finding;
        let labels = related.iter().filter(|label| label.text.contains(", set by "));
        labels.map(|label| (*rule, *check, *level, label.span)).collect::<Vec<_>>()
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
        let position = *positions.entry(line).or_insert(folded.len());
        match folded.get_mut(position) {
            Some(first) => {
                first.subjects.extend(group.subjects);
                first.finding.fix.extend(group.finding.fix);
            }
            None => {
                point_at(&mut group.finding, line.3);
                folded.push(group);
            }
        }
    }
    folded
}

fn point_at(finding: &mut Finding, span: Span) {
    if let Some(label) = finding.related.iter_mut().find(|label| label.span == span) {
        let example = Label { span: finding.primary.span, text: "in the first test".into() };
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
            let roles = (!roles.is_empty()).then(|| {
                format!("the {} role{}", all_of(&roles), if roles.len() > 1 { "s" } else { "" })
            });
            let values = test
                .loop_values
                .as_ref()
                .map_or(String::new(), |values| format!(" ({})", describe_loop(values)));
            notes.extend(match roles {
                roles if plan.is_hand_written => roles.map(|roles| format!("in {roles}")),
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
        }
        self.finding.notes.extend(notes);
        self.finding.tests =
            tests.iter().map(|subjects| plan.tests[subjects[0].0].name.clone()).collect();
        self.finding
    }
}
