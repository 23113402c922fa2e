//! The GPU types on which the lists run a test.

use rustc_hash::FxHashSet;

use crate::ci::{Case, Listings, Run};
use crate::engine::hardware::GpuSet;
use crate::plan::Test;

pub struct Placement {
    /// Whether some list would run it, were it not waived.
    pub is_counted: bool,
    /// The types on which it would.
    pub counted: GpuSet,
    /// Those of them that such a list names.
    pub named: GpuSet,
    /// Those of them on which it may run.
    pub named_live: GpuSet,
    /// All types on which it may run. A list that names none may have any that the test is meant for.
    pub live: GpuSet,
}

impl Placement {
    pub fn of(test: &Test, listings: &Listings) -> Self {
        let cases: Vec<_> = test.node_ids.iter().map(|id| listings.case(&id.text)).collect();
        let [mut counted, mut named, mut named_live, mut live] = <[FxHashSet<&str>; 4]>::default();
        for (run, is_named) in cases.iter().flat_map(|case| runs_with_gpus(test, case)) {
            let (verdict, gpu) = (run.verdict(), run.machine.gpu.map(|gpu| gpu.name.as_str()));
            if verdict.may_run_unwaived() {
                counted.extend(gpu);
                named.extend(gpu.filter(|_| is_named));
                named_live.extend(gpu.filter(|_| is_named && verdict.may_run()));
                live.extend(gpu.filter(|_| verdict.may_run()));
            }
        }
        let is_counted = !counted.is_empty();
        let [counted, named, named_live, live] = [counted, named, named_live, live]
            .map(|names| test.gpu_types().such_that(|gpu| names.contains(&*gpu.name)));
        Self { is_counted, counted, named, named_live, live }
    }
}

/// The runs of a case, each on a machine with a GPU, and whether its list names that.
fn runs_with_gpus<'a>(test: &'a Test, case: &'a Case) -> Vec<(Run<'a>, bool)> {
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
    runs.retain(|(run, _)| run.launches(test));
    runs
}
