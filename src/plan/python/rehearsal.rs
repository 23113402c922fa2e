//! What a listed case does on a machine, as far as its source shows.

use std::path::PathBuf;

use crate::text::Span;
use crate::value::{Map, Node, Text, Value};

/// What a test can ask about its machine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Query {
    Sm,
    /// Whether the SM version has this major number.
    HasMajor(u32),
    GpuType,
    /// The MiB of one GPU.
    GpuMemory,
    /// The GPUs of the node on which pytest runs.
    NodeGpus,
    /// The size of the MPI world around pytest.
    Ranks,
    Cpu,
    IsRay,
}

/// One evaluation of a case, with its fixtures and helpers.
#[derive(Debug, Default)]
pub struct Rehearsal {
    /// It holds for each machine that gives these answers. An unknown one stands for any.
    pub answers: Vec<(Query, Value)>,
    pub skips: Vec<SkipCall>,
    pub engine_calls: Vec<EngineCall>,
    /// Whether it may also start an engine of which the options are not known.
    pub misses_a_launch: bool,
    pub references: Vec<ReferenceUse>,
}

/// A `skipif` whose condition may hold, or a place where the body may skip.
#[derive(Debug)]
pub struct SkipCall {
    pub span: Span,
    pub source: SkipSource,
    pub is_sure: bool,
    pub reason: Option<Text>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SkipSource {
    Mark,
    Call,
    /// Code that could not be followed.
    Unfollowed,
}

/// A call that gives options to an engine, with the values that they have at that moment.
#[derive(Debug)]
pub struct EngineCall {
    pub kind: CallKind,
    pub span: Span,
    /// The keywords of `LLM`, or else sections as a disaggregated config has them.
    pub options: Map,
    /// The checkpoint, from the models' root.
    pub model: Option<Node>,
    /// The `quant_algo` that the test asserts of it.
    pub asserted_quant: Option<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CallKind {
    /// `LLM(...)`, which may span nodes.
    Engine,
    /// `launch_disaggregated_llm(...)`, whose workers each get GPUs of their own, on one node.
    Servers,
    /// The `config_overrides` of a runner.
    Overrides,
}

/// A look into a file of references.
#[derive(Debug)]
pub struct ReferenceUse {
    pub span: Span,
    pub file: PathBuf,
    /// The model's name, or the key of an acceptance length.
    pub name: Node,
    /// What a row must have. `None` for an acceptance length, which has no rows.
    pub wanted: Option<Map>,
    /// The position of the `LLM(...)` whose checkpoint decides the formats.
    pub engine_call: Option<usize>,
}

impl Rehearsal {
    pub fn skips_surely(&self) -> bool {
        self.skips.iter().any(|skip| skip.is_sure)
    }

    pub fn asks(&self, query: Query) -> bool {
        self.answers.iter().any(|&(asked, _)| asked == query)
    }
}
