//! `tcc build`.

use std::path::PathBuf;

use serde_json::json;

use super::progress::Progress;
use super::reporting::{Format, Reporter};
use super::{Console, Outcome, Status, text_diff};
use crate::diagnostic::{Findings, code};
use crate::emit::Outputs;
use crate::source::{Source, Sources, Span};
use crate::sync::{self, Change, Kind, Lock};
use crate::words::{count, joined};
use crate::workspace::{self, Compiler, Disk, Overrides, paths};

/// Check the specs, write what changed and show the diff
///
/// Stale output is removed. With any error nothing is written.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tcc build specs/\n  tcc build specs/ --check    # in CI: fail if the outputs have drifted"
)]
pub struct Arguments {
    /// The project's folder [default: the nearest `specs` at or above here]
    specs: Option<PathBuf>,
    /// Write nothing, and fail if any output is changed, missing or stale
    #[arg(long, conflicts_with = "dry_run")]
    check: bool,
    /// Write nothing, and show the whole diff
    #[arg(long)]
    dry_run: bool,
    /// Overwrite files that tcc did not write; never others' lines in a list
    #[arg(long)]
    force: bool,
    /// Print findings only
    #[arg(long, short)]
    quiet: bool,
    /// Put all outputs in DIR, whatever the project says
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// How to print findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// The lines of diff that a build prints before it cuts the rest.
const MOST_DIFF_LINES: usize = 200;

pub fn run(arguments: &Arguments, console: &mut Console) -> Outcome {
    let progress = Progress::new(!arguments.quiet);
    let specs = workspace::find_specs(arguments.specs.as_deref())?;
    let overrides = Overrides { out: arguments.out.clone(), ..Overrides::default() };
    let compilation = progress
        .during("checking the specs", || Compiler::default().compile(&Disk, &specs, &overrides))?;
    let mut reporter = Reporter::new(console, arguments.format);
    reporter.add(&compilation.findings, &compilation.sources);
    let Some(checked) = compilation.checked() else { return Ok(refuse(reporter)) };

    let (outputs, places) =
        (Outputs::new(checked, &compilation.sources, &specs), &compilation.places);
    let writes = !arguments.check && !arguments.dry_run;
    let lock = writes
        .then(|| progress.during("waiting for another build", || Lock::for_outputs(places)))
        .transpose()?;
    let compare =
        |force| progress.during("comparing outputs", || sync::compare(&outputs, places, force));
    let mut differences = compare(arguments.force)?;
    // For the drift check, a file that has lost its mark has simply drifted.
    let needs_force = arguments.force || arguments.check && !differences.conflicts.is_empty();
    if needs_force && !arguments.force {
        differences = compare(true)?;
    }
    if !differences.conflicts.is_empty() {
        reporter.add(&differences.conflicts, &compilation.sources);
        return Ok(refuse(reporter));
    }
    let changes = &differences.changes;
    if writes {
        progress.counting("writing", Some(changes.len()), |done| {
            sync::apply(&differences, &outputs, places, done)
        })?;
    }
    drop(lock);

    let cure = arguments.cure(&specs, needs_force);
    if arguments.check && arguments.format != Format::Human {
        report_drift(changes, &cure, &mut reporter);
    }
    if arguments.format != Format::Json && (!arguments.quiet || arguments.check) {
        show(changes, arguments, reporter.console);
    }
    let has_drift = arguments.check && !changes.is_empty();
    let tests = compilation.plan.tests.len();
    let warnings = Some(compilation.findings.warnings()).filter(|&warnings| warnings > 0);
    let warnings =
        warnings.map_or(String::new(), |warnings| format!("; {}", count(warnings, "warning")));
    let summary = format!(
        "{}: {}{warnings}",
        count(tests, "test"),
        arguments.summary(changes, differences.files, &cure)
    );
    reporter.finish((!arguments.quiet || has_drift).then_some(summary), || {
        let changes = changes.iter().map(
            |change| json!({ "file": paths::shown(&change.path), "state": state(change.kind()) }),
        );
        json!({ "tests": tests, "changes": changes.collect::<Vec<_>>(), "written": writes })
    });
    super::abandon(differences);
    super::abandon(compilation);
    Ok(Status::faulty_if(has_drift))
}

fn refuse(reporter: Reporter) -> Status {
    let summary = format!("{}; nothing was written", reporter.tally());
    reporter.finish(Some(summary), || json!({ "changes": [], "written": false }));
    Status::Faulty
}

fn state(kind: Kind) -> &'static str {
    match kind {
        Kind::Changed => "changed",
        Kind::Stale => "stale",
        Kind::Missing => "missing",
    }
}

impl Arguments {
    /// The command that brings the outputs up to date.
    fn cure(&self, specs: &std::path::Path, needs_force: bool) -> String {
        let out = self
            .out
            .as_ref()
            .map_or(String::new(), |out| format!(" --out {}", paths::shell_word(out)));
        format!(
            "tcc build {}{out}{}",
            paths::shell_word(specs),
            if needs_force { " --force" } else { "" }
        )
    }

    fn summary(&self, changes: &[Change], files: usize, cure: &str) -> String {
        if changes.is_empty() {
            return format!("{} up to date", count(files, "file"));
        }
        let words = match self.check {
            true => ["missing", "changed", "stale"],
            false => ["created", "updated", "removed"],
        };
        let tallies = [Kind::Missing, Kind::Changed, Kind::Stale]
            .map(|kind| changes.iter().filter(|change| change.kind() == kind).count());
        let would = if self.dry_run { "would be " } else { "" };
        let parts = tallies
            .into_iter()
            .zip(words)
            .filter(|&(tally, _)| tally > 0)
            .map(|(tally, word)| format!("{} {would}{word}", count(tally, "file")));
        joined(parts, ", ") + &if self.check { format!("; run `{cure}`") } else { String::new() }
    }
}

fn show(changes: &[Change], arguments: &Arguments, console: &mut Console) {
    let mut room = if arguments.check || arguments.dry_run { usize::MAX } else { MOST_DIFF_LINES };
    for (shown, change) in changes.iter().enumerate() {
        let name = paths::shown(&change.path);
        if arguments.check {
            console.line_in(super::console::BOLD, format!("{}: {name}", state(change.kind())));
        }
        if arguments.quiet {
            continue;
        }
        let lines = text_diff::lines(&name, change.old.as_deref(), change.new.as_deref());
        lines.iter().take(room).for_each(|(style, line)| console.line_in(*style, line));
        if lines.len() > room {
            let left = count(changes.len() - shown, "file");
            return console.line(format!(
                "... the diff is cut here, with {left} to go; `git diff` shows all of it, as does \
                 `--dry-run` before a build"
            ));
        }
        room -= lines.len();
    }
}

/// Drift as findings, for programs and for annotations on the files.
fn report_drift(changes: &[Change], cure: &str, reporter: &mut Reporter) {
    let (mut sources, mut findings) = (Sources::default(), Findings::default());
    for change in changes {
        let (old, new) =
            (change.old.clone().unwrap_or_default(), change.new.as_deref().unwrap_or_default());
        let line =
            if change.kind() == Kind::Changed { text_diff::first_difference(&old, new) } else { 0 };
        let source = Source::new(change.path.clone(), paths::shown(&change.path), old);
        let (range, message) =
            (source.line_range(line), format!("{} is {}", source.name, state(change.kind())));
        findings
            .error(code::DRIFT, Span::new(sources.add(source), range), message)
            .help(format!("run `{cure}`"));
    }
    reporter.add(&findings, &sources);
}
