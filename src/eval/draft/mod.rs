//! The tree of settings that statements build, before their values are evaluated.

mod build;
mod force;
mod origins;
mod tree;

pub use self::build::{BodyFrame, DraftCursor};
pub use self::tree::{AddedItems, Draft};
