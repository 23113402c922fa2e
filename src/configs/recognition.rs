//! How a format knows its files in YAML text that is not parsed yet, or that does not parse.

use std::ops::Range;

use crate::words::nearest;
use crate::yaml::Sketch;

/// What sets a format's files apart from all other YAML.
pub struct Signature {
    /// Such as "a disaggregated config".
    pub noun: &'static str,
    /// Each of its files has one of these as a key or a value, so other texts are not parsed.
    pub words: &'static [&'static str],
    /// The keys that make a file resemble it.
    pub keys: &'static [&'static str],
    /// Whether a text that does not parse was meant for this format.
    pub in_broken_text: fn(Sketch) -> bool,
    /// What a file needs in order to be taken, as a cure.
    pub needs: &'static str,
}

/// What an unrecognised file is like, and why it was not taken for that.
#[derive(Debug)]
pub struct Resemblance {
    /// The bytes of the source's text that show it.
    pub range: Range<usize>,
    /// Follows "this looks like".
    pub description: String,
    pub cure: String,
}

impl Signature {
    pub fn is_mentioned_in(&self, text: &str) -> bool {
        const AROUND: [char; 6] = ['"', '\'', ' ', '\t', '\r', '\n'];
        let is_by_a_colon = |(at, word): (usize, &str)| {
            text[at + word.len()..].trim_start_matches(AROUND).starts_with(':')
                || text[..at].trim_end_matches(AROUND).ends_with(':')
        };
        // `contains` is much the quicker search.
        let mut present = self.words.iter().filter(|word| text.contains(*word));
        present.any(|word| text.match_indices(word).any(is_by_a_colon))
    }

    /// The first key that is nearly one of the format's.
    pub fn misspelt_in(&self, sketch: Sketch) -> Option<Resemblance> {
        const MOST_KEYS: usize = 2000;
        sketch.lines().take(MOST_KEYS).find_map(|line| {
            let key = line.key?;
            let right = nearest(key, self.keys.iter().copied()).filter(|key| !sketch.has(key))?;
            Some(Resemblance {
                range: sketch.range_of(key),
                description: format!("{}, but it has `{key}`, not `{right}`", self.noun),
                cure: format!("write `{right}`"),
            })
        })
    }

    /// The first of the format's keys, in a file that the format has declined.
    pub fn declined_in(&self, sketch: Sketch) -> Option<Resemblance> {
        let key = sketch.lines().filter_map(|line| line.key).find(|key| self.keys.contains(key))?;
        Some(Resemblance {
            range: sketch.range_of(key),
            description: format!("{} by its `{key}`, but the rest does not fit", self.noun),
            cure: self.needs.into(),
        })
    }
}
