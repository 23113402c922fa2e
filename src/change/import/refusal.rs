//! Why nothing can be imported.

use crate::diagnostic::Findings;
use crate::text::Sources;
use crate::workspace::Failure;

pub enum Refusal {
    Findings(Findings, Sources),
    Failure(Failure),
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self::Failure(failure)
    }
}
