//! `tcc rename`.

use std::path::{Path, PathBuf};

use super::{Console, Door, Exit, Status, text_diff};
use crate::change::rename::{self, Leftover, Renaming};
use crate::words::{count, excerpt};
use crate::workspace::{self, Disk, Overlay, paths};

/// Rename a test, with its waivers, its lines in the lists and its config
///
/// Options, notes and comments stay. It writes all or nothing. Build afterwards.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tcc rename qwen3_32b_fp8_stress qwen3_32b_stress && tcc build")]
pub struct RenameArguments {
    /// The test's name in the specs
    old: String,
    /// Its new name
    new: String,
    /// Write nothing, and show the diff
    #[arg(long)]
    dry_run: bool,
    /// The project's folder [default: the nearest `specs` at or above here]
    #[arg(long, value_name = "DIR")]
    specs: Option<PathBuf>,
}

pub fn run(arguments: &RenameArguments, door: &Door, console: &mut Console) -> Exit {
    let specs = workspace::find_specs(arguments.specs.as_deref())?;
    let writer =
        (!arguments.dry_run).then(|| door.open(&[workspace::boundary(&specs)])).transpose()?;
    let renaming = rename::plan(&Overlay::default(), &specs, &arguments.old, &arguments.new)?;
    let mentions = rename::mentions(&Disk, &renaming);
    let replacements = renaming.replacements();
    writer.map_or(Ok(()), |writer| writer.replace_all(&replacements))?;
    replacements.iter().for_each(|replacement| text_diff::show(replacement, console));
    show_what_is_left(&renaming, &mentions, console);
    console.line(arguments.summary(replacements.len(), &specs));
    Ok(Status::Fine)
}

impl RenameArguments {
    fn summary(&self, files: usize, specs: &Path) -> String {
        let what = format!("`{}` to `{}` in {}", self.old, self.new, count(files, "file"));
        match self.dry_run {
            true => format!("would rename {what}; nothing was written"),
            false => format!(
                "renamed {what}; now run `tcc build {}` to renew the Python module and the stubs",
                paths::shell_word(specs)
            ),
        }
    }
}

fn show_what_is_left(renaming: &Renaming, mentions: &[Leftover], console: &mut Console) {
    const MOST: usize = 20;
    if renaming.ids.cases.is_empty() {
        console.line("no node ID follows from the name, so lists and waivers stay as they are");
    }
    if renaming.changes_settings {
        console
            .line("warning: its options or lists depend on its name; read the next build's diff");
    }
    for (old, new) in &renaming.ids.functions {
        console.line(format!("warning: rename the pytest function {old} to {new} yourself"));
    }
    if !mentions.is_empty() {
        let lines = count(mentions.len(), "line");
        console.line(format!("warning: left {lines} with an old name for you to look at:"));
    }
    for Leftover { path, line, text } in mentions.iter().take(MOST) {
        console.line(format!("  {}:{line}: {}", paths::shown(path), excerpt(text)));
    }
    if mentions.len() > MOST {
        console.line(format!("  and {} more", mentions.len() - MOST));
    }
}
