//! Changes to people's files: fixes, renames and imports.
//!
//! Each is worked out in memory, and tried out by a [`trial::Trial`] before it is offered for writing.

pub mod baseline;
pub mod fix;
pub mod import;
pub mod rename;
mod trial;
pub mod waive;
