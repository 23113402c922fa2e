//! The commands that describe a checkout, with or without specs.

pub mod diff;
pub mod list;
pub mod report;
pub mod show;
mod table;
