//! What a format of config file says about itself, and what a launcher's file says about a test.

use std::fmt;

use super::role::Role;
use crate::engine::Tables;
use crate::engine::options::Table;
use crate::value::{Map, Node};

/// A table of keys, which may depend on the engine.
type KeyTable = fn(&Tables) -> &Table;

/// What a format of config file can hold. Each module of `configs` describes its own.
pub struct Format {
    pub name: &'static str,
    /// The roles that it can hold, each with the dotted path of its options.
    pub roles: &'static [(Role, &'static str)],
    /// The keys of a file, apart from the options of each role.
    pub sections: KeyTable,
    /// The keys that a role of a test may hold.
    pub role_keys: KeyTable,
    /// The keys that the map of a role may hold in a file.
    pub role_keys_in_file: KeyTable,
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
    Options,
}

impl ConfigFolder {
    pub const ALL: [Self; 4] = [Self::Configs, Self::PerfSanity, Self::SrtSlurm, Self::Options];

    /// The key of `project` that says where it is.
    pub fn key(self) -> &'static str {
        match self {
            Self::Configs => "configs_dir",
            Self::PerfSanity => "perf_sanity_dir",
            Self::SrtSlurm => "srt_slurm_dir",
            Self::Options => "options_dir",
        }
    }
}

impl Format {
    pub fn role_path(&self, role: Role) -> Option<&'static str> {
        self.roles.iter().find(|(own, _)| *own == role).map(|&(_, path)| path)
    }

    /// Whether a file is the options of one engine, and nothing else.
    pub fn is_one_engine(&self) -> bool {
        self.roles.is_empty()
    }

    /// The file of a test whose spec names none.
    pub fn default_file(&self, name: &str) -> String {
        [if self.is_one_engine() { "" } else { "disagg_config_" }, name, ".yaml"].concat()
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

/// A launcher's file, whether hand-written or derived, and what the launcher makes of it.
#[derive(Debug, Default)]
pub struct LauncherFile {
    pub document: Map,
    /// Nodes in all, as the launcher counts them.
    pub nodes: Option<i64>,
    /// Texts such as `{tp}`, which the launcher replaces with values of any type.
    pub placeholders: Vec<String>,
    /// Whether the launcher leaves the context workers out.
    pub is_generation_only: bool,
    /// How many requests the launcher has each generation worker gather before its first step.
    pub awaited_requests: Option<Node>,
    /// A text that sums up the test, in words like those of a name.
    pub label: Option<Node>,
}
