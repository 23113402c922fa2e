//! One config on its way to a test: as it was read, and as statements.

use std::collections::BTreeMap;
use std::path::Path;

use super::line::SpecLine;
use crate::engine::hardware::NamedMark;
use crate::plan::Test;
use crate::text::{Source, Span};
use crate::value::{Key, Map};

#[derive(Clone)]
pub struct InputConfig<'a> {
    pub test: &'a Test,
    pub document: &'a Map,
    pub comments: Vec<Span>,
    pub source: &'a Source,
    /// Its path from the folder that was given.
    pub file: String,
    pub usage: Usage,
}

/// What the Python tests say of a config. Nothing, where none is known to use it.
#[derive(Clone, Default)]
pub struct Usage {
    /// For a case that moves, its description and its suite.
    pub name: Option<String>,
    pub suite: Option<String>,
    /// The paths of the checkpoints.
    pub model: Option<String>,
    pub draft: Option<String>,
    pub marks: DerivableMarks,
    pub lines: Vec<SpecLine>,
    pub comments: Vec<String>,
    /// Whether the config gives other tests too.
    pub is_shared: bool,
}

/// The marks of a pytest case that tcc also derives.
#[derive(Clone, Default)]
pub struct DerivableMarks {
    /// The closest `skip_less_device`.
    pub gpu_count: Option<i64>,
    /// The marks that go by the SM version, wherever they are written.
    pub architecture: Vec<&'static NamedMark>,
}

impl InputConfig<'_> {
    /// Its file, if that gives several tests.
    pub fn family(&self) -> Option<&Path> {
        (self.test.part().is_some() || self.usage.is_shared).then_some(&self.source.path)
    }
}

/// A checkpoint that the project does not declare yet.
pub struct NewModel {
    pub name: String,
    pub path: String,
    /// The model whose spec file declares it: itself, or the first that it drafts for.
    pub home: String,
}

pub struct Imported<'a> {
    pub input: &'a InputConfig<'a>,
    /// The stem of its spec file: the name of its model, or else of its format.
    pub home: String,
    /// The test's name is these two together; the prefix tells folders apart where that is needed.
    pub prefix: String,
    pub stem: String,
    /// Comments that belong to no statement.
    pub comments: Vec<String>,
    pub lines: Vec<SpecLine>,
    /// For each line that sets a value, an expression for it that reads no final value.
    pub constants: BTreeMap<Vec<Key>, String>,
    pub allowed_by_hand: Vec<AllowComment>,
}

/// A `# tcc: allow` comment of the file.
pub struct AllowComment {
    pub rule: String,
    pub reason: String,
    /// The setting on whose line it stands; `None` if it is about more than one.
    pub at: Option<Vec<Key>>,
}

impl Imported<'_> {
    pub fn name(&self) -> String {
        format!("{}{}", self.prefix, self.stem)
    }

    pub fn folder(&self) -> &str {
        self.input.file.rsplit_once('/').map_or("", |(folder, _)| folder)
    }
}
