//! The comments by which tcc knows its own files and lines. Users store them, so every form that a
//! release has written is read for ever.

mod file;
mod owner;

pub use file::{Address, FileStamp, StampEvidence};
pub use owner::Owner;
