//! Lists that specs declare, lists as they stand on disk, and waivers.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;

use super::bugs::{self, Bug};
use super::keys::ListKeys;
use super::node_id;
use super::stages::StageTable;
use crate::engine::hardware::{Gpu, GpuTypes};
use crate::stamp::Owner;
use crate::text::{FileId, Span, is_conflict_marker};
use crate::value::{Map, Node, Text};

/// A QA list, or one block of a test-db file, that specs put tests in.
#[derive(Clone, Debug)]
pub struct List {
    pub name: Text,
    pub span: Span,
    /// The path under the lists folder; empty after an error.
    pub file: Text,
    pub keys: ListKeys,
    /// The condition of its block; empty for a QA list.
    pub condition: Map,
    /// Those of its project.
    pub gpu_types: GpuTypes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Stage {
    PreMerge,
    PostMerge,
    /// A scheduled job, which no pull request runs.
    #[strum(serialize = "QA")]
    Qa,
}

impl Stage {
    /// When CI runs a block of the file at `path`. A block without the term runs at both stages.
    pub fn of(path: &str, condition: &Map) -> Self {
        let term = condition.at("terms.stage").and_then(|node| node.value.as_str());
        if path.ends_with(".txt") || path.split(['/', '\\']).rev().take(3).any(|part| part == "qa")
        {
            Self::Qa
        } else if term == Some("post_merge") {
            Self::PostMerge
        } else {
            Self::PreMerge
        }
    }

    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl List {
    pub fn is_test_db(&self) -> bool {
        !self.file.ends_with(".txt")
    }

    pub fn stage(&self) -> Stage {
        Stage::of(&self.file, &self.condition)
    }

    pub fn gpu(&self) -> Option<&Gpu> {
        self.gpu_types.named(self.keys.gpu.get()?)
    }

    /// The prefix that waivers need in order to apply to this list alone.
    pub fn platform(&self) -> Option<&str> {
        self.keys.platform.get()
    }
}

/// A list as it stands on disk.
#[derive(Clone, Debug)]
pub struct ListFile {
    pub file: FileId,
    pub path: PathBuf,
    pub blocks: Vec<ListBlock>,
    /// The names under which a test-db file has its blocks.
    pub contexts: Vec<Context>,
    /// What a test-db file has under `version`.
    pub version: Option<Node>,
    pub entries: Vec<Entry>,
    /// The tests that the project's last build put there, which are not among `entries`.
    pub built: Vec<Entry>,
    pub malformed: Vec<Malformed>,
    /// The stages that may run a test-db file, if the Jenkins scripts were read.
    pub stage_table: Option<Arc<StageTable>>,
    /// Whether its own faults are reported, or it is only read for the tests that it names.
    pub is_checked: bool,
}

/// A block of a test-db file. A QA list is one block without a condition.
#[derive(Clone, Debug)]
pub struct ListBlock {
    pub condition: Map,
    pub stage: Stage,
    /// The block as a test-db file has it.
    pub node: Option<Node>,
}

impl ListBlock {
    pub fn of_qa() -> Self {
        Self { condition: Map::default(), stage: Stage::Qa, node: None }
    }
}

/// A top-level key of a test-db file. A stage asks for one, and runs those of its blocks that fit.
#[derive(Clone, Debug)]
pub struct Context {
    pub name: Text,
    pub span: Span,
    /// The name of its file, without the ending.
    pub stem: Text,
    pub blocks: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: Text,
    pub scope: Option<Text>,
    pub marker: Option<Marker>,
    pub is_isolated: bool,
    /// Whether it stands alone on its line, with at most a timeout and isolation.
    pub has_plain_form: bool,
    /// Whether upstream's check finds its ID when it looks for a waiver's test.
    pub admits_a_waiver: bool,
    pub stamp: Option<EntryStamp>,
    pub span: Span,
    /// From 0.
    pub line: usize,
    pub block: usize,
}

impl Entry {
    /// Whether a build could have written it.
    pub fn is_plain(&self) -> bool {
        self.has_plain_form && node_id::unfit(&self.name).is_none()
    }

    /// Whether it says nothing but the node ID.
    pub fn is_bare(&self) -> bool {
        self.is_plain() && self.marker.is_none() && !self.is_isolated
    }

    pub fn owner(&self) -> Option<Owner> {
        self.stamp.map(|stamp| stamp.owner)
    }
}

/// What makes an entry a project's.
#[derive(Clone, Copy, Debug)]
pub struct EntryStamp {
    pub owner: Owner,
    /// The entry's own line, or in a `.txt` list a comment line anywhere.
    pub line: usize,
}

/// What follows the name on a line.
#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    pub kind: MarkerKind,
    /// What stands in its brackets.
    pub argument: Option<Text>,
    /// Whether a template's helper, such as `skipIf`, decides if it is there.
    pub is_conditional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "UPPERCASE")]
pub enum MarkerKind {
    Xfail,
    Skip,
    Unstable,
    Timeout,
}

/// A line that aborts the run, or that can match nothing.
#[derive(Clone, Debug)]
pub struct Malformed {
    pub span: Span,
    pub problem: String,
    pub cure: &'static str,
    /// The start of the line, to tell whose test it is about.
    pub name: Text,
}

impl Malformed {
    /// The first marker of a merge conflict among `lines`.
    pub fn conflict_in(lines: &[Self]) -> Option<&Self> {
        lines.iter().find(|line| is_conflict_marker(&line.name))
    }
}

/// One `waives.txt`.
#[derive(Clone, Debug)]
pub struct Waivers {
    pub waivers: Vec<Waiver>,
    pub malformed: Vec<Malformed>,
    pub disorder: Option<Disorder>,
    /// The lines that hold only a comment.
    pub remarks: Vec<Span>,
    /// Whether every line is checked, or only those about the project's own pytest functions.
    pub is_checked: bool,
    /// Whether every list that its tests may be in was asked for.
    pub has_all_lists: bool,
}

/// Waivers that are not in byte order.
#[derive(Clone, Debug)]
pub struct Disorder {
    /// The first line that is out of order.
    pub span: Span,
    /// What a person should do, where `--fix` may not sort the file.
    pub obstacle: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub struct Waiver {
    pub name: Text,
    pub scope: Option<Text>,
    pub kind: MarkerKind,
    pub reason: Option<Text>,
    /// The line without its comment.
    pub span: Span,
}

impl Waiver {
    /// Where it applies, in words.
    pub fn place(&self) -> &str {
        self.scope.as_deref().unwrap_or("all")
    }

    /// Its test with its scope, as its line starts.
    pub fn subject(&self) -> String {
        match &self.scope {
            Some(scope) => format!("full:{scope}/{}", self.name),
            None => self.name.to_string(),
        }
    }

    /// Its reason, for people to read.
    pub fn why(&self) -> &str {
        self.reason.as_deref().unwrap_or("no reason")
    }

    /// Each of `waivers` under every bug that it is about.
    pub fn by_bug<'a>(waivers: impl Iterator<Item = &'a Self>) -> HashMap<Bug<'a>, Vec<&'a Self>> {
        let cited =
            |it: &'a Self| bugs::of(it.why()).into_iter().unique().map(move |bug| (bug, it));
        waivers.flat_map(cited).into_group_map()
    }

    /// Whether its reason is `bug` or cites it.
    pub fn is_for(&self, bug: &str) -> bool {
        self.reason.as_ref().is_some_and(|reason| bugs::cites(reason, bug))
    }
}

/// Its line, without any comment.
impl fmt::Display for Waiver {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} ({})", self.subject(), self.kind, self.why())
    }
}
