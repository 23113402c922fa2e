//! `tcc waive` and `tcc unwaive`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::{Console, Outcome, Status};
use crate::engine::hardware;
use crate::formats::waives;
use crate::plan::{Plan, Runs, Stage, Waiver};
use crate::source::{BOM, FileId};
use crate::sync;
use crate::words::{all_of, count, did_you_mean, nearest_within};
use crate::workspace::{self, Compiler, Disk, Failure, Files, HandWritten, Overrides, paths};

/// Add a waiver to waives.txt, in its place in byte order
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tcc waive qwen3_32b_fp8_stress --on B200,H100 --bug https://nvbugs/1234567"
)]
#[command(group = clap::ArgGroup::new("why").required(true).args(["bug", "reason"]))]
pub struct Waive {
    /// A test's name, or any node ID in a list
    test: String,
    /// The platforms to waive it on, such as DGX_B200 or sm90, or `all`
    #[arg(long, value_name = "PLATFORMS", value_delimiter = ',', default_value = "all")]
    on: Vec<String>,
    /// The bug's URL, or its number at nvbugs
    #[arg(long, value_name = "URL")]
    bug: Option<String>,
    /// Why, where there is no bug
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    #[command(flatten)]
    places: Where,
}

/// Remove waivers from waives.txt, and say what will run the tests again
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tcc unwaive qwen3_32b_fp8_stress --on B200\n  tcc unwaive --bug https://nvbugs/1234567"
)]
pub struct Unwaive {
    /// A test's name, or a node ID
    #[arg(required_unless_present = "bug")]
    test: Option<String>,
    /// Only the lines for these platforms; `all` is the line without one [default: every line]
    #[arg(long, value_name = "PLATFORMS", value_delimiter = ',')]
    on: Vec<String>,
    /// Only the lines of this bug
    #[arg(long, value_name = "URL")]
    bug: Option<String>,
    #[command(flatten)]
    places: Where,
}

#[derive(clap::Args)]
struct Where {
    /// The project's folder [default: the nearest `specs` at or above here]
    #[arg(long, value_name = "DIR")]
    specs: Option<PathBuf>,
    /// The waivers, in place of the project's; with this no specs are needed
    #[arg(long, value_name = "FILE")]
    waives_file: Option<PathBuf>,
    /// The folder of the test lists [default: the project's, or that of --waives-file]
    #[arg(long, value_name = "DIR")]
    lists_dir: Option<PathBuf>,
}

/// The tests and lists that waivers are about.
struct Known {
    plan: Plan,
    runs: Runs,
    waives_file: PathBuf,
}

impl Where {
    /// Errors in the specs do not stop this: a stale waiver is one, and removing it is the cure.
    fn load(&self) -> Result<Known, Failure> {
        let resolve = |path: &PathBuf| {
            paths::resolve(path).map_err(|error| Failure::io("open", path, &error))
        };
        let mut known =
            Known { plan: Plan::default(), runs: Runs::default(), waives_file: PathBuf::new() };
        let mut lists_dir = self.lists_dir.as_ref().map(resolve).transpose()?;
        let specs = workspace::find_specs(self.specs.as_deref());
        if self.specs.is_some()
            || self.waives_file.is_none()
            || specs.is_ok() && lists_dir.is_none()
        {
            let specs = specs.map_err(|failure| {
                Failure(format!("{failure}, or give --waives-file and --lists-dir"))
            })?;
            let compilation = Compiler::default().compile(
                &Disk,
                &specs,
                &Overrides { needs_lists: true, ..Overrides::default() },
            )?;
            known.runs.add(&compilation.plan, &compilation.sources);
            if self.waives_file.is_none() {
                // A spec may name any path, and this command writes there.
                let refusal = |problem| {
                    Failure(format!("{} {problem}", paths::shown(&compilation.waives_file)))
                };
                known.waives_file =
                    compilation.places.admit(&compilation.waives_file).map_err(refusal)?;
            }
            known.plan = compilation.plan;
        }
        if let Some(file) = &self.waives_file {
            known.waives_file = resolve(file)?;
            Disk.read(&known.waives_file).map_err(|error| Failure::io("read", file, &error))?;
            lists_dir = lists_dir.or(known.waives_file.parent().map(Into::into));
        }
        if let Some(folder) = lists_dir {
            let files = Disk.walk(&folder).map_err(|error| Failure::io("read", &folder, &error))?;
            let lists = files
                .iter()
                .map(PathBuf::as_path)
                .filter(|file| paths::has_extension(file, &["txt", "yml"]));
            let HandWritten { plan, sources, .. } =
                HandWritten::check(&Disk, lists, &Overrides::default(), true);
            known.runs.add(&plan, &sources);
        }
        Ok(known)
    }
}

impl Known {
    /// The node IDs that an argument stands for: a test's, or else the argument itself.
    fn node_ids(&self, test: &str) -> Result<Vec<String>, Failure> {
        match self.plan.tests.iter().find(|candidate| candidate.name == test) {
            Some(found) if found.node_ids.is_empty() => Err(Failure(format!(
                "test `{test}` has no node ID; give it a suite or a `node_id`"
            ))),
            Some(found) => Ok(found.node_ids.iter().map(|id| id.text.to_string()).collect()),
            None => Ok(vec![test.to_owned()]),
        }
    }

    fn hint<'a>(&'a self, test: &str, ids: impl Iterator<Item = &'a str>) -> String {
        let ids: Vec<_> = ids.collect();
        // The name of a test that is gone, or an ID with its path from the repository's root.
        let is_same = |id: &&str| {
            test.ends_with(id) || id.strip_suffix(']').is_some_and(|id| id.ends_with(test))
        };
        let offer = |id| format!("did you mean {id}?");
        let near = ids
            .iter()
            .copied()
            .find(is_same)
            .map(offer)
            .or_else(|| did_you_mean(test, self.plan.tests.iter().map(|test| test.name.as_str())))
            .or_else(|| nearest_within(test, ids, 8).map(offer));
        near.map_or(String::new(), |hint| format!("; {hint}"))
    }

    /// Says why a waiver on `platform` might not do what its author thinks.
    fn doubt(&self, id: &str, platform: &str) -> Option<String> {
        let Some(sm) = hardware::scope_sm(platform) else {
            let near = did_you_mean(platform, hardware::platforms().map(|name| -> &str { name }))
                .unwrap_or_default();
            return self
                .plan
                .lists
                .iter()
                .all(|list| list.platform() != Some(platform))
                .then(|| format!("`{platform}` is no known platform. {near}"));
        };
        let test = self
            .plan
            .tests
            .iter()
            .find(|test| test.node_ids.iter().any(|known| known.text == id))?;
        if let Some(mark) = test.mark_excluding(sm, self.plan.project.releases) {
            return Some(format!("the mark {} already skips this test on {platform}", mark.name));
        }
        let missed = test.lists(&self.plan).filter_map(|(list, _)| {
            list.platform().filter(|own| {
                list.sm() == Some(sm) && *own != platform && !platform.starts_with("sm")
            })
        });
        missed
            .into_iter()
            .next()
            .map(|own| format!("`{platform}` does not cover `{own}`, where a list runs this test"))
    }
}

fn scope(platform: &str) -> Option<&str> {
    Some(platform).filter(|platform| *platform != "all")
}

fn bug_url(bug: &str) -> String {
    if !bug.is_empty() && bug.bytes().all(|byte| byte.is_ascii_digit()) {
        format!("https://nvbugs/{bug}")
    } else {
        bug.to_owned()
    }
}

fn read(text: &str) -> Vec<Waiver> {
    waives::read(FileId::default(), text.trim_start_matches(BOM)).waivers
}

fn line_of(waiver: &Waiver) -> String {
    waives::line(&waiver.name, waiver.scope.as_deref(), waiver.why())
}

pub fn waive(arguments: &Waive, console: &mut Console) -> Outcome {
    let reason =
        arguments.bug.as_deref().map(bug_url).or(arguments.reason.clone()).unwrap_or_default();
    if let Some(problem) = waives::unfit_reason(&reason) {
        return Err(Failure(format!("waives.txt cannot carry this reason: {problem}")));
    }
    let platforms: BTreeSet<Option<&str>> =
        arguments.on.iter().map(|platform| scope(platform.trim())).collect();
    let is_name = |name: &str| {
        !name.is_empty()
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
    };
    if platforms.len() > 1 && platforms.contains(&None)
        || !platforms.iter().flatten().all(|platform| is_name(platform))
    {
        return Err(Failure("--on takes `all`, or platforms such as B200,DGX_H100,sm90".into()));
    }
    let known = arguments.places.load()?;
    let ids = known.node_ids(&arguments.test)?;
    if let Some(id) = ids.iter().find(|id| known.runs.of(id).is_empty()) {
        return Err(Failure(format!(
            "no list names {id}, so a waiver would be stale{}",
            known.hint(id, known.runs.node_ids())
        )));
    }
    let mut messages = Vec::new();
    sync::edit(&known.waives_file, |text| {
        let (present, mut new, mut is_unrecorded) = (read(text), Vec::new(), false);
        for (id, &platform) in
            ids.iter().flat_map(|id| platforms.iter().map(move |platform| (id, platform)))
        {
            match present.iter().find(|waiver| {
                waiver.name == *id
                    && (waiver.scope.is_none() || waiver.scope.as_deref() == platform)
            }) {
                Some(waiver) => {
                    messages.push(format!("already waived: {}", line_of(waiver)));
                    is_unrecorded |= !waiver.is_for(&reason);
                }
                None => {
                    messages
                        .push(format!("+{}", new.push_mut(waives::line(id, platform, &reason))));
                    messages.extend(
                        platform
                            .and_then(|platform| known.doubt(id, platform))
                            .map(|doubt| format!("warning: {}", doubt.trim_end())),
                    );
                }
            }
        }
        messages.dedup();
        messages.extend(is_unrecorded.then(|| {
            format!(
                "warning: a waiver that was there does not name {reason}; add that to its \
                 reason by hand"
            )
        }));
        messages.push(format!(
            "added {} to {}",
            count(new.len(), "waiver"),
            paths::shown(&known.waives_file)
        ));
        Ok(waives::with_lines(text, new))
    })?;
    messages.iter().for_each(|message| console.line(message));
    Ok(Status::Fine)
}

pub fn unwaive(arguments: &Unwaive, console: &mut Console) -> Outcome {
    let known = arguments.places.load()?;
    let ids = arguments.test.as_ref().map(|test| known.node_ids(test)).transpose()?;
    let is_of_test =
        |waiver: &Waiver| ids.as_ref().is_none_or(|ids| ids.iter().any(|id| waiver.name == *id));
    let is_chosen = |waiver: &Waiver| {
        is_of_test(waiver)
            && arguments.bug.as_ref().is_none_or(|bug| waiver.is_for(&bug_url(bug)))
            && (arguments.on.is_empty()
                || arguments.on.iter().any(|platform| scope(platform) == waiver.scope.as_deref()))
    };
    let (mut removed, mut left): (Vec<Waiver>, Vec<Waiver>) = Default::default();
    sync::edit(&known.waives_file, |text| {
        (removed, left) = read(text).into_iter().partition(is_chosen);
        Ok(waives::without(text, &removed))
    })?;
    if removed.is_empty() {
        let places: Vec<_> = left
            .iter()
            .filter(|waiver| ids.is_some() && is_of_test(waiver))
            .map(Waiver::place)
            .collect();
        let hint = match &arguments.test {
            _ if !places.is_empty() => format!("; the test is waived on {}", all_of(places)),
            Some(test) if known.plan.tests.iter().any(|known| known.name == *test) => {
                format!("; `{test}` is not waived")
            }
            Some(test) => known.hint(test, left.iter().map(|waiver| waiver.name.as_str())),
            None => String::new(),
        };
        return Err(Failure(format!(
            "no waiver in {} matches{hint}",
            paths::shown(&known.waives_file)
        )));
    }
    removed.iter().for_each(|waiver| console.line(format!("-{}", line_of(waiver))));
    console.line(format!(
        "removed {} from {}",
        count(removed.len(), "waiver"),
        paths::shown(&known.waives_file)
    ));
    for id in removed.iter().map(|waiver| &waiver.name).collect::<BTreeSet<_>>() {
        let runs = known.runs.of(id);
        console.line(format!("\n{id}"));
        runs.iter()
            .for_each(|run| console.line(format!("  runs in {} ({})", run.list, run.stage.name())));
        if runs.iter().all(|run| run.stage != Stage::PreMerge) {
            console.line(
                "  no pre-merge stage runs it, so the pull request's CI will prove nothing \
                 about it",
            );
        }
        left.iter().filter(|waiver| waiver.name == *id).for_each(|waiver| {
            console.line(format!("  still waived on {}: {}", waiver.place(), waiver.why()))
        });
    }
    for bug in removed.iter().filter_map(|waiver| waiver.reason.as_ref()).collect::<BTreeSet<_>>() {
        let others: Vec<_> = left.iter().filter(|waiver| waiver.is_for(bug)).collect();
        if others.is_empty() && !bug.contains("://") {
            continue;
        }
        console.line(format!("\n{bug} has {} left", count(others.len(), "other waiver")));
        others.iter().for_each(|waiver| console.line(format!("  {}", line_of(waiver))));
    }
    Ok(Status::Fine)
}
