//! Keeps the marks that the Python gave a test, where tcc would derive others.

use std::collections::{BTreeMap, BTreeSet};

use super::imported::DerivableMarks;
use super::line::SpecLine;
use super::names;
use crate::engine::hardware::{NamedMark, SmRange};
use crate::plan::{Mark, Test};
use crate::value::quoted;
use crate::words::{all_of, joined};

/// Constants for the GPU types that marks let through, so that each is spelt out once.
pub struct GpuLists<'a> {
    /// The name and the value of each constant, by its range of SM versions.
    pub constants: BTreeMap<(u32, u32), (String, String)>,
    pub taken: &'a mut BTreeSet<String>,
}

/// The statements that make a test's marks the written ones.
#[derive(Default)]
pub struct KeptMarks {
    pub lines: Vec<SpecLine>,
    /// How the written marks differ from the derived ones, in words.
    pub differences: Vec<String>,
}

const ANY_SM: (u32, u32) = (0, 999);

impl DerivableMarks {
    /// `test` is compiled without any of the lines. One without a suite keeps its marks in the
    /// Python, so it states only what they say.
    pub fn kept_in(&self, test: &Test, lists: &mut GpuLists) -> KeptMarks {
        let mut kept = KeptMarks::default();
        self.keep_count(test, &mut kept);
        self.keep_architecture(test, &mut kept, lists);
        kept
    }

    fn keep_count(&self, test: &Test, kept: &mut KeptMarks) {
        let is_unmarked = self.gpu_count.is_none() && test.suite().is_some();
        kept.lines.extend(is_unmarked.then(|| SpecLine::set(&["marks", Mark::GPU_COUNT], false)));
        let wanted = self.gpu_count.or(is_unmarked.then_some(1));
        let Some(count) = wanted.filter(|_| wanted != test.gpu_count()) else { return };
        kept.lines.push(SpecLine::set(&["gpu_count"], count));
        let mark = |count: Option<i64>| {
            count.map_or("no GPU count".into(), |count| format!("skip_less_device({count})"))
        };
        kept.differences.push(format!("{}, not {}", mark(self.gpu_count), mark(test.gpu_count())));
    }

    fn keep_architecture(&self, test: &Test, kept: &mut KeptMarks, lists: &mut GpuLists) {
        let derived = test.mark_for(&test.gpus);
        let range = range_of(&self.architecture);
        let are_derived = |mark: Option<&NamedMark>| {
            self.architecture.iter().map(|it| &it.name).eq(mark.map(|it| &it.name))
        };
        if are_derived(derived) || test.suite().is_none() && range == ANY_SM {
            return;
        }
        let gpus = test.gpu_types().such_that(|gpu| SmRange(range.0, range.1).contains(gpu.sm));
        if !gpus.is_empty() {
            let (name, _) = lists.constants.entry(range).or_insert_with(|| {
                let types = joined(gpus.names().map(quoted), ", ");
                (names::for_global(&self.words(range), lists.taken), format!("[{types}]"))
            });
            kept.lines.push(SpecLine::set(&["gpus"], name));
        }
        if test.suite().is_some() && !are_derived(test.mark_for(&gpus)) {
            let stated = |mark: &&NamedMark| SpecLine::set(&["marks", &mark.name], true);
            kept.lines.extend(self.architecture.iter().map(stated));
        }
        let written = all_of(self.architecture.iter().map(|mark| &mark.name));
        kept.differences.push(match derived {
            Some(mark) if written.is_empty() => format!("no architecture mark, not {}", mark.name),
            Some(mark) => format!("{written}, not {}", mark.name),
            None => written,
        });
    }

    fn words(&self, (first, last): (u32, u32)) -> String {
        match self.architecture[..] {
            [] => "all gpus".into(),
            [only] if let Some(it) = only.name.strip_prefix("skip_no_") => format!("{it} gpus"),
            [only] if let Some(it) = only.name.strip_prefix("skip_pre_") => {
                format!("{it} and later")
            }
            _ => format!("sm{first} to sm{last}"),
        }
    }
}

/// The SM versions that all of `marks` let through.
fn range_of(marks: &[&NamedMark]) -> (u32, u32) {
    let ranges = marks.iter().filter_map(|mark| mark.runs_on);
    ranges.fold(ANY_SM, |(first, last), range| (first.max(range.0), last.min(range.1)))
}

impl GpuLists<'_> {
    /// Returns the declarations of the constants, which may be none.
    pub fn text(&self) -> String {
        let heading = "# The GPU types that the tests' marks let through.\n\n";
        let lines = self.constants.values().map(|(name, types)| format!("let {name} = {types}\n"));
        if self.constants.is_empty() {
            String::new()
        } else {
            heading.to_owned() + &joined(lines, "")
        }
    }
}
