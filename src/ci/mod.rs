//! Whether a stage runs a test. Every rule and command takes its answer from here.
//!
//! A [`Case`] is one pytest node ID. A [`Listing`] gives it to some [`Machine`]s, and the case on
//! one of them is a [`Run`]. [`Run::verdict`] says what becomes of the case there, with each
//! [`Reason`] as data. Any fact of a machine may be unknown, and what depends on it is then a doubt.

mod case;
mod condition;
mod listing;
mod listings;
mod machine;
pub mod overlap;
mod queries;
mod scope;
mod skips;
mod verdict;
mod wording;

pub use case::Case;
pub use listing::Listing;
pub use listings::Listings;
pub use machine::Machine;
pub use scope::{Scope, StageName};
pub use verdict::{Reason, Run, Verdict};
