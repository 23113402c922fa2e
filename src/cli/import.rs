//! `tcc import`.

use std::path::PathBuf;

use super::progress::Progress;
use super::reporting::{Format, Reporter};
use super::{Console, Outcome, Status};
use crate::import::{Refusal, import};
use crate::sync;
use crate::words::count;
use crate::workspace::{self, Failure, Survey, paths};

/// Turn hand-written configs and recipes into specs
///
/// The result is compiled and compared with the files before it is written. No spec is overwritten.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tcc import tests/integration/defs/disaggregated/test_configs --into specs/"
)]
pub struct Arguments {
    /// Files and folders; each test keeps its file's path from the folder given, or from the
    /// project's `configs_dir` if it lies there
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// The specs folder, new or not
    #[arg(long, value_name = "DIR")]
    into: PathBuf,
}

pub fn run(arguments: &Arguments, console: &mut Console) -> Outcome {
    let survey = Survey::of(&arguments.paths)?;
    let specs = paths::resolve(&arguments.into)
        .map_err(|error| Failure::io("open", &arguments.into, &error))?;
    let specs = workspace::whole_project(specs)?;
    let import = match Progress::new(true).during("importing", || import(&survey, &specs)) {
        Ok(import) => import,
        Err(Refusal::Failure(failure)) => return Err(failure),
        Err(Refusal::Findings(mut findings, sources)) => {
            findings.0.retain(|finding| finding.is_error());
            let mut reporter = Reporter::new(console, Format::Human);
            reporter.add(&findings, &sources);
            let summary = format!("{}; nothing was written", reporter.tally());
            reporter.console.line(summary);
            return Ok(Status::Faulty);
        }
    };
    if import.tests + import.already_there == 0 {
        return Err(Failure(format!(
            "found no config to import among {}; a disaggregated config has `context_servers` or \
             `generation_servers`, and what tcc generated is passed over",
            count(import.passed_over, "file")
        )));
    }
    sync::create(&import.files)?;
    import
        .files
        .iter()
        .for_each(|(path, _)| console.line(format!("created {}", paths::shown(path))));
    for (rule, files) in &import.allowed {
        console.line(format!(
            "\nallowed {rule}, which is an error in specs (see `tcc explain {rule}`), for:"
        ));
        files.iter().for_each(|file| console.line(format!("  {file}")));
    }
    let mut summary = format!("\nimported {}", count(import.tests, "file"));
    for (number, words) in
        [(import.already_there, "already in the specs"), (import.passed_over, "passed over")]
    {
        summary += &if number > 0 { format!(", {number} {words}") } else { String::new() };
    }
    console.line(format!("{summary}; next, run `tcc build {}`", paths::shell_word(&specs)));
    Ok(Status::Fine)
}
