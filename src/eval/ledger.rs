//! The steps and the findings of one evaluator. One type holds both, since a finding costs steps.

use super::budget::{Budget, cost};
use super::outcome::{Failed, Outcome};
use crate::diagnostic::{Finding, Findings, code};
use crate::limits;
use crate::text::Span;
use crate::words::Hint;

pub struct Ledger<'p> {
    budget: &'p Budget,
    steps_left: u64,
    steps_spent: u64,
    depth: usize,
    findings: Findings,
}

impl<'p> Ledger<'p> {
    pub(super) fn new(budget: &'p Budget) -> Self {
        Self { budget, steps_left: 0, steps_spent: 0, depth: 0, findings: Findings::default() }
    }

    /// Gives a test its own steps. Those that the last test left are lost.
    pub(super) fn renew_allowance(&mut self) {
        self.steps_left = limits::STEPS_PER_TEST;
    }

    /// Adds steps that do not come from the project's pool.
    pub fn grant(&mut self, steps: u64) {
        self.steps_left += steps;
    }

    pub(super) fn steps_spent(&self) -> u64 {
        self.steps_spent
    }

    pub(super) fn spend(&mut self, steps: u64, span: Span) -> Outcome<()> {
        if self.steps_left < steps {
            const BLOCK: u64 = 1000;
            let drawn = (steps - self.steps_left).next_multiple_of(BLOCK);
            if !self.budget.draw(drawn, span) {
                return Err(Failed);
            }
            self.steps_left += drawn;
        }
        self.steps_left -= steps;
        self.steps_spent += steps;
        Ok(())
    }

    /// Goes one level deeper in the stack, unless that is past the limit.
    pub(super) fn descend(&mut self, span: Span) -> Outcome<()> {
        if self.depth == limits::OPEN_EXPRESSIONS {
            let what = "this is nested, through references and profiles,";
            return Err(self.past_limit(span, what, limits::OPEN_EXPRESSIONS, "levels"));
        }
        self.depth += 1;
        Ok(())
    }

    pub(super) fn ascend(&mut self) {
        self.depth -= 1;
    }

    /// Reports an error. Findings cost steps, so that a runaway loop cannot pile them up.
    pub fn error(
        &mut self,
        rule: &'static str,
        span: Span,
        message: impl Into<String>,
    ) -> &mut Finding {
        self.spend(cost::FINDING, span).ok();
        self.findings.error(rule, span, message)
    }

    /// Reports a statement or a key that cannot stand as it is, with its cure.
    pub fn invalid_spec(&mut self, span: Span, message: &str, help: impl Into<Hint>) -> Failed {
        self.error(code::INVALID_SPEC, span, message).help(help).into()
    }

    /// Reports an expression that has no value, with its cure.
    pub fn no_value(&mut self, span: Span, message: &str, help: impl Into<Hint>) -> Failed {
        self.error(code::INVALID_EXPRESSION, span, message).help(help).into()
    }

    /// Reports that `what` is past a limit.
    pub fn past_limit(&mut self, span: Span, what: &str, limit: usize, unit: &str) -> Failed {
        let message = format!("{what} past the limit of {limit} {unit}");
        self.error(code::LIMIT_EXCEEDED, span, message).into()
    }

    /// Reports a finding that is made already.
    pub fn record(&mut self, finding: impl Into<Finding>) -> Failed {
        self.findings.0.push(finding.into());
        Failed
    }

    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Takes back all findings but the first `kept`.
    pub fn retract(&mut self, kept: usize) {
        self.findings.0.truncate(kept);
    }

    pub fn take_findings(&mut self) -> Vec<Finding> {
        std::mem::take(&mut self.findings).0
    }
}
