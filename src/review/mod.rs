//! A project by its meaning: what each test covers and costs, and what a change does to that.

mod comparison;
mod overview;
mod page;
mod show;
mod summary;
mod values;

pub use comparison::Comparison;
pub use overview::{Overview, Profile};
pub use page::page;
pub use show::show;
pub use summary::{human, markdown};
