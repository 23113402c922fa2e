//! What a format of config file says about itself, and what a launcher's file says about a test.

use std::fmt;

use super::role::Role;
use crate::diagnostic::Level;
use crate::engine::options::Table;
use crate::engine::{Release, Tables};
use crate::text::Span;
use crate::value::{Map, Node, Origin};
use crate::words::Hint;

/// A table of keys, which may depend on the engine.
type Keys = fn(&Tables) -> &Table;

/// Each module of `configs` has one of these. Other code asks what a format can do, never which it is.
pub struct Format {
    pub name: &'static str,
    /// The roles that it can hold, each with the dotted path of its options.
    pub roles: &'static [(Role, &'static str)],
    /// The keys of a file, apart from the options of each role.
    pub sections: Keys,
    /// The keys that a role of a test may hold, and those that its map in a file may.
    pub role_keys: Keys,
    pub role_keys_in_file: Keys,
    /// Whether the workers inherit options from the top of the file.
    pub has_server: bool,
    /// Whether the file has sections for a launcher, which state the model, the load and the
    /// GPUs, and which `extra` changes.
    pub has_launcher: bool,
    /// Whether its variables are one string, so that their order is part of the data.
    pub shows_order_of_env: bool,
    pub folder: ConfigFolder,
}

/// The folders of a project that configs go to. Each launcher looks for its own kind in its own place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ConfigFolder {
    Configs,
    PerfSanity,
    SrtSlurm,
}

impl ConfigFolder {
    pub const ALL: [Self; 3] = [Self::Configs, Self::PerfSanity, Self::SrtSlurm];

    /// The key of `project` that says where it is.
    pub fn key(self) -> &'static str {
        match self {
            Self::Configs => "configs_dir",
            Self::PerfSanity => "perf_sanity_dir",
            Self::SrtSlurm => "srt_slurm_dir",
        }
    }
}

impl Format {
    pub fn role_path(&self, role: Role) -> Option<&'static str> {
        self.roles.iter().find(|(own, _)| *own == role).map(|&(_, path)| path)
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name)
    }
}

/// A launcher's file, whether hand-written or derived.
#[derive(Debug)]
pub struct LauncherFile {
    pub document: Map,
    pub contradictions: Vec<Contradiction>,
    /// Nodes in all, as the launcher counts them.
    pub nodes: Option<i64>,
    /// Texts such as `{tp}`, which the launcher replaces with values of any type.
    pub placeholders: Vec<String>,
    /// The engine's version, if the file's image tells it.
    pub image: Option<Release>,
    /// Whether the launcher leaves the context workers out.
    pub is_generation_only: bool,
    /// How many requests the launcher has each generation worker gather before its first step.
    pub awaited_requests: Option<Node>,
    /// Whether the launcher loads the file by a schema that changes apart from the engine's. It
    /// then converts numbers and bools in quotes, and may know more keys than tcc does.
    pub has_own_schema: bool,
    pub refusals: Vec<Refusal>,
    /// The format that today's launcher wants in place of this one.
    pub successor: Option<&'static Format>,
    /// A text that sums up the test, in words like those of a name.
    pub label: Option<Node>,
}

impl LauncherFile {
    /// A file about which nothing is worked out yet.
    pub fn of(document: Map) -> Self {
        Self {
            document,
            contradictions: Vec::new(),
            nodes: None,
            placeholders: Vec::new(),
            image: None,
            is_generation_only: false,
            awaited_requests: None,
            has_own_schema: false,
            refusals: Vec::new(),
            successor: None,
            label: None,
        }
    }
}

/// A reason for which a launcher would not start a file.
#[derive(Debug)]
pub struct Refusal {
    pub ground: Ground,
    pub level: Level,
    pub span: Span,
    pub message: String,
    pub cure: Hint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    /// One value is malformed.
    Value,
    /// Keys are absent, unknown or at odds.
    Layout,
}

/// Something that a launcher's file states, and that its roles do not bear out.
#[derive(Debug)]
pub struct Contradiction {
    pub role: Option<Role>,
    /// False for what is only wasteful.
    pub breaks_the_run: bool,
    pub stated: Origin,
    pub message: String,
    pub against: Vec<(Origin, String)>,
    pub cure: String,
}
