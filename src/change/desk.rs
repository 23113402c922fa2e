//! The waivers and the lists that a command edits, and the tests that they are about.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::lists::waives;
use crate::plan::{Project, Waiver};
use crate::sync::Writer;
use crate::text::{FileId, Source, has_extension, without_bom};
use crate::workspace::{
    self, Checkout, Disk, Failure, Files, Hidden, Inputs, Loader, Overrides, SpecsFolder,
    Surroundings, Unknown, harness, paths,
};

/// What the command line says. The rest is found from the working folder.
pub struct Places<'a> {
    pub specs: Option<&'a Path>,
    pub waives_file: Option<&'a Path>,
    pub lists_dir: Option<&'a Path>,
    /// An absolute path.
    pub tests_dir: Option<PathBuf>,
    /// Python files to read even if no line names them.
    pub modules: Vec<String>,
}

/// Absolute paths. There is no `file` where the project says which it is.
struct FoundPlaces {
    specs: Option<PathBuf>,
    file: Option<PathBuf>,
    lists: Option<PathBuf>,
}

impl Places<'_> {
    fn find(&self) -> Result<FoundPlaces, Failure> {
        let around = Surroundings::here();
        let named_file = self.waives_file.map(paths::real).transpose()?;
        let named_lists = self.lists_dir.map(paths::real).transpose()?;
        let specs = match self.specs {
            Some(specs) => Some(workspace::find_specs(Some(specs))?),
            None => around.project().filter(|_| named_file.is_none() || named_lists.is_none()),
        };
        // Without a project, the waivers and the lists lie side by side.
        let beside_lists = named_lists.as_ref().map(|folder| folder.join(harness::WAIVERS));
        let is_aside = self.specs.is_none() && specs.as_deref().is_none_or(holds_only_settings);
        let file = named_file.or(beside_lists.or(around.waivers()).filter(|_| is_aside));
        let lists = named_lists.or_else(|| Some(file.as_ref()?.parent()?.into()));
        Ok(FoundPlaces { specs, file, lists })
    }
}

/// Whether a project has neither lists nor waivers, so that those of the harness are meant.
fn holds_only_settings(specs: &Path) -> bool {
    let settings =
        Loader::default().settings(&Disk, specs.parent().into_iter(), &Overrides::default());
    let has_none = |project: &Arc<Project>| {
        project.lists.is_empty()
            && !project.keys.lists_dir.is_set()
            && !project.keys.waives_file.is_set()
    };
    !Disk.has(&specs.join(harness::WAIVERS)) && settings.plan.other_projects.iter().any(has_none)
}

/// All that `waive`, `unwaive` and the rename of a node ID work with.
pub struct Desk {
    pub(super) checkout: Checkout,
    pub(super) waives_file: PathBuf,
    /// The folders of the lists.
    pub(super) lists: Vec<PathBuf>,
    /// The lists that git hides.
    pub hidden_lists: Hidden,
}

impl Desk {
    /// Errors in the specs do not stop this: a stale waiver is one, and removing it is the cure.
    ///
    /// It calls `open_writer` before it reads, and hands back what that gave.
    pub fn open<W>(
        places: Places,
        open_writer: impl FnOnce(&[&Path]) -> Result<W, Failure>,
    ) -> Result<(Self, W), Failure> {
        let FoundPlaces { specs, file, lists } = places.find()?;
        let of_specs = specs.as_deref().map(workspace::boundary);
        let folders =
            Vec::from_iter(of_specs.into_iter().chain(file.iter().flat_map(|it| it.parent())));
        let first = folders.first().ok_or(Failure::NoCheckout)?;
        let (writer, hidden) = (open_writer(&folders)?, Hidden::around(first));
        hidden.at(&Vec::from_iter(file.as_deref())).refuse()?;

        let mut inputs =
            Inputs::find(&Disk, &workspace::absolute(lists.as_slice())?, Unknown::Ignore)?;
        inputs.files.retain(|file| has_extension(&file.path, &harness::LIST_EXTENSIONS));
        inputs.projects = specs.into_iter().collect();
        let overrides = Overrides {
            skips_outputs: true,
            modules: places.modules,
            ..Overrides::for_runs(places.tests_dir)
        };
        let checkout = workspace::load(&Disk, &inputs, &overrides)?;
        checkout.projects.iter().try_for_each(|project| hidden.specs_in(&project.path).refuse())?;
        let waives_file = match (file, checkout.projects.first()) {
            (Some(file), specs) => named_waivers(file, specs, places.waives_file.is_some())?,
            (None, specs) => waivers_of(specs.ok_or(Failure::NoCheckout)?)?,
        };
        hidden.at(&[&waives_file]).refuse()?;
        let folders = checkout.projects.iter().map(|project| &project.output_paths.lists);
        let lists: Vec<_> = folders.chain(&lists).cloned().collect();
        let hidden_lists = hidden.under(&lists, &harness::LIST_EXTENSIONS);
        let mut desk = Self { checkout, waives_file, lists, hidden_lists };
        // Waivers that lie apart from the lists and the project have not been read yet.
        if desk.checkout.sources.iter().all(|(_, source)| source.path != desk.waives_file) {
            desk.take_waivers(workspace::read_source(&Disk, &desk.waives_file).0.text);
        }
        Ok((desk, writer))
    }

    /// Changes the waivers, unless the file is in no state for that. `change` may run again.
    pub(super) fn edit(
        &self,
        writer: &Writer,
        mut change: impl FnMut(&str, &[Waiver]) -> Result<String, Failure>,
    ) -> Result<(), Failure> {
        writer.edit(&self.waives_file, |text| match waives::unfit_to_edit(text) {
            Some(problem) => Err(self.at(problem)),
            None => change(text, &waives::read(FileId::default(), without_bom(text)).waivers),
        })
    }

    /// Makes `text` the only waivers of the plan, so that verdicts are those after an edit.
    pub(super) fn take_waivers(&mut self, text: String) {
        let Checkout { plan, sources, .. } = &mut self.checkout;
        let path = &self.waives_file;
        let file = sources.add(Source::new(path.clone(), paths::shown(path), text));
        (plan.waivers, plan.unread_waivers) =
            (vec![waives::read(file, &sources[file].text)], vec![]);
    }

    /// A `problem` in the waivers, which starts with the number of a line.
    pub(super) fn at(&self, problem: String) -> Failure {
        Failure::Refused(format!("{}:{problem}", paths::shown(&self.waives_file)))
    }
}

/// A file that the user has named must be there. The harness's own may be new.
fn named_waivers(
    path: PathBuf,
    specs: Option<&SpecsFolder>,
    must_exist: bool,
) -> Result<PathBuf, Failure> {
    if specs.is_some_and(|specs| path == specs.output_paths.stubs) {
        return Err(Failure::unfit(
            &path,
            "holds the stubs, which every build writes anew; name the waivers",
        ));
    }
    if must_exist {
        Disk.read(&path).map_err(|error| Failure::io("read", &path, error))?;
    }
    Ok(path)
}

/// A project that writes to the harness's lists, and has no waivers of its own, shares the harness's.
fn waivers_of(specs: &SpecsFolder) -> Result<PathBuf, Failure> {
    let SpecsFolder { output_paths, waives_file, project, .. } = specs;
    let shared = output_paths.lists.join(harness::WAIVERS);
    let has_own = project.keys.waives_file.is_set() || Disk.has(waives_file);
    let file = if !has_own && Disk.has(&shared) { &shared } else { waives_file };
    // A spec may name any path, and this command writes there.
    output_paths.admit(file).map_err(|problem| Failure::unfit(file, problem))
}
