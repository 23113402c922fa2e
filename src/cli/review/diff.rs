//! `tcc diff`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::slice;

use super::subject::{self, Subject};
use crate::cli::console::{BOLD, Console};
use crate::cli::reporting::has_errors;
use crate::cli::values::TestsArguments;
use crate::cli::{Outcome, Status};
use crate::lists::merge::{self, Claimant};
use crate::review::{self, Comparison, Overview};
use crate::words::count;
use crate::workspace::{self, Base, Checkout, Disk, Failure, Overrides};
use crate::yaml;

/// Say what a change does to values, tests, lists, waivers, coverage and GPU time
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tcc diff . --base origin/main --format markdown")]
pub struct Arguments {
    /// Files and folders [default: the nearest `specs` at or above here, or else this folder]
    paths: Vec<PathBuf>,
    /// Compare the work tree with the commit where it branched from this git revision
    #[arg(long, value_name = "REV")]
    base: String,
    /// How to print it
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    #[command(flatten)]
    tests: TestsArguments,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Human,
    /// For a pull request's comment
    Markdown,
    Json,
}

pub fn run(arguments: &Arguments, console: &mut Console) -> Outcome {
    let subject = Subject::new(&arguments.paths, &arguments.tests)?;
    let head = subject.load()?;
    if has_errors(&subject::obstacles(&head), &head.sources, console) {
        return Ok(Status::Faulty);
    }
    let comparison = compare(head, &subject, &arguments.base)?;
    match arguments.format {
        Format::Json => console.json(&comparison),
        Format::Markdown => console.line(review::markdown(&comparison).trim_end()),
        Format::Human => review::human(&comparison).into_iter().for_each(|(is_heading, line)| {
            console.line_in(if is_heading { BOLD } else { Default::default() }, line)
        }),
    }
    Ok(Status::Fine)
}

fn compare(mut head: Checkout, subject: &Subject, revision: &str) -> Result<Comparison, Failure> {
    let Subject { paths, overrides, .. } = subject;
    let base = Base::open(paths, revision)?;
    let mut old = base.load(paths, overrides)?;
    if subject::is_empty(&old) && subject::is_empty(&head) {
        return Err(subject::nothing_in(paths));
    }
    let outputs_changed = outputs_differ(&base, overrides, &old, &head)?;
    let errors = subject::obstacles(&old).len();
    if let Some(wider) = with_adopted_files(&base, subject, &old, &head)? {
        old = wider;
    }

    let mut notes = Vec::new();
    if old.projects.is_empty() && old.plan.tests.is_empty() && !head.projects.is_empty() {
        notes.push("The base has no specs, so every test is new.".into());
    }
    if errors > 0 {
        let errors = count(errors, "error");
        notes.push(format!("The base has {errors}, so its side may be incomplete."));
    }
    notes.extend(leave_out_unreadable(&base, &mut old, &mut head));
    let (before, after) = (Overview::new(&old), Overview::new(&head));
    if before.lacks_python() || after.lacks_python() {
        notes.push("This leaves out Python that could not be read, here or in the base; `tcc check` says why.".into());
    }
    let comparison = Comparison::new(&before, &after, &|path| base.former_path(path).into());
    Ok(Comparison { base: revision.into(), notes, outputs_changed, ..comparison })
}

/// The base again, with the files that only the work tree's specs bring into view; `None` if there
/// are none. What people wrote there is what the specs are to be compared with.
fn with_adopted_files(
    base: &Base,
    Subject { paths: given, overrides, .. }: &Subject,
    old: &Checkout,
    head: &Checkout,
) -> Result<Option<Checkout>, Failure> {
    let is_given = |path: &Path| given.iter().any(|root| path.starts_with(root));
    let files_of = |checkout: &Checkout| -> BTreeSet<PathBuf> {
        let configs = checkout.plan.tests.iter().map(|test| checkout.config_path(test));
        configs.chain(checkout.projects.iter().map(|specs| specs.waives_file.clone())).collect()
    };
    let known = files_of(old);
    let mut adopted: BTreeSet<PathBuf> =
        files_of(head).iter().map(|path| base.former_path(path).into()).collect();
    adopted.retain(|path| !known.contains(path) && !is_given(path));
    if adopted.is_empty() {
        return Ok(None);
    }
    let lists = head.projects.iter().map(|specs| &specs.output_paths.lists);
    let paths: Vec<PathBuf> = given.iter().chain(&adopted).chain(lists).cloned().collect();
    let mut wider = base.load(&paths, overrides)?;
    // The folder of the lists holds more than the work tree's side has read, such as waivers.
    let lists = std::mem::take(&mut wider.plan.list_files);
    retain(&mut wider, |path| is_given(path) || known.contains(path) || adopted.contains(path));
    wider.plan.list_files = lists;
    for list in &mut wider.plan.list_files {
        list.is_checked = is_given(&wider.sources[list.file].path);
    }
    Ok(Some(wider))
}

/// A file that one side cannot read would seem to have come or gone with all that it holds.
fn leave_out_unreadable(base: &Base, old: &mut Checkout, head: &mut Checkout) -> Option<String> {
    let mut files: BTreeSet<PathBuf> =
        review::unreadable(old).into_iter().map(Into::into).collect();
    files.extend(review::unreadable(head).into_iter().map(|path| base.former_path(path).into()));
    retain(old, |path| !files.contains(path));
    retain(head, |path| !files.contains(base.former_path(path)));
    (!files.is_empty()).then(|| {
        format!(
            "This leaves out {} that could not be read, here or in the base; `tcc check` says why.",
            count(files.len(), "file")
        )
    })
}

/// Keeps the specs, and the hand-written files whose path `is_kept`.
fn retain(checkout: &mut Checkout, is_kept: impl Fn(&Path) -> bool) {
    let Checkout { plan, sources, .. } = checkout;
    plan.tests.retain(|test| !test.is_hand_written() || is_kept(&sources[test.span.file].path));
    plan.list_files.retain(|list| is_kept(&sources[list.file].path));
    for file in &mut plan.waivers {
        file.waivers.retain(|waiver| is_kept(&sources[waiver.span.file].path));
    }
}

fn outputs_differ(
    base: &Base,
    overrides: &Overrides,
    old: &Checkout,
    head: &Checkout,
) -> Result<bool, Failure> {
    let is_alone = |checkout: &Checkout| checkout.files == 0 && checkout.projects.len() <= 1;
    if is_alone(old) && is_alone(head) {
        return Ok(outputs(old) != outputs(head));
    }
    // A build sees one project, and none of the files around it.
    for specs in &head.projects {
        let before = base.load(slice::from_ref(&specs.path), overrides)?;
        if outputs(&before) != outputs(&workspace::load_project(&Disk, &specs.path)?) {
            return Ok(true);
        }
    }
    Ok(old.projects.len() != head.projects.len())
}

/// All that a build would write, as one text; `None` for a project with errors.
fn outputs(checkout: &Checkout) -> Option<String> {
    let (specs, outputs) = checkout.outputs()?;
    let mut text =
        format!("{:?}{}{}", specs.output_paths, outputs.params_module(), outputs.waiver_stubs());
    let mut writer = yaml::Writer::default();
    outputs
        .configs()
        .into_iter()
        .for_each(|test| outputs.write_config(test, &mut writer, &mut text));
    for (file, wanted) in outputs.lists() {
        let merged = merge::merge(file, "", &wanted, Claimant::new(outputs.owner)).ok()?.text;
        text.extend([file, &merged].into_iter().filter(|_| !merged.is_empty()));
    }
    Some(text)
}
