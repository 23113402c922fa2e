//! Versions of the engine, and ranges of them.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

/// One version, ordered as in PEP 440. In the tables, a bare `1.3` is the start of that series.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct Release {
    series: (u16, u16),
    patch: u16,
    maturity: Maturity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Maturity {
    /// Before every version of the series.
    Start,
    Dev(u32),
    Alpha(u32),
    Beta(u32),
    Candidate(u32),
    Final,
}

/// The first and the last version known of each series that the tables describe.
const KNOWN: [Releases; 3] = [
    Releases::between(
        Release::new((1, 2), 0, Maturity::Final),
        Release::new((1, 2), 1, Maturity::Final),
    ),
    Releases::between(Release::candidate((1, 3), 0), Release::candidate((1, 3), 29)),
    Releases::between(Release::candidate((1, 4), 0), Release::candidate((1, 4), 4)),
];

impl Release {
    pub const V1_2: Self = Self::new((1, 2), 0, Maturity::Start);
    pub const V1_3: Self = Self::new((1, 3), 0, Maturity::Start);
    pub const V1_4: Self = Self::new((1, 4), 0, Maturity::Start);

    const fn new(series: (u16, u16), patch: u16, maturity: Maturity) -> Self {
        Self { series, patch, maturity }
    }

    /// `candidate((1, 3), 14)` is 1.3.0rc14.
    pub const fn candidate(series: (u16, u16), number: u32) -> Self {
        Self::new(series, 0, Maturity::Candidate(number))
    }

    pub fn is_final(self) -> bool {
        self.maturity == Maturity::Final
    }

    /// The start of its series.
    pub fn series(self) -> Self {
        Self::new(self.series, 0, Maturity::Start)
    }

    /// The version that starts `text`, as in an image's tag or a schema's title. What follows it,
    /// such as `.post1` or `-cuda13`, does not change the options.
    pub fn leading(text: &str) -> Option<(Self, &str)> {
        fn number<N: FromStr>(text: &str) -> Option<(N, &str)> {
            let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
            Some((text[..text.len() - rest.len()].parse().ok()?, rest))
        }
        let (major, rest) = number(text.strip_prefix('v').unwrap_or(text))?;
        let (minor, rest) = number(rest.strip_prefix('.')?)?;
        let patch = rest.strip_prefix('.').and_then(number);
        let (patch_number, rest) = patch.unwrap_or((0, rest));
        let words = [
            ("rc", Maturity::Candidate as fn(_) -> _),
            ("a", Maturity::Alpha),
            ("b", Maturity::Beta),
            ("dev", Maturity::Dev),
        ];
        let worded = words.into_iter().find_map(|(word, maturity)| {
            let (count, rest) = number(rest.trim_start_matches(['.', '-']).strip_prefix(word)?)?;
            Some((maturity(count), rest))
        });
        let plain = if patch.is_some() { Maturity::Final } else { Maturity::Start };
        let (maturity, rest) = worded.unwrap_or((plain, rest));
        Some((Self::new((major, minor), patch_number, maturity), rest))
    }
}

impl FromStr for Release {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_suffix = |rest: &str| {
            rest.is_empty() || [".post", ".dev", "+"].iter().any(|start| rest.starts_with(start))
        };
        let parsed = Self::leading(text).filter(|(_, rest)| is_suffix(rest));
        parsed.map(|(release, _)| release).ok_or("write a version such as 1.3, 1.3.0rc14 or 1.2.1")
    }
}

impl TryFrom<String> for Release {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for Release {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { series: (major, minor), patch, maturity } = self;
        write!(out, "{major}.{minor}")?;
        match maturity {
            Maturity::Start => Ok(()),
            Maturity::Dev(number) => write!(out, ".{patch}.dev{number}"),
            Maturity::Alpha(number) => write!(out, ".{patch}a{number}"),
            Maturity::Beta(number) => write!(out, ".{patch}b{number}"),
            Maturity::Candidate(number) => write!(out, ".{patch}rc{number}"),
            Maturity::Final => write!(out, ".{patch}"),
        }
    }
}

/// The versions that may run a test. Only what is wrong in each of them is an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Releases {
    oldest: Release,
    newest: Release,
}

/// By default, the range holds all versions that the tables know.
impl Default for Releases {
    fn default() -> Self {
        Self::between(KNOWN[0].oldest, KNOWN[KNOWN.len() - 1].newest)
    }
}

/// An exact version alone, or for the start of a series the range of its known versions.
impl From<Release> for Releases {
    fn from(release: Release) -> Self {
        let series = KNOWN.into_iter().find(|known| known.oldest.series() == release);
        series.unwrap_or(Self::between(release, release))
    }
}

impl FromStr for Releases {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse::<Release>().map(Self::from)
    }
}

impl Releases {
    pub const fn between(oldest: Release, newest: Release) -> Self {
        Self { oldest, newest }
    }

    pub fn oldest(self) -> Release {
        self.oldest
    }

    pub fn newest(self) -> Release {
        self.newest
    }

    /// The least range that holds both.
    pub fn joined(self, other: Self) -> Self {
        Self::between(self.oldest.min(other.oldest), self.newest.max(other.newest))
    }

    pub fn is_chosen(self) -> bool {
        self != Self::default()
    }

    /// Whether the range reaches outside what the tables know, so that any name may exist there.
    pub fn are_unknown(self) -> bool {
        self.newest > Self::default().newest || self.oldest < Release::V1_2
    }

    /// The part of the range that `other` leaves, if any. A series also takes in its versions that came
    /// after the tables, and a range that nobody chose takes in all.
    pub fn narrowed(self, other: Self) -> Option<Self> {
        let series = self.oldest.series();
        let is_in_series = [other.oldest, other.newest].map(Release::series) == [series; 2];
        if !self.is_chosen() || self == series.into() && is_in_series {
            return Some(other);
        }
        let shared = Self::between(self.oldest.max(other.oldest), self.newest.min(other.newest));
        (shared.oldest <= shared.newest).then_some(shared)
    }
}

impl fmt::Display for Releases {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.oldest == self.newest {
            true => self.oldest.fmt(out),
            false => write!(out, "{} to {}", self.oldest, self.newest),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_ordered_as_in_pep_440() {
        let names =
            ["1.2.1", "1.3", "1.3.0.dev1", "1.3.0a0", "1.3.0rc2", "1.3.0rc14", "1.3.0", "1.10.0"];
        let releases = names.map(|name| name.parse::<Release>().unwrap());
        assert!(releases.is_sorted_by(|a, b| a < b));
        assert_eq!(releases.map(|release| release.to_string()), names);
        assert_eq!("1.2.0rc6.post3".parse::<Release>(), "v1.2rc6".parse());
        for wrong in ["", "1", "1.x", "1.3.", "1.3rc", "1.3.0 ", "99999.0", "latest"] {
            assert!(wrong.parse::<Release>().is_err(), "{wrong}");
        }
    }

    #[test]
    fn a_series_admits_its_later_versions_and_an_exact_version_only_itself() {
        let admits = |range: &str, release: &str| {
            let release = release.parse().unwrap();
            range.parse::<Releases>().unwrap().narrowed(release) == Some(release)
        };
        assert!(admits("1.4", "1.4.0rc9") && admits("1.4", "1.4.0a0") && admits("1.5", "1.5.0rc1"));
        assert!(!admits("1.3", "1.4.0rc0") && !admits("1.3.0rc14", "1.3.0rc15"));
    }
}
