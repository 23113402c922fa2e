//! No false error, and no file unchecked in silence.

mod collection;
mod launchers;
mod pyyaml;
