//! Which lists run a node ID, whether a spec or a person put it there.

use std::collections::{BTreeMap, BTreeSet};

use super::{Plan, Stage};
use crate::source::Sources;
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
    pub fn add(&mut self, plan: &Plan, sources: &Sources) {
        let short = |path: &str| -> Text {
            path.rmatch_indices(['/', '\\']).nth(1).map_or(path, |(at, _)| &path[at + 1..]).into()
        };
        for test in &plan.tests {
            for id in &test.node_ids {
                let runs = test
                    .lists(plan)
                    .map(|(list, _)| Run { stage: list.stage(), list: short(&list.file) });
                self.0.entry(id.text.clone()).or_default().extend(runs);
            }
        }
        for file in &plan.list_files {
            let list = short(&sources[file.file].path.to_string_lossy());
            for entry in &file.entries {
                self.0
                    .entry(entry.name.clone())
                    .or_default()
                    .insert(Run { stage: file.blocks[entry.block].1, list: list.clone() });
            }
        }
    }

    pub fn of(&self, node_id: &str) -> &BTreeSet<Run> {
        static NONE: BTreeSet<Run> = BTreeSet::new();
        self.0.get(node_id).unwrap_or(&NONE)
    }

    pub fn node_ids(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(Text::as_str)
    }
}
