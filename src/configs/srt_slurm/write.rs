//! The recipe that a test's roles, model and workload give.

use super::packing::Packing;
use super::recipe::{RecipeSchema, RoleCount, long_name, role_name};
use crate::configs::launcher::{self, DerivedMap};
use crate::diagnostic::Findings;
use crate::engine::conversion::to_bool;
use crate::plan::{Launch, Test, Worker};
use crate::value::{Map, Node, Value};

pub fn recipe(schema: RecipeSchema, test: &Test, findings: &mut Findings) -> Map {
    let per_node = launcher::gpus_per_node(test, "resources", findings);
    let is_spread = launcher::in_extra(test, "resources", "spread_workers")
        .is_some_and(|node| to_bool(&node.value) == Some(true));
    let packing = per_node.map(|per_node| Packing { schema, per_node, is_spread });
    let writer = RecipeWriter { schema, test, packing };
    let Launch { model, workload, workers, .. } = &test.launch;

    let model = DerivedMap::new(test)
        .derived("path", model.as_ref().map(|model| model.path.as_str()))
        .node("precision", launcher::precision(&test.launch));
    let gpu = launcher::named_gpus(test)
        .next()
        .map(|(gpu, origin)| Node::new(gpu.name.to_lowercase(), origin.clone()));
    let resources = DerivedMap::new(test)
        .node("gpu_type", gpu)
        // The spec has just been asked for its GPU, so no rule should ask again.
        .derived("gpu_type", launcher::lacks_gpu(test, "resources").then_some(Value::Unknown))
        .derived("gpus_per_node", per_node);
    let has_whole_workload = workload.input_tokens.is_set()
        && workload.output_tokens.is_set()
        && workload.concurrency.is_set();
    let benchmark = DerivedMap::new(test)
        .node("isl", workload.input_tokens.node().cloned())
        .node("osl", workload.output_tokens.node().cloned())
        .node("concurrencies", launcher::concurrencies(workload, "x"))
        // The default type runs no client, and schema 2 refuses lengths for it.
        .derived("type", (schema == RecipeSchema::Two && has_whole_workload).then_some("sa-bench"));

    let head = DerivedMap::new(test)
        .derived("schema", (schema == RecipeSchema::Two).then_some(2))
        .derived("name", Some(test.name.as_str()))
        .section("model", model);
    let with_workers = match schema {
        RecipeSchema::One => {
            let resources = workers.iter().fold(resources, |to, it| writer.counts(to, it));
            head.section("resources", resources).section("backend", writer.backend())
        }
        RecipeSchema::Two => head
            .section("resources", resources)
            .derived("engine", Some("trtllm"))
            .section("roles", writer.roles()),
    };
    with_workers.section("benchmark", benchmark).into()
}

struct RecipeWriter<'a> {
    schema: RecipeSchema,
    test: &'a Test,
    packing: Option<Packing>,
}

impl RecipeWriter<'_> {
    fn backend(&self) -> DerivedMap {
        let mut backend = DerivedMap::new(self.test).derived("type", Some("trtllm"));
        let mut of_roles = DerivedMap::new(self.test);
        for worker in &self.test.launch.workers {
            let name = long_name(worker.role);
            backend = backend.section(&format!("{name}_environment"), self.env(worker));
            of_roles = of_roles.derived(name, launcher::engine_options(worker));
        }
        backend.section("trtllm_config", of_roles)
    }

    fn roles(&self) -> DerivedMap {
        self.test.launch.workers.iter().fold(DerivedMap::new(self.test), |roles, worker| {
            let role = self.counts(DerivedMap::new(self.test), worker);
            let role = role
                .section("env", self.env(worker))
                .derived("args", launcher::engine_options(worker));
            roles.section(role_name(worker.role), role)
        })
    }

    /// Adds a role's nodes, workers and GPUs to `section`.
    fn counts(&self, section: DerivedMap, worker: &Worker) -> DerivedMap {
        let [nodes, workers, gpus] =
            RoleCount::ALL.map(|count| self.schema.key(worker.role, count));
        let launch = &self.test.launch;
        section
            .derived(&nodes, self.packing.and_then(|packing| packing.nodes(launch, [worker])))
            .node(&workers, launcher::instances(worker))
            .derived(&gpus, launch.gpus_each(worker))
    }

    fn env(&self, worker: &Worker) -> Map {
        self.test.env().iter().chain(worker.env().iter()).cloned().collect()
    }
}
