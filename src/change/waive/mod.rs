//! `waive` and `unwaive`: adding lines to the waivers, and taking them out.
//!
//! Each returns the lines that tell the user what it did, and what follows from that.

mod add;
mod list_lines;
mod remove;
mod reports;

pub use add::{Addition, Subjects};
pub use remove::Removal;

use crate::ci::TestNames;
use crate::lists::waives;

/// What `--on` takes for a waiver without a scope.
const EVERYWHERE: &str = "all";

fn scope(platform: &str) -> Option<&str> {
    Some(platform.trim()).filter(|platform| *platform != EVERYWHERE)
}

/// Why there can be no waiver of `id`.
fn obstacle(id: &str, names: &TestNames) -> Option<String> {
    if names.listings.is_listed(id) {
        None
    } else if names.is_in_a_unit_line(id) {
        waives::unfit_name(id).map(|problem| format!("no waiver can name {id}: {problem}"))
    } else {
        Some(format!("no list names {id}, so a waiver would be stale"))
    }
}
