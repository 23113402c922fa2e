//! Where a test can run, and the pytest marks that keep it from running elsewhere.

use rustc_hash::FxHashSet;

use super::mark::{Mark, Marks};
use super::python::{Binding, CollectedCase};
use super::test::Test;
use crate::engine::Releases;
use crate::engine::hardware::{GpuSet, GpuTypes, NamedMark};
use crate::engine::support::{CacheType, Kernels, Moe};
use crate::value::Node;

impl Test {
    /// What a build writes must not change with the checkout's version, so a spec goes by its project's.
    fn releases_of_marks(&self) -> Releases {
        self.project().map_or(self.launch.engine.releases, |project| project.releases)
    }

    /// The architecture mark that it would get if it were meant for `gpus`.
    pub fn mark_for(&self, gpus: &GpuSet) -> Option<&'static NamedMark> {
        NamedMark::narrowest(gpus, self.releases_of_marks())
    }

    /// The GPU types that it can name.
    pub fn gpu_types(&self) -> &GpuTypes {
        self.settings.as_ref().map_or(GpuTypes::BUILT_IN, |project| &project.gpu_types)
    }

    /// Sets [`Self::gpus`] from what is written, or else from what can run the test.
    pub fn derive_gpus(&mut self) {
        if let Some(written) = self.keys.gpus.node() {
            let names = written.one_or_many().iter().filter_map(|item| item.value.as_str());
            self.gpus =
                self.gpu_types().such_that(|gpu| names.clone().any(|name| gpu.is_named(name)));
            return;
        }
        let able = self.gpus_able(true);
        // Where no GPU fits the backend a rule says so; the format still narrows the marks.
        let able = if able.is_empty() { self.gpus_able(false) } else { able };
        // To declare a new kind of GPU must not loosen the marks of the tests that do not name it.
        let (mark, can_run) = (self.mark_for(&able), !able.is_empty());
        self.gpus = able.with_uncharted(|sm| can_run && mark.is_none_or(|mark| mark.admits(sm)));
    }

    /// The GPU types that run its weights and KV cache and, with `backend`, its MoE backend.
    pub fn gpus_able(&self, backend: bool) -> GpuSet {
        let quants = self.launch.model.as_ref().map_or(&[][..], |model| &model.quants);
        let is_moe = self.launch.model.as_ref().and_then(|model| model.is_moe());
        self.launch.running().fold(self.gpu_types().charted(), |able, worker| {
            let settings = self.launch.settings_of(worker);
            let cache =
                self.launch.kv_type(settings).and_then(|dtype| CacheType::named(dtype.value));
            let kernels =
                (!quants.is_empty()).then(|| Kernels::of(settings, self.releases_of_marks()));
            able.keeping(|sm| {
                let weights_run = |kernels: &Kernels| {
                    let needs_backend =
                        backend && is_moe.unwrap_or(matches!(kernels.moe, Moe::Named(_)));
                    quants.iter().any(|quant| {
                        quant.runs_on(sm, is_moe == Some(true), kernels)
                            && (!needs_backend || quant.moe_runs_on(sm, kernels))
                    })
                };
                cache.is_none_or(|cache| cache.runs_on(sm))
                    && kernels.as_ref().is_none_or(weights_run)
            })
        })
    }

    /// The GPUs that its spec asks pytest to find on one node. An engine may span nodes instead.
    pub fn gpus_of_one_node(&self) -> Option<i64> {
        let spans_nodes = || self.format.is_one_engine() && self.ranks().is_some();
        self.gpu_count().filter(|_| !self.leaves_out(Mark::GPU_COUNT) && !spans_nodes())
    }

    /// The size of the MPI world that its spec asks for.
    pub fn ranks(&self) -> Option<&Node> {
        self.keys.marks.map().get(Mark::RANK_COUNT).filter(|node| node.value.as_int().is_some())
    }

    fn leaves_out(&self, mark: &str) -> bool {
        self.keys.marks.map().get(mark).is_some_and(|node| node.value.as_bool() == Some(false))
    }

    /// The architecture mark for its GPU types, unless the written marks skip all that it would.
    fn architecture_mark(&self) -> Option<&'static NamedMark> {
        let names = self.keys.marks.map().iter().map(|(name, _)| name.as_str());
        let written = names.filter(|name| !self.leaves_out(name)).filter_map(NamedMark::named);
        let passes = |sm| written.clone().all(|mark| mark.admits(sm));
        self.mark_for(&self.gpus).filter(|mark| {
            self.gpu_types().iter().any(|gpu| !mark.admits(gpu.sm) && passes(gpu.sm))
        })
    }

    /// The marks that its spec asks for: the derived ones, then the written ones.
    pub fn marks(&self) -> Vec<Mark> {
        let plain = |name, number: i64| Mark::new(name, Some(number.into()));
        let mut marks = Vec::new();
        marks.extend(self.gpus_of_one_node().map(|count| plain(Mark::GPU_COUNT, count)));
        marks.extend(self.architecture_mark().map(|mark| Mark::new(&mark.name, None)));
        let timeout = self.keys.timeout_minutes.get().filter(|_| self.suite().is_some());
        marks.extend(timeout.map(|minutes| plain(Mark::TIMEOUT, minutes * 60)));
        for (name, node) in self.keys.marks.map().iter() {
            let name = name.as_str();
            if node.value.as_bool() != Some(false) && marks.iter().all(|mark| mark.name != name) {
                marks.push(Mark::new(
                    name,
                    node.value.as_bool().is_none().then(|| node.value.clone()),
                ));
            }
        }
        marks
    }

    pub fn binding(&self, id: &str) -> Option<&Binding> {
        self.bindings.iter().find(|binding| binding.id == id)
    }

    /// The marks that pytest finds on one of its IDs, if the Python shows them.
    pub fn marks_in_python(&self, id: &str) -> Option<Marks> {
        let binding = self.binding(id)?;
        match binding.is_generated {
            true => Some(binding.function.marks_around([&self.marks().into()])),
            false => binding.case.as_ref().map(CollectedCase::marks),
        }
    }

    /// Whether its `timeout_minutes` may reach a function: as a mark, or on a list's line.
    pub fn receives_timeout(&self, binding: &Binding) -> bool {
        let marks = self.marks_in_python(&binding.id).filter(|marks| !marks.has_gaps);
        let Some((marks, minutes)) = marks.zip(self.keys.timeout_minutes.get()) else {
            return true;
        };
        match binding.function.winning_timeout(&marks) {
            Some(mark) => mark.number().is_none_or(|seconds| seconds == minutes * 60),
            None => self.timeout_of_lines().is_some() && self.lists().next().is_some(),
        }
    }

    /// Whether its `env` may reach its workers. A launcher takes the variables from the config.
    pub fn applies_environment(&self) -> bool {
        self.format.has_launcher || self.is_received(|_, binding| binding.takes_environment)
    }

    pub fn applies_timeout(&self) -> bool {
        self.is_received(Self::receives_timeout)
    }

    /// Whether the function of some node ID `receives` a setting, or is not at hand.
    fn is_received(&self, receives: fn(&Self, &Binding) -> bool) -> bool {
        let mut bindings = self.node_ids.iter().map(|id| self.binding(&id.text));
        self.node_ids.is_empty() || bindings.any(|it| it.is_none_or(|it| receives(self, it)))
    }

    /// The marks in force on any of its IDs, each once. Without an ID, those of its spec.
    pub fn marks_in_force(&self) -> Vec<Mark> {
        if self.project().is_some() && self.stated_ids().is_empty() {
            return self.marks();
        }
        let each: Vec<_> = self.node_ids.iter().map(|id| self.marks_of(&id.text)).collect();
        let mut seen = FxHashSet::default();
        let all = each.iter().flat_map(Marks::in_force);
        all.filter(|mark| seen.insert(mark.to_string())).cloned().collect()
    }

    /// The marks of one of its IDs: those of the Python, or failing that those of its spec.
    pub fn marks_of(&self, id: &str) -> Marks {
        let of_spec = || self.states(id).then(|| self.expected_marks());
        self.marks_in_python(id).or_else(of_spec).unwrap_or_default()
    }

    /// The marks of its spec that its function should have. A launcher asks for GPUs itself, so a
    /// function of its own needs no mark for them.
    pub fn expected_marks(&self) -> Marks {
        let mut marks = self.marks();
        if self.launcher_file.is_some() && self.suite().is_none() {
            marks.retain(|mark| mark.name != Mark::GPU_COUNT);
        }
        marks.into()
    }

    /// The `TIMEOUT` of its lines, in minutes. A suite's timeout is a mark, which would beat a line's.
    pub fn timeout_of_lines(&self) -> Option<i64> {
        self.keys.timeout_minutes.get().filter(|_| self.suite().is_none())
    }
}
