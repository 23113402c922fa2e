//! Tries edits out: applies them in memory, loads the result, and tells the errors that they bring.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::baseline::{self, Rewording};
use crate::diagnostic::Finding;
use crate::sync::Replacement;
use crate::workspace::{Checkout, Failure, Inputs, Loader, Overlay, Overrides};

pub struct Trial {
    loader: Loader,
    inputs: Inputs,
    overrides: Overrides,
    /// The files as they were at the start, with all that has been accepted since.
    files: Overlay,
    accepted: BTreeMap<PathBuf, Replacement>,
}

/// A checkout with some edits.
pub struct Tried {
    pub checkout: Checkout,
    /// For each of its findings, whether it was there without the edits.
    are_known: Vec<bool>,
}

impl Trial {
    pub fn new(files: Overlay, inputs: Inputs, overrides: Overrides) -> Self {
        Self { loader: Loader::default(), inputs, overrides, files, accepted: BTreeMap::new() }
    }

    /// The checkout with the accepted edits.
    pub fn load(&mut self) -> Result<Checkout, Failure> {
        self.loader.load(&self.files, &self.inputs, &self.overrides)
    }

    /// What `edits` would make of the checkout `before`.
    pub fn run(&mut self, before: &Checkout, edits: &[Replacement]) -> Result<Tried, Failure> {
        let mut files = self.files.clone();
        files.0.extend(edits.iter().filter_map(Replacement::outcome));
        let checkout = self.loader.load(&files, &self.inputs, &self.overrides)?;
        let are_known = baseline::are_known(&checkout, before, Rewording::MayChange);
        Ok(Tried { checkout, are_known })
    }

    /// Makes `edits` a part of all later loads.
    pub fn accept(&mut self, edits: Vec<Replacement>) {
        for mut edit in edits {
            self.files.0.extend(edit.outcome());
            if let Some(earlier) = self.accepted.remove(&edit.path) {
                edit.old = earlier.old;
            }
            self.accepted.insert(edit.path.clone(), edit);
        }
    }

    /// All that was accepted, as one replacement for each file.
    pub fn into_accepted(self) -> Vec<Replacement> {
        self.accepted.into_values().collect()
    }
}

impl Tried {
    pub fn new_findings(&self) -> impl Iterator<Item = &Finding> {
        let findings = self.checkout.findings.iter().zip(&self.are_known);
        findings.filter(|&(_, &is_known)| !is_known).map(|(finding, _)| finding)
    }

    pub fn new_errors(&self) -> impl Iterator<Item = &Finding> {
        self.new_findings().filter(|finding| finding.is_error())
    }
}
