//! Which lists run a node ID, whether a spec or a person put it there.

use std::collections::{BTreeMap, BTreeSet};

use super::lists::{ListFile, Stage};
use super::test::Test;
use crate::text::Sources;
use crate::value::Text;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    pub stage: Stage,
    /// The list's file, by its folder and name.
    pub list: Text,
}

#[derive(Default)]
pub struct Runs(BTreeMap<Text, BTreeSet<Run>>);

impl Runs {
    pub(super) fn of_all(tests: &[Test], list_files: &[ListFile], sources: &Sources) -> Self {
        let mut all = Self::default();
        let short = |path: &str| -> Text {
            path.rmatch_indices(['/', '\\']).nth(1).map_or(path, |(at, _)| &path[at + 1..]).into()
        };
        for test in tests {
            for id in &test.node_ids {
                let runs = test
                    .lists()
                    .map(|(list, _)| Run { stage: list.stage(), list: short(&list.file) });
                all.0.entry(id.text.clone()).or_default().extend(runs);
            }
        }
        for file in list_files {
            let list = short(&sources[file.file].path.to_string_lossy());
            for entry in &file.entries {
                all.0
                    .entry(entry.name.clone())
                    .or_default()
                    .insert(Run { stage: file.blocks[entry.block].stage, list: list.clone() });
            }
        }
        all
    }

    pub fn of(&self, node_id: &str) -> &BTreeSet<Run> {
        static NONE: BTreeSet<Run> = BTreeSet::new();
        self.0.get(node_id).unwrap_or(&NONE)
    }

    pub fn node_ids(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(Text::as_str)
    }
}
