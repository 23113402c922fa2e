//! `tcc init`.

use std::path::{Path, PathBuf};

use minijinja::context;

use super::{Console, Door, Exit, Status};
use crate::emit;
use crate::sync::Replacement;
use crate::value::quoted;
use crate::workspace::{Disk, Failure, Files, Hidden, harness, holds_specs, paths};

/// Start a small project in a new `specs` folder
///
/// In a TensorRT-LLM checkout, its outputs point at the harness's folders.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tcc init && tcc build")]
pub struct InitArguments {
    /// The folder to put `specs` in
    #[arg(default_value = ".")]
    folder: PathBuf,
}

pub fn run(arguments: &InitArguments, door: &Door, console: &mut Console) -> Exit {
    let root = paths::real(&arguments.folder)?;
    let (root, specs) = match root.parent().filter(|_| root.ends_with("specs")) {
        Some(parent) => (parent.to_owned(), root.clone()),
        None => (root.clone(), root.join("specs")),
    };
    let writer = door.open(&[&root])?;
    Hidden::around(&specs).specs_in(&specs).refuse()?;
    if holds_specs(&Disk, &specs) {
        return Err(Failure::unfit(&specs, "already holds a project"));
    }
    let checkout = is_checkout(&root).then_some(root.as_path());
    let is_checkout = checkout.is_some();
    let example = emit::render(include_str!("templates/example.tcc.jinja"), context!(is_checkout));
    let files = [
        (specs.join("project.tcc"), project(&specs, checkout)),
        (specs.join("example.tcc"), example),
    ]
    .map(|(path, text)| Replacement::creating(path, text));
    writer.replace_all(&files)?;
    files.iter().for_each(|file| console.line(format!("created {}", paths::shown(&file.path))));
    if is_checkout {
        console.line("this is a TensorRT-LLM checkout, so outputs go under tests/integration");
    }
    console.line(format!("next, run `tcc build {}`", paths::shell_word(&specs)));
    Ok(Status::Fine)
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
