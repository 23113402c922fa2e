//! Which test keeps each config's file. A file is one test's, so the others get a copy.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::file::Moved;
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
        let mut readers: BTreeMap<&Path, Vec<&WrittenCase>> = BTreeMap::new();
        for case in cases.iter().filter(|case| node_id::unfit(&case.node_id).is_none()) {
            case.config().into_iter().for_each(|path| readers.entry(path).or_default().push(case));
        }
        let config = |input: &InputConfig<'a>| {
            // A launcher's pipeline makes its own IDs from the file's name.
            let path =
                Some(input.source.path.as_path()).filter(|_| !input.test.format.has_launcher);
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

    /// Counts the cases that the tests name, and adds to `left` those that no test can name.
    pub fn into_inputs(
        self,
        named: &mut usize,
        left: &mut Vec<(String, String)>,
    ) -> Vec<InputConfig<'a>> {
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
    fn agreed<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
        values.next().filter(|first| values.all(|other| other == *first))
    }
    let ids = joined(cases.iter().map(|case| quoted(&case.node_id)), ", ");
    let ids = if cases.len() == 1 { ids } else { format!("[{ids}]") };
    let marks: Vec<DerivableMarks> = cases.iter().map(|case| case.derivable_marks()).collect();
    let architectures =
        marks.iter().map(|it| Vec::from_iter(it.architecture.iter().map(|it| &it.name)));
    Usage {
        model: agreed(cases.iter().filter_map(|case| case.model())).map(Into::into),
        marks: DerivableMarks {
            gpu_count: agreed(marks.iter().map(|marks| marks.gpu_count)).flatten(),
            architecture: agreed(architectures)
                .map_or(Vec::new(), |_| marks[0].architecture.clone()),
        },
        lines: cases.first().map(|_| SpecLine::set(&["node_id"], ids)).into_iter().collect(),
        ..Usage::default()
    }
}
