//! `tcc diff`, `tcc list`, `tcc show` and `tcc report`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::console::{BOLD, DIM};
use super::progress::Progress;
use super::reporting::has_errors;
use super::{Console, Outcome, Status};
use crate::diagnostic::printable;
use crate::emit::Outputs;
use crate::engine::hardware::Gpu;
use crate::formats::yaml;
use crate::plan::Plan;
use crate::review::{self, Comparison, Overview, Profile};
use crate::sync;
use crate::words::{choices, count, joined, nearest_within};
use crate::workspace::{
    self, Compilation, Compiler, Disk, Failure, Files, Overrides, Revision, paths,
};

/// Say what a change does to values, tests, waivers, coverage and GPU time
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tcc diff --base origin/main --format markdown")]
pub struct Diff {
    /// The project's folder [default: the nearest `specs` at or above here]
    specs: Option<PathBuf>,
    /// The git revision to compare the work tree with
    #[arg(long, value_name = "REV")]
    base: String,
    /// How to print it
    #[arg(long, value_enum, default_value_t = DiffFormat::Human)]
    format: DiffFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DiffFormat {
    Human,
    /// For a pull request's comment
    Markdown,
    Json,
}

/// List the tests with their model, topology, GPUs, lists and waivers
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tcc list --gpu B200 --waived")]
pub struct List {
    /// The project's folder [default: the nearest `specs` at or above here]
    specs: Option<PathBuf>,
    /// Only the tests of this list
    #[arg(long)]
    list: Option<String>,
    /// Only those meant for this GPU type
    #[arg(long, value_parser = super::parse_gpu)]
    gpu: Option<&'static Gpu>,
    /// Only those whose model's name or path holds this text
    #[arg(long, value_name = "TEXT")]
    model: Option<String>,
    /// Only those whose name holds this text
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    /// Only those with a waiver
    #[arg(long)]
    waived: bool,
    /// How to print them
    #[arg(long, value_enum, default_value_t = ListFormat::Human)]
    format: ListFormat,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum ListFormat {
    Human,
    Json,
}

/// Show one test: what is derived for it, and the line behind each value
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tcc show qwen3_32b_fp8_stress")]
pub struct Show {
    /// A test's name or node ID
    test: String,
    /// The project's folder [default: the nearest `specs` at or above here]
    #[arg(long, value_name = "DIR")]
    specs: Option<PathBuf>,
}

/// Write one HTML page of coverage, GPU-hours, waivers and tests
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tcc report -o coverage.html")]
pub struct Report {
    /// The project's folder [default: the nearest `specs` at or above here]
    specs: Option<PathBuf>,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

fn compile(files: &dyn Files, specs: &Path) -> Result<Compilation, Failure> {
    let overrides = Overrides { needs_lists: true, ..Overrides::default() };
    Progress::new(true)
        .during("checking the specs", || Compiler::default().compile(files, specs, &overrides))
}

/// Runs `command` on the project in the work tree, unless that has errors.
fn with_project(
    specs: Option<&Path>,
    console: &mut Console,
    command: impl FnOnce(&Compilation, &Overview, &mut Console) -> Result<(), Failure>,
) -> Outcome {
    let compilation = compile(&Disk, &workspace::find_specs(specs)?)?;
    if has_errors(&compilation.findings, &compilation.sources, console) {
        return Ok(Status::Faulty);
    }
    command(&compilation, &Overview::new(&compilation.plan, &compilation.sources), console)
        .map(|()| Status::Fine)
}

pub fn diff(arguments: &Diff, console: &mut Console) -> Outcome {
    with_project(arguments.specs.as_deref(), console, |head, overview, console| {
        let revision = Revision::open(&head.specs, &arguments.base)?;
        let has_specs = workspace::holds_specs(&revision, &head.specs);
        let base = has_specs.then(|| compile(&revision, &head.specs)).transpose()?;
        let nothing = Plan::default();
        let before = base.as_ref().map_or(Overview::new(&nothing, &head.sources), |base| {
            Overview::new(&base.plan, &base.sources)
        });
        let mut comparison = Comparison::new(&arguments.base, &before, overview);
        comparison.outputs_changed = base.as_ref().and_then(outputs) != outputs(head);
        comparison.notes.extend(match base.as_ref().map(|base| base.findings.errors()) {
            None => Some("The base has no specs, so every test is new.".into()),
            Some(0) => None,
            Some(errors) => Some(format!(
                "The base has {}, so its side may be incomplete.",
                count(errors, "error")
            )),
        });
        match arguments.format {
            DiffFormat::Json => console.json(&json!(comparison)),
            DiffFormat::Markdown => console.line(review::markdown(&comparison).trim_end()),
            DiffFormat::Human => {
                review::human(&comparison).into_iter().for_each(|(is_heading, line)| {
                    console.line_in(if is_heading { BOLD } else { Default::default() }, line)
                })
            }
        }
        Ok(())
    })
}

/// All that a build would write, as one text; `None` for a project with errors.
fn outputs(compilation: &Compilation) -> Option<String> {
    let outputs = Outputs::new(compilation.checked()?, &compilation.sources, &compilation.specs);
    let mut text =
        format!("{:?}{}{}", compilation.places, outputs.params_module(""), outputs.waiver_stubs());
    let mut writer = yaml::Writer::default();
    outputs
        .configs()
        .into_iter()
        .for_each(|test| outputs.write_config(test, &mut writer, &mut text));
    for (file, wanted) in outputs.lists() {
        let merged = crate::formats::list_merge::merge(file, "", &wanted, outputs.owner).ok()?;
        text.extend([file, &merged].into_iter().filter(|_| !merged.is_empty()));
    }
    Some(text)
}

pub fn list(arguments: &List, console: &mut Console) -> Outcome {
    with_project(arguments.specs.as_deref(), console, |compilation, overview, console| {
        let declared = compilation.plan.lists.iter();
        let wanted: Vec<&str> = declared
            .clone()
            .filter(|list| {
                arguments.list.as_ref().is_some_and(|name| list.name == *name || list.file == *name)
            })
            .map(|list| list.name.as_str())
            .collect();
        if let Some(name) = arguments.list.as_ref().filter(|_| wanted.is_empty()) {
            return Err(Failure(format!(
                "there is no list `{name}`; {}",
                choices(name, declared.map(|list| list.name.as_str()))
            )));
        }
        let holds = |text: &str, part: &Option<String>| {
            part.as_ref().is_none_or(|part| text.to_lowercase().contains(&part.to_lowercase()))
        };
        let passes = |profile: &&Profile| {
            (wanted.is_empty() || profile.lists.iter().any(|list| wanted.contains(&list.as_str())))
                && arguments.gpu.is_none_or(|gpu| profile.test.gpus.contains(gpu))
                && profile.test.model.iter().any(|model| {
                    holds(&model.name, &arguments.model) || holds(&model.path, &arguments.model)
                })
                && holds(&profile.test.name, &arguments.name)
                && (!arguments.waived || !profile.waivers.is_empty())
        };
        let chosen: Vec<&Profile> = overview.tests.iter().filter(passes).collect();
        if arguments.format == ListFormat::Json {
            console.json(&json!({ "tests": chosen.iter().map(|profile| profile.to_json()).collect::<Vec<_>>() }));
            return Ok(());
        }
        let or_dash = |text: String| if text.is_empty() { "-".into() } else { text };
        let rows = chosen.iter().map(|profile| {
            let (test, lists, waived) =
                (profile.test, joined(&profile.lists, ","), joined(profile.waived_on(), ","));
            vec![
                test.name.to_string(),
                profile.model().into(),
                test.topology(),
                test.gpu_count().unwrap_or(0).to_string(),
                or_dash(lists),
                or_dash(waived),
            ]
        });
        let heading =
            ["TEST", "MODEL", "TOPOLOGY", "GPUS", "LISTS", "WAIVED"].map(String::from).to_vec();
        for (position, cells) in aligned(std::iter::once(heading).chain(rows).collect(), usize::MAX)
            .into_iter()
            .enumerate()
        {
            console.line_in(if position == 0 { BOLD } else { Default::default() }, cells.concat());
        }
        console.line(format!("{} of {}", chosen.len(), count(overview.tests.len(), "test")));
        Ok(())
    })
}

/// Pads all cells but each row's last. A cell wider than `widest` juts out and widens nothing.
fn aligned(mut rows: Vec<Vec<String>>, widest: usize) -> Vec<Vec<String>> {
    for column in 0..rows.first().map_or(0, |row| row.len() - 1) {
        let width = rows
            .iter()
            .map(|row| row[column].chars().count())
            .filter(|&width| width <= widest)
            .max()
            .unwrap_or(0);
        rows.iter_mut().for_each(|row| row[column] = format!("{:width$}  ", row[column]));
    }
    rows
}

pub fn show(arguments: &Show, console: &mut Console) -> Outcome {
    const WIDEST_SETTING: usize = 60;
    // Errors do not stop this, since where a value comes from is what one wants to know about them.
    let compilation = compile(&Disk, &workspace::find_specs(arguments.specs.as_deref())?)?;
    let (overview, wanted) =
        (Overview::new(&compilation.plan, &compilation.sources), arguments.test.as_str());
    let Some(profile) = overview
        .tests
        .iter()
        .find(|it| it.test.name == wanted || it.test.node_ids.iter().any(|id| id.text == wanted))
    else {
        if has_errors(&compilation.findings, &compilation.sources, console) {
            return Ok(Status::Faulty);
        }
        let mut names = compilation.plan.tests.iter().map(|test| test.name.as_str());
        let near = nearest_within(wanted, names.clone(), 1 + wanted.len() / 3)
            .or_else(|| names.find(|name| name.contains(wanted)));
        return Err(Failure(format!(
            "there is no test `{wanted}`; {}",
            near.map_or("`tcc list` shows them".into(), |near| format!("did you mean `{near}`?"))
        )));
    };
    for (position, (heading, rows)) in review::show(&overview, profile).into_iter().enumerate() {
        console.line_in(BOLD, [if position == 0 { "" } else { "\n" }, &heading].concat());
        let style = if position < 2 { Default::default() } else { DIM };
        aligned(rows, WIDEST_SETTING).iter().for_each(|cells| {
            console.styled(format_args!(
                "  {}{style}{}{style:#}",
                printable(&cells[0]),
                printable(&cells[1])
            ))
        });
    }
    let errors = compilation.findings.errors();
    if errors > 0 {
        console.line(format!("\nthe specs have {}; see `tcc check`", count(errors, "error")));
    }
    Ok(Status::faulty_if(errors > 0))
}

pub fn report(arguments: &Report, console: &mut Console) -> Outcome {
    let output = &arguments.output;
    let is_precious = |old: Vec<u8>| !old.is_empty() && !old.starts_with(b"<!doctype html>");
    if !paths::has_extension(output, &["html", "htm"]) && Disk.read(output).is_ok_and(is_precious) {
        return Err(Failure(format!(
            "{} exists and is no HTML page; name another file",
            paths::shown(output)
        )));
    }
    with_project(arguments.specs.as_deref(), console, |_, overview, console| {
        sync::overwrite(&arguments.output, &review::page(overview))?;
        console.line(format!("wrote {}", arguments.output.display()));
        Ok(())
    })
}
