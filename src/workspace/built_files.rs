//! Tells what tcc wrote, for which the specs answer, from what people have made of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::checkout::{Checkout, SpecsFolder};
use super::files::Files;
use super::inputs::{Input, Inputs};
use super::projects::SPECS;
use super::texts::read_text;
use crate::configs;
use crate::emit::parts_by_test;
use crate::plan::{OnDisk, Test, TestOrigin};
use crate::stamp::{FileStamp, StampEvidence};
use crate::text::Source;
use crate::yaml;

pub struct BuiltFiles<'a> {
    /// The tests of the projects at hand by their configs, each with its position. `None` where
    /// they are not all known.
    configs: Option<FxHashMap<PathBuf, (usize, &'a Test)>>,
}

fn are_all_known(checkout: &Checkout) -> bool {
    !checkout.projects.is_empty() && !checkout.plan.has_gaps
}

/// Tells each test that its project's module has whether its config is still there.
pub fn note_last_build(checkout: &mut Checkout, files: &dyn Files, inputs: &Inputs) {
    // A run on specs alone says nothing of their outputs.
    let is_among_specs = |input: &Input| {
        let mut folders = checkout.projects.iter().map(|project| &project.path);
        folders.any(|folder| folder.ends_with(SPECS) && input.path.starts_with(folder))
    };
    if !are_all_known(checkout) || inputs.files.iter().all(is_among_specs) {
        return;
    }
    let given: FxHashSet<_> = inputs.files.iter().map(|input| input.path.as_os_str()).collect();
    // A sparse checkout hides whole folders.
    let is_gone = |path: &Path| {
        !given.contains(path.as_os_str())
            && !files.has(path)
            && path.parent().is_some_and(|folder| files.is_folder(folder))
    };
    for SpecsFolder { project, output_paths, .. } in &checkout.projects {
        let module = read_text(files, &output_paths.params).unwrap_or_default();
        let names: FxHashSet<_> = parts_by_test(&module).map(|(name, _)| name).collect();
        for test in checkout.plan.tests.iter_mut().filter(|it| names.contains(it.name.as_str())) {
            let is_gone = is_gone(&output_paths.config_of(test));
            if let TestOrigin::Spec(block) = &mut test.origin
                && Arc::ptr_eq(&block.project, project)
            {
                block.on_disk = if is_gone { OnDisk::ConfigGone } else { OnDisk::Built };
            }
        }
    }
}

impl<'a> BuiltFiles<'a> {
    pub fn of(checkout: &'a Checkout, inputs: &Inputs) -> Self {
        let is_known = are_all_known(checkout) && !inputs.files.is_empty();
        let tests = checkout.plan.tests.iter().enumerate().rev();
        Self {
            configs: is_known.then(|| tests.map(|it| (checkout.config_path(it.1), it)).collect()),
        }
    }

    /// False for a copy, which a person has made their own.
    pub fn have(&self, source: &Source) -> bool {
        let Some((stamp, _)) = FileStamp::find(&source.text) else { return false };
        let is_config = self.configs.as_ref().map(|configs| configs.contains_key(&source.path));
        match stamp.provenance(&source.path) {
            StampEvidence::Project(_) => true,
            StampEvidence::Copy => is_config == Some(true),
            StampEvidence::Unproven => is_config != Some(false),
        }
    }

    /// The test whose config this is, unless the file is just as a first build writes it.
    pub fn edited_test(&self, source: &Source) -> Option<(usize, &'a Test)> {
        let &(position, test) = self.configs.as_ref()?.get(&source.path)?;
        let mut fresh = String::new();
        yaml::write(&mut fresh, &configs::document(test), 0);
        let top = source.text.strip_suffix(&fresh);
        let is_fresh = top.is_some_and(|top| top.split_inclusive('\n').all(is_comment));
        (!is_fresh).then_some((position, test))
    }
}

fn is_comment(line: &str) -> bool {
    line.starts_with('#') && line.ends_with('\n')
}
