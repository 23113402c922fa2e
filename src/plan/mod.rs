//! The typed result of reading: tests, workers, models, lists and waivers.
//!
//! Specs and hand-written files both arrive here, so each rule is written once.

pub mod keys;
mod lists;
pub mod node_id;
mod runs;
mod test;

use std::sync::Arc;

pub use lists::{Entry, List, ListFile, Malformed, Stage, Waiver, Waivers};
pub use runs::Runs;
use rustc_hash::{FxHashMap, FxHashSet};
pub use test::{Allow, Cluster, Contradiction, Format, Mark, NodeId, Role, Test, Worker};

use crate::diagnostic::Finding;
use crate::engine::support::Quant;
use crate::engine::{Release, Releases, Setting, Settings};
use crate::source::Span;
use crate::value::{Map, Node, Text};

#[derive(Debug, Default)]
pub struct Plan {
    /// Whether it comes from hand-written files, where some rules are more lenient.
    pub is_hand_written: bool,
    pub project: Project,
    pub models: Vec<Arc<Model>>,
    pub suites: Vec<Suite>,
    pub lists: Vec<List>,
    pub tests: Vec<Test>,
    /// For the path of each draft model, its `drafts_for`.
    pub drafters: FxHashMap<Text, Vec<Node>>,
    /// Profiles and models that nothing names.
    pub unused: Vec<(&'static str, Text, Span)>,
    /// The values that other settings read, which a fix must therefore leave alone.
    pub referenced: FxHashSet<Span>,
    /// The `# tcc: allow` comments of hand-written files, each for its own file.
    pub file_allows: Vec<Allow>,
    pub list_files: Vec<ListFile>,
    pub waivers: Vec<Waivers>,
    /// What was found while the plan was made.
    pub raised: Vec<Raised>,
    /// Whether errors cost it tests or lists, so that it cannot tell what is missing.
    pub has_gaps: bool,
}

impl Plan {
    pub fn all_waivers(&self) -> impl Iterator<Item = &Waiver> {
        self.waivers.iter().flat_map(|file| &file.waivers)
    }
}

/// A finding, and where in the plan it arose.
#[derive(Debug)]
pub struct Raised {
    pub finding: Finding,
    pub test: Option<usize>,
    pub role: Option<Role>,
    /// Whether no output is possible while it stands, so that nothing silences it.
    pub is_firm: bool,
}

impl From<Finding> for Raised {
    fn from(finding: Finding) -> Self {
        Self { finding, test: None, role: None, is_firm: false }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Project {
    /// The keys of `keys/project.yaml`.
    pub keys: Map,
    pub releases: Releases,
}

impl Project {
    pub fn new(keys: Map) -> Self {
        let release = keys.get("release").and_then(|node| Release::named(node.value.as_str()?));
        Self { keys, releases: Releases(release) }
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.keys.get(key)?.value.as_str()
    }
}

#[derive(Debug)]
pub struct Model {
    pub name: Text,
    pub path: Text,
    /// The keys of `keys/model.yaml`, with those read from `hf_config`.
    pub facts: Map,
    /// The format of its weights: none if unknown, several if a file states only a precision.
    pub quants: Vec<&'static Quant>,
}

impl Model {
    pub fn settings(&self) -> Settings<'_> {
        Settings::of(&self.facts)
    }

    pub fn quant(&self) -> Option<Setting<'_, &str>> {
        self.settings().text("quant")
    }

    /// Whether it is a mixture of experts, if that is known.
    pub fn is_moe(&self) -> Option<bool> {
        self.settings().int("experts").map(|experts| experts.value > 0)
    }

    pub fn is_mla(&self) -> Option<bool> {
        self.settings().text("attention").map(|attention| attention.value == "mla")
    }
}

/// One parametrized pytest function.
#[derive(Debug)]
pub struct Suite {
    pub name: Text,
    pub function: Text,
    pub arguments: Vec<Text>,
    pub params: Vec<Param>,
}

#[derive(Debug)]
pub struct Param {
    pub name: Text,
    pub span: Span,
    /// Unknown for a default that is null or depends on the test.
    pub kind: Option<ParamKind>,
    /// Declared by its type, without a default.
    pub is_required: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamKind {
    Int,
    Float,
    String,
    Bool,
}

impl ParamKind {
    pub const NAMES: [(&str, Self); 4] = [
        ("int", Self::Int),
        ("float", Self::Float),
        ("string", Self::String),
        ("bool", Self::Bool),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

/// The loop variables around a test, outermost first.
pub type LoopValues = Arc<[(Text, crate::value::Value)]>;

/// `tp = 4, moe = "TRITON"`.
pub fn describe_loop(values: &[(Text, crate::value::Value)]) -> String {
    crate::words::joined(
        values.iter().map(|(name, value)| format!("{name} = {}", value.brief())),
        ", ",
    )
}
