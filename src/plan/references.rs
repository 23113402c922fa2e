//! The scores that accuracy tests are held to.

use super::python::ReferenceUse;
use crate::value::{Map, Node, Value};

/// One file of `accuracy/references`: for each model, its rows.
#[derive(Debug)]
pub struct ReferenceFile {
    pub models: Map,
    /// False for the acceptance lengths, which are a map for each test.
    pub has_rows: bool,
    /// Whether its own faults are reported.
    pub is_checked: bool,
}

impl ReferenceFile {
    pub const FOLDER: &str = "references";
    pub const ACCEPTANCE_LENGTHS: &str = "acceptance_length.yaml";

    pub const DTYPE: &str = "dtype";
    pub const WEIGHTS: &str = "quant_algo";
    pub const CACHE: &str = "kv_cache_quant_algo";
    pub const SPECULATION: &str = "spec_dec_algo";
    pub const EXTRA: &str = "extra_acc_spec";

    pub fn entry(&self, used: &ReferenceUse) -> Option<&Node> {
        self.models.get(used.name.value.as_str()?)
    }

    /// The rows that agree with all that is known of an engine.
    pub fn fitting<'a>(&'a self, used: &ReferenceUse) -> impl Iterator<Item = &'a Node> {
        let rows = self.entry(used).and_then(|rows| rows.value.as_list()).unwrap_or_default();
        rows.iter().filter(|row| {
            let wanted = used.wanted.iter().flat_map(|wanted| wanted.iter());
            let mut known = wanted.filter(|(_, node)| !node.value.is_unknown());
            known.all(|(key, node)| Self::value_in(row, key.as_str()) == node.value)
        })
    }

    pub fn value_in(row: &Node, key: &str) -> Value {
        let written = row.value.as_map().and_then(|row| row.get(key));
        written.map_or_else(|| Self::default_of(key), |node| node.value.clone())
    }

    /// What a row says by leaving a key out.
    pub fn default_of(key: &str) -> Value {
        if key == Self::DTYPE { "auto".into() } else { Value::Null }
    }
}
