//! `tcc fmt`.

use std::path::PathBuf;

use super::reporting::{FindingFormat, Reporter};
use super::{Console, Door, Exit, Status, door, text_diff};
use crate::sync::Replacement;
use crate::syntax;
use crate::text::{Sources, Span};
use crate::words::count;
use crate::workspace::{self, Disk, Failure, Fallback, Hidden, Inputs, Request, Unknown};

/// Lay specs out in the one style, keeping every comment
///
/// A file with syntax errors is reported and left alone.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tcc fmt\n  tcc fmt specs/ --check")]
pub struct FmtArguments {
    /// Spec files and folders [default: the nearest `specs` at or above here]
    paths: Vec<PathBuf>,
    /// Write nothing; show the diff and fail if a file would change
    #[arg(long)]
    check: bool,
}

pub fn run(arguments: &FmtArguments, door: &Door, console: &mut Console) -> Exit {
    let paths = Request::new(&arguments.paths, Fallback::Specs)?.paths;
    let writer = (!arguments.check).then(|| door.open(&paths)).transpose()?;
    door::mention(&Hidden::around(&paths[0]).under(&paths, &["tcc"]), "format");
    let specs = Inputs::find(&Disk, &paths, Unknown::Report)?.specs;
    let is_given = workspace::paths::within(&paths);
    let mut reporter = Reporter::new(console, FindingFormat::Human);
    let mut sources = Sources::default();
    let (mut replacements, mut broken) = (Vec::new(), 0);
    for path in &specs {
        let (source, unreadable) = workspace::read_source(&Disk, path);
        let file = sources.add(source);
        let source = &sources[file];
        let (_, mut findings) = syntax::parse(file, &source.text);
        findings.0.extend(unreadable.map(|it| it.finding(Span::top(file))));
        reporter.add(&findings, &sources);
        broken += usize::from(!findings.is_empty());
        let Some(formatted) = findings
            .is_empty()
            .then(|| syntax::format(&source.text))
            .filter(|text| *text != source.text)
        else {
            continue;
        };
        let replacement = replacements.push_mut(Replacement::of(source, &formatted));
        if arguments.check {
            text_diff::show(replacement, reporter.console);
        } else if !is_given(path) {
            return Err(Failure::OutOfBounds { action: "format", path: path.clone() });
        }
    }
    writer.map_or(Ok(()), |writer| writer.replace_all(&replacements))?;
    let changed = replacements.len();
    let verdict = match (changed, arguments.check) {
        (0, _) => "none changed".to_owned(),
        (_, true) => format!("{changed} not formatted; run `tcc fmt`"),
        (_, false) => format!("{changed} reformatted"),
    };
    let left = if broken > 0 { format!("; {broken} left alone for errors") } else { String::new() };
    reporter.console.line(format!("{}: {verdict}{left}", count(specs.len(), "spec file")));
    Ok(Status::faulty_if(broken > 0 || arguments.check && changed > 0))
}
