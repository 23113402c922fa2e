//! Where each output really goes, links followed, and whether it may go there.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::listing::{EntryKind, FolderListing};
use crate::diagnostic::{Findings, code};
use crate::emit::WantedLists;
use crate::lists::merge::WantedLines;
use crate::plan::{ConfigFolder, Test};
use crate::text::Span;
use crate::workspace::{OutputPaths, SpecsFolder, paths};

/// The place of one output.
pub struct OutputPlace {
    pub path: PathBuf,
    pub exists: bool,
    /// What asks for the output in the specs.
    pub span: Span,
    is_linked: bool,
}

/// Outputs that each have a file to themselves, within bounds.
pub struct OutputPlaces<'a> {
    pub configs: Vec<(&'a Test, OutputPlace)>,
    /// The lists, each with its path under the lists folder.
    pub lists: Vec<(&'a str, OutputPlace)>,
    /// The module and the stubs, if the project has them.
    pub of_cases: Option<[OutputPlace; 2]>,
}

impl<'a> OutputPlaces<'a> {
    pub fn of(
        project: &SpecsFolder,
        has_cases: bool,
        (tests, in_configs): (&[&'a Test], &[FolderListing]),
        (wanted, in_lists): (&WantedLists<'a>, &FolderListing),
    ) -> Result<Self, Findings> {
        let mut locator =
            Locator { output_paths: &project.output_paths, findings: Findings::default() };
        let OutputPaths { params, stubs, .. } = &project.output_paths;
        let listings = ConfigFolder::ALL.map(|folder| {
            in_configs.iter().find(|listing| listing.folder == project.output_paths.configs(folder))
        });
        let config = |&test: &&'a Test| {
            let listing = listings[test.format.folder as usize]?;
            Some((test, locator.under(listing, &test.file, test.span)?))
        };
        let configs = tests.iter().filter_map(config).collect();
        let list = |(&file, lists): (&&'a str, &Vec<WantedLines>)| {
            Some((file, locator.under(in_lists, file, lists[0].list.span)?))
        };
        let placement = Self {
            configs,
            lists: wanted.iter().filter_map(list).collect(),
            of_cases: has_cases.then(|| {
                let keys = &project.project.keys;
                [
                    locator.single(params, keys.params_file.span()),
                    locator.single(stubs, keys.stubs_file.span()),
                ]
            }),
        };
        let mut findings = locator.findings;
        if let Some(OutputPlace { path, span, .. }) = placement.collision(project) {
            let message = format!(
                "the output {} collides with another file of the project, letter case aside",
                paths::shown(path)
            );
            findings.error(code::OUTPUT_CONFLICT, *span, message).help("name another file");
        }
        if findings.is_empty() { Ok(placement) } else { Err(findings) }
    }

    /// The outputs that are not configs.
    fn others(&self) -> impl Iterator<Item = &OutputPlace> + Clone {
        self.of_cases.iter().flatten().chain(self.lists.iter().map(|(_, target)| target))
    }

    /// The paths of all outputs but the configs that stand under their own name.
    pub fn paths_apart_from_plain_configs(&self) -> FxHashSet<&Path> {
        let linked = self.configs.iter().map(|(_, target)| target).filter(|it| it.is_linked);
        self.others().chain(linked).map(|target| target.path.as_path()).collect()
    }

    /// Returns an output that would land on another, on another's folder, or on an input.
    fn collision(&self, project: &SpecsFolder) -> Option<&OutputPlace> {
        let key = |path: &Path| path.to_string_lossy().to_lowercase();
        // The rules have compared the names of configs, so most need no second look.
        let unusual = self.paths_apart_from_plain_configs();
        let has_guests = match project.output_paths.config_folders()[..] {
            [only] => unusual.iter().any(|path| key(path).starts_with(&key(only))),
            _ => true,
        };
        let configs = self
            .configs
            .iter()
            .filter(|(test, target)| has_guests || target.is_linked || test.file.contains('/'));
        let mut all = self.others().chain(configs.map(|(_, target)| target));

        let parents: FxHashSet<&Path> = all.clone().filter_map(|it| it.path.parent()).collect();
        let (mut folders, mut clashes) = (FxHashMap::default(), BTreeSet::new());
        for folder in parents.into_iter().flat_map(Path::ancestors) {
            if folders.insert(key(folder), folder).is_some_and(|other| other != folder) {
                clashes.insert(key(folder));
            }
        }
        let specs = project.spec_files.iter();
        let waivers = paths::resolve(&project.waives_file).ok();
        let mut files: FxHashSet<String> = specs.chain(&waivers).map(|path| key(path)).collect();
        all.find(|OutputPlace { path, .. }| {
            folders.contains_key(&key(path))
                || !files.insert(key(path))
                || !clashes.is_empty()
                    && path.ancestors().any(|folder| clashes.contains(&key(folder)))
        })
    }
}

struct Locator<'a> {
    output_paths: &'a OutputPaths,
    findings: Findings,
}

impl Locator<'_> {
    /// The place of `file` in a listed folder.
    fn under(&mut self, listing: &FolderListing, file: &str, span: Span) -> Option<OutputPlace> {
        let path = listing.folder.join(file);
        let folders = file.match_indices('/').map(|(at, _)| (&file[..at], EntryKind::Folder));
        let unfit = folders.chain([(file, EntryKind::File)]).find_map(|(part, fitting)| {
            Some((part, *listing.entries.get(part).filter(|entry| **entry != fitting)?))
        });
        let (problem, cure) = match unfit {
            None => {
                let exists = listing.entries.contains_key(file);
                return Some(OutputPlace { path, exists, span, is_linked: false });
            }
            Some((_, EntryKind::Link)) => match self.output_paths.admit(&path) {
                Ok(real) if real.is_file() || !real.exists() => {
                    let exists = real.exists();
                    return Some(OutputPlace { path: real, exists, span, is_linked: true });
                }
                Ok(_) => ("leads to something that is no file".into(), "remove the link"),
                Err(problem) => (problem, "remove the link"),
            },
            Some((part, EntryKind::Repository)) => {
                (format!("lies in {part}, which is another git repository"), "name another file")
            }
            Some((part, _)) => (
                format!("cannot be made, as {part} is in the way"),
                "move that away, or name another file",
            ),
        };
        self.refuse(&path, span, &problem, cure);
        None
    }

    /// The place of a file that the project names by its whole path.
    fn single(&mut self, path: &Path, span: Span) -> OutputPlace {
        let exists = path.exists();
        if exists && !path.is_file() {
            self.refuse(path, span, "is not a file", "move it away, or name another file");
        }
        OutputPlace { path: path.to_owned(), exists, span, is_linked: false }
    }

    fn refuse(&mut self, path: &Path, span: Span, problem: &str, cure: &str) {
        let message = format!("the output {} {problem}", paths::shown(path));
        self.findings.error(code::OUTPUT_CONFLICT, span, message).help(cure);
    }
}
