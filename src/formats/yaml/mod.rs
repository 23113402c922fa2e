//! YAML as PyYAML's safe loader sees it, which is YAML 1.1.
//!
//! saphyr-parser supplies the syntax, and PyYAML's rules for scalars and merge keys go on top.
//! The writer is our own because the Rust ones write YAML 1.2, where `no` and `1e-7` mean
//! something else, and because it is on the hot path of every build.

mod read;
mod scalar;
mod write;

pub use read::{Document, read};
pub use write::{Writer, write, write_string};
