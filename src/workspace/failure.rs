//! Wrong usage or a failure of the system, as opposed to a fault in the input.

use std::path::Path;
use std::{fmt, io};

use super::paths;

#[derive(Debug)]
pub struct Failure(pub String);

impl Failure {
    /// "cannot write PATH: why".
    pub fn io(action: &str, path: &Path, error: &io::Error) -> Self {
        Self(format!("cannot {action} {}: {error}", paths::shown(path)))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}
