//! Runs the rules over a plan, and weighs what they find by `allow`s and levels.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::report::Report;
use super::subject::Subject;
use super::{Check, EngineSchema, RULES, fixes, grouping, unfit_to_silence, unused_allow};
use crate::diagnostic::{Findings, Level, code};
use crate::engine::hardware::Gpu;
use crate::plan::{Allow, Plan, Raised};
use crate::source::{FileId, Span};

const TESTS_PER_TASK: usize = 64;

#[derive(Default)]
pub struct Options {
    /// A GPU that every test must run on.
    pub gpu: Option<&'static Gpu>,
    /// Whether the lists at hand are all that exist, so that a waiver can be stale.
    pub has_all_lists: bool,
    /// Rules that are off for this run.
    pub allowed: Vec<String>,
    pub engine_schema: Option<EngineSchema>,
}

/// A plan in which no error was found. Emitters take nothing else.
#[derive(Clone, Copy)]
pub struct Checked<'a>(&'a Plan);

impl<'a> Checked<'a> {
    pub fn new(plan: &'a Plan, findings: &Findings) -> Option<Self> {
        (findings.errors() == 0).then_some(Self(plan))
    }

    pub fn plan(self) -> &'a Plan {
        self.0
    }
}

/// Every finding about the plan, each once, those raised while making it included.
pub fn check(plan: &mut Plan, options: &Options) -> Findings {
    let earlier = std::mem::take(&mut plan.raised);
    let plan = &*plan;
    let mut findings = Findings::default();
    let judge = Judge::new(plan, options, &mut findings);

    let batches = plan.tests.par_chunks(TESTS_PER_TASK).enumerate().with_max_len(1);
    let of_tests = batches.map(|(batch, tests)| {
        let (mut sifted, mut sound) = Default::default();
        for (position, test) in (batch * TESTS_PER_TASK..).zip(tests) {
            let subject = Subject::new(plan, options, test, &mut sound);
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
    let has_fatal =
        sifted.kept.iter().any(|raised| unfit_to_silence(raised.finding.rule).is_some());
    let mut seen = FxHashSet::default();
    let of_tests =
        plan.tests.iter().enumerate().flat_map(|(position, test)| {
            test.allows.iter().map(move |allow| (Some(position), allow))
        });
    for (test, allow) in of_tests
        .chain(plan.file_allows.iter().map(|allow| (None, allow)))
        .filter(|(_, allow)| seen.insert(allow.span))
    {
        report.test = test;
        if let Some((message, help)) = unfit_to_silence(&allow.rule) {
            findings.error(code::UNKNOWN_NAME, allow.span, message).help(help);
        } else if !sifted.used_allows.contains(&allow.span) && (plan.is_hand_written || !has_fatal)
        {
            unused_allow::report(allow, &mut report);
        }
    }
    judge.sift(report.raised, &mut sifted);

    fixes::keep_only_safe(plan, &mut sifted.kept, has_fatal || plan.has_gaps);
    findings.append(grouping::group(plan, sifted.kept));
    findings
}

fn check_test(subject: &Subject, position: usize) -> Vec<Raised> {
    let test = subject.test;
    let mut report = Report { test: Some(position), ..Report::default() };
    for rule in RULES {
        (report.rule, report.role, report.fallback) = (rule.name, None, test.span);
        match rule.check {
            Check::Keys(check) => check(subject, &mut report),
            Check::Test(check) if test.is_whole => check(subject, &mut report),
            Check::Worker(check) if test.is_whole => {
                for unit in &subject.units {
                    (report.role, report.fallback) = (Some(unit.role), unit.worker.span);
                    check(subject, unit, &mut report);
                }
            }
            _ => {}
        }
    }
    report.raised
}

fn check_plan(plan: &Plan, options: &Options) -> Vec<Raised> {
    let mut report = Report::default();
    for rule in RULES {
        if let Check::Plan(check) = rule.check {
            (report.rule, report.test) = (rule.name, None);
            check(plan, options, &mut report);
        }
    }
    report.raised
}

#[derive(Default)]
struct Sifted {
    kept: Vec<Raised>,
    used_allows: FxHashSet<Span>,
}

struct Judge<'a> {
    plan: &'a Plan,
    /// The rules that have another level than their own; `None` is off.
    levels: FxHashMap<&'a str, Option<Level>>,
    file_allows: FxHashMap<FileId, Vec<&'a Allow>>,
}

impl<'a> Judge<'a> {
    fn new(plan: &'a Plan, options: &'a Options, findings: &mut Findings) -> Self {
        let mut judge =
            Self { plan, levels: FxHashMap::default(), file_allows: FxHashMap::default() };
        for (rule, node) in plan.project.keys.section("rules").iter() {
            let level = match (unfit_to_silence(rule.as_str()), node.value.as_str()) {
                (Some((message, help)), _) => Err((node.origin.key, message, help)),
                (None, Some("error")) => Ok(Some(Level::Error)),
                (None, Some("warning")) => Ok(Some(Level::Warning)),
                (None, Some("off")) => Ok(None),
                _ if node.value.is_unknown() => continue,
                _ => Err((
                    node.span(),
                    format!("{} is no level", node.value.brief()),
                    "use \"error\", \"warning\" or \"off\"".into(),
                )),
            };
            match level {
                Ok(level) => judge.levels.extend([(rule.as_str(), level)]),
                Err((span, message, help)) => {
                    findings.error(code::INVALID_SPEC, span, message).help(help);
                }
            }
        }
        judge.levels.extend(options.allowed.iter().map(|rule| (rule.as_str(), None)));
        for allow in &plan.file_allows {
            judge.file_allows.entry(allow.span.file).or_default().push(allow);
        }
        judge
    }

    fn sift(&self, found: Vec<Raised>, sifted: &mut Sifted) {
        for mut raised in found {
            let rule = raised.finding.rule;
            let of_test = raised.test.into_iter().flat_map(|test| &self.plan.tests[test].allows);
            let of_file =
                self.file_allows.get(&raised.finding.span().file).into_iter().flatten().copied();
            let applies = |allow: &&Allow| {
                allow.rule == rule
                    && (allow.role.is_none() || raised.role.is_none() || allow.role == raised.role)
            };
            let mut allows = of_test.chain(of_file).filter(applies).peekable();
            let level = self.levels.get(rule).copied().unwrap_or(Some(raised.finding.level));
            if raised.is_firm || allows.peek().is_some() && unfit_to_silence(rule).is_some() {
                sifted.kept.push(raised);
            } else if allows.peek().is_some() {
                sifted.used_allows.extend(allows.map(|allow| allow.span));
            } else if let Some(level) = level {
                raised.finding.level = level;
                sifted.kept.push(raised);
            }
        }
    }
}
