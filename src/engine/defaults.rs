//! An option's default, in each release and each variant of its map.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

use super::options::Facts;
use super::{Release, Releases};
use crate::words::joined;

/// The `default` of a row in the tables. Each value is spelt as in a config.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(untagged)]
pub enum Defaults {
    #[default]
    Unknown,
    Always(String),
    /// The last of these that applies is the default.
    Varying(Vec<Alternative>),
}

/// A default, and the conditions under which it applies.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Alternative {
    value: String,
    variant: Option<String>,
    since: Option<Release>,
    series: Option<Release>,
}

impl Defaults {
    /// Words the defaults for documentation, as in `auto; true from 1.4`.
    pub fn wording(&self) -> Option<String> {
        match self {
            Self::Unknown => None,
            Self::Always(value) => Some(value.clone()),
            Self::Varying(alternatives) => Some(joined(alternatives, "; ")),
        }
    }
}

impl Alternative {
    fn applies(&self, release: Release, variant: Option<&str>) -> bool {
        self.variant.as_deref().is_none_or(|own| Some(own) == variant)
            && self.since.is_none_or(|since| since <= release)
            && self.series.is_none_or(|series| series == release.series())
    }
}

impl fmt::Display for Alternative {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.value)?;
        self.variant.iter().try_for_each(|variant| write!(out, " for {variant}"))?;
        self.since.iter().try_for_each(|since| write!(out, " from {since}"))?;
        self.series.iter().try_for_each(|series| write!(out, " in {series}"))
    }
}

impl Facts {
    /// Returns the default in this release and this variant of the option's map.
    pub fn default_in(&self, release: Release, variant: Option<&str>) -> Option<&str> {
        match &self.defaults {
            Defaults::Unknown => None,
            Defaults::Always(value) => Some(value),
            Defaults::Varying(alternatives) => {
                Some(&alternatives.iter().rfind(|last| last.applies(release, variant))?.value)
            }
        }
    }

    /// Returns the default, if the oldest and the newest of `releases` agree on it.
    pub fn default_throughout<T: FromStr>(&self, releases: Releases) -> Option<T> {
        let first = self.default_in(releases.oldest(), None);
        self.default_in(releases.newest(), None).filter(|&last| Some(last) == first)?.parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::BUILT_IN;

    #[test]
    fn a_default_follows_the_release_and_the_variant() {
        let default = |path: &str, release: &str, variant| {
            let option = BUILT_IN.worker.at(path.split('.')).unwrap();
            option.facts.default_in(release.parse().unwrap(), variant)
        };
        assert_eq!(default("moe_config.backend", "1.2.1", None), Some("CUTLASS"));
        assert_eq!(default("moe_config.backend", "1.3.0", None), Some("AUTO"));
        assert_eq!(default("kv_cache_config.use_kv_cache_manager_v2", "1.4.0", None), Some("true"));
        let backend = "speculative_config.attention_backend";
        assert_eq!(default(backend, "1.4.0", Some("DSpark")), Some("AUTO"));
        assert_eq!(default(backend, "1.4.0", Some("DFlash")), Some("VANILLA"));
    }
}
