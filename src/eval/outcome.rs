//! What evaluating something comes to.

use crate::diagnostic::Finding;
use crate::value::Value;

/// An error that has been reported.
#[derive(Clone, Copy, Debug)]
pub struct Failed;

pub type Outcome<T> = Result<T, Failed>;

impl From<&mut Finding> for Failed {
    fn from(_: &mut Finding) -> Self {
        Self
    }
}

/// A value that is worked out when it is first needed.
#[derive(Clone, Default)]
pub enum Lazy {
    #[default]
    Untouched,
    /// Its position among the values that are pending.
    Waiting(usize),
    Done(Outcome<Value>),
}

/// Why an operator or a function has no result.
pub enum Refusal {
    Invalid { message: String, help: Option<&'static str> },
    TooLarge,
}

impl Refusal {
    pub fn new(message: impl Into<String>) -> Self {
        Self::Invalid { message: message.into(), help: None }
    }
}
