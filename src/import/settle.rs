//! Compiles the new specs, and adds what it takes for them to build and to say what the files said.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::existing::Existing;
use super::imported::{Imported, Input};
use super::layout::Specs;
use super::line::{Action, Line};
use super::marks::GpuLists;
use super::python::Patch;
use super::refusal::Refusal;
use crate::diagnostic::{Findings, code};
use crate::words::joined;
use crate::workspace::{self, Checkout, Overlay};
use crate::{formats, rules, syntax};

pub const PROJECT: &str = "project.tcc";

#[derive(Default)]
pub struct Settled {
    /// The new spec files.
    pub files: Vec<(PathBuf, String)>,
    /// For each rule that had to be allowed, the files that break it.
    pub allowed: BTreeMap<&'static str, BTreeSet<String>>,
    /// The rules that a new project makes warnings, since old lines outside the specs break them.
    pub relaxed: BTreeSet<&'static str>,
    /// The suites' tests whose marks are not the derived ones, each with the difference.
    pub kept_marks: Vec<(String, String)>,
}

/// `project` is the text of a new project's own file. The result is compiled with `patch` applied.
pub fn settle(
    mut new: Specs,
    existing: &Existing,
    project: Option<&str>,
    patch: &Patch,
) -> Result<(Settled, Checkout), Refusal> {
    let mut settled = Settled::default();
    let compile = |new: &Specs, settled: &mut Settled| {
        let starter = project.map(|text| with_warnings(text, &settled.relaxed));
        let starter = starter.map(|text| (existing.specs.join(PROJECT), text));
        settled.files = starter.into_iter().chain(new.files(existing)).collect();
        let python = patch.files().map(|(path, text)| (path.clone(), text.clone()));
        let files = Overlay(python.chain(settled.files.clone()).collect());
        workspace::load_project(&files, &existing.specs)
    };
    let mut built = compile(&new, &mut settled)?;
    if keep_marks(&built, &mut new, &mut settled.kept_marks) {
        built = compile(&new, &mut settled)?;
    }
    settled.allowed = allow_errors(&built, &mut new.tests);
    if !settled.allowed.is_empty() {
        built = compile(&new, &mut settled)?;
    }
    if project.is_some() && built.findings.errors() > 0 {
        settled.relaxed = broken_by_others(&built);
        built = compile(&new, &mut settled)?;
    }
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

/// The text of a `project` in which `rules` are warnings.
fn with_warnings(project: &str, rules: &BTreeSet<&str>) -> String {
    let Some((body, _)) = project.rsplit_once('}').filter(|_| !rules.is_empty()) else {
        return project.into();
    };
    let levels = joined(rules.iter().map(|rule| format!("{rule} = \"warning\"")), ", ");
    let why = "# Lines from before the import break these. Correct those, and remove this.";
    syntax::format(&format!("{}\n{why}\nrules {{ {levels} }}\n}}\n", body.trim_end()))
}

/// Gives each test the GPUs that its marks in the Python asked for. Returns whether any changed.
fn keep_marks(built: &Checkout, new: &mut Specs, notes: &mut Vec<(String, String)>) -> bool {
    let tests: BTreeMap<_, _> = built.plan.tests.iter().map(|it| (it.name.as_str(), it)).collect();
    let (mut lists, mut has_changed) = (GpuLists::default(), false);
    for imported in &mut new.tests {
        let Some(test) = tests.get(imported.name().as_str()) else { continue };
        let kept = imported.usage.marks.kept_in(test, &mut lists, &mut new.globals);
        has_changed |= !kept.lines.is_empty();
        imported.lines.extend(kept.lines);
        if test.suite.is_some() && !kept.differences.is_empty() {
            notes.push((imported.name(), kept.differences.join("; ")));
        }
    }
    new.others.insert("gpus", lists.text());
    has_changed
}

/// Gives each test an `allow` for each rule that is an error in it.
fn allow_errors(
    checkout: &Checkout,
    imported: &mut [Imported],
) -> BTreeMap<&'static str, BTreeSet<String>> {
    let mut by_name: BTreeMap<String, &mut Imported> =
        imported.iter_mut().map(|test| (test.name(), test)).collect();
    let mut allowed: BTreeMap<_, BTreeSet<String>> = BTreeMap::new();
    let errors = checkout
        .findings
        .iter()
        .filter(|finding| finding.is_error() && rules::unfit_to_silence(finding.rule).is_none());
    for (rule, name) in
        errors.flat_map(|finding| finding.tests.iter().map(|name| (finding.rule, name)))
    {
        if let Some(test) = by_name.get_mut(name.as_str())
            && allowed.entry(rule).or_default().insert(test.file.clone())
        {
            test.lines.push(Line::new(&[rule], Action::Allow("the imported file has this".into())));
        }
    }
    allowed
}

/// Reports each input that `built` does not give back as it was.
pub fn compare(built: &Checkout, inputs: &[Input], problems: &mut Findings) {
    let tests: BTreeMap<_, _> = built.plan.tests.iter().map(|it| (it.file.as_str(), it)).collect();
    for input in inputs {
        let test = tests.get(input.file.as_str());
        if test.is_none_or(|test| *formats::document(test) != *input.document) {
            let message = "a spec cannot reproduce this file exactly";
            problems
                .error(code::INVALID_SPEC, input.test.span, message)
                .help("leave it out, or write its test by hand");
        }
    }
}
