//! Compiles the new specs, and adds what it takes for them to build and to say what the files said.

use std::collections::{BTreeMap, BTreeSet};

use super::allows::{self, Allowed};
use super::existing::Existing;
use super::imported::InputConfig;
use super::layout::Specs;
use super::marks::GpuLists;
use super::project_file;
use super::refusal::Refusal;
use crate::change::trial::Trial;
use crate::diagnostic::{Findings, code};
use crate::sync::Replacement;
use crate::words::joined;
use crate::workspace::{Checkout, Inputs, Overlay, Overrides};
use crate::{configs, rules};

#[derive(Default)]
pub struct Settled {
    /// The specs that are new, and any that must change.
    pub files: Vec<Replacement>,
    /// The Python module as the next build writes it, if the patch imports it.
    pub module: Option<Replacement>,
    pub allowed: Allowed,
    /// The rules that a new project makes warnings, since old lines outside the specs break them.
    pub relaxed: BTreeSet<&'static str>,
    /// The suites' tests whose marks are not the derived ones, each with the difference.
    pub kept_marks: Vec<(String, String)>,
}

/// `project` is the spec that declares the project, if that is new or must change. The result is
/// compiled with `patch` applied.
pub fn settle(
    mut new: Specs,
    existing: &Existing,
    project: Option<&Replacement>,
    patch: &[Replacement],
) -> Result<(Settled, Checkout), Refusal> {
    let mut settled = Settled::default();
    let mut trial =
        Trial::new(Overlay::default(), Inputs::project(&existing.specs), Overrides::default());
    let nothing = Checkout::default();
    let mut compile = |new: &Specs, settled: &mut Settled| {
        let project = project.map(|file| with_warnings(file, &settled.relaxed));
        settled.files = project.into_iter().chain(new.files(existing)).collect();
        let edits = [patch, &settled.files, settled.module.as_slice()].concat();
        trial.run(existing.project.as_ref().unwrap_or(&nothing), &edits)
    };
    let mut tried = compile(&new, &mut settled)?;
    if keep_marks(&tried.checkout, &mut new, &mut settled.kept_marks) {
        tried = compile(&new, &mut settled)?;
    }
    if allows::add(&tried, &mut new.tests, &mut settled.allowed) {
        tried = compile(&new, &mut settled)?;
    }
    if project.is_some_and(|file| file.old.is_none()) && tried.new_errors().next().is_some() {
        settled.relaxed = broken_by_others(&tried.checkout);
        tried = compile(&new, &mut settled)?;
    }
    // Some errors show only once the patched Python finds the module that the build writes.
    if let Some((specs, outputs)) = tried.checkout.outputs().filter(|_| !patch.is_empty()) {
        let path = specs.output_paths.params.clone();
        settled.module = Some(Replacement::creating(path, outputs.params_module()));
        tried = compile(&new, &mut settled)?;
        if allows::add(&tried, &mut new.tests, &mut settled.allowed) {
            tried = compile(&new, &mut settled)?;
        }
    }
    let built = tried.checkout;
    match built.findings.errors() {
        0 => Ok((settled, built)),
        _ => Err(Refusal::Findings(built.findings, built.sources)),
    }
}

/// The rules with errors in files that are no specs, such as the waivers of a moved function.
fn broken_by_others(built: &Checkout) -> BTreeSet<&'static str> {
    let specs: BTreeSet<_> = built.projects[0].trees.iter().map(|(file, _)| *file).collect();
    let errors =
        built.findings.iter().filter(|it| it.is_error() && !specs.contains(&it.span().file));
    errors.map(|it| it.rule).filter(|rule| rules::unfit_to_silence(rule).is_none()).collect()
}

/// The spec with the `project`, in which `rules` are warnings.
fn with_warnings(project: &Replacement, rules: &BTreeSet<&str>) -> Replacement {
    if rules.is_empty() {
        return project.clone();
    }
    let levels = joined(rules.iter().map(|rule| format!("{rule} = \"warning\"")), ", ");
    let why = "# Lines from before the import break these. Correct those, and remove this.";
    project_file::with_statements(project.clone(), &[why.into(), format!("rules {{ {levels} }}")])
}

/// Gives each test the GPUs that its marks in the Python asked for. Returns whether any changed.
fn keep_marks(built: &Checkout, new: &mut Specs, notes: &mut Vec<(String, String)>) -> bool {
    let tests: BTreeMap<_, _> =
        built.plan.configured_tests().iter().map(|it| (it.name.as_str(), it)).collect();
    let mut lists = GpuLists { constants: BTreeMap::new(), taken: &mut new.globals };
    let mut has_changed = false;
    for imported in &mut new.tests {
        let Some(test) = tests.get(imported.name().as_str()) else { continue };
        let kept = imported.input.usage.marks.kept_in(test, &mut lists);
        has_changed |= !kept.lines.is_empty();
        imported.lines.extend(kept.lines);
        if test.suite().is_some() && !kept.differences.is_empty() {
            notes.push((imported.name(), kept.differences.join("; ")));
        }
    }
    new.others.insert("gpus", lists.text());
    has_changed
}

/// Reports each input that `built` does not give back as it was.
pub fn compare(built: &Checkout, inputs: &[InputConfig], problems: &mut Findings) {
    let tests: BTreeMap<_, _> =
        built.plan.configured_tests().iter().map(|it| (it.file.as_str(), it)).collect();
    for input in inputs {
        let test = tests.get(input.file.as_str());
        if test.is_none_or(|test| *configs::document(test) != *input.document) {
            let message = "a spec cannot reproduce this file exactly";
            let cure = "leave it out, or write its test by hand";
            problems.error(code::INVALID_SPEC, input.test.span, message).help(cure);
        }
    }
}
