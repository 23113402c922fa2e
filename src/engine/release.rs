//! Engine releases, and how an option or a value stands in them.

use std::fmt;

use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub enum Release {
    #[serde(rename = "1.2")]
    V1_2,
    #[serde(rename = "1.3")]
    V1_3,
    #[serde(rename = "1.4")]
    V1_4,
}

impl Release {
    pub const ALL: [Self; 3] = [Self::V1_2, Self::V1_3, Self::V1_4];

    pub fn name(self) -> &'static str {
        match self {
            Self::V1_2 => "1.2",
            Self::V1_3 => "1.3",
            Self::V1_4 => "1.4",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|release| release.name() == name)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

/// The release that was chosen, or else all of them: only what is wrong in each is then an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Releases(pub Option<Release>);

impl Releases {
    pub fn oldest(self) -> Release {
        self.0.unwrap_or(Release::V1_2)
    }

    pub fn newest(self) -> Release {
        self.0.unwrap_or(Release::V1_4)
    }

    pub fn iter(self) -> impl Iterator<Item = Release> {
        Release::ALL
            .into_iter()
            .filter(move |&release| self.0.is_none_or(|chosen| chosen == release))
    }
}

/// When an option or a value came and went.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct History {
    /// The first release that has it.
    pub since: Option<Release>,
    /// The first release that frowns on it.
    pub deprecated: Option<Release>,
    /// The first release that refuses it.
    pub removed: Option<Release>,
    /// The path or value that means the same.
    pub renamed: Option<String>,
    pub advice: Option<String>,
    /// The refusal was deduced, not read, so it draws only a warning.
    pub inferred: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Current,
    /// It arrives in this later release.
    NotYet(Release),
    /// It still works in at least one of the releases.
    Outdated,
    Refused,
}

impl History {
    pub fn standing(&self, releases: Releases) -> Standing {
        let by = |event: Option<Release>, release| event.is_some_and(|event| event <= release);
        match self.since {
            Some(since) if since > releases.newest() => Standing::NotYet(since),
            _ if by(self.removed, releases.oldest()) => Standing::Refused,
            _ if by(self.deprecated.or(self.removed), releases.newest()) => Standing::Outdated,
            _ => Standing::Current,
        }
    }

    /// Whether at least one of the releases takes it.
    pub fn is_accepted(&self, releases: Releases) -> bool {
        matches!(self.standing(releases), Standing::Current | Standing::Outdated)
    }

    /// One sentence for documentation; empty for what has always been there.
    pub fn summary(&self) -> String {
        let mut parts = Vec::new();
        parts.extend(self.since.map(|release| format!("new in {release}")));
        parts.extend(self.deprecated.map(|release| format!("deprecated from {release}")));
        parts.extend(self.removed.map(|release| format!("refused from {release}")));
        parts.extend(self.renamed.iter().map(|name| format!("now `{name}`")));
        parts.extend(self.advice.clone());
        parts.join("; ")
    }
}
