//! What the formats that run on Slurm have in common.

mod shared;
mod write;

pub use shared::*;
pub use write::{lay_out, read_back};

use super::srt_slurm::{Recipe, RecipeSchema};
use super::{aggregated_perf, perf_sanity};
use crate::plan::Test;
use crate::value::Map;

/// The program that starts a test, with the file that it is given.
#[derive(Clone, Copy)]
pub enum Launcher<'a> {
    Srtctl(Recipe<'a>),
    PerfSanity(&'a Map),
    AggregatedPerf(&'a Map),
}

impl<'a> Launcher<'a> {
    pub fn of(test: &'a Test) -> Option<Self> {
        let document = &test.launcher_file.as_ref()?.document;
        let recipe =
            |schema: RecipeSchema| (schema.format(), Self::Srtctl(Recipe { schema, document }));
        let launchers = [
            recipe(RecipeSchema::One),
            recipe(RecipeSchema::Two),
            (&perf_sanity::FORMAT, Self::PerfSanity(document)),
            (&aggregated_perf::FORMAT, Self::AggregatedPerf(document)),
        ];
        launchers.into_iter().find_map(|(format, it)| (format == test.format).then_some(it))
    }
}
