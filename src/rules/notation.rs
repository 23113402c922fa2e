//! The only question that rules ask about where a test comes from.

use crate::plan::{Test, TestOrigin};

/// What the user edits to change a test. It decides how a cure is worded, where a finding points
/// and how a fix is written, but not whether something is a fault.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    Spec,
    Yaml,
    Python,
}

impl Notation {
    pub fn of(test: &Test) -> Self {
        match test.origin {
            TestOrigin::Spec(_) => Self::Spec,
            TestOrigin::File(_) => Self::Yaml,
            TestOrigin::Call(_) => Self::Python,
        }
    }
}
