//! What a command is to describe, and which faults in it stop the command.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::cli::progress::Progress;
use crate::cli::values::TestsArguments;
use crate::diagnostic::{Finding, Findings};
use crate::review;
use crate::words::{all_of, count};
use crate::workspace::{self, Checkout, Disk, Failure, Inputs, Overrides, Unknown, paths};

/// Where a command looks, and how it reads what is there.
pub struct Subject {
    /// Absolute.
    pub paths: Vec<PathBuf>,
    pub overrides: Overrides,
    /// The only project to read, whichever others the paths hold.
    project: Option<PathBuf>,
}

/// The nearest `specs` folder, unless it only happens to have that name.
fn nearest_project() -> Option<PathBuf> {
    workspace::find_specs(None).ok().filter(|specs| workspace::holds_specs(&Disk, specs))
}

impl Subject {
    /// The paths of a command line; without any, the nearest project or this folder.
    pub fn new(given: &[PathBuf], tests: &TestsArguments) -> Result<Self, Failure> {
        let paths = match given {
            [] => vec![nearest_project().unwrap_or_else(|| paths::working_folder().into())],
            given => workspace::absolute(given)?,
        };
        let overrides =
            Overrides { needs_lists: true, tests_dir: tests.folder()?, ..Overrides::default() };
        Ok(Self { paths, overrides, project: None })
    }

    /// Looks at the whole checkout around `config` or the working folder, with the nearest project.
    pub fn widen(&mut self, config: Option<&Path>) {
        let here = paths::working_folder();
        let around = workspace::checkout_around(config.and_then(Path::parent).unwrap_or(here));
        let folder = around.or(config.is_none().then_some(here));
        self.project = nearest_project();
        self.paths = self.project.iter().cloned().chain(folder.map(Into::into)).collect();
    }

    pub fn load(&self) -> Result<Checkout, Failure> {
        Progress::new(true).during("reading", || {
            let mut inputs = Inputs::find(&Disk, &self.paths, Unknown::Ignore)?;
            if let Some(project) = &self.project {
                inputs.projects = [project.clone()].into();
            }
            workspace::load(&Disk, &inputs, &self.overrides)
        })
    }

    /// As [`Self::load`], for a command that has nothing to say about nothing.
    pub fn load_some(&self) -> Result<Checkout, Failure> {
        let has_python = |checkout: &Checkout| checkout.plan.python.modules().next().is_some();
        let checkout = Some(self.load()?).filter(|it| !is_empty(it) || has_python(it));
        checkout.ok_or_else(|| nothing_in(&self.paths))
    }
}

pub fn is_empty(checkout: &Checkout) -> bool {
    checkout.projects.is_empty() && checkout.files == 0 && checkout.findings.is_empty()
}

pub fn nothing_in(given: &[PathBuf]) -> Failure {
    Failure(format!(
        "found no *.tcc files, configs, test lists or waivers in {}; name a path that has some, or \
         start a project with `tcc init`",
        all_of(given.iter().map(|path| paths::shown(path)))
    ))
}

/// The errors that leave the tests in doubt. A real checkout always has some in its hand-written files.
pub fn obstacles(checkout: &Checkout) -> Findings {
    errors_among(checkout, |_| false)
}

/// The obstacles, and the errors in the other files of the projects' folders, such as their waivers.
pub fn errors_in_specs(checkout: &Checkout) -> usize {
    let is_of_specs =
        |path: &Path| checkout.projects.iter().any(|it| path.parent() == Some(&it.path));
    errors_among(checkout, is_of_specs).len()
}

fn errors_among(checkout: &Checkout, also_counts: impl Fn(&Path) -> bool) -> Findings {
    let lists: BTreeSet<_> = checkout.plan.list_files.iter().map(|list| list.file).collect();
    let counts = |finding: &&Finding| {
        let path = &checkout.sources[finding.span().file].path;
        // A refusal of the whole run is placed at the working folder.
        checkout.files == 0 && !lists.contains(&finding.span().file)
            || path == paths::working_folder()
            || paths::has_extension(path, &["tcc"])
            || also_counts(path)
    };
    let errors = checkout.findings.iter().filter(|finding| finding.is_error());
    Findings(errors.filter(counts).cloned().collect())
}

/// What to say about the files that are beyond reading, if there are any.
pub fn unreadable_note(checkout: &Checkout) -> Option<String> {
    let files = review::unreadable(checkout).len();
    (files > 0)
        .then(|| format!("{} could not be read; `tcc check` says why.", count(files, "file")))
}
