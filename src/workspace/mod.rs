//! Reading from the outside, and driving the stages over what was read.
//!
//! With [`crate::sync`] this is the only module that touches files or runs git.

mod compile;
mod files;
mod git;
pub mod paths;
mod places;
mod survey;

use std::fmt;
use std::path::Path;

pub use compile::{Compilation, Compiler, Overrides};
pub use files::{Disk, Files, Overlay, load};
pub use git::Revision;
pub use places::{Places, find_specs, holds_specs, project_of, whole_project};
pub use survey::{HandWritten, Survey};

/// Wrong usage or a failure of the system, as opposed to a fault in the input.
#[derive(Debug)]
pub struct Failure(pub String);

impl Failure {
    /// "cannot write PATH: why".
    pub fn io(action: &str, path: &Path, error: &std::io::Error) -> Self {
        Self(format!("cannot {action} {}: {error}", paths::shown(path)))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}
