//! Makes a test of each launch in the Python of a listed case, and tells each other test on which
//! GPUs the lists run it.

use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::models::ModelFacts;
use crate::ci::{Case, Listings, Run};
use crate::configs::{self, worker_options};
use crate::plan::keys::Workload;
use crate::plan::python::{Binding, CallKind, CollectedCase, Interest, Lookup, Query, Rehearsal};
use crate::plan::{CaseLaunch, ListedGpu, NodeId, Stage, Test, TestOrigin, Worker, node_id};
use crate::value::{Map, Node, Origin, Value, Written};
use crate::words::{count, joined};
use crate::workspace::checkout::Checkout;

/// What one listed case launches.
#[derive(Default)]
struct Launches {
    tests: Vec<Test>,
    /// The positions of the tests that it starts as they are, and what it tells about them.
    started: Vec<usize>,
    gpus: Vec<ListedGpu>,
    workload: Option<Workload>,
    /// Its one launch, if that is just what its spec says.
    of_spec: Option<Box<Test>>,
    /// `None` if the case is not this run's to judge.
    is_known: Option<bool>,
}

struct LaunchFinder<'a> {
    listings: &'a Listings<'a>,
    models: ModelFacts<'a>,
    /// The tests of each config, each with its position if it was given.
    configs: FxHashMap<PathBuf, Vec<(Option<usize>, &'a Test)>>,
    /// Whether a case that overrides a given config is judged for the sake of that.
    judges_overrides: bool,
}

pub fn add(checkout: &mut Checkout, judges_overrides: bool) {
    let plan = &checkout.plan;
    let (listings, models) = rayon::join(|| Listings::of(plan), || ModelFacts::of(plan));
    let configs = plan
        .tests_at_hand()
        .into_group_map_by_with_hasher(|it| checkout.config_path(it.1), FxBuildHasher);
    let finder = LaunchFinder { listings: &listings, models, configs, judges_overrides };
    let cases = listings.listed_cases();
    let all: Vec<_> =
        cases.filter_map(|(case, is_judged)| finder.launches(&case, is_judged)).collect();

    let plan = &mut checkout.plan;
    let counted = |is_known| all.iter().filter(|it| it.is_known == Some(is_known)).count();
    (plan.python.known_launches, plan.python.unknown_launches) = (counted(true), counted(false));
    plan.tests.reserve(all.iter().map(|it| it.tests.len()).sum());
    for Launches { tests, started, gpus, workload, of_spec, .. } in all {
        for position in started {
            let test = &mut plan.tests[position];
            test.listed_gpus.extend(gpus.iter().cloned());
            test.launch.more_workloads.extend(workload.clone());
            of_spec.as_ref().inspect(|launch| learn_from(launch, test));
        }
        plan.tests.extend(tests);
    }
}

/// Whether a call gives the engine just what a spec says.
fn repeats(spec: &Test, Test { launch, .. }: &Test) -> bool {
    let is_same = |(own, given): (&Worker, &Worker)| {
        let role = Some(given.role).filter(|_| launch.workers.len() > 1);
        let options = given.options.filtered(|key| key.as_str() != "num_instances");
        let count = |worker: &Worker| worker.instances().map(|count| count.value);
        worker_options::of(spec, role) == Some(options)
            && count(given).is_none_or(|it| Some(it) == count(own))
    };
    let path = launch.model.as_ref().map(|model| model.path.as_str()).filter(|it| !it.is_empty());
    path.is_none_or(|path| spec.model_path() == Some(path))
        && spec.launch.workers.len() == launch.workers.len()
        && spec.launch.workers.iter().zip(&launch.workers).all(is_same)
}

/// Tells a test of the specs which call starts it, and what the Python shows of its model.
fn learn_from(launch: &Test, test: &mut Test) {
    if let TestOrigin::Spec(block) = &mut test.origin {
        block.started_by = launch.started_by();
    }
    if let Some((declared, seen)) = test.launch.model.as_mut().zip(launch.launch.model.as_ref()) {
        *declared = Arc::new(declared.or(seen));
    }
}

impl LaunchFinder<'_> {
    /// Returns `None` for a line that is no case of an integration test. One that is not judged still
    /// tells about the configs at hand.
    fn launches(&self, case: &Case, is_judged: bool) -> Option<Launches> {
        let module = case.folder?.module_of(case.id).filter(|_| !case.is_missing())?;
        let is_judged = is_judged && module.interest > Interest::Context;
        let known_if =
            |is_known| Launches { is_known: is_judged.then_some(is_known), ..Launches::default() };
        let Lookup::Found(found) = &case.lookup else { return Some(known_if(case.test.is_some())) };
        let configs = found.launch_call().map_or(&[][..], |call| &call.configs);
        let has_config = case.test.is_some() || !configs.is_empty();
        let has_calls = found.rehearsals().iter().any(|it| !it.engine_calls.is_empty());
        // Its options may be wrong on purpose.
        let may_fail = case.marks().is_some_and(|marks| marks.closest("xfail").is_some());
        let is_followed =
            is_judged || self.judges_overrides && case.test.is_some_and(Test::is_hand_written);
        if !has_config && !has_calls || has_calls && (may_fail || !is_followed) {
            return Some(known_if(found.rehearsals().iter().all(Rehearsal::skips_surely)));
        }
        let runs = case.runs_by_gpu().filter_map(|run| Some((run.rehearsal()?, run))).collect_vec();
        let is_seen =
            |it: &Rehearsal| !it.misses_a_launch && (has_config || !it.engine_calls.is_empty());
        let is_known = runs.iter().all(|&(position, _)| is_seen(&found.rehearsals()[position]));
        let mut launches = known_if(is_known);
        if has_calls {
            let tests = self.tests(found, &runs);
            launches = known_if(is_known && tests.iter().all(Option::is_some));
            launches.tests = tests.into_iter().flatten().collect();
        }
        if let Some(spec) = case.spec {
            if let [only] = &launches.tests[..]
                && repeats(spec, only)
            {
                launches.of_spec = launches.tests.pop().map(Box::new);
            }
            launches.started.extend(self.listings.test_of(case.id));
        } else if is_known && !has_calls {
            let tests = configs.iter().filter_map(|path| self.configs.get(path)).flatten();
            launches.started.extend(tests.filter_map(|&(position, _)| position));
        }
        if !launches.started.is_empty() {
            launches.gpus = listed_gpus(runs.iter().map(|&(_, run)| run));
            launches.workload = workload_of(found).filter(|_| !case.is_generated());
        }
        Some(launches)
    }

    /// A test for each call, in each variant that these runs make. Each run has its rehearsal's position.
    fn tests(&self, case: &CollectedCase, runs: &[(usize, Run)]) -> Vec<Option<Test>> {
        let (rehearsals, id) = (case.rehearsals(), case.id());
        let used = runs.iter().map(|&(position, _)| position).unique().collect_vec();
        let calls = used.iter().map(|&it| rehearsals[it].engine_calls.len()).max().unwrap_or(0);
        let mut tests = Vec::new();
        for call in 0..calls {
            let variants = variants(rehearsals, &used, call);
            let are_several = variants.len() > 1;
            for variant in variants {
                let mut name = id[node_id::path_of(&id).len() + "::".len()..].to_owned();
                if call > 0 {
                    name += &format!(" #{}", call + 1);
                }
                if are_several {
                    name += &format!(" ({})", machine_in_words(&rehearsals[variant[0]]));
                }
                let own = runs.iter().filter(|(position, _)| variant.contains(position));
                let listed_gpus = listed_gpus(own.map(|&(_, run)| run));
                tests.push(
                    self.test(case, name, call, variant).map(|test| Test { listed_gpus, ..test }),
                );
            }
        }
        tests
    }

    /// The test of the call at `position` in some rehearsals, which agree on it. Returns `None` if it
    /// overrides a config that is not at hand.
    fn test(
        &self,
        case: &CollectedCase,
        name: String,
        position: usize,
        rehearsals: Vec<usize>,
    ) -> Option<Test> {
        let rehearsal = &case.rehearsals()[rehearsals[0]];
        let call = &rehearsal.engine_calls[position];
        let (config, model) = match case.launch_call().filter(|_| call.kind == CallKind::Overrides)
        {
            Some(runner) => {
                let tests = self.configs.get(runner.configs.iter().exactly_one().ok()?)?;
                (Some(tests.last()?.1), runner.model.as_ref())
            }
            None if call.kind == CallKind::Overrides => return None,
            None => (None, call.model.as_ref()),
        };
        let root =
            configs::call::document_of(call, &config.map(configs::document).unwrap_or_default());
        let (name, kind, config) = (name.into(), call.kind, config.map(|it| it.span.file));
        let launch = CaseLaunch { name, kind, span: call.span, root, config, rehearsals };
        let mut test = configs::call::test_of(launch, case.function.span);
        test.launch.model = Some(self.models.model(model, rehearsal, position));
        test.launch.more_workloads.extend(workload_of(case).filter(|_| config.is_some()));
        let binding = Binding::from(case.clone());
        test.node_ids.push(NodeId { text: binding.id.clone(), span: case.span() });
        test.bindings.push(binding);
        Some(test)
    }
}

/// Sorts the rehearsals at `positions` by what their call of this number launches.
fn variants(rehearsals: &[Rehearsal], positions: &[usize], call: usize) -> Vec<Vec<usize>> {
    let launch = |position: usize| {
        let call = rehearsals[position].engine_calls.get(call)?;
        Some((call.span, &call.options, call.model.as_ref().map(|it| &it.value)))
    };
    let mut variants: Vec<Vec<usize>> = Vec::new();
    for &position in positions.iter().filter(|&&position| launch(position).is_some()) {
        match variants.iter_mut().find(|variant| launch(variant[0]) == launch(position)) {
            Some(variant) => variant.push(position),
            None => variants.push(vec![position]),
        }
    }
    variants
}

/// Such as "SM 90, 4 GPUs".
fn machine_in_words(rehearsal: &Rehearsal) -> String {
    let words = rehearsal.answers.iter().filter_map(|(query, answer)| {
        Some(match (query, answer) {
            (Query::Sm, Value::Int(sm)) => format!("SM {sm}"),
            (Query::HasMajor(major), Value::Bool(true)) => format!("SM {major}x"),
            (Query::HasMajor(major), Value::Bool(false)) => format!("not SM {major}x"),
            (Query::GpuMemory, Value::Int(memory)) => format!("{memory} MiB"),
            (Query::NodeGpus, &Value::Int(gpus)) => count(gpus, "GPU"),
            (Query::Ranks, &Value::Int(ranks)) => count(ranks, "rank"),
            (Query::IsRay, &Value::Bool(is_ray)) => if is_ray { "Ray" } else { "MPI" }.into(),
            (_, other) => other.as_str()?.into(),
        })
    });
    Some(joined(words, ", ")).filter(|words| !words.is_empty()).unwrap_or("elsewhere".into())
}

/// A QA list goes to machines that tcc does not know, so it stands for the oldest GPU that it admits.
fn listed_gpus<'r>(runs: impl Iterator<Item = Run<'r>>) -> Vec<ListedGpu> {
    let (mut gpus, mut has_oldest) = (Vec::<ListedGpu>::new(), false);
    for run in runs {
        let is_named = run.listing.machines.iter().any(|machine| machine.gpu.is_some());
        let Some(gpu) =
            run.machine.gpu.filter(|_| is_named || run.machine.stage == Stage::Qa && !has_oldest)
        else {
            continue;
        };
        if gpus.iter().any(|it| it.is_sure && it.gpu == *gpu) {
            continue;
        }
        let verdict = run.verdict();
        let is_sure = is_named && verdict.is_past_all_skips();
        has_oldest |= !is_named && verdict.may_run();
        if verdict.may_run() && (is_sure || gpus.iter().all(|it| it.gpu != *gpu)) {
            let line =
                Node::new(gpu.name.as_str(), Origin::new(run.listing.span(), Written::Literally));
            gpus.push(ListedGpu { gpu: gpu.clone(), line, is_sure });
        }
    }
    gpus
}

fn workload_of(case: &CollectedCase) -> Option<Workload> {
    let stated = Workload::NAMES.into_iter().filter_map(|name| {
        Some((name.into(), case.parameter(name).filter(|it| it.value.as_int() > Some(0))?.clone()))
    });
    Some(stated.collect::<Map>()).filter(|stated| !stated.is_empty()).map(Workload::read)
}
