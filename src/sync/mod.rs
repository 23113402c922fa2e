//! Outputs against the disk: what differs, and making it the same.
//!
//! There is no manifest and no cache. What is tcc's is known by its mark, so a build after any
//! interruption finds all that is left to do.

mod apply;
mod compare;
mod listing;
mod lock;
mod write;

use std::path::PathBuf;

pub use apply::apply;
pub use compare::{Differences, compare};
pub use lock::Lock;
pub use write::{create, edit, overwrite, rewrite};

/// One file that is not as it should be.
#[derive(Debug)]
pub struct Change {
    pub path: PathBuf,
    /// What it holds, if it exists.
    pub old: Option<String>,
    /// What it should hold, if it should exist.
    pub new: Option<String>,
    /// For a list, which others write to as well, its path under the lists folder.
    pub list: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Changed,
    Stale,
    Missing,
}

impl Change {
    pub fn kind(&self) -> Kind {
        match (&self.old, &self.new) {
            (None, _) => Kind::Missing,
            (_, None) => Kind::Stale,
            _ => Kind::Changed,
        }
    }
}
