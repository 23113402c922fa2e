//! `tcc check`.

use std::path::PathBuf;

use serde_json::json;

use super::progress::Progress;
use super::reporting::{Format, Reporter};
use super::{Console, Outcome, Status, fix};
use crate::diagnostic::Findings;
use crate::engine::Release;
use crate::engine::hardware::Gpu;
use crate::rules;
use crate::source::Sources;
use crate::words::{all_of, count};
use crate::workspace::{
    self, Compilation, Compiler, Disk, Failure, HandWritten, Overrides, Survey,
};

/// Run the rules on specs or on hand-written files, without building
///
/// It knows disaggregated configs, perf-sanity files, srt-slurm recipes, test lists and waives.txt
/// by their content, and passes over other files.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tcc check specs/ --fix\n  tcc check tests/integration --release 1.3 --all-lists"
)]
pub struct Arguments {
    /// Files and folders [default: the nearest `specs` at or above here]
    paths: Vec<PathBuf>,
    /// Correct specs, and the order of waives.txt, where that keeps what the engine does
    #[arg(long)]
    fix: bool,
    /// Every test list is among the paths, so a waiver that none names is stale
    #[arg(long)]
    all_lists: bool,
    /// The TensorRT-LLM release to check against, in place of the project's
    #[arg(long, value_parser = super::release_parser())]
    release: Option<Release>,
    /// A GPU type that every test must run on
    #[arg(long, value_parser = super::parse_gpu)]
    gpu: Option<&'static Gpu>,
    /// Turn a rule off; may be repeated
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = parse_rule)]
    allow: Vec<String>,
    /// Fail on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// How to print findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

fn parse_rule(name: &str) -> Result<String, String> {
    rules::unfit_to_silence(name)
        .map_or(Ok(name.into()), |(problem, cure)| Err(format!("{problem}; {cure}")))
}

/// One round of checking.
struct Checked {
    projects: Vec<Compilation>,
    files: HandWritten,
}

impl Checked {
    /// Applies one round of fixes, and returns their number.
    fn fix(&self, given: &[PathBuf]) -> Result<usize, Failure> {
        let mut fixed = 0;
        for project in &self.projects {
            fixed += fix::apply(&project.findings, &project.sources, |path| {
                project.places.admit(path).is_ok()
            })?;
        }
        let HandWritten { findings, sources, .. } = &self.files;
        Ok(fixed + fix::apply(findings, sources, workspace::paths::within(given))?)
    }

    fn parts(&self) -> impl Iterator<Item = (&Findings, &Sources)> {
        self.projects
            .iter()
            .map(|project| (&project.findings, &project.sources))
            .chain([(&self.files.findings, &self.files.sources)])
    }
}

pub fn run(arguments: &Arguments, console: &mut Console) -> Outcome {
    let progress = Progress::new(true);
    let paths = if arguments.paths.is_empty() {
        vec![workspace::find_specs(None)?]
    } else {
        arguments.paths.clone()
    };
    let survey = Survey::of(&paths)?;
    let mut checked = progress.during("checking", || check(&survey, arguments))?;
    let mut fixed = 0;
    // One fix can uncover the next, as when a renamed key's value is wrong too.
    for _ in 0..if arguments.fix { fix::MOST_ROUNDS } else { 0 } {
        match checked.fix(&paths)? {
            0 => break,
            round => fixed += round,
        }
        checked = progress.during("checking", || check(&survey, arguments))?;
    }

    let mut reporter = Reporter::new(console, arguments.format);
    checked.parts().for_each(|(findings, sources)| reporter.add(findings, sources));
    let tests: usize = checked.projects.iter().map(|project| project.plan.tests.len()).sum();
    let (files, passed_over) = (checked.files.known, checked.files.passed_over + survey.others);
    let subjects = [
        (!checked.projects.is_empty()).then(|| count(tests, "test")),
        (files > 0 || checked.projects.is_empty()).then(|| count(files, "file")),
    ];
    let mut summary = format!("checked {}", all_of(subjects.into_iter().flatten()));
    if passed_over > 0 {
        summary += &format!(", passed over {}", count(passed_over, "other file"));
    }
    summary += &format!(
        ": {}",
        Some(reporter.tally())
            .filter(|tally| !tally.is_empty())
            .as_deref()
            .unwrap_or("no findings")
    );
    if files == 0 && checked.projects.is_empty() && passed_over > 0 {
        summary += "\ntcc knows *.tcc specs, test lists, waivers, multi-node files for \
                    TensorRT-LLM, and configs that have `context_servers` or `generation_servers`";
    } else if arguments.fix {
        summary += &format!("; fixed {fixed}");
    }
    let status =
        Status::faulty_if(reporter.errors > 0 || arguments.deny_warnings && reporter.warnings > 0);
    reporter.finish(
        Some(summary),
        || json!({ "tests": tests, "files": files, "passed_over": passed_over, "fixed": fixed }),
    );
    super::abandon(checked);
    Ok(status)
}

fn check(survey: &Survey, arguments: &Arguments) -> Result<Checked, Failure> {
    let mut overrides = Overrides {
        release: arguments.release,
        gpu: arguments.gpu,
        allowed: arguments.allow.clone(),
        has_all_lists: arguments.all_lists,
        ..Overrides::default()
    };
    let files = survey.files.iter().map(|(file, _)| file.as_path());
    overrides.also_checked = files
        .clone()
        .filter(|file| workspace::paths::has_extension(file, &["txt"]))
        .map(Into::into)
        .collect();
    let compile = |specs: &PathBuf| Compiler::default().compile(&Disk, specs, &overrides);
    let projects: Vec<_> = survey.projects.iter().map(compile).collect::<Result<_, _>>()?;
    // A project has already checked its own waivers.
    let files = files.filter(|file| projects.iter().all(|project| project.waives_file != *file));
    Ok(Checked {
        files: HandWritten::check(&Disk, files, &overrides, !projects.is_empty()),
        projects,
    })
}
