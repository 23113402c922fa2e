//! tcc on a bad day: kills, full disks, huge input, stray links, hostile text and odd encodings.

#[path = "../support/mod.rs"]
mod support;

mod bounds;
mod encodings;
mod interruptions;
mod kills;
mod limits;
mod strings;

use support::{Folder, Run, TCC};

/// Runs tcc from a shell, after `setup` has set the limits of the process.
fn tcc_after(folder: &Folder, setup: &str, arguments: &str) -> Run {
    let script = format!("ulimit -c 0 && {setup} && exec \"$0\" {arguments}");
    Run::of(folder.command("sh").args(["-c", &script, TCC]))
}
