//! `tcc waive` and `tcc unwaive`.

mod add;
mod choice;
mod known;
mod lines;
mod list_lines;
mod pattern;
mod remove;

pub use add::{Waive, waive};
pub use remove::{Unwaive, unwaive};
