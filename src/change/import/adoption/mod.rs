//! What the Python tests add to an import.
//!
//! A dataclass case becomes a test of a suite, and a patch takes it out of the Python. Any other
//! case keeps its code, and the test of its config names it. A case that cannot move is treated
//! like one of those, so it keeps working.

mod case;
mod file;
mod lists;
mod owners;
mod params;
mod suite;
mod written;

use std::collections::BTreeSet;

use self::file::{AdoptedFile, Mover};
use self::lists::Lists;
use self::owners::Owners;
use self::written::WrittenCase;
use super::existing::Existing;
use super::imported::InputConfig;
use super::python::{ModuleCode, NearbyPython, tidied};
use crate::plan::ConfigFolder;
use crate::sync::Replacement;
use crate::text::Source;
use crate::workspace::{Checkout, Disk, Files, paths};

#[derive(Default)]
pub struct Adoption {
    /// The `suite` and `list` declarations.
    pub suites: String,
    pub lists: String,
    /// The edits of the Python.
    pub patch: Vec<Replacement>,
    pub moved: usize,
    /// How many hand-written cases the tests name in their `node_id`.
    pub named: usize,
    /// Node IDs, each with what stays hand-written and why.
    pub left: Vec<(String, String)>,
}

/// Gives `inputs` what the Python says of them, and adds one for each further case that moves.
/// Without `may_edit`, none moves.
pub fn adopt<'a>(
    read: &'a Checkout,
    inputs: Vec<InputConfig<'a>>,
    existing: &Existing,
    globals: &mut BTreeSet<String>,
    may_edit: bool,
) -> (Vec<InputConfig<'a>>, Adoption) {
    let mut cases = WrittenCase::all(read);
    cases.retain(|case| !existing.node_ids.contains(&*case.node_id));
    let mut adoption = Adoption { left: written::unknown(read), ..Adoption::default() };
    let mut owners = Owners::new(&inputs, &cases, existing);
    let candidates: Vec<&WrittenCase> = cases.iter().filter(|case| case.has_fields()).collect();
    match existing.project().filter(|_| may_edit) {
        Some(project) => {
            move_cases(&candidates, &inputs, project, existing, globals, &mut owners, &mut adoption)
        }
        None => leave(&candidates, "it moves to a suite only with --patch", &mut adoption.left),
    }
    let configs: BTreeSet<_> = inputs.iter().map(|input| input.source.path.as_path()).collect();
    let is_unlinked =
        |case: &&WrittenCase| case.config().is_none_or(|path| !configs.contains(path));
    let unlinked: Vec<_> = cases.iter().filter(|case| case.is_given).filter(is_unlinked).collect();
    leave(&unlinked, "it is not seen to read one of the imported configs", &mut adoption.left);
    let inputs = owners.into_inputs(&mut adoption.named, &mut adoption.left);
    (inputs, adoption)
}

fn move_cases(
    candidates: &[&WrittenCase],
    inputs: &[InputConfig],
    project: &Checkout,
    existing: &Existing,
    globals: &mut BTreeSet<String>,
    owners: &mut Owners,
    adoption: &mut Adoption,
) {
    let (outputs, declared) = (&project.projects[0].output_paths, &project.projects[0].project);
    let paths = inputs.iter().map(|input| input.source.path.as_path()).zip(0..);
    let module = outputs.params.file_stem().unwrap_or_default().to_string_lossy();
    let folder = outputs.configs(ConfigFolder::Configs);
    let mut mover = Mover {
        inputs,
        configs: paths.filter(|(path, _)| path.starts_with(folder)).collect(),
        module: &module,
        lists: Lists::of(project),
        globals,
        suite_names: declared.suites.iter().map(|suite| suite.name.to_string()).collect(),
        test_names: existing.tests.clone(),
        suites: String::new(),
        left: &mut adoption.left,
    };
    for cases in candidates.chunk_by(|a, b| a.source.path == b.source.path) {
        let source = cases[0].source;
        let moved = match source.path.parent() == outputs.params.parent() {
            true => move_file(source, cases, &mut mover, owners, &mut adoption.patch),
            false => Err(format!("{} is not beside its file", paths::shown(&outputs.params))),
        };
        match moved {
            Ok(count) => adoption.moved += count,
            Err(why) => leave(cases, &why, mover.left),
        }
    }
    (adoption.lists, adoption.suites) = (mover.lists.text(), mover.suites);
}

/// Returns how many cases moved. The error says why none can.
fn move_file(
    source: &Source,
    cases: &[&WrittenCase],
    mover: &mut Mover,
    owners: &mut Owners,
    patch: &mut Vec<Replacement>,
) -> Result<usize, String> {
    let module = ModuleCode::of(source).ok_or("its file does not parse")?;
    let map = module.config_map().ok_or("its file has no single `config_map`")?;
    let others = NearbyPython::files_around(source)?;
    let around = NearbyPython::of(source, &module, &others);
    let mut file = AdoptedFile::new(&module, &around, &map);
    for cases in cases.chunk_by(|a, b| a.function_name() == b.function_name()) {
        if let Err(why) = file.move_function(cases, mover) {
            leave(cases, &why, mover.left);
        }
    }
    file.take_comments();
    let files = owners.add(&file.moved);
    if !files.is_empty() {
        let is_in_package = Disk.has(&source.path.with_file_name("__init__.py"));
        let text = file.edited(&files, mover.module);
        let text = tidied(&module, text, &around, mover.module, is_in_package);
        patch.push(Replacement::of(source, &text));
    }
    Ok(files.len())
}

/// Records why these cases stay. A case that already has a reason of its own keeps that.
fn leave(cases: &[&WrittenCase], why: &str, left: &mut Vec<(String, String)>) {
    let explained: BTreeSet<String> = left.iter().map(|(id, _)| id.clone()).collect();
    let others = cases.iter().filter(|case| !explained.contains(&*case.node_id));
    left.extend(others.map(|case| (case.node_id.to_string(), why.into())));
}
