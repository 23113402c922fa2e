//! Holds a test's keys to the option tables, and those to the engine's schema, which has the last word.

use rustc_hash::FxHashSet;

use super::notation::Notation;
use super::subject::{RunningRole, Subject};
use crate::engine::Settings;
use crate::engine::options::{OptionInfo, Table};
use crate::engine::validation::{self, Fault, Sound};
use crate::engine::validator::{Judgement, RefusalKind, SchemaRefusal, Submission};
use crate::plan::{Role, Test};
use crate::value::{Map, Node, first_key};

/// Gives `subject` its faults and its refusals.
pub fn find<'a>(subject: &mut Subject<'a>, sound: &mut Sound<'a>) {
    let Subject { test, launch, releases, .. } = *subject;
    let tables = &*launch.engine.tables;
    let (options, sections) = ((test.format.role_keys)(tables), (test.format.sections)(tables));
    let mut walk = |role: Option<Role>, table: &'a Table, map: &'a Map| {
        let is_for_launcher = role.is_none() && test.launcher_file.is_some();
        let converts = |option: &OptionInfo| !is_for_launcher && reaches_engine(test, option);
        let mut found = Vec::new();
        validation::find(table, map, releases, &converts, Some(sound), &mut found);
        found.into_iter().map(move |fault| (role, fault))
    };
    let is_uncovered = subject.roles.is_empty() && launch.running().next().is_some();
    if test.launcher_file.is_none() && !is_uncovered {
        // The top of a file may hold the roles too, which a spec's `server` may not.
        let top = if subject.notation == Notation::Spec { &tables.server } else { sections };
        subject.faults.extend(walk(None, top, &launch.server));
    }
    for running in &subject.roles {
        subject.faults.extend(walk(Some(running.role), options, &running.worker.options));
    }
    if let Some(validator) = tables.validator.as_ref().filter(|_| !subject.roles.is_empty()) {
        let submission = |running: &RunningRole<'a>| Submission {
            settings: running.settings,
            table: options,
            section: test.format.role_path(running.role).filter(|_| test.format.has_server),
        };
        let workers: Vec<_> = subject.roles.iter().map(submission).collect();
        defer_to(validator.judge(tables, &launch.server, &workers), subject);
    }
    if let Some(file) = &test.launcher_file {
        subject.faults.extend(walk(None, sections, &file.document));
    }
    // Of options that no longer stand, only the unknown ones matter.
    for (role, map) in test.discarded() {
        let found = walk(*role, if role.is_some() { options } else { &tables.server }, map);
        subject.faults.extend(found.filter(|(_, it)| matches!(it, Fault::UnknownKey { .. })));
    }
}

/// Drops each fault that claims a refusal which the schema does not make. Keeps each refusal that no
/// fault tells of, unless it follows from another, or from a value that is not known yet.
fn defer_to<'a>(Judgement { refusals, unjudged }: Judgement<'a>, subject: &mut Subject<'a>) {
    let identity = |node: &&Node| node.origin.identity();
    let is_plain = |refusal: &&SchemaRefusal| refusal.kind != RefusalKind::Combination;
    let plain = refusals.iter().map(|(_, refusal)| refusal).filter(is_plain);
    let refused: FxHashSet<_> = plain.flat_map(|it| &it.reach).map(identity).collect();
    subject.faults.retain(|(_, fault)| {
        !fault.is_stated(&subject.launch.engine.tables)
            || unjudged.contains(&first_key(fault.path()).0.into())
            || refused.contains(&fault.origin().identity())
    });

    let told = subject.faults.iter().filter(|(_, fault)| fault.is_refusal());
    let told: FxHashSet<_> = told.map(|(_, fault)| fault.origin().identity()).collect();
    let is_open = |node: &Node| node.value.is_unknown() || subject.test.is_placeholder(node);
    let is_news = |(_, refusal): &(_, SchemaRefusal)| {
        let follows = |node| !is_plain(&refusal) && refused.contains(&identity(node));
        let is_settled = |node| told.contains(&identity(node)) || follows(node) || is_open(node);
        !refusal.reach.iter().any(is_settled)
    };
    let of_role =
        |(at, refusal): (Option<usize>, _)| (at.map(|at| subject.roles[at].role), refusal);
    subject.refusals = refusals.into_iter().filter(is_news).map(of_role).collect();
}

/// Whether a key of a role, or of the top of a config, gets to a worker before anything else uses it.
fn reaches_engine(test: &Test, option: &OptionInfo) -> bool {
    let (key, _) = first_key(&option.path);
    // The front server multiplies these as they stand, to count ranks.
    let is_multiplied = test.format.has_server && Settings::PARALLEL_SIZES.contains(&key);
    let is_moved_into_cache_config = key == "free_gpu_memory_fraction";
    is_moved_into_cache_config
        || !is_multiplied && test.launch.engine.tables.worker.get(key).is_some()
}
