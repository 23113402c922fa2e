//! What becomes of a case on a machine, and why.

use std::ptr;

use super::case::Case;
use super::listing::Listing;
use super::machine::{Machine, Truth};
use super::scope::Scope;
use crate::plan::python::{SkipCall, SkipSource};
use crate::plan::{Malformed, Mark, Marker, MarkerKind, Waiver};
use crate::text::Span;

/// A listed case on one machine.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub(super) case: &'a Case<'a>,
    pub listing: &'a Listing<'a>,
    pub machine: Machine<'a>,
}

pub enum Verdict<'a> {
    Runs {
        /// What would stop it, and may hold or not. Without any, it surely runs.
        unless: Vec<Reason<'a>>,
        /// Each `XFAIL` that may apply. The test still runs, but its failure fails no stage.
        may_fail: Vec<Reason<'a>>,
    },
    Stopped(Vec<Reason<'a>>),
}

#[derive(Clone, Copy)]
pub enum Reason<'a> {
    /// The Python has no such test.
    NoTest,
    /// The line's own `full:` scope is for other machines than its block's.
    OtherScope(&'a str),
    Waiver(&'a Waiver),
    /// The `SKIP` or `XFAIL` on the line.
    Line(&'a Marker),
    Mark(&'a Mark),
    /// The case may have marks that tcc cannot see.
    UnseenMarks,
    /// A `pytest.skip` in the test, a helper or a fixture; or code there that may have one.
    Body(&'a SkipCall),
    /// The body asks about the machine, and was not followed for this one.
    UnseenBody,
    /// No stage of the Jenkins table selects the block.
    NoStage,
    /// Text in a list or in the waivers that tcc could not read.
    Unread(Span),
}

impl<'a> Run<'a> {
    pub fn verdict(self) -> Verdict<'a> {
        let (mut stops, mut unless, mut may_fail) = (Vec::new(), Vec::new(), Vec::new());
        let mut weigh = |reason: Reason<'a>, truth| match truth {
            Truth::No => {}
            _ if reason.is_expected_failure() => may_fail.push(reason),
            Truth::Perhaps => unless.push(reason),
            Truth::Yes => stops.push(reason),
        };
        weigh(Reason::NoTest, Some(self.case.is_missing()).into());
        self.weigh_waivers(&mut weigh);
        self.weigh_line(&mut weigh);
        weigh(Reason::NoStage, Some(self.machine.lacks_a_stage()).into());
        self.skips().into_iter().for_each(|(reason, truth)| weigh(reason, truth));
        if stops.is_empty() { Verdict::Runs { unless, may_fail } } else { Verdict::Stopped(stops) }
    }

    fn is_in(self, scope: Option<&str>) -> Truth {
        let parse = |text| Scope::parse(text, self.case.plan.gpus());
        scope.map_or(Truth::Yes, |text| self.machine.is_in(parse(text)))
    }

    /// Of the waivers that apply, pytest takes the last. So a later `XFAIL` undoes a `SKIP`.
    fn weigh_waivers(self, weigh: &mut impl FnMut(Reason<'a>, Truth)) {
        let Case { plan, waivers, malformed_waiver, .. } = self.case;
        let applying = |waiver: &Waiver| match self.is_in(waiver.scope.as_deref()) {
            Truth::Yes if plan.unread_waivers.contains(&waiver.span.file) => Truth::Perhaps,
            truth => truth,
        };
        let last_to_let_it_run = |truth| {
            waivers.iter().rposition(|it| it.kind != MarkerKind::Skip && applying(it) == truth)
        };
        let first_to_count = last_to_let_it_run(Truth::Yes).unwrap_or(0);
        let first_sure_to_count = last_to_let_it_run(Truth::Perhaps).unwrap_or(0);
        for (position, waiver) in waivers.iter().enumerate().skip(first_to_count) {
            let is_last = if position < first_sure_to_count { Truth::Perhaps } else { Truth::Yes };
            if has_effect(waiver.kind) {
                weigh(Reason::Waiver(waiver), applying(waiver).min(is_last));
            }
        }
        let unread = plan.unread_waivers.iter().map(|&file| Span::top(file));
        unread.chain(*malformed_waiver).for_each(|it| weigh(Reason::Unread(it), Truth::Perhaps));
    }

    fn weigh_line(self, weigh: &mut impl FnMut(Reason<'a>, Truth)) {
        let Some((file, entry)) = self.listing.own_line() else { return };
        if let Some(scope) = entry.scope.as_deref().filter(|&it| self.is_in(Some(it)) == Truth::No)
        {
            weigh(Reason::OtherScope(scope), Truth::Yes);
        }
        if let Some(marker) = entry.marker.as_ref().filter(|marker| has_effect(marker.kind)) {
            weigh(Reason::Line(marker), (!marker.is_conditional).then_some(true).into());
        }
        if self.case.plan.unread_lists.contains(&file.file)
            && let Some(conflict) = Malformed::conflict_in(&file.malformed)
        {
            weigh(Reason::Unread(conflict.span), Truth::Perhaps);
        }
    }
}

/// `UNSTABLE` only labels a test, and a `TIMEOUT` only limits it.
fn has_effect(marker: MarkerKind) -> bool {
    matches!(marker, MarkerKind::Skip | MarkerKind::Xfail)
}

impl<'a> Verdict<'a> {
    /// One verdict for several runs. It is stopped only if each of them is.
    pub fn of_all(runs: impl IntoIterator<Item = Run<'a>>) -> Self {
        let (mut reasons, mut may_fail, mut is_stopped) = (Vec::new(), Vec::new(), true);
        for run in runs {
            match run.verdict() {
                Self::Stopped(stops) => add_new(&mut reasons, stops),
                Self::Runs { unless, may_fail: more } => {
                    is_stopped = false;
                    add_new(&mut reasons, unless);
                    add_new(&mut may_fail, more);
                }
            }
        }
        if is_stopped { Self::Stopped(reasons) } else { Self::Runs { unless: reasons, may_fail } }
    }

    pub fn may_run(&self) -> bool {
        matches!(self, Self::Runs { .. })
    }

    /// Whether it may run, or only waivers stop it.
    pub fn may_run_unwaived(&self) -> bool {
        self.stops().iter().all(|reason| reason.is_waiver())
    }

    /// Whether it runs, and nothing in the Python may skip it.
    pub fn is_past_all_skips(&self) -> bool {
        matches!(self, Self::Runs { unless, .. } if !unless.iter().any(|it| it.is_skip()))
    }

    /// All that stops it, may do so, or excuses its failure.
    pub fn reasons(&self) -> impl Iterator<Item = Reason<'a>> {
        let (first, second) = match self {
            Self::Stopped(reasons) => (reasons, &[][..]),
            Self::Runs { unless, may_fail } => (unless, &may_fail[..]),
        };
        first.iter().chain(second).copied()
    }

    /// What surely stops it.
    pub fn stops(&self) -> &[Reason<'a>] {
        match self {
            Self::Stopped(reasons) => reasons,
            Self::Runs { .. } => &[],
        }
    }
}

fn add_new<'a>(reasons: &mut Vec<Reason<'a>>, mut more: Vec<Reason<'a>>) {
    more.retain(|new| !reasons.iter().any(|known| known.is(*new)));
    reasons.append(&mut more);
}

impl<'a> Reason<'a> {
    /// Whether it is, or may be, a skip that the Python has.
    pub fn is_skip(self) -> bool {
        matches!(self, Self::Mark(_) | Self::Body(_) | Self::UnseenMarks | Self::UnseenBody)
    }

    /// Whether it stands for something that tcc could not read or follow.
    pub fn is_unseen(self) -> bool {
        matches!(
            self,
            Self::UnseenMarks
                | Self::UnseenBody
                | Self::Unread(_)
                | Self::Body(SkipCall { source: SkipSource::Unfollowed, .. })
        )
    }

    /// Whether people have switched the test off, or excused it, for the time being.
    pub fn is_waiver(self) -> bool {
        matches!(self, Self::Waiver(_) | Self::Line(_))
    }

    pub(super) fn is_expected_failure(self) -> bool {
        matches!(
            self,
            Self::Waiver(Waiver { kind: MarkerKind::Xfail, .. })
                | Self::Line(Marker { kind: MarkerKind::Xfail, .. })
        )
    }

    /// Whether two runs of one listing have this reason in common.
    pub fn is(self, other: Self) -> bool {
        match (self, other) {
            (Self::Waiver(one), Self::Waiver(other)) => ptr::eq(one, other),
            (Self::Mark(one), Self::Mark(other)) => ptr::eq(one, other),
            (Self::Body(one), Self::Body(other)) => one.span == other.span,
            (Self::Unread(one), Self::Unread(other)) => one == other,
            _ => std::mem::discriminant(&self) == std::mem::discriminant(&other),
        }
    }
}
