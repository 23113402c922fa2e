//! The first files of a project.

use std::path::{Path, PathBuf};

use minijinja::context;

use crate::emit;
use crate::sync::Replacement;
use crate::value::quoted;
use crate::workspace::{Disk, Failure, Files, Hidden, harness, holds_specs, paths};

/// The folder to put `specs` in. `folder` is an absolute path, of that or of `specs` itself.
pub fn root_of(folder: &Path) -> &Path {
    folder.parent().filter(|_| folder.ends_with("specs")).unwrap_or(folder)
}

/// A project with one example, unless there is one already.
pub fn files(specs: &Path) -> Result<[Replacement; 2], Failure> {
    Hidden::around(specs).specs_in(specs).refuse()?;
    if holds_specs(&Disk, specs) {
        return Err(Failure::unfit(specs, "already holds a project"));
    }
    let checkout = specs.parent().filter(|root| is_checkout(root));
    let context = context!(is_checkout => checkout.is_some());
    let example = emit::render(include_str!("templates/example.tcc.jinja"), context);
    let files = [("project.tcc", project(specs, checkout)), ("example.tcc", example)];
    Ok(files.map(|(name, text)| Replacement::creating(specs.join(name), text)))
}

/// Whether `root` is that of a TensorRT-LLM checkout.
pub fn is_checkout(root: &Path) -> bool {
    ["tests/integration/defs/disaggregated", "tests/integration/test_lists"]
        .iter()
        .all(|folder| Disk.is_folder(&root.join(folder)))
}

/// The `project` of new specs, which points at the harness's folders if they are for a `checkout`.
pub fn project(specs: &Path, checkout: Option<&Path>) -> String {
    let path = |path: &str| Some(checkout?.join("tests/integration").join(path));
    let literal = |path: Option<PathBuf>| Some(quoted(&paths::relative(specs, &path?)));
    let context = context! {
        configs => literal(path("defs/disaggregated/test_configs")),
        perf_sanity => literal(checkout.map(|root| root.join(harness::PERF_SANITY)).filter(|it| Disk.is_folder(it))),
        params => literal(path("defs/disaggregated/disagg_params.py")),
        lists => literal(path("test_lists")),
        waivers => literal(path("test_lists/waives.txt").filter(|path| Disk.read(path).is_ok())),
    };
    emit::render(include_str!("templates/project.tcc.jinja"), context)
}
