//! The GPU types on which the lists run a test, and how surely.

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::ci::{Case, Verdict};
use crate::engine::hardware::{Gpu, GpuSet};
use crate::plan::Test;

pub struct Placement {
    /// The types on which some list would run it, were it not waived.
    pub counted: GpuSet,
    /// Those on which it may run.
    pub live: GpuSet,
}

/// A type of GPU on which a list would run a test, were it not waived.
pub struct GpuUse<'a> {
    pub gpu: &'a Gpu,
    /// A list that names none may have any that the test is meant for.
    pub is_named: bool,
    pub cover: Cover,
}

/// How well a test covers its features, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cover {
    Waived,
    /// That depends on something that tcc cannot see.
    Perhaps,
    Runs,
}

impl Placement {
    pub fn of(test: &Test, cases: &[Case]) -> Self {
        let [mut counted, mut live] = <[FxHashSet<&str>; 2]>::default();
        for GpuUse { gpu, cover, .. } in cases.iter().flat_map(|case| gpu_uses(test, case)) {
            counted.insert(&gpu.name);
            live.extend((cover > Cover::Waived).then_some(&*gpu.name));
        }
        let [counted, live] = [counted, live]
            .map(|names| test.gpu_types().such_that(|gpu| names.contains(&*gpu.name)));
        Self { counted, live }
    }
}

/// Where the lists launch `test` by one of its cases.
pub fn gpu_uses<'a>(test: &'a Test, case: &'a Case) -> Vec<GpuUse<'a>> {
    let mut runs = Vec::new();
    for listing in case.listings {
        for &machine in listing.machines.iter() {
            if machine.gpu.is_some() {
                runs.push((case.run_on(machine, listing), true));
            } else {
                let gpus = test.gpus.iter().filter(|gpu| machine.sm.is_none_or(|sm| sm == gpu.sm));
                let machines = gpus.flat_map(|gpu| machine.with_gpu(gpu));
                runs.extend(machines.map(|machine| (case.run_on(machine, listing), false)));
            }
        }
    }
    let launching = runs.into_iter().filter(|(run, _)| run.launches(test));
    let gpu_uses = launching.filter_map(|(run, is_named)| {
        let cover = match run.verdict() {
            Verdict::Runs { unless, .. } if unless.iter().any(|it| it.is_unseen()) => {
                Cover::Perhaps
            }
            Verdict::Runs { .. } => Cover::Runs,
            stopped => stopped.may_run_unwaived().then_some(Cover::Waived)?,
        };
        Some(GpuUse { gpu: run.machine.gpu?, is_named, cover })
    });
    gpu_uses.collect()
}
