//! Tells what tcc wrote, for which the specs answer, from what people have made of it.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::checkout::Checkout;
use super::inputs::Inputs;
use crate::configs;
use crate::plan::Test;
use crate::stamp::{FileStamp, StampEvidence};
use crate::text::Source;
use crate::yaml;

pub struct BuiltFiles<'a> {
    /// The tests of the projects at hand by their configs, each with its position. `None` where
    /// they are not all known.
    configs: Option<FxHashMap<PathBuf, (usize, &'a Test)>>,
}

impl<'a> BuiltFiles<'a> {
    pub fn of(checkout: &'a Checkout, inputs: &Inputs) -> Self {
        let is_known =
            !checkout.projects.is_empty() && !checkout.plan.has_gaps && !inputs.files.is_empty();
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
