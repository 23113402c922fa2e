//! The keys of maps.

use std::fmt;

use ustr::Ustr;

/// A map's key. Projects repeat a few hundred names, so their text is interned for the life of the
/// process, and a key is copied and compared as one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Str(Ustr),
    Int(i64),
    /// A YAML key of a type that specs cannot write, such as `on` or `1.5`, as YAML spells it.
    Exotic(Ustr),
}

impl Key {
    /// The text of a string key. Other keys give the empty string, which names nothing.
    pub fn as_str(self) -> &'static str {
        if let Self::Str(text) = self { text.as_str() } else { "" }
    }
}

impl From<&str> for Key {
    fn from(text: &str) -> Self {
        Self::Str(text.into())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Str(text) | Self::Exotic(text) => out.write_str(text),
            Self::Int(number) => number.fmt(out),
        }
    }
}
