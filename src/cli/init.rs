//! `tcc init`.

use std::path::PathBuf;

use minijinja::context;

use super::{Console, Outcome, Status};
use crate::workspace::{Disk, Failure, Files, holds_specs, paths};
use crate::{emit, sync};

/// Start a small project in a new `specs` folder
///
/// In a TensorRT-LLM checkout, its outputs point at the harness's folders.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tcc init && tcc build")]
pub struct Arguments {
    /// The folder to put `specs` in
    #[arg(default_value = ".")]
    folder: PathBuf,
}

pub fn run(arguments: &Arguments, console: &mut Console) -> Outcome {
    let root = paths::resolve(&arguments.folder)
        .map_err(|error| Failure::io("open", &arguments.folder, &error))?;
    let (root, specs) = match root.parent().filter(|_| root.ends_with("specs")) {
        Some(parent) => (parent.to_owned(), root.clone()),
        None => (root.clone(), root.join("specs")),
    };
    if holds_specs(&Disk, &specs) {
        return Err(Failure(format!("{} already holds a project", paths::shown(&specs))));
    }
    let has_folder = |path: &str| Disk.walk(&root.join(path)).is_ok();
    let is_checkout = has_folder("tests/integration/defs/disaggregated")
        && has_folder("tests/integration/test_lists");
    let has_waivers = Disk.read(&root.join("tests/integration/test_lists/waives.txt")).is_ok();
    let files = [
        ("project.tcc", include_str!("templates/project.tcc.jinja")),
        ("example.tcc", include_str!("templates/example.tcc.jinja")),
    ];
    let files = files.map(|(name, template)| {
        (specs.join(name), emit::render(template, context!(is_checkout, has_waivers)))
    });
    sync::create(&files)?;
    files.iter().for_each(|(path, _)| console.line(format!("created {}", paths::shown(path))));
    if is_checkout {
        console.line("this is a TensorRT-LLM checkout, so outputs go under tests/integration");
    }
    console.line(format!("next, run `tcc build {}`", paths::shell_word(&specs)));
    Ok(Status::Fine)
}
