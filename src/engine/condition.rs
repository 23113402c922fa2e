//! The conditions of `data/constraints.yaml`: clauses such as `$pp > 1`, joined by `or`.
//!
//! A clause starts with an option's dotted path or a `$` and a [`Fact`], and goes on with a
//! [`Predicate`]. No clause holds of a value that is unknown or malformed.

use std::cmp::Ordering;
use std::str::FromStr;

use serde::Deserialize;

/// Holds if one of its clauses does.
#[derive(Debug, Deserialize)]
#[serde(try_from = "&'static str", bound(deserialize = "'de: 'static"))]
pub struct OptionCondition(pub Vec<Clause>);

#[derive(Debug)]
pub struct Clause {
    pub term: Term,
    pub test: Predicate,
}

#[derive(Clone, Copy, Debug)]
pub enum Term {
    /// An option as it is written or inherited; its default plays no part.
    Option(&'static str),
    Fact(Fact),
    Number(f64),
}

#[derive(Clone, Copy, Debug)]
pub enum Predicate {
    /// `set`: written, and not null.
    Set,
    /// `filled`: a list with an item.
    Filled,
    /// `unset`: left out, or null.
    Unset,
    /// `absent`: left out.
    Absent,
    /// `null`: written as null.
    Null,
    /// `on`: true.
    On,
    /// `off`: false or unset, for a switch that is off by default.
    Off,
    /// `false`: written as false.
    False,
    /// `is A|B`: one of these words, in any letter case.
    Is(&'static str),
    /// `isnt A|B`: another word.
    Isnt(&'static str),
    /// `<`, `=` or `>`, and a term.
    Compares(Ordering, Term),
    /// `!=`, and a term.
    Differs(Term),
}

/// A value in force that no single option holds.
#[derive(Clone, Copy, Debug, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Fact {
    Role,
    Tp,
    Pp,
    Cp,
    Ep,
    Batch,
    /// The cache's `tokens_per_block`.
    Block,
    /// The largest cp of the test's roles.
    LargestCp,
    /// The transceiver's backend, with `DEFAULT` resolved.
    Transport,
    Runtime,
    /// The `decoding_type`, under its current name.
    Method,
    DraftLength,
    /// The lowest SM of the test's GPUs.
    Sm,
    Experts,
    /// Whether the model is known to use MLA.
    KnownMla,
    /// The largest size of a prefill graph.
    LargestCapture,
    /// The prompt tokens in a batch of sequences of full length.
    FullestPrefill,
    /// Whether the two lists of prefill graph sizes hold other numbers.
    CaptureSizesDiffer,
    /// The experts that a DWDP worker stores or fetches.
    DwdpReach,
    /// The sum of `pool_ratio`.
    PoolTotal,
    /// Whether `max_attention_window` has more than one size.
    MixedWindows,
    /// Whether `draft_len_schedule` starts at the draft length and stays within it.
    ScheduleFits,
    /// The tokens in a dynamic tree with every branch.
    LargestTree,
}

impl TryFrom<&'static str> for Term {
    type Error = String;

    fn try_from(word: &'static str) -> Result<Self, String> {
        match word.strip_prefix('$') {
            Some(name) => Fact::from_str(name).map(Self::Fact).map_err(|_| format!("no {word}")),
            None => Ok(word.parse().map_or(Self::Option(word), Self::Number)),
        }
    }
}

impl TryFrom<&'static str> for Clause {
    type Error = String;

    fn try_from(text: &'static str) -> Result<Self, String> {
        let mut words = text.splitn(3, ' ');
        let term = words.next().unwrap_or(text).try_into()?;
        let test = match (words.next(), words.next()) {
            (Some("set"), None) => Predicate::Set,
            (Some("filled"), None) => Predicate::Filled,
            (Some("unset"), None) => Predicate::Unset,
            (Some("absent"), None) => Predicate::Absent,
            (Some("null"), None) => Predicate::Null,
            (Some("on"), None) => Predicate::On,
            (Some("off"), None) => Predicate::Off,
            (Some("false"), None) => Predicate::False,
            (Some("is"), Some(words)) => Predicate::Is(words),
            (Some("isnt"), Some(words)) => Predicate::Isnt(words),
            (Some("<"), Some(other)) => Predicate::Compares(Ordering::Less, other.try_into()?),
            (Some("="), Some(other)) => Predicate::Compares(Ordering::Equal, other.try_into()?),
            (Some(">"), Some(other)) => Predicate::Compares(Ordering::Greater, other.try_into()?),
            (Some("!="), Some(other)) => Predicate::Differs(other.try_into()?),
            _ => return Err(format!("`{text}` is no clause")),
        };
        Ok(Self { term, test })
    }
}

impl TryFrom<&'static str> for OptionCondition {
    type Error = String;

    fn try_from(text: &'static str) -> Result<Self, String> {
        text.split(" or ").map(Clause::try_from).collect::<Result<_, _>>().map(Self)
    }
}
