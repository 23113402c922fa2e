//! TensorRT-LLM's `lookup.yaml`, which says what each options file in its folder is meant for.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::launcher::Stated;
use crate::plan::Test;
use crate::text::FileId;
use crate::value::{Map, Node, Value};
use crate::yaml;

pub const FILE_NAME: &str = "lookup.yaml";

/// The entries for each `config_path`, which starts at the repository's root.
#[derive(Default)]
pub struct LookupTable(FxHashMap<PathBuf, Vec<Map>>);

impl LookupTable {
    /// Reads the entries. An unrelated file of the same name has none.
    pub fn read(file: FileId, text: &str) -> Self {
        let mut lookup = Self::default();
        let root = yaml::read(file, text).map_or(Value::Null, |document| document.root);
        for entry in root.as_list().into_iter().flatten().filter_map(|it| it.value.as_map()) {
            if let Some(path) = entry.get("config_path").and_then(|it| it.value.as_str()) {
                lookup.0.entry(path.into()).or_default().push(entry.clone());
            }
        }
        lookup
    }

    /// Gives the test of the file at `path` what all its entries agree on.
    pub fn fill(&self, path: &Path, test: &mut Test) {
        let mut endings = path.ancestors().filter_map(|root| path.strip_prefix(root).ok());
        let Some(entries) = endings.find_map(|ending| self.0.get(ending)) else { return };
        let agreed = |key: &str| {
            let first = entries[0].get(key)?;
            let agrees = |entry: &Map| entry.get(key).is_some_and(|it| it.value == first.value);
            entries.iter().all(agrees).then_some(first)
        };
        Stated {
            model_path: agreed("model"),
            gpus: agreed("gpu").and_then(gpu).as_ref(),
            input_tokens: agreed("isl"),
            output_tokens: agreed("osl"),
            concurrency: agreed("concurrency"),
            ..Stated::default()
        }
        .fill(test);
        let count = agreed("num_gpus").map(|count| ("gpu_count".into(), count.clone()));
        test.set_keys(test.keys.all.iter().cloned().chain(count).collect());
    }
}

/// The type in a text such as `B200_NVL`. An entry's `gpu_compatibility` is left aside: it also
/// lists GPUs on which the engine replaces an option.
fn gpu(node: &Node) -> Option<Node> {
    Some(Node::new(node.value.as_str()?.split('_').next()?, node.origin.clone()))
}
