//! Texts: the files that were read, places and lines in them, edits, and git's conflict markers.

pub mod conflict;
mod edit;
mod layout;
mod lines;
mod source;

pub use conflict::is_conflict_marker;
pub use edit::{DisjointEdits, Edit, apply, changed_part, edited_files};
pub use layout::{BLANKS, BOM, LineLayout, line_ending, split_bom, without_bom};
pub use lines::Lines;
pub use source::{FileId, Source, Sources, Span, decode, has_extension, range_in};
