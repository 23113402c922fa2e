//! Which test keeps each config's file. A file is one test's, so the others get a copy.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::file::Moved;
use super::outcome::Adoption;
use super::written::WrittenCase;
use crate::change::import::existing::Existing;
use crate::change::import::imported::{DerivableMarks, InputConfig, Usage};
use crate::change::import::line::SpecLine;
use crate::plan::node_id;
use crate::value::quoted;
use crate::words::joined;
use crate::workspace::{Disk, Files};

pub struct Owners<'a, 'c> {
    configs: Vec<Config<'a, 'c>>,
    /// The files of all inputs, in lower case.
    files: BTreeSet<String>,
    existing: &'c Existing,
}

struct Config<'a, 'c> {
    input: InputConfig<'a>,
    /// The cases that read it and stay in the Python.
    readers: Vec<&'c WrittenCase<'c>>,
    /// The moved case that keeps its file.
    owner: Option<Usage>,
    copies: Vec<InputConfig<'a>>,
}

impl<'a, 'c> Owners<'a, 'c> {
    pub fn new(
        inputs: &[InputConfig<'a>],
        cases: &'c [WrittenCase<'c>],
        existing: &'c Existing,
    ) -> Self {
        let nameable = cases.iter().filter(|case| node_id::unfit(&case.node_id).is_none());
        let mut readers = nameable.filter_map(|case| Some((case.config()?, case))).into_group_map();
        let config = |input: &InputConfig<'a>| {
            // A launcher's pipeline makes its own IDs from the file's name.
            let path = Some(&*input.source.path).filter(|_| !input.test.format.has_launcher);
            let readers = path.and_then(|path| readers.remove(path)).unwrap_or_default();
            Config { input: input.clone(), readers, owner: None, copies: Vec::new() }
        };
        let files = inputs.iter().map(|input| input.file.to_lowercase()).collect();
        Self { configs: inputs.iter().map(config).collect(), files, existing }
    }

    /// Adds moved cases, and returns the old and the new config of each.
    pub fn add(&mut self, cases: &[Moved]) -> Vec<(String, String)> {
        let ids: BTreeSet<&str> = cases.iter().map(|case| case.node_id.as_str()).collect();
        self.configs.iter_mut().for_each(|it| it.readers.retain(|it| !ids.contains(&*it.node_id)));
        let file = |case: &Moved| {
            let config = &self.configs[case.input];
            let old = config.input.file.clone();
            // Whoever asks for a moved case's key gets that case's file, which must be the old one.
            if config.owner.is_none() && (case.shares_key || config.readers.is_empty()) {
                self.configs[case.input].owner = Some(case.usage.clone());
                return (old.clone(), old);
            }
            let file = self.free_file(case.usage.name.as_deref().unwrap_or_default(), case.input);
            let config = &mut self.configs[case.input];
            let usage = case.usage.clone();
            config.copies.push(InputConfig { file: file.clone(), usage, ..config.input.clone() });
            (old, file)
        };
        cases.iter().map(file).collect()
    }

    fn free_file(&mut self, name: &str, input: usize) -> String {
        let InputConfig { test, source, .. } = &self.configs[input].input;
        let folder = self.existing.folder_holding(test.format, &source.path);
        let suffixes = std::iter::once(String::new()).chain((2..).map(|it| format!("_{it}")));
        let mut files = suffixes.map(|suffix| format!("disagg_config_{name}{suffix}.yaml"));
        let is_free = |file: &String| {
            self.existing.document_at(file).is_none()
                && folder.is_none_or(|folder| !Disk.has(&folder.join(file)))
                && self.files.insert(file.to_lowercase())
        };
        files.find(is_free).unwrap_or_default()
    }

    /// Counts the cases that the tests name, and records why no test can name the others.
    pub fn into_inputs(self, Adoption { named, left, .. }: &mut Adoption) -> Vec<InputConfig<'a>> {
        let mut inputs = Vec::new();
        for Config { input, readers, owner, copies } in self.configs {
            if let Some(name) = owner.as_ref().and_then(|owner| owner.name.as_ref()) {
                let why = format!("it reads the config of `{name}`, so no `node_id` names it");
                left.extend(readers.iter().map(|case| (case.node_id.to_string(), why.clone())));
            } else {
                *named += readers.len();
            }
            let usage = owner.unwrap_or_else(|| usage_by(&readers));
            let (first, is_shared) = (inputs.len(), !copies.is_empty());
            inputs.extend(std::iter::once(InputConfig { usage, ..input }).chain(copies));
            inputs[first..].iter_mut().for_each(|input| input.usage.is_shared = is_shared);
        }
        inputs
    }
}

/// The IDs of hand-written cases, and those facts on which they all agree.
fn usage_by(cases: &[&WrittenCase]) -> Usage {
    let ids = joined(cases.iter().map(|case| quoted(&case.node_id)), ", ");
    let ids = if cases.len() == 1 { ids } else { format!("[{ids}]") };
    let marks: Vec<DerivableMarks> = cases.iter().map(|case| case.derivable_marks()).collect();
    let gpu_count = marks.iter().map(|marks| marks.gpu_count).all_equal_value().unwrap_or(None);
    let architectures = marks.iter().map(|marks| &marks.architecture);
    let agree =
        architectures.map(|marks| marks.iter().map(|it| &it.name).collect_vec()).all_equal();
    let architecture = marks.first().filter(|_| agree).map(|marks| marks.architecture.clone());
    Usage {
        model: cases.iter().filter_map(|case| case.model()).all_equal_value().ok().map(Into::into),
        marks: DerivableMarks { gpu_count, architecture: architecture.unwrap_or_default() },
        lines: cases.first().map(|_| SpecLine::set(&["node_id"], ids)).into_iter().collect(),
        ..Usage::default()
    }
}
