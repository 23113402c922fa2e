//! Changes to people's files: fixes, formatting, new projects, renames, imports and waivers.
//!
//! A fix, a rename or an import is tried out in memory by a [`trial::Trial`] before it is written.

pub mod baseline;
pub mod desk;
pub mod fix;
pub mod format;
pub mod import;
pub mod init;
pub mod rename;
mod trial;
pub mod waive;
