//! pytest marks, whether tcc derives them or a person wrote them.

use crate::engine::hardware::{NamedMark, SmRange};
use crate::text::Span;
use crate::value::{Text, Value};

#[derive(Clone, Debug)]
pub struct Mark {
    pub name: Text,
    pub argument: Option<Value>,
    pub named: Option<&'static NamedMark>,
    /// Its place, if it is written in Python.
    pub span: Option<Span>,
}

/// The machines on which a mark skips its test.
#[derive(Clone, Copy)]
pub enum Skip {
    Always,
    OutsideOf(SmRange),
    WithFewerGpus(i64),
    Unknown,
}

impl Mark {
    /// Skips a test on a machine with fewer GPUs than its argument.
    pub const GPU_COUNT: &str = "skip_less_device";
    /// Its argument is in seconds.
    pub const TIMEOUT: &str = "timeout";

    pub fn new(name: &str, argument: Option<Value>) -> Self {
        Self { name: name.into(), argument, named: NamedMark::named(name), span: None }
    }

    pub fn number(&self) -> Option<i64> {
        self.argument.as_ref()?.as_int()
    }

    /// `None` for a mark that skips nothing.
    pub fn skip(&self) -> Option<Skip> {
        match (&*self.name, self.named.and_then(|named| named.runs_on)) {
            ("skip", _) => Some(Skip::Always),
            (Self::GPU_COUNT, _) => Some(self.number().map_or(Skip::Unknown, Skip::WithFewerGpus)),
            (_, Some(range)) => Some(Skip::OutsideOf(range)),
            (name, None) => name.starts_with("skip").then_some(Skip::Unknown),
        }
    }
}

impl std::fmt::Display for Mark {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.argument {
            Some(Value::Unknown) => write!(out, "{}(...)", self.name),
            Some(argument) => write!(out, "{}({argument})", self.name),
            None => out.write_str(&self.name),
        }
    }
}

/// The marks of a test, the closest first.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    pub known: Vec<Mark>,
    /// Whether it has others, which could not be worked out.
    pub has_gaps: bool,
}

impl Marks {
    /// The one of that name that counts, for the marks of which only one does.
    pub fn closest(&self, name: &str) -> Option<&Mark> {
        self.known.iter().find(|mark| mark.name == name)
    }

    /// The mark that asks for GPUs, and how many.
    pub fn gpu_count(&self) -> Option<(&Mark, i64)> {
        let mark = self.closest(Mark::GPU_COUNT).filter(|_| !self.has_gaps)?;
        Some((mark, mark.number()?))
    }

    /// The mark that skips the test on GPUs of this SM version.
    pub fn excluding(&self, sm: u32) -> Option<&Mark> {
        let excludes = |skip| matches!(skip, Skip::OutsideOf(range) if !range.contains(sm));
        self.known.iter().find(|mark| mark.skip().is_some_and(excludes))
    }

    /// Those that no closer one hides.
    pub fn in_force(&self) -> impl Iterator<Item = &Mark> {
        self.known.iter().filter(|&mark| {
            ![Mark::GPU_COUNT, Mark::TIMEOUT].contains(&&*mark.name)
                || self.closest(&mark.name).is_some_and(|closest| std::ptr::eq(closest, mark))
        })
    }
}

impl From<Vec<Mark>> for Marks {
    fn from(known: Vec<Mark>) -> Self {
        Self { known, has_gaps: false }
    }
}

impl<'a> FromIterator<&'a Self> for Marks {
    fn from_iter<I: IntoIterator<Item = &'a Self>>(layers: I) -> Self {
        layers.into_iter().fold(Self::default(), |mut all, layer| {
            all.known.extend_from_slice(&layer.known);
            Self { has_gaps: all.has_gaps || layer.has_gaps, ..all }
        })
    }
}
