//! A test as the rules see it, with what several of them need worked out once.

use std::ptr;

use super::options::Options;
use crate::engine::conversion::Converted;
use crate::engine::graphs::Graphs;
use crate::engine::hardware::Gpu;
use crate::engine::options::{OptionInfo, Table};
use crate::engine::validation::{self, Fault, Sound};
use crate::engine::{Effective, Releases, Setting, Settings};
use crate::plan::keys::ModelKeys;
use crate::plan::{Model, Role, Test, Worker};
use crate::value::{Map, first_key};

pub struct Subject<'a> {
    pub test: &'a Test,
    pub model: Option<&'a Model>,
    pub releases: Releases,
    /// The roles that have instances.
    pub roles: Vec<RunningRole<'a>>,
    /// Only [`Self::transfer`] shows it, as its own faults are not this test's.
    peer: Option<RunningRole<'a>>,
    /// What the option tables find, by role; `None` for the rest of the file.
    pub faults: Vec<(Option<Role>, Fault<'a>)>,
    /// The unknown keys of a launcher with a schema of its own. They are not among `faults`.
    pub unknown_to_launcher: Vec<Fault<'a>>,
    /// The GPUs of the test: its `gpus`, those of its lists, and `--gpu`. Those of which the tables
    /// know nothing are left out.
    pub gpus: Vec<Setting<'a, &'a Gpu>>,
    /// Whether any GPU is named, even such a one.
    pub names_gpus: bool,
}

/// A role that has instances, with the values that its workers run with.
pub struct RunningRole<'a> {
    pub role: Role,
    pub worker: &'a Worker,
    effective: Effective<'a>,
    pub graphs: Option<Graphs<'a>>,
}

impl<'a> std::ops::Deref for RunningRole<'a> {
    type Target = Effective<'a>;

    fn deref(&self) -> &Effective<'a> {
        &self.effective
    }
}

impl<'a> Subject<'a> {
    pub fn new(options: &'a Options, test: &'a Test, sound: &mut Sound<'a>) -> Self {
        let releases = test.engine.releases;
        // AutoDeploy has an argument class of its own, about which the tables know nothing.
        let is_covered =
            |worker: &&Worker| test.settings_of(worker).is("backend", "_autodeploy").is_none();
        let running = |worker: &'a Worker| {
            let effective = test.effective(worker);
            RunningRole { role: worker.role, worker, effective, graphs: Graphs::of(&effective) }
        };
        let written = test.keys.gpus.node().into_iter().flat_map(|gpus| gpus.one_or_many());
        let named = written.chain(test.lists().filter_map(|(list, _)| list.keys.gpu.node()));
        let gpus = named.filter_map(|node| {
            Some(Setting { value: test.gpu_types().named(node.value.as_str()?)?, node: Some(node) })
        });
        let gpus = gpus.chain(options.gpu.as_ref().map(Setting::default));
        let mut subject = Self {
            test,
            model: test.model.as_deref(),
            releases,
            roles: test.running().filter(is_covered).map(running).collect(),
            peer: test.peer.as_ref().map(|peer| running(&peer.worker)),
            faults: Vec::new(),
            unknown_to_launcher: Vec::new(),
            names_gpus: gpus.clone().next().is_some(),
            gpus: gpus.filter(|gpu| gpu.value.is_charted()).collect(),
        };
        subject.find_faults(sound);
        if test.launcher_file.as_ref().is_some_and(|cluster| cluster.has_own_schema) {
            subject.defer_to_launcher();
        }
        subject
    }

    fn find_faults(&mut self, sound: &mut Sound<'a>) {
        let (test, tables) = (self.test, &*self.test.engine.tables);
        let (options, sections) = ((test.format.role_keys)(tables), (test.format.sections)(tables));
        // Of options that no longer stand, only the unknown ones matter.
        let mut walk = |role: Option<Role>, table: &'a Table, map: &'a Map, is_discarded: bool| {
            let is_for_launcher = role.is_none() && test.launcher_file.is_some();
            let converts = |option: &OptionInfo| !is_for_launcher && reaches_engine(test, option);
            let mut found = Vec::new();
            validation::find(table, map, self.releases, &converts, Some(sound), &mut found);
            let matters =
                |fault: &Fault| !is_discarded || matches!(fault, Fault::UnknownKey { .. });
            self.faults.extend(found.into_iter().filter(matters).map(|fault| (role, fault)));
        };
        match &test.launcher_file {
            Some(cluster) => walk(None, sections, &cluster.document, false),
            None if self.roles.is_empty() && test.running().next().is_some() => {}
            None if test.is_hand_written() => walk(None, sections, &test.server, false),
            None => walk(None, &tables.server, &test.server, false),
        }
        for running in &self.roles {
            walk(Some(running.role), options, &running.worker.options, false);
        }
        for (role, map) in &test.discarded {
            walk(*role, if role.is_some() { options } else { &tables.server }, map, true);
        }
        for placeholder in test.launcher_file.iter().flat_map(|cluster| &cluster.placeholders) {
            self.faults.retain(|(_, fault)| match fault {
                Fault::WrongType { node, .. } | Fault::UnknownValue { node, .. } => {
                    node.value.as_str().is_none_or(|text| !text.contains(placeholder))
                }
                _ => true,
            });
        }
    }

    /// Takes out of `faults` what such a launcher converts, and the keys that only it can judge.
    fn defer_to_launcher(&mut self) {
        let sections = (self.test.format.sections)(&self.test.engine.tables);
        self.faults.retain(|&(role, fault)| match fault {
            _ if role.is_some() => true,
            Fault::UnknownKey { root, .. } if ptr::eq(root, sections) => {
                self.unknown_to_launcher.push(fault);
                false
            }
            Fault::WrongType { option, node, is_item: false } if node.value.as_str().is_some() => {
                let converted =
                    Converted::of(&node.value, &option.facts.types).map(Converted::value);
                !converted.is_some_and(|it| {
                    it.as_number().is_none_or(|it| option.facts.admits_number(it))
                })
            }
            _ => true,
        });
    }

    pub fn running(&self, role: Role) -> Option<&RunningRole<'a>> {
        self.roles.iter().find(|running| running.role == role)
    }

    /// The two roles, if both run and KV cache moves from one to the other.
    pub fn transfer(&self) -> Option<(&RunningRole<'a>, &RunningRole<'a>)> {
        let side = |role| self.roles.iter().chain(&self.peer).find(|it| it.role == role);
        let is_generation_only =
            self.test.launcher_file.as_ref().is_some_and(|cluster| cluster.is_generation_only)
                || self
                    .test
                    .variable(side(Role::Generation)?.worker, "TRTLLM_DISAGG_BENCHMARK_GEN_ONLY")
                    == Some("1");
        side(Role::Context).zip(side(Role::Generation)).filter(|_| !is_generation_only)
    }

    /// Tokens in a cache block, if that is the same on every GPU of the test; else the largest.
    pub fn block(&self, running: &RunningRole<'a>) -> Option<Setting<'a, i64>> {
        let is_mla = self.model.and_then(Model::is_mla) == Some(true);
        let only_hopper = || self.test.gpus.iter().all(|gpu| gpu.sm == 90);
        running.block(is_mla && (self.gpus.iter().any(|gpu| gpu.value.sm == 90) || only_hopper()))
    }

    /// A count about the model, unless the worker's `model_kwargs` may override it.
    pub fn fact(
        &self,
        running: &RunningRole,
        fact: fn(&'a ModelKeys) -> Option<Setting<'a, i64>>,
    ) -> Option<Setting<'a, i64>> {
        fact(&self.model?.facts)
            .filter(|count| count.value > 0 && running.settings.lacks("model_kwargs"))
    }

    /// Whether an unknown name may simply be newer than tcc's tables.
    pub fn may_be_newer(&self) -> bool {
        let is_open_ended = self.test.is_hand_written() && !self.releases.is_chosen();
        !self.test.engine.tables.are_complete && (is_open_ended || self.releases.are_unknown())
    }
}

/// Whether a key of a role, or of the top of a config, gets to a worker before anything else uses it.
fn reaches_engine(test: &Test, option: &OptionInfo) -> bool {
    let (key, _) = first_key(&option.path);
    // The front server multiplies these as they stand, to count ranks.
    let is_multiplied = test.format.has_server && Settings::PARALLEL_SIZES.contains(&key);
    let is_moved_into_cache_config = key == "free_gpu_memory_fraction";
    is_moved_into_cache_config || !is_multiplied && test.engine.tables.worker.get(key).is_some()
}
