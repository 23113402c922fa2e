//! Runs the rules over a plan, and weighs what they find by `allow`s and levels.

use std::collections::BTreeMap;
use std::iter::once;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::options::Options;
use super::registry::{RULES, unfit_to_silence};
use super::report::Report;
use super::rule::Check;
use super::subject::Subject;
use super::{grouping, safe_fixes, unused_allow};
use crate::ci::Listings;
use crate::diagnostic::{Findings, LabelReach, Level, code};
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

/// Returns every finding about the plan once, including those that were raised while it was made.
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

    let is_fatal = |raised: &PlacedFinding| {
        unfit_to_silence(raised.finding.rule).is_some() && judge.project_of(raised).is_some()
    };
    let has_fatal = sifted.kept.iter().any(is_fatal);
    let unused = judge.check_allows(&sifted.used_allows, has_fatal, &mut findings);
    judge.sift(unused, &mut sifted);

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
    let listings = Listings::of(plan);
    let raised = RULES.par_iter().with_max_len(1).flat_map_iter(|rule| {
        let mut report = Report { rule: rule.name, ..Report::default() };
        match rule.check {
            Check::Plan(check) => check(plan, options, &mut report),
            Check::Runs(check) => check(&listings, options, &mut report),
            _ => {}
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
    /// The `# tcc: allow` comments. Of several with the same reach, one stands for all.
    comments: BTreeMap<AllowReach<'a>, &'a FileAllow>,
}

/// What a `# tcc: allow` comment silences.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct AllowReach<'a> {
    file: FileId,
    rule: &'a str,
    /// The offset of its line; `None` for the whole file.
    line: Option<usize>,
}

impl<'a> AllowReach<'a> {
    fn of(FileAllow { allow, line, .. }: &'a FileAllow) -> Self {
        Self { file: allow.span.file, rule: &allow.rule, line: line.map(|line| line.start()) }
    }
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
            let message = format!("{} is no level", node.value.brief());
            findings
                .error(code::INVALID_SPEC, node.span(), message)
                .help("use \"error\", \"warning\" or \"off\"");
        }
    }
}

impl<'a> Judge<'a> {
    fn new(plan: &'a Plan, options: &'a Options) -> Self {
        let comments = plan.file_allows.iter().map(|it| (AllowReach::of(it), it)).collect();
        Self { plan, allowed: &options.allowed, comments }
    }

    /// The project that answers for a finding: that of its file, or else that of its test.
    fn project_of(&self, raised: &PlacedFinding) -> Option<&'a Project> {
        let of_test = || self.plan.tests[raised.test?].project();
        self.plan.owner_of(raised.finding.span().file).or_else(of_test)
    }

    /// The project whose `rules` hold for a finding.
    fn settings_for(&self, raised: &PlacedFinding) -> Option<&'a Project> {
        let of_file = || self.plan.settings.get(&raised.finding.span().file).map(|it| &**it);
        self.project_of(raised).or_else(of_file)
    }

    /// The level at which to report a finding; `None` if it is off. Its finer name decides first.
    fn level(&self, raised: &PlacedFinding) -> Option<Level> {
        let finding = &raised.finding;
        let levels = self.settings_for(raised).map(|project| project.keys.rules.map());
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
        let file = self.plan.tests[raised.test?].launch.peer.as_ref()?.worker.span.file;
        raised.finding.related.iter().any(|label| label.span.file == file).then_some(file)
    }

    /// The spans of the `allow`s that cover a finding.
    fn allows_of(&self, raised: &PlacedFinding) -> Vec<Span> {
        let PlacedFinding { finding, test, role, broader_rule, .. } = raised;
        let names = || finding.names().chain(*broader_rule);
        let mut spans = Vec::new();
        if let Some(test) = test.map(|position| &self.plan.tests[position]) {
            // The name of an options file may give its one worker another role than the spec does.
            let is_alone = test.format.is_one_engine();
            let applies = |allow: &&Allow| {
                names().any(|name| allow.rule == name)
                    && (allow.role.zip(*role)).is_none_or(|(its, found)| its == found || is_alone)
                    && allow.at.as_ref().is_none_or(|path| test.is_about(finding, path))
            };
            spans.extend(test.allows.iter().filter(applies).map(|allow| allow.span));
        }
        let cause = finding.related.iter().find(|label| label.reach == LabelReach::Cause);
        let others = self.file_of_peer(raised).into_iter().chain(cause.map(|it| it.span.file));
        for file in once(finding.span().file).chain(others) {
            for rule in names() {
                let at = |line| AllowReach { file, rule, line };
                // The last comment that starts before a label is the only one that can be on its line.
                let labels = finding.labels().filter(|label| label.span.file == file);
                let ends = labels.map(|label| Some(label.span.start())).chain([None]);
                let nearest =
                    ends.filter_map(|end| self.comments.range(at(None)..=at(end)).next_back());
                spans.extend(
                    nearest.filter(|(_, it)| it.covers(finding)).map(|(_, it)| it.allow.span),
                );
            }
        }
        spans
    }

    /// Keeps the findings that nothing silences, at their levels, and notes the `allow`s in use.
    fn sift(&self, found: Vec<PlacedFinding>, sifted: &mut Sifted) {
        for mut raised in found {
            let allows = self.allows_of(&raised);
            let is_fatal = unfit_to_silence(raised.finding.rule).is_some();
            if raised.is_unsilenceable || !allows.is_empty() && is_fatal {
                sifted.kept.push(raised);
            } else if !allows.is_empty() {
                sifted.used_allows.extend(allows);
            } else if let Some(level) = self.level(&raised) {
                let finding = &mut raised.finding;
                finding.level = level;
                finding.takes_an_allow = !is_fatal && finding.rule != unused_allow::RULE.name;
                sifted.kept.push(raised);
            }
        }
    }

    /// Adds an error for each `allow` of an unfit rule, and returns a finding for each unused one.
    /// With `has_fatal` some tests went unchecked, so their `allow`s may yet be needed.
    fn check_allows(
        &self,
        used: &FxHashSet<Span>,
        has_fatal: bool,
        findings: &mut Findings,
    ) -> Vec<PlacedFinding> {
        let mut report = Report { rule: unused_allow::RULE.name, ..Report::default() };
        let mut seen = FxHashSet::default();
        let mut check = |test, allow: &Allow, is_needed: bool| {
            if !seen.insert(allow.span) {
                return;
            }
            if let Some((message, help)) = unfit_to_silence(&allow.rule) {
                findings.error(code::UNKNOWN_NAME, allow.span, message).help(help);
            } else if !is_needed {
                report.test = test;
                unused_allow::report(allow, &mut report);
            }
        };
        for (position, test) in self.plan.tests.iter().enumerate() {
            for allow in &test.allows {
                check(Some(position), allow, has_fatal || used.contains(&allow.span));
            }
        }
        for comment in self.plan.file_allows.iter().filter(|it| it.is_checked) {
            let is_needed = used.contains(&self.comments[&AllowReach::of(comment)].allow.span);
            check(None, &comment.allow, is_needed);
        }
        report.raised
    }
}
