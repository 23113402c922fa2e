//! `tcc init`.

use std::path::PathBuf;

use super::{Console, Door, Exit, Status};
use crate::change::init;
use crate::workspace::paths;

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
    let folder = paths::real(&arguments.folder)?;
    let root = init::root_of(&folder);
    let (writer, specs) = (door.open(&[root])?, root.join("specs"));
    let files = init::files(&specs)?;
    writer.replace_all(&files)?;
    files.iter().for_each(|file| console.line(format!("created {}", paths::shown(&file.path))));
    if init::is_checkout(root) {
        console.line("this is a TensorRT-LLM checkout, so outputs go under tests/integration");
    }
    console.line(format!("next, run `tcc build {}`", paths::shell_word(&specs)));
    Ok(Status::Fine)
}
