//! Findings: what is wrong, every line involved, and the cure.

pub mod code;
mod finding;
mod fix;
mod render;
mod repeats;

pub use finding::{Finding, FindingKey, Findings, Label, LabelReach, Level};
pub use fix::{Action, Fix, OptionChange, Proposal};
pub use render::{JsonFinding, concise, github, human, plain, printable};
pub use repeats::Repeats;
