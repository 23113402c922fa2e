//! pytest marks, whether tcc derives them or a person wrote them.

use crate::engine::hardware::{ARM, NamedMark, SmRange, X86};
use crate::text::Span;
use crate::value::{Node, Text, Value};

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
pub enum Skip<'a> {
    Always,
    OutsideOf(SmRange),
    /// Counts the GPUs of one node.
    WithFewerGpus(i64),
    /// Counts the GPUs of all nodes.
    WithFewerRanks(i64),
    WithLessMemory(i64),
    /// Unless one of these words is part of the GPU's name.
    OnOtherGpus(&'a [Node]),
    OnGpu(&'a str),
    OnCpu(&'a str),
    /// With Ray, or without it.
    IfRayIs(bool),
    /// Where the condition of a `skipif` holds, which a rehearsal tells.
    OnCondition,
    Unknown,
}

impl Mark {
    /// Skips a test on a machine with fewer GPUs than its argument.
    pub const GPU_COUNT: &str = "skip_less_device";
    /// The same for the size of the MPI world, which on one node is the number of GPUs.
    pub const RANK_COUNT: &str = "skip_less_mpi_world_size";
    const GPU_NAMES: &str = "skip_device_not_contain";
    pub const SKIP_IF: &str = "skipif";
    /// Its argument is in seconds.
    pub const TIMEOUT: &str = "timeout";

    pub fn new(name: &str, argument: Option<Value>) -> Self {
        Self { name: name.into(), argument, named: NamedMark::named(name), span: None }
    }

    pub fn number(&self) -> Option<i64> {
        self.argument.as_ref()?.as_int()
    }

    /// `None` for a mark that skips nothing.
    pub fn skip(&self) -> Option<Skip<'_>> {
        let below = |skip: fn(i64) -> Skip<'static>| self.number().map_or(Skip::Unknown, skip);
        Some(match &*self.name {
            _ if let Some(range) = self.named.and_then(|it| it.runs_on) => Skip::OutsideOf(range),
            "skip" => Skip::Always,
            Self::SKIP_IF => Skip::OnCondition,
            Self::GPU_COUNT => below(Skip::WithFewerGpus),
            Self::RANK_COUNT => below(Skip::WithFewerRanks),
            "skip_less_device_memory" => below(Skip::WithLessMemory),
            Self::GPU_NAMES
                if let Some(words) = self.argument.as_ref().and_then(Value::as_list) =>
            {
                Skip::OnOtherGpus(words)
            }
            "skip_device_contain_gb200" => Skip::OnGpu("GB200"),
            "skip_arm" => Skip::OnCpu(ARM),
            "skip_x86" => Skip::OnCpu(X86),
            "skip_ray" => Skip::IfRayIs(true),
            "ray" => Skip::IfRayIs(false),
            name => name.starts_with("skip").then_some(Skip::Unknown)?,
        })
    }

    /// Whether a closer mark of its name takes its place.
    pub fn can_be_hidden(&self) -> bool {
        let names = [Self::GPU_COUNT, Self::RANK_COUNT, Self::GPU_NAMES, Self::TIMEOUT];
        names.contains(&&*self.name) || self.name == "skip_less_host_memory"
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
            !mark.can_be_hidden()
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
