//! Whether the Python at hand shows all the pytest cases that start a hand-written config.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::plan::python::{Module, TestFile};
use crate::plan::{Plan, Test};
use crate::text::Sources;

/// The modules that were read, by their folders. Tests keep their configs in or under their own.
pub struct Tracing<'a>(FxHashMap<PathBuf, Area<'a>>);

#[derive(Default)]
struct Area<'a> {
    has_unknown_ids: bool,
    /// The names of the YAML files that its source speaks of.
    configs: FxHashSet<&'a str>,
}

impl<'a> Tracing<'a> {
    pub fn of(plan: &Plan, sources: &'a Sources) -> Self {
        let mut areas: FxHashMap<PathBuf, Area> = FxHashMap::default();
        for folder in plan.python.folders.iter().filter(|_| !plan.list_files.is_empty()) {
            for (name, file) in &folder.files {
                let mut path = folder.path.join(&**name);
                path.pop();
                match file {
                    TestFile::Read(module) => areas.entry(path).or_default().add(module, sources),
                    TestFile::Unreadable => areas.entry(path).or_default().has_unknown_ids = true,
                    TestFile::Unopened | TestFile::Absent(_) => {}
                }
            }
        }
        Self(areas)
    }

    /// A config that the source names, but that no case is seen to start, is in doubt.
    pub fn is_complete_for(&self, test: &Test, config: &Path) -> bool {
        let name = config.file_name().unwrap_or_default().to_string_lossy();
        let nearest = config.ancestors().find_map(|folder| self.0.get(folder));
        nearest.is_some_and(|area| {
            let is_unused = test.format.has_server && !area.configs.contains(&*name);
            (is_unused || !test.node_ids.is_empty()) && !area.has_unknown_ids
        })
    }
}

impl<'a> Area<'a> {
    fn add(&mut self, module: &Module, sources: &'a Sources) {
        self.has_unknown_ids |= !module.open_scopes.is_empty()
            || module.functions.values().any(|function| function.axes.is_none());
        let words = sources[module.file].text.split(['"', '\'', '/']);
        self.configs.extend(words.filter(|it| it.ends_with(".yaml") || it.ends_with(".yml")));
    }
}
