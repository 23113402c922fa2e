//! The stages of CI, as the Jenkins scripts list them.

use rustc_hash::FxHashSet;

use crate::text::Span;
use crate::value::Text;

#[derive(Debug, Default)]
pub struct StageTable {
    pub rows: Vec<StageRow>,
    /// The texts of the scripts outside those rows. Other code may run a context that is among them.
    pub other_texts: FxHashSet<Text>,
}

#[derive(Clone, Debug)]
pub struct StageRow {
    pub name: Text,
    pub span: Span,
    /// The top-level key of a test-db file, of which it runs the blocks that fit.
    pub context: Text,
    /// From 1.
    pub shard: i64,
    pub shards: i64,
    /// On all its nodes together.
    pub gpus: i64,
    pub nodes: i64,
    pub cpu: Option<&'static str>,
}

impl StageRow {
    /// Its name without the number of its shard.
    pub fn stem(&self) -> &str {
        self.name.strip_suffix(&format!("-{}", self.shard)).unwrap_or(&self.name)
    }
}
