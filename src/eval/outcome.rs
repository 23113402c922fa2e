//! What evaluating something comes to.

use crate::diagnostic::Finding;

/// An error that has been reported.
#[derive(Clone, Copy, Debug)]
pub struct Failed;

pub type Outcome<T> = Result<T, Failed>;

impl From<&mut Finding> for Failed {
    fn from(_: &mut Finding) -> Self {
        Self
    }
}

/// Why an operator or a function has no result.
pub enum NoResult {
    Invalid { message: String, help: Option<&'static str> },
    TooLarge,
}

impl NoResult {
    pub fn new(message: impl Into<String>) -> Self {
        Self::Invalid { message: message.into(), help: None }
    }
}
