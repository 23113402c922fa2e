//! No false error, and no file unchecked in silence.

mod advice;
mod ageing;
mod collection;
mod constructs;
mod engine_schema;
mod launchers;
mod pyyaml;
mod unchecked;
