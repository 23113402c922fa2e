//! What the formats that run on Slurm have in common.

mod shared;
mod write;

pub use shared::*;
pub use write::lay_out;
