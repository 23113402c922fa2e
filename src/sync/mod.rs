//! Outputs against the disk, and all writing. Nothing is written but by a [`Writer`].
//!
//! A build keeps no manifest and no cache. What is tcc's is known by its stamp, so a build after any
//! interruption finds all that is left to do. Other commands change people's files, and keep a
//! journal while they do.

mod apply;
mod compare;
mod differences;
mod disk;
mod hidden_files;
mod kept_diff;
mod listing;
mod lists;
mod ownership;
mod permission;
mod placement;
mod replacement;
mod shared_file;
mod stale_lists;
mod touched;
mod transaction;
mod update_in_place;
mod whole_files;
mod writer;

pub use compare::compare;
pub use differences::{Differences, Drift, OutputChange};
pub use hidden_files::hidden_inputs;
pub use kept_diff::is_beyond_git;
pub use ownership::{Claim, Ownership};
pub use replacement::{ChangeKind, Replacement, patch};
pub use touched::touched_tests;
pub use transaction::Invocation;
pub use writer::Writer;
