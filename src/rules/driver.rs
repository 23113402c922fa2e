//! Runs the rules over a plan, and weighs what they find by `allow`s and levels.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::options::Options;
use super::registry::{RULES, unfit_to_silence};
use super::report::Report;
use super::rule::Check;
use super::subject::Subject;
use super::{grouping, safe_fixes, unused_allow};
use crate::diagnostic::{Findings, Level, code};
use crate::plan::{Allow, FileAllow, PlacedFinding, Plan, Project};
use crate::text::{FileId, Span};
use crate::value::Node;

const TESTS_PER_TASK: usize = 64;

/// The plan of one project, in which no error was found. Emitters take nothing else.
#[derive(Clone, Copy)]
pub struct Checked<'a>(&'a Plan);

impl<'a> Checked<'a> {
    pub fn new(plan: &'a Plan, findings: &Findings) -> Option<Self> {
        (findings.errors() == 0 && plan.projects.len() == 1).then_some(Self(plan))
    }

    pub fn plan(self) -> &'a Plan {
        self.0
    }

    pub fn project(self) -> &'a Project {
        &self.0.projects[0]
    }
}

/// Every finding about the plan, each once, those raised while making it included.
pub fn check(plan: &mut Plan, options: &Options) -> Findings {
    let earlier = grouping::once_per_statement(std::mem::take(&mut plan.raised));
    let plan = &*plan;
    let mut findings = Findings::default();
    let judge = Judge::new(plan, options);
    plan.projects.iter().for_each(|project| check_levels(project, &mut findings));

    let batches = plan.tests.par_chunks(TESTS_PER_TASK).enumerate().with_max_len(1);
    let of_tests = batches.map(|(batch, tests)| {
        let (mut sifted, mut sound) = Default::default();
        for (position, test) in (batch * TESTS_PER_TASK..).zip(tests) {
            let subject = Subject::new(options, test, &mut sound);
            judge.sift(check_test(&subject, position), &mut sifted);
        }
        sifted
    });
    let (of_tests, of_plan): (Vec<Sifted>, _) =
        rayon::join(|| of_tests.collect(), || check_plan(plan, options));
    let mut sifted = Sifted::default();
    judge.sift(earlier, &mut sifted);
    for part in of_tests {
        sifted.kept.extend(part.kept);
        sifted.used_allows.extend(part.used_allows);
    }
    judge.sift(of_plan, &mut sifted);

    let mut report = Report { rule: unused_allow::RULE.name, ..Report::default() };
    let has_fatal = sifted.kept.iter().any(|raised| {
        unfit_to_silence(raised.finding.rule).is_some() && judge.project_of(raised).is_some()
    });
    let mut seen = FxHashSet::default();
    let of_tests =
        plan.tests.iter().enumerate().flat_map(|(position, test)| {
            test.allows.iter().map(move |allow| (Some(position), allow))
        });
    for (test, allow) in of_tests
        .chain(plan.file_allows.iter().filter(|it| it.is_checked).map(|it| (None, &it.allow)))
        .filter(|(_, allow)| seen.insert(allow.span))
    {
        report.test = test;
        if let Some((message, help)) = unfit_to_silence(&allow.rule) {
            findings.error(code::UNKNOWN_NAME, allow.span, message).help(help);
        } else if !sifted.used_allows.contains(&allow.span) && (test.is_none() || !has_fatal) {
            unused_allow::report(allow, &mut report);
        }
    }
    judge.sift(report.raised, &mut sifted);

    safe_fixes::keep_only_safe(plan, &mut sifted.kept, has_fatal || plan.has_gaps);
    findings.append(grouping::group(plan, sifted.kept));
    findings
}

fn check_test(subject: &Subject, position: usize) -> Vec<PlacedFinding> {
    let test = subject.test;
    let mut report = Report { test: Some(position), ..Report::default() };
    for rule in RULES {
        (report.rule, report.role, report.fallback) = (rule.name, None, test.span);
        match rule.check {
            Check::Keys(check) => check(subject, &mut report),
            Check::Test(check) if test.is_whole => check(subject, &mut report),
            Check::Worker(check) if test.is_whole => {
                for running in &subject.roles {
                    (report.role, report.fallback) = (Some(running.role), running.worker.span);
                    check(subject, running, &mut report);
                }
            }
            _ => {}
        }
    }
    report.raised
}

fn check_plan(plan: &Plan, options: &Options) -> Vec<PlacedFinding> {
    let raised = RULES.par_iter().with_max_len(1).flat_map_iter(|rule| {
        let mut report = Report { rule: rule.name, ..Report::default() };
        if let Check::Plan(check) = rule.check {
            check(plan, options, &mut report);
        }
        report.raised
    });
    raised.collect()
}

#[derive(Default)]
struct Sifted {
    kept: Vec<PlacedFinding>,
    used_allows: FxHashSet<Span>,
}

struct Judge<'a> {
    plan: &'a Plan,
    /// The rules that are off for this run.
    allowed: &'a [String],
    file_allows: FxHashMap<FileId, Vec<&'a FileAllow>>,
}

/// The level that a project's `rules` give: `None` if the value is no level, `Some(None)` for off.
fn level_in(node: &Node) -> Option<Option<Level>> {
    match node.value.as_str()? {
        "off" => Some(None),
        name => name.parse().ok().map(Some),
    }
}

fn check_levels(project: &Project, findings: &mut Findings) {
    for (rule, node) in project.keys.rules.map().iter() {
        if let Some((message, help)) = unfit_to_silence(rule.as_str()) {
            findings.error(code::INVALID_SPEC, node.origin.key, message).help(help);
        } else if level_in(node).is_none() && !node.value.is_unknown() {
            findings
                .error(
                    code::INVALID_SPEC,
                    node.span(),
                    format!("{} is no level", node.value.brief()),
                )
                .help("use \"error\", \"warning\" or \"off\"");
        }
    }
}

impl<'a> Judge<'a> {
    fn new(plan: &'a Plan, options: &'a Options) -> Self {
        let mut file_allows: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for allow in &plan.file_allows {
            file_allows.entry(allow.allow.span.file).or_default().push(allow);
        }
        Self { plan, allowed: &options.allowed, file_allows }
    }

    /// The project that answers for a finding: that of its file, or else that of its test.
    fn project_of(&self, raised: &PlacedFinding) -> Option<&'a Project> {
        let of_test = || self.plan.tests[raised.test?].project();
        self.plan.owner_of(raised.finding.span().file).or_else(of_test)
    }

    /// The level at which to report a finding; `None` if it is off. Its finer name decides first.
    fn level(&self, raised: &PlacedFinding) -> Option<Level> {
        let finding = &raised.finding;
        let levels = self.project_of(raised).map(|project| project.keys.rules.map());
        let setting = |name: &str| match self.allowed.iter().any(|allowed| allowed == name) {
            true => Some(None),
            false => {
                levels?.get(name).filter(|_| unfit_to_silence(name).is_none()).and_then(level_in)
            }
        };
        finding.names().find_map(setting).unwrap_or(Some(finding.level))
    }

    /// The other file of a pair, if the finding is about both. An `allow` in either then covers it.
    fn file_of_peer(&self, raised: &PlacedFinding) -> Option<FileId> {
        let file = self.plan.tests[raised.test?].peer.as_ref()?.worker.span.file;
        raised.finding.related.iter().any(|label| label.span.file == file).then_some(file)
    }

    fn sift(&self, found: Vec<PlacedFinding>, sifted: &mut Sifted) {
        for mut raised in found {
            let rule = raised.finding.rule;
            let of_test = raised.test.into_iter().flat_map(|test| &self.plan.tests[test].allows);
            let files = [Some(raised.finding.span().file), self.file_of_peer(&raised)];
            let of_file =
                files.iter().flatten().filter_map(|it| self.file_allows.get(it)).flatten();
            let of_file = of_file.filter(|it| it.covers(&raised.finding)).map(|it| &it.allow);
            let is_about = |at: &Vec<_>| {
                raised.test.is_some_and(|it| self.plan.tests[it].is_about(&raised.finding, at))
            };
            let applies = |allow: &&Allow| {
                raised.finding.names().any(|name| allow.rule == name)
                    && (allow.role.is_none() || raised.role.is_none() || allow.role == raised.role)
                    && allow.at.as_ref().is_none_or(is_about)
            };
            let allows: Vec<_> = of_test.chain(of_file).filter(applies).map(|it| it.span).collect();
            let level = self.level(&raised);
            if raised.is_unsilenceable || !allows.is_empty() && unfit_to_silence(rule).is_some() {
                sifted.kept.push(raised);
            } else if !allows.is_empty() {
                sifted.used_allows.extend(allows);
            } else if let Some(level) = level {
                raised.finding.level = level;
                sifted.kept.push(raised);
            }
        }
    }
}
