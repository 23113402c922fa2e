//! Whether the Python skips a case on a machine, by a mark or in its body.

use super::machine::Truth;
use super::verdict::{Reason, Run};
use crate::plan::python::{Rehearsal, SkipCall, SkipSource};
use crate::plan::{Mark, Skip, Test};

type Skips<'a> = Vec<(Reason<'a>, Truth)>;

impl<'a> Run<'a> {
    /// The position of the case's rehearsal for this machine.
    pub fn rehearsal(self) -> Option<usize> {
        self.machine.rehearsal_among(self.case.rehearsals())
    }

    /// Whether `test` is what the case launches on this machine. A config is the same on all.
    pub fn launches(self, test: &Test) -> bool {
        test.call()
            .is_none_or(|call| self.rehearsal().is_some_and(|it| call.rehearsals.contains(&it)))
    }

    /// The same, with some GPU if that is not known.
    pub fn may_launch(self, test: &Test) -> bool {
        self.machine.by_gpu(self.case.plan).any(|machine| Self { machine, ..self }.launches(test))
    }

    /// Whether the Python surely skips the case, with any GPU that the machine may have.
    pub fn is_skipped(self) -> bool {
        self.machine
            .by_gpu(self.case.plan)
            .all(|machine| is_sure(&Self { machine, ..self }.skips_here()))
    }

    /// All that may skip the case. Where the GPU is not known, that is what does so with any GPU,
    /// and it is sure if no GPU is left.
    pub(super) fn skips(self) -> Skips<'a> {
        let here = self.skips_here();
        if self.machine.sm.is_some() || here.is_empty() || is_sure(&here) {
            return here;
        }
        let most = if self.is_skipped() { Truth::Yes } else { Truth::Perhaps };
        let mut anywhere = Skips::new();
        for machine in self.machine.by_gpu(self.case.plan) {
            for (new, truth) in (Self { machine, ..self }).skips_here() {
                if !anywhere.iter().any(|&(known, _)| known.is(new)) {
                    anywhere.push((new, truth.min(most)));
                }
            }
        }
        anywhere
    }

    fn skips_here(self) -> Skips<'a> {
        let (marks, rehearsals) = (self.case.marks(), self.case.rehearsals());
        let rehearsal = self.rehearsal().map(|position| &rehearsals[position]);
        let has_gaps = marks.is_none_or(|marks| marks.has_gaps);
        let in_force = marks.iter().flat_map(|marks| marks.in_force());
        let mut skips: Skips = in_force
            .map(|mark| (Reason::Mark(mark), self.holds(mark, rehearsal, has_gaps)))
            .collect();
        skips.retain(|&(_, truth)| truth != Truth::No);
        skips.extend(has_gaps.then_some((Reason::UnseenMarks, Truth::Perhaps)));
        match rehearsal {
            // A mark keeps the body from running.
            _ if is_sure(&skips) => {}
            Some(rehearsal) => {
                let in_body = rehearsal.skips.iter().filter(|it| it.source != SkipSource::Mark);
                skips.extend(in_body.map(|skip| (Reason::Body(skip), truth_of(skip))));
            }
            None if rehearsals.is_empty() => {}
            None => skips.push((Reason::UnseenBody, Truth::Perhaps)),
        }
        skips
    }

    fn holds(self, mark: &Mark, rehearsal: Option<&Rehearsal>, has_gaps: bool) -> Truth {
        let truth = match (mark.skip(), rehearsal) {
            (None, _) => Truth::No,
            (Some(Skip::OnCondition), Some(rehearsal)) => {
                let own = rehearsal.skips.iter().filter(|skip| Some(skip.span) == mark.span);
                own.map(truth_of).max().unwrap_or(Truth::No)
            }
            (Some(skip), _) => self.machine.is_skipped(skip),
        };
        // A mark that is not seen may be closer, but nothing is closer than the function's own.
        let own = self.case.function().map(|it| &it.own_marks).filter(|own| !own.has_gaps);
        let is_own = || own.is_some_and(|own| own.closest(&mark.name).is_some());
        if has_gaps && mark.can_be_hidden() && !is_own() {
            truth.min(Truth::Perhaps)
        } else {
            truth
        }
    }
}

fn truth_of(skip: &SkipCall) -> Truth {
    skip.is_sure.then_some(true).into()
}

fn is_sure(skips: &Skips) -> bool {
    skips.iter().any(|&(_, truth)| truth == Truth::Yes)
}
