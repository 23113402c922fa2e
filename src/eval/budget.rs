//! The budget of steps that makes every project finish quickly or fail quickly.
//!
//! Each test has an allowance of its own and draws any excess from one pool. The sum of the draws
//! does not depend on their order, so neither does the verdict.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::diagnostic::{Finding, Level, code};
use crate::limits;
use crate::text::Span;

/// What things cost, in rough proportion to the memory that they take.
pub mod cost {
    pub const EXPRESSION: u64 = 1;
    pub const STATEMENT: u64 = 8;
    pub const USE: u64 = 24;
    pub const ELEMENT: u64 = 2;
    pub const FINDING: u64 = 32;
    pub const BYTES_PER_STEP: u64 = 16;
}

#[derive(Default)]
pub struct Budget {
    drawn: AtomicU64,
    overrun_at: OnceLock<Span>,
}

impl Budget {
    /// Takes steps from the pool, or notes that it ran out at `span`.
    pub fn draw(&self, steps: u64, span: Span) -> bool {
        let granted = self.drawn.fetch_add(steps, Ordering::Relaxed) + steps <= limits::SPARE_STEPS;
        if !granted {
            self.overrun_at.get_or_init(|| span);
        }
        granted
    }

    pub fn is_spent(&self) -> bool {
        self.overrun_at.get().is_some()
    }

    pub fn overrun(&self) -> Option<Finding> {
        let message = format!(
            "the project is past its limit of steps: {} for each test, and {} more in all",
            limits::STEPS_PER_TEST,
            limits::SPARE_STEPS,
        );
        let mut finding =
            Finding::new(Level::Error, code::LIMIT_EXCEEDED, *self.overrun_at.get()?, message);
        finding
            .label("the steps ran out here")
            .help("look for loops, lists or profiles that multiply one another");
        Some(finding)
    }
}
