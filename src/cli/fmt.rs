//! `tcc fmt`.

use std::path::PathBuf;

use super::reporting::{Format, Reporter};
use super::{Console, Outcome, Status, text_diff};
use crate::diagnostic::Findings;
use crate::source::Sources;
use crate::words::count;
use crate::workspace::{self, Disk, Failure, Survey};
use crate::{sync, syntax};

/// Lay specs out in the one style, keeping every comment
///
/// A file with syntax errors is reported and left alone.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tcc fmt\n  tcc fmt specs/ --check")]
pub struct Arguments {
    /// Spec files and folders [default: the nearest `specs` at or above here]
    paths: Vec<PathBuf>,
    /// Write nothing; show the diff and fail if a file would change
    #[arg(long)]
    check: bool,
}

pub fn run(arguments: &Arguments, console: &mut Console) -> Outcome {
    let paths = if arguments.paths.is_empty() {
        vec![workspace::find_specs(None)?]
    } else {
        arguments.paths.clone()
    };
    let specs = Survey::of(&paths)?.specs;
    let is_given = workspace::paths::within(&paths);
    let mut reporter = Reporter::new(console, Format::Human);
    let mut sources = Sources::default();
    let (mut changed, mut broken) = (0, 0);
    for path in &specs {
        let mut findings = Findings::default();
        let file = workspace::load(&Disk, path, &mut sources, &mut findings);
        let source = &sources[file];
        findings.append(syntax::parse(file, &source.text).1);
        reporter.add(&findings, &sources);
        broken += usize::from(!findings.is_empty());
        let Some(formatted) = findings
            .is_empty()
            .then(|| syntax::format(&source.text))
            .filter(|text| *text != source.text)
        else {
            continue;
        };
        changed += 1;
        if arguments.check {
            let lines = text_diff::lines(&source.name, Some(&source.text), Some(&formatted));
            lines.iter().for_each(|(style, line)| reporter.console.line_in(*style, line));
        } else if is_given(path) {
            sync::rewrite(source, &formatted)?;
        } else {
            return Err(Failure(format!(
                "cannot format {}: it leads out of bounds; format the real file by itself",
                source.name
            )));
        }
    }
    let verdict = match (changed, arguments.check) {
        (0, _) => "none changed".to_owned(),
        (_, true) => format!("{changed} not formatted; run `tcc fmt`"),
        (_, false) => format!("{changed} reformatted"),
    };
    let left = if broken > 0 { format!("; {broken} left alone for errors") } else { String::new() };
    reporter.console.line(format!("{}: {verdict}{left}", count(specs.len(), "spec file")));
    Ok(Status::faulty_if(broken > 0 || arguments.check && changed > 0))
}
