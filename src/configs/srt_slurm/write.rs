//! The recipe that a test's roles, model and workload give.

use super::packing::Packing;
use super::recipe::{Count, Schema, long_name, name};
use crate::configs::launcher::{self, Section};
use crate::diagnostic::Findings;
use crate::plan::{Test, Worker};
use crate::value::{Map, Node};

pub fn recipe(schema: Schema, test: &Test, findings: &mut Findings) -> Map {
    let per_node = launcher::gpus_per_node(test, "resources", findings);
    let is_spread = launcher::in_extra(test, "resources", "spread_workers")
        .is_some_and(|node| node.value.as_bool() == Some(true));
    let packing = per_node.map(|per_node| Packing { schema, per_node, is_spread });
    let writer = Writer { schema, test, packing };

    let model = Section::new(test)
        .derived("path", test.model.as_ref().map(|model| model.path.as_str()))
        .node("precision", launcher::precision(test));
    let gpu = launcher::named_gpus(test)
        .next()
        .map(|(gpu, origin)| Node::new(gpu.name.to_lowercase(), origin.clone()));
    let resources = Section::new(test).node("gpu_type", gpu).derived("gpus_per_node", per_node);
    let benchmark = Section::new(test)
        .node("isl", test.workload.input_tokens.node().cloned())
        .node("osl", test.workload.output_tokens.node().cloned())
        .node("concurrencies", launcher::concurrencies(test, "x"))
        // The default type runs no client, and schema 2 refuses lengths for it.
        .derived("type", (schema == Schema::Two && has_whole_workload(test)).then_some("sa-bench"));

    let head = Section::new(test)
        .derived("schema", (schema == Schema::Two).then_some(2))
        .derived("name", Some(test.name.as_str()))
        .section("model", model);
    let with_workers = match schema {
        Schema::One => {
            let resources = test.workers.iter().fold(resources, |to, it| writer.counts(to, it));
            head.section("resources", resources).section("backend", writer.backend())
        }
        Schema::Two => head
            .section("resources", resources)
            .derived("engine", Some("trtllm"))
            .section("roles", writer.roles()),
    };
    with_workers.section("benchmark", benchmark).into()
}

fn has_whole_workload(Test { workload, .. }: &Test) -> bool {
    workload.input_tokens.is_set()
        && workload.output_tokens.is_set()
        && workload.concurrency.is_set()
}

struct Writer<'a> {
    schema: Schema,
    test: &'a Test,
    packing: Option<Packing>,
}

impl Writer<'_> {
    fn backend(&self) -> Section {
        let mut backend = Section::new(self.test).derived("type", Some("trtllm"));
        let mut of_roles = Section::new(self.test);
        for worker in &self.test.workers {
            let name = long_name(worker.role);
            backend = backend.section(&format!("{name}_environment"), self.env(worker));
            of_roles = of_roles.derived(name, options(worker));
        }
        backend.section("trtllm_config", of_roles)
    }

    fn roles(&self) -> Section {
        self.test.workers.iter().fold(Section::new(self.test), |roles, worker| {
            let role = self.counts(Section::new(self.test), worker);
            let role = role.section("env", self.env(worker)).derived("args", options(worker));
            roles.section(name(worker.role), role)
        })
    }

    /// Adds a role's nodes, workers and GPUs to `section`.
    fn counts(&self, section: Section, worker: &Worker) -> Section {
        let [nodes, workers, gpus] = Count::ALL.map(|count| self.schema.key(worker.role, count));
        section
            .derived(&nodes, self.packing.and_then(|packing| packing.nodes(self.test, [worker])))
            .node(&workers, launcher::instances(worker))
            .derived(&gpus, self.test.gpus_each(worker))
    }

    fn env(&self, worker: &Worker) -> Map {
        self.test.env().iter().chain(worker.env().iter()).cloned().collect()
    }
}

fn options(worker: &Worker) -> Option<Map> {
    worker.is_written.then(|| launcher::engine_options(worker))
}
