//! Outputs against the disk: what differs, and making it the same.
//!
//! There is no manifest and no cache. What is tcc's is known by its mark, so a build after any
//! interruption finds all that is left to do.

mod abandoned;
mod apply;
mod compare;
mod differences;
mod judgement;
mod listing;
mod lists;
mod lock;
mod merge;
mod ownership;
mod placement;
mod renewal;
mod together;
mod unseen;
mod whole_files;
mod write;

pub use apply::apply;
pub use compare::compare;
pub use differences::{Change, Differences, Drift, Kind};
pub use lock::Lock;
pub use together::{Replacement, replace_all};
pub use write::{create, edit, overwrite, rewrite};
