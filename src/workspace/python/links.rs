//! Ties each test of the plan to the pytest cases that run it.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::configs::hand_written::{self, Content};
use crate::plan::python::{Binding, CallKind, CollectedCase, Interest, TestFile};
use crate::plan::{NodeId, Plan, Test};
use crate::text::{FileId, Sources};
use crate::workspace::checkout::Checkout;
use crate::workspace::files::Files;
use crate::workspace::texts::{read_text, source_of};

pub fn bind_cases(checkout: &mut Checkout, files: &dyn Files) {
    if checkout.plan.python.modules().next().is_none() {
        return;
    }
    bind_node_ids(checkout);
    let mut positions: FxHashMap<PathBuf, Vec<usize>> = FxHashMap::default();
    for (position, test) in checkout.plan.tests.iter().enumerate() {
        positions.entry(checkout.config_path(test)).or_default().push(position);
    }
    let Checkout { plan, sources, .. } = checkout;
    expect_built_configs(plan, |path| positions.contains_key(path));

    let mut others: FxHashMap<PathBuf, Option<usize>> = FxHashMap::default();
    for (case, interest) in launching_cases(plan) {
        for config in case.launch_call().into_iter().flat_map(|launch| &launch.configs) {
            if let Some(positions) = positions.get(config) {
                positions.iter().for_each(|&position| bind(&mut plan.tests[position], &case));
            } else if interest == Interest::Given
                || interest == Interest::Listed && overrides(&case)
            {
                let read = || {
                    plan.other_configs
                        .push(read_configs(config, sources, files).into_iter().next()?);
                    Some(plan.other_configs.len() - 1)
                };
                if let Some(position) = *others.entry(config.clone()).or_insert_with(read) {
                    bind(&mut plan.other_configs[position], &case);
                }
            }
        }
    }
}

/// The IDs that specs state, or that their suites give.
fn bind_node_ids(Checkout { plan, sources, projects, .. }: &mut Checkout) {
    // The generated module may be stale or not there yet, so it is enough that a file speaks of it.
    let stems = projects.iter().filter_map(|it| it.output_paths.params.file_stem()?.to_str());
    let speaks_of_it = |file: &FileId| stems.clone().any(|stem| sources[*file].text.contains(stem));
    let takers: FxHashSet<_> =
        plan.python.modules().map(|it| it.file).filter(speaks_of_it).collect();
    for test in &mut plan.tests {
        let Some(folder) = plan.python.folder_for(test.span.file) else { continue };
        let binding = |id: &NodeId| {
            let found = folder.look_up(&id.text);
            let function = found.function()?.clone();
            let is_taker = takers.contains(&function.span.file);
            let takes_environment = match &function.launch_calls[..] {
                [] => is_taker,
                launch_calls => launch_calls.iter().any(|launch| launch.may_take_environment),
            };
            let is_generated = is_taker && test.suite().is_some();
            Some(Binding {
                id: id.text.clone(),
                function,
                case: found.case(),
                is_generated,
                takes_environment,
            })
        };
        test.bindings = test.node_ids.iter().filter_map(binding).collect();
    }
}

/// A config that the next build writes is as good as there.
fn expect_built_configs(plan: &mut Plan, is_planned: impl Fn(&Path) -> bool) {
    for file in plan.python.folders.iter_mut().flat_map(|folder| folder.files.values_mut()) {
        let TestFile::Read(module) = file else { continue };
        for place in module.config_map.iter_mut().filter_map(|entry| entry.location.as_mut()) {
            place.is_there |= is_planned(&place.path);
        }
    }
}

fn launching_cases(plan: &Plan) -> Vec<(CollectedCase, Interest)> {
    let mut cases = Vec::new();
    for module in plan.python.modules() {
        let followed =
            module.functions.values().filter(|function| !function.launch_calls.is_empty());
        let mut followed: Vec<_> = followed.collect();
        followed.sort_by_key(|function| function.span);
        cases
            .extend(followed.into_iter().flat_map(|it| it.cases()).map(|it| (it, module.interest)));
    }
    cases
}

/// The node IDs of a spec say which lines a build writes, so only a hand-written test gains any.
fn bind(test: &mut Test, case: &CollectedCase) {
    let binding = Binding::from(case.clone());
    if test.is_hand_written() {
        test.node_ids.push(NodeId { text: binding.id.clone(), span: case.span() });
    } else if test.binding(&binding.id).is_some() {
        return;
    }
    test.bindings.push(binding);
}

fn overrides(case: &CollectedCase) -> bool {
    case.rehearsals()
        .iter()
        .flat_map(|it| &it.engine_calls)
        .any(|it| it.kind == CallKind::Overrides)
}

/// The tests of a config that was not given. Its own faults are not this run's.
pub fn read_configs(path: &Path, sources: &mut Sources, files: &dyn Files) -> Vec<Test> {
    let Ok(text) = read_text(files, path) else { return Vec::new() };
    let file = sources.add(source_of(path, text));
    match hand_written::read(file, &sources[file]).content {
        Content::Config(tests) => tests,
        _ => Vec::new(),
    }
}
