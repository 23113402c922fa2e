//! The tables of options that one engine has: built in, or from its own schema.

use std::sync::{Arc, LazyLock};

use serde_json::Value as Json;

use super::options::{OptionInfo, Table};
use super::release::Releases;
use super::schema_files::SchemaFiles;
use super::validator::{Compiled, StatedKeys, Validator};
use super::{from_schema, overlay};

/// The engine that runs a test, as far as it is known.
#[derive(Clone, Debug)]
pub struct Engine {
    pub releases: Releases,
    pub tables: Arc<Tables>,
}

impl Default for Engine {
    fn default() -> Self {
        Self { releases: Releases::default(), tables: BUILT_IN.clone() }
    }
}

pub struct Tables {
    /// The options of one worker.
    pub worker: Table,
    /// A worker's options, and the keys that `trtllm-serve` takes out of a worker's file for itself.
    pub options_file: Table,
    /// The keys of a role in a disaggregated config.
    pub role: Table,
    /// The keys of a role whose launcher does its own routing.
    pub launched_role: Table,
    /// The options of a worker, and the keys that the perf-sanity runner keeps from it.
    pub perf_worker: Table,
    /// The keys of `perf_worker`, and the number of instances.
    pub perf_role: Table,
    /// The keys at the top of a disaggregated config, which the roles inherit.
    pub server: Table,
    /// The keys of `server`, and the sections of the roles.
    pub disagg_file: Table,
    /// Whether the tables come from the engine's own schema, so that an unknown name is surely wrong.
    pub are_complete: bool,
    /// Decides in place of the tables, if they come from a schema.
    pub validator: Option<Validator>,
}

pub static BUILT_IN: LazyLock<Arc<Tables>> = LazyLock::new(|| {
    let (role, server) = (include_str!("data/role.yaml"), include_str!("data/server.yaml"));
    let worker = Table::read(include_str!("data/worker.yaml"));
    Arc::new(Tables::stack(worker, Table::read(role), Table::read(server)))
});

pub(super) const SECTIONS: [&str; 2] = ["context_servers", "generation_servers"];
const SERVING: [&str; 3] =
    ["disagg_cluster", "allow_request_chat_template", "internal_request_auth_key"];

impl Tables {
    /// `role` and `server` hold only what they add to the table before.
    fn stack(worker: Table, role: Table, server: Table) -> Self {
        let role = role.over(&worker);
        let server = server.over(&role);
        let count: Table = role.get("num_instances").cloned().into_iter().collect();
        let for_serving = SERVING.iter().filter_map(|key| server.get(key)).cloned();
        let perf_worker = worker.clone().over(&Table::read(include_str!("data/perf_runner.yaml")));
        Self {
            options_file: for_serving.collect::<Table>().over(&worker),
            perf_role: count.clone().over(&perf_worker),
            perf_worker,
            launched_role: count.over(&worker),
            disagg_file: Table::read(include_str!("data/disagg.yaml")).over(&server),
            are_complete: false,
            validator: None,
            worker,
            role,
            server,
        }
    }

    /// The tables that the engine's schemas give: that of a worker, of a disaggregated config, or both.
    pub fn from_schemas(schemas: Vec<Json>) -> Result<Self, String> {
        let read = |schema: Option<Arc<Json>>| -> Result<_, String> {
            let Some(schema) = schema else { return Ok((Table::default(), None)) };
            let (table, compiled) =
                rayon::join(|| from_schema::root(&schema), || Compiled::new(schema.clone()));
            Ok((table?, Some(compiled?)))
        };
        let SchemaFiles { worker, disagg } = SchemaFiles::of(schemas);
        let (worker, disagg) = rayon::join(|| read(worker), || read(disagg));
        let ((worker, of_worker), (server, of_disagg)) = (worker?, disagg?);
        let role = server.get(SECTIONS[0]).map(|it| it.children.clone()).unwrap_or_default();
        let known = &**BUILT_IN;
        let role_keys = known.role.added_to(&known.worker);
        let worker = match of_worker {
            Some(_) => worker,
            None => role.filtered(|key| role_keys.get(key.name()).is_none()),
        };
        let server_keys = known.server.added_to(&known.role);
        let server_keys = server_keys.filtered(|key| worker.get(key.name()).is_none());
        let are_complete = !worker.is_open;
        let is_no_option = |key: &OptionInfo| {
            worker.get(key.name()).is_none()
                && !known.worker.get(key.name()).is_some_and(overlay::is_current)
        };
        let of_server = server.filtered(|key| {
            is_no_option(key) && !SECTIONS.contains(&key.name()) && role.get(key.name()).is_none()
        });
        let tables = Self::stack(
            overlay::keys(&worker, &known.worker, worker.is_open),
            overlay::of_harness(&role.filtered(is_no_option), &role_keys, &known.role),
            overlay::of_harness(&of_server, &server_keys, &known.server),
        );
        let keys = StatedKeys { worker, role, top: server };
        let validator = Some(Validator { worker: of_worker, disagg: of_disagg, keys });
        Ok(Self { are_complete, validator, ..tables })
    }
}

impl std::fmt::Debug for Tables {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Tables").field("are_complete", &self.are_complete).finish_non_exhaustive()
    }
}
