//! The commands that describe a checkout, with or without specs.

pub mod diff;
pub mod list;
mod list_layout;
pub mod report;
pub mod show;
mod table;
