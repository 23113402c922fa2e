//! What the Python tests add to an import.
//!
//! A dataclass case becomes a test of a suite, and a patch takes it out of the Python. Any other
//! case keeps its code, and the test of its config names it. A case that cannot move is treated
//! like one of those, so it keeps working.

mod case;
mod file;
mod lists;
mod outcome;
mod owners;
mod params;
mod suite;
mod written;

use std::collections::BTreeSet;
use std::path::Path;

use self::file::{AdoptedFile, Mover};
use self::lists::Lists;
pub use self::outcome::Adoption;
use self::owners::Owners;
use self::written::WrittenCase;
use super::existing::Existing;
use super::imported::InputConfig;
use super::python::{EditedModule, ModuleCode, tidied};
use crate::plan::ConfigFolder;
use crate::sync::Replacement;
use crate::workspace::{Checkout, Disk, Files, Hidden, paths};

/// Gives `inputs` what the Python says of them, and adds one for each further case that moves.
/// Without `may_edit`, none moves.
pub fn adopt<'a>(
    read: &'a Checkout,
    inputs: Vec<InputConfig<'a>>,
    existing: &Existing,
    hidden: &Hidden,
    globals: &mut BTreeSet<String>,
    may_edit: bool,
) -> (Vec<InputConfig<'a>>, Adoption) {
    let mut cases = WrittenCase::all(read);
    cases.retain(|case| !existing.node_ids.contains(&*case.node_id));
    let mut adoption = Adoption { left: written::unknown(read), ..Adoption::default() };
    let mut owners = Owners::new(&inputs, &cases, existing);
    let candidates: Vec<&WrittenCase> = cases.iter().filter(|case| case.has_fields()).collect();
    if let Some(project) = existing.project.as_ref().filter(|_| may_edit) {
        let (outputs, declared) = (&existing.output_paths, &project.projects[0].project);
        let configs = inputs.iter().enumerate().map(|(at, it)| (&*it.source.path, (at, it.test)));
        let folder = outputs.configs(ConfigFolder::Configs);
        let mut mover = Mover {
            specs: &existing.specs,
            hidden,
            configs: configs.filter(|(path, _)| path.starts_with(folder)).collect(),
            module: &outputs.params.file_stem().unwrap_or_default().to_string_lossy(),
            lists: Lists::of(project, globals),
            suite_names: declared.suites.iter().map(|suite| suite.name.to_string()).collect(),
            test_names: existing.tests.clone(),
            adoption: &mut adoption,
        };
        for cases in candidates.chunk_by(|a, b| a.source.path == b.source.path) {
            if let Err(why) = move_file(cases, &outputs.params, &mut mover, &mut owners) {
                mover.adoption.leave(cases, &why);
            }
        }
        adoption.lists = mover.lists.text();
    } else {
        adoption.leave(&candidates, "it moves to a suite only with --patch");
    }
    let configs: BTreeSet<_> = inputs.iter().map(|input| input.source.path.as_path()).collect();
    let is_unlinked =
        |case: &&WrittenCase| case.config().is_none_or(|path| !configs.contains(path));
    let unlinked: Vec<_> = cases.iter().filter(|case| case.is_given).filter(is_unlinked).collect();
    adoption.leave(&unlinked, "it is not seen to read one of the imported configs");
    (owners.into_inputs(&mut adoption), adoption)
}

/// Moves the cases of one file to the generated module at `params`. The error says why none can.
fn move_file(
    cases: &[&WrittenCase],
    params: &Path,
    mover: &mut Mover,
    owners: &mut Owners,
) -> Result<(), String> {
    let source = cases[0].source;
    if source.path.parent() != params.parent() {
        return Err(format!("{} is not beside its file", paths::shown(params)));
    }
    let code = ModuleCode::of(source).ok_or("its file does not parse")?;
    let map = code.config_map().ok_or("its file has no single `config_map`")?;
    let others = EditedModule::files_around(source, mover.specs, mover.hidden)?;
    let module = EditedModule::of(source, &code, &others);
    let mut file = AdoptedFile::new(&module, &map);
    for cases in cases.chunk_by(|a, b| a.function_name() == b.function_name()) {
        if let Err(why) = file.move_cases(cases, mover) {
            mover.adoption.leave(cases, &why);
        }
    }
    file.take_comments();
    let files = owners.add(&file.moved);
    if !files.is_empty() {
        let is_in_package = Disk.has(&source.path.with_file_name("__init__.py"));
        let text = file.edited(&files, mover.module);
        let text = tidied(&module, text, mover.module, is_in_package);
        mover.adoption.patch.push(Replacement::of(source, &text));
    }
    mover.adoption.moved += files.len();
    Ok(())
}
