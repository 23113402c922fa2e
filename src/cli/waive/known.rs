//! Finds the waivers, and the tests and lists that they are about.

use std::path::{Path, PathBuf};

use crate::cli::door::{self, Door};
use crate::cli::values::TestsArguments;
use crate::lists::waives;
use crate::plan::{Plan, Runs};
use crate::sync::Writer;
use crate::text::Sources;
use crate::words::{did_you_mean, nearest_within};
use crate::workspace::{
    self, Disk, Failure, Files, Hidden, Inputs, Overrides, SpecsFolder, Unknown, paths,
};

#[derive(clap::Args)]
pub struct Where {
    /// The project's folder [default: the nearest `specs` at or above here]
    #[arg(long, value_name = "DIR")]
    specs: Option<PathBuf>,
    /// The waivers, in place of the project's; with this no specs are needed
    #[arg(long, value_name = "FILE")]
    waives_file: Option<PathBuf>,
    /// The folder of the test lists [default: the project's, or that of --waives-file]
    #[arg(long, value_name = "DIR")]
    lists_dir: Option<PathBuf>,
    #[command(flatten)]
    tests: TestsArguments,
}

/// The tests and lists that waivers are about.
pub struct Known {
    pub plan: Plan,
    pub sources: Sources,
    pub writer: Writer,
    pub runs: Runs,
    pub waives_file: PathBuf,
}

impl Where {
    /// Errors in the specs do not stop this: a stale waiver is one, and removing it is the cure.
    pub fn load(&self, door: &Door) -> Result<Known, Failure> {
        let resolve = |path: &PathBuf| {
            paths::resolve(path).map_err(|error| Failure::io("open", path, &error))
        };
        let named_file = self.waives_file.as_ref().map(resolve).transpose()?;
        let lists_dir = self.lists_dir.as_ref().map(resolve).transpose()?;
        let specs = match (workspace::find_specs(self.specs.as_deref()), &self.specs, &named_file) {
            (specs, None, Some(_)) => specs.ok().filter(|_| lists_dir.is_none()),
            (specs, ..) => Some(specs.map_err(|failure| {
                Failure(format!("{failure}, or give --waives-file and --lists-dir"))
            })?),
        };
        let lists_dir = lists_dir.or_else(|| Some(named_file.as_ref()?.parent()?.into()));
        let of_specs = specs.as_deref().map(workspace::boundary);
        let places: Vec<&Path> =
            of_specs.into_iter().chain(named_file.iter().flat_map(|file| file.parent())).collect();
        let (writer, hidden) = (door.open(&places)?, Hidden::around(places[0]));
        hidden.at(&Vec::from_iter(named_file.as_deref())).refuse()?;
        let mut inputs =
            Inputs::find(&Disk, &workspace::absolute(lists_dir.as_slice())?, Unknown::Ignore)?;
        inputs.files.retain(|file| paths::has_extension(&file.path, &["txt", "yml"]));
        inputs.projects = specs.into_iter().collect();
        let overrides = Overrides {
            needs_lists: true,
            skips_outputs: true,
            tests_dir: self.tests.folder()?,
            ..Overrides::default()
        };
        let checkout = workspace::load(&Disk, &inputs, &overrides)?;
        checkout.projects.iter().try_for_each(|project| hidden.specs_in(&project.path).refuse())?;
        let waives_file = waives_file(named_file, checkout.projects.first())?;
        hidden.at(&[&waives_file]).refuse()?;
        let folders = checkout.projects.iter().map(|project| &project.output_paths.lists);
        let folders: Vec<_> = folders.chain(&lists_dir).collect();
        door::mention(&hidden.under(&folders, &["txt", "yml"]), "read");
        Ok(Known {
            writer,
            waives_file,
            runs: checkout.plan.runs(&checkout.sources),
            plan: checkout.plan,
            sources: checkout.sources,
        })
    }
}

/// The file to edit: the one that was named, or else the project's.
fn waives_file(named: Option<PathBuf>, specs: Option<&SpecsFolder>) -> Result<PathBuf, Failure> {
    let refusal = |path: &Path, problem: &str| Failure(format!("{} {problem}", paths::shown(path)));
    match (named, specs) {
        (Some(path), Some(specs)) if path == specs.output_paths.stubs => {
            Err(refusal(&path, "holds the stubs, which every build writes anew; name the waivers"))
        }
        (Some(path), _) => {
            Disk.read(&path).map_err(|error| Failure::io("read", &path, &error))?;
            Ok(path)
        }
        // A spec may name any path, and this command writes there.
        (None, Some(SpecsFolder { output_paths, waives_file, .. })) => {
            output_paths.admit(waives_file).map_err(|problem| refusal(waives_file, &problem))
        }
        (None, None) => Err(Failure("give --specs or --waives-file".into())),
    }
}

impl Known {
    /// Changes the waivers, unless the file is in no state for that. `change` may run again.
    pub fn edit(
        &self,
        mut change: impl FnMut(&str) -> Result<String, Failure>,
    ) -> Result<(), Failure> {
        self.writer.edit(&self.waives_file, |text| {
            waives::unfit_to_edit(text)
                .map_or_else(|| change(text), |problem| Err(self.at(problem)))
        })
    }

    /// A `problem` in the waivers, which starts with the number of a line.
    pub fn at(&self, problem: String) -> Failure {
        Failure(format!("{}:{problem}", paths::shown(&self.waives_file)))
    }

    /// The end of a message about an unknown `test`, with a near name or one of `ids`.
    pub fn hint<'a>(&'a self, test: &str, ids: impl Iterator<Item = &'a str>) -> String {
        let ids: Vec<_> = ids.filter(|&id| id != test).collect();
        // The name of a test that is gone, or an ID with its path from the repository's root.
        let is_same = |id: &&str| {
            test.ends_with(id) || id.strip_suffix(']').is_some_and(|id| id.ends_with(test))
        };
        if ids.iter().any(|id| id.strip_prefix(test).is_some_and(|rest| rest.starts_with('['))) {
            return format!("; it is parametrized, so name one case, or all with '{test}[*]'");
        }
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
}
