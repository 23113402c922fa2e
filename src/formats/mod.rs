//! File formats: each one's reader beside its writer. All of it is pure, from text to text.

mod cluster;
mod disagg;
pub mod hand_written;
pub mod hf_config;
pub mod lines;
pub mod list_merge;
pub mod mark;
mod perf_sanity;
mod srt_slurm;
pub mod test_db;
pub mod test_list;
pub mod waives;
pub mod yaml;

use crate::diagnostic::Findings;
use crate::engine::options::{Table, WORKER};
use crate::engine::{Releases, schema};
use crate::plan::{Cluster, Format, Role, Test};
use crate::value::Map;

pub use cluster::{lay_out, steering_keys};

/// The layout of one format of config file. Rules see only the [`Test`] that it reads or writes.
pub trait Layout: Sync {
    /// Whether a YAML document is of this format.
    fn recognises(&self, document: &Map) -> bool;

    /// Fills `test` with what the document states: the inverse of [`Self::write`].
    fn read(&self, document: &Map, test: &mut Test);

    /// The document that the test's roles, model and workload give, before `extra`.
    fn write(&self, test: &Test, findings: &mut Findings) -> Map;

    /// The keys that a document may hold, apart from the options of each role.
    fn sections(&self) -> &'static Table;

    /// The dotted path of a role's options.
    fn role_path(&self, role: Role) -> Option<&'static str>;

    /// Works out the nodes of a multi-node document, and where it contradicts the test's roles.
    fn account(&self, _cluster: &mut Cluster, _test: &Test) {}
}

pub fn layout(format: Format) -> &'static dyn Layout {
    match format {
        Format::Disagg => &disagg::Disagg,
        Format::PerfSanity => &perf_sanity::PerfSanity,
        Format::SrtSlurm => &srt_slurm::SrtSlurm,
    }
}

/// The JSON Schema of a whole file of this format.
pub fn schema(format: Format, releases: Releases) -> serde_json::Value {
    let layout = layout(format);
    let mut schema = schema::document(
        &format!("A TensorRT-LLM {} config", format.name()),
        layout.sections(),
        releases,
    );
    let role = if format.is_multi_node() { &WORKER } else { format.role_options() };
    schema["$defs"]["role"] = schema::of_table(role, releases);
    for path in Role::ALL.into_iter().filter_map(|role| layout.role_path(role)) {
        let section =
            path.split('.').fold(&mut schema, |schema, key| &mut schema["properties"][key]);
        *section =
            serde_json::json!({ "description": section["description"], "$ref": "#/$defs/role" });
    }
    schema
}

/// The whole config of a test.
pub fn document(test: &Test) -> std::borrow::Cow<'_, Map> {
    use std::borrow::Cow;
    match &test.cluster {
        Some(cluster) => Cow::Borrowed(&cluster.document),
        None => Cow::Owned(layout(test.format).write(test, &mut Findings::default())),
    }
}
