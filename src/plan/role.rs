//! The roles of a test, and the workers that fill one.

use std::sync::{Arc, LazyLock};

use strum::{EnumString, IntoStaticStr};

use crate::engine::{Setting, Settings};
use crate::text::Span;
use crate::value::{Key, Map};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Context,
    Generation,
    Aggregated,
}

#[derive(Clone, Debug)]
pub struct Worker {
    pub role: Role,
    /// Engine options, and `num_instances`.
    pub options: Arc<Map>,
    pub env: Option<Arc<Map>>,
    /// Where to point when something is missing from the role.
    pub span: Span,
    /// False for a role that the file leaves out, which starts one default worker all the same.
    pub is_written: bool,
}

/// The other side of a transfer, whose options are written apart.
#[derive(Debug)]
pub struct Peer {
    pub worker: Worker,
    /// Whether it is a test too, which reports its own side of a disagreement.
    pub is_checked: bool,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Context, Self::Generation, Self::Aggregated];

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn named(name: &str) -> Option<Self> {
        name.parse().ok()
    }

    pub fn key(self) -> Key {
        static KEYS: LazyLock<[Key; 3]> =
            LazyLock::new(|| Role::ALL.map(|role| role.name().into()));
        KEYS[self as usize]
    }

    /// As in file names.
    pub fn abbreviation(self) -> &'static str {
        match self {
            Self::Context => "ctx",
            Self::Generation => "gen",
            Self::Aggregated => "agg",
        }
    }

    pub fn prefills(self) -> bool {
        self != Self::Generation
    }

    pub fn decodes(self) -> bool {
        self != Self::Context
    }

    /// `ctxtp2pp2`: this role's part of a topology, from its tp, pp, cp and ep.
    pub fn topology(self, [tp, pp, cp, ep]: [i64; 4]) -> String {
        let others = [("pp", pp), ("cp", cp), ("ep", ep)].into_iter().filter(|&(_, size)| size > 1);
        let others: String = others.map(|(name, size)| format!("{name}{size}")).collect();
        format!("{}tp{tp}{others}", self.abbreviation())
    }
}

impl Worker {
    pub fn instances(&self) -> Option<Setting<'_, i64>> {
        let settings = Settings::of(&self.options);
        let written = || settings.int("num_instances").filter(|count| count.value >= 0);
        if settings.lacks("num_instances") { Some(Setting::default(1)) } else { written() }
    }

    pub fn is_running(&self) -> bool {
        self.instances().is_none_or(|count| count.value > 0)
    }

    pub fn env(&self) -> &Map {
        self.env.as_deref().unwrap_or(Map::EMPTY)
    }
}
