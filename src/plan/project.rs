//! What a folder of specs declares besides its tests.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use strum::{EnumString, IntoStaticStr, VariantArray};

use super::keys::{ModelKeys, ProjectKeys};
use super::lists::List;
use crate::engine::Releases;
use crate::engine::hardware::GpuTypes;
use crate::engine::support::Quant;
use crate::stamp::Owner;
use crate::text::Span;
use crate::value::{Node, Text, Value};

#[derive(Debug, Default)]
pub struct Project {
    pub keys: ProjectKeys,
    /// As its `release`, or the command line, says.
    pub releases: Releases,
    pub gpu_types: GpuTypes,
    pub models: Vec<Arc<Model>>,
    pub suites: Vec<Suite>,
    pub lists: Vec<List>,
    /// For the path of each draft model, its `drafts_for`.
    pub drafters: FxHashMap<Text, Vec<Node>>,
    /// Profiles and models that nothing names.
    pub unused: Vec<(&'static str, Text, Span)>,
}

impl Project {
    /// Whose its outputs are, by their stamps.
    pub fn owner(&self) -> Owner {
        Owner::named(self.keys.name.get())
    }

    /// Its `header`, as comment lines.
    pub fn header(&self) -> String {
        let lines = self.keys.header.get().into_iter().flat_map(str::lines);
        lines.map(|line| format!("# {line}").trim_end().to_owned() + "\n").collect()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub name: Text,
    pub path: Text,
    /// As written, and as read from `hf_config`.
    pub facts: ModelKeys,
    /// The format of its weights: none if unknown, several if a file states only a precision.
    pub quants: Vec<&'static Quant>,
}

impl Model {
    /// In "DeepSeek-V3-Lite/fp8", the last part alone says too little.
    pub const SHORTEST_TELLING_NAME: usize = 8;

    /// The one of `models` that declares a checkpoint, unless several may.
    pub fn among<'m>(models: &'m [Arc<Self>], path: &str) -> Option<&'m Arc<Self>> {
        let exact = models.iter().find(|model| model.path == path);
        exact.or_else(|| models.iter().filter(|model| model.is_at(path)).exactly_one().ok())
    }

    /// Whether `path` is its own, with or without some of the folders in front. Each launcher counts
    /// from another folder.
    pub fn is_at(&self, path: &str) -> bool {
        let mut both = [&*self.path, path].map(|it| it.trim_start_matches("hf:").trim_matches('/'));
        both.sort_by_key(|path| path.len());
        let is_telling = both[0].len() >= Self::SHORTEST_TELLING_NAME;
        both[1]
            .strip_suffix(both[0])
            .is_some_and(|it| it.is_empty() || it.ends_with('/') && is_telling)
    }

    /// This model, with each fact that only `other` has.
    pub fn or(&self, other: &Self) -> Self {
        let facts = other.facts.all.iter().chain(self.facts.all.iter()).cloned().collect();
        let quants = if self.facts.quant.is_set() { &self.quants } else { &other.quants };
        let (name, path) = (self.name.clone(), self.path.clone());
        Self { name, path, facts: ModelKeys::read(facts), quants: quants.clone() }
    }

    /// Whether it is a mixture of experts, if that is known.
    pub fn is_moe(&self) -> Option<bool> {
        self.facts.experts.get().map(|experts| experts > 0)
    }

    pub fn is_mla(&self) -> Option<bool> {
        self.facts.attention.get().map(|attention| attention == "mla")
    }
}

/// One parametrized pytest function, or a function for each test.
#[derive(Debug)]
pub struct Suite {
    pub name: Text,
    /// Empty after an error, and if each test has its own.
    pub function: Text,
    pub has_function_per_test: bool,
    pub function_span: Span,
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

impl Param {
    /// What to write for a key that is unknown where it stands, if it is one of `params`.
    pub fn cure_for(key: &str, params: &[Self]) -> Option<String> {
        let is_one = params.iter().any(|param| param.name == key);
        is_one.then(|| {
            format!("it is a param of the suite; write `params.{key}`, directly in the test")
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum ParamKind {
    Int,
    Float,
    String,
    Bool,
}

impl ParamKind {
    pub fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Int(_) => Some(Self::Int),
            Value::Float(_) => Some(Self::Float),
            Value::Str(_) => Some(Self::String),
            Value::Bool(_) => Some(Self::Bool),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn names() -> impl Iterator<Item = &'static str> + Clone {
        Self::VARIANTS.iter().map(|kind| kind.name())
    }
}
