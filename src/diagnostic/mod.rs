//! Findings: what is wrong, every line involved, and the cure.

pub mod code;
mod finding;
mod fix;
mod render;

pub use finding::{Finding, FindingKey, Findings, Label, LabelReach, Level};
pub use fix::{Action, Fix, OptionChange, Proposal};
pub use render::{JsonFinding, github, human, plain, printable};
