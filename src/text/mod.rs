//! Texts: the files that were read, places in them, edits by line, and git's conflict markers.

pub mod conflict;
mod lines;
mod source;

pub use conflict::is_conflict_marker;
pub use lines::Lines;
pub use source::{BOM, FileId, Source, Sources, Span, decode, line_ending, range_in};
