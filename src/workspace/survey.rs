//! Sorts the paths given to `tcc check` into projects and hand-written files, and reads the latter.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::compile::Overrides;
use super::files::{self, Disk, Files, read_source};
use super::{Failure, paths, project_of};
use crate::diagnostic::Findings;
use crate::engine::Releases;
use crate::formats::hand_written::{self, Content};
use crate::formats::mark::Owner;
use crate::formats::test_list;
use crate::plan::{Plan, Project};
use crate::rules;
use crate::source::{FileId, Sources, Span};
use crate::value::Map;

#[derive(Default)]
pub struct Survey {
    /// The folders of the projects that the paths hold or belong to.
    pub projects: Vec<PathBuf>,
    /// Every spec among the paths.
    pub specs: Vec<PathBuf>,
    /// Files that may be of a kind that tcc knows, each with the folder that it was found under.
    pub files: Vec<(PathBuf, PathBuf)>,
    /// How many files are not.
    pub others: usize,
}

impl Survey {
    pub fn of(given: &[PathBuf]) -> Result<Self, Failure> {
        let mut survey = Self::default();
        let (mut seen, mut projects) = (BTreeSet::new(), BTreeSet::new());
        for path in given {
            // A file keeps its own name, which says what it is, even where it is a link.
            let root = path.canonicalize().map_err(|error| Failure::io("open", path, &error))?;
            let (root, found) = match (root.is_dir(), path.parent().zip(path.file_name())) {
                (false, Some((folder, name))) => {
                    let folder = paths::resolve(folder)
                        .map_err(|error| Failure::io("open", folder, &error))?;
                    (folder.clone(), vec![folder.join(name)])
                }
                _ => (
                    root.clone(),
                    Disk.walk(&root).map_err(|error| Failure::io("read", &root, &error))?,
                ),
            };
            let mut folders = BTreeSet::new();
            for file in found.into_iter().filter(|file| seen.insert(file.as_os_str().to_owned())) {
                if paths::has_extension(&file, &["tcc"]) {
                    let named = file
                        .ancestors()
                        .take_while(|folder| folder.starts_with(&root))
                        .find(|folder| folder.ends_with("specs"));
                    folders.insert(named.unwrap_or(&root).to_owned());
                    survey.specs.push(file);
                } else if !path.is_dir() || hand_written::is_candidate(&file.to_string_lossy()) {
                    survey.files.push((file, root.clone()));
                } else {
                    survey.others += 1;
                }
            }
            // Beside a `specs` folder, a stray .tcc file is more likely a C++ template than a spec.
            if folders.len() > 1 && folders.remove(&root) {
                let before = survey.specs.len();
                survey.specs.retain(|spec| {
                    !spec.starts_with(&root)
                        || folders.iter().any(|folder| spec.starts_with(folder))
                });
                survey.others += before - survey.specs.len();
            }
            projects.extend(folders.iter().map(|folder| project_of(folder)));
        }
        survey.projects = projects.into_iter().collect();
        Ok(survey)
    }
}

/// Hand-written files, read into one plan.
pub struct HandWritten {
    pub sources: Sources,
    pub plan: Plan,
    /// For each test, its whole document and the comments of its file.
    pub documents: Vec<(Map, Vec<Span>)>,
    pub findings: Findings,
    /// The files that were read as one of the known kinds, or that failed to be.
    pub known: usize,
    pub passed_over: usize,
}

impl HandWritten {
    /// Reads and checks. With `skips_generated`, what tcc wrote is passed over: its specs are what counts.
    pub fn check<'a>(
        files: &dyn Files,
        paths: impl IntoIterator<Item = &'a Path>,
        overrides: &Overrides,
        skips_generated: bool,
    ) -> Self {
        let paths: Vec<&Path> = paths.into_iter().collect();
        let releases = Releases(overrides.release);
        let plan = Plan {
            is_hand_written: true,
            project: Project { releases, ..Project::default() },
            ..Plan::default()
        };
        let mut all = Self {
            sources: Sources::default(),
            plan,
            documents: Vec::new(),
            findings: Findings::default(),
            known: 0,
            passed_over: 0,
        };
        let read = || paths.par_iter().map(|path| read_source(files, path)).collect::<Vec<_>>();
        let (read, _) =
            rayon::join(read, || std::sync::LazyLock::force(&crate::engine::options::SERVER));
        let mut ids: Vec<FileId> = Vec::new();
        for (source, problem) in read {
            let is_generated = skips_generated && Owner::of_file(&source.text).is_some();
            match problem {
                Some(problem) if may_be_ours(files, &source.path) => {
                    files::add((source, Some(problem)), &mut all.sources, &mut all.findings);
                    all.known += 1;
                    all.plan.has_gaps = true;
                }
                None if !is_generated => ids.push(all.sources.add(source)),
                _ => all.passed_over += 1,
            }
        }
        let readings: Vec<_> = ids
            .par_iter()
            .map(|&file| hand_written::read(file, &all.sources[file], releases))
            .collect();
        readings.into_iter().for_each(|reading| all.add(reading));
        all.findings.append(rules::check(&mut all.plan, &overrides.options()));
        all.findings.sort();
        all
    }

    fn add(&mut self, reading: hand_written::Reading) {
        let plan = &mut self.plan;
        plan.file_allows.extend(reading.allows);
        let test = matches!(reading.content, Content::Config(_)).then_some(plan.tests.len());
        plan.raised.extend(
            reading
                .findings
                .0
                .into_iter()
                .map(|finding| crate::plan::Raised { test, ..finding.into() }),
        );
        match reading.content {
            Content::Config(config) => {
                plan.tests.push(config.test);
                self.documents.push((config.document, config.comments));
            }
            Content::List(list) => plan.list_files.push(list),
            Content::Waivers(waivers) => plan.waivers.push(waivers),
            Content::Broken => plan.has_gaps = true,
            Content::Other => return self.passed_over += 1,
        }
        self.known += 1;
    }
}

/// Whether a file that is no proper text is still worth a finding: any YAML, and a text that names tests.
fn may_be_ours(files: &dyn Files, path: &Path) -> bool {
    let names_tests = |mut bytes: Vec<u8>| {
        bytes.retain(|byte| (1..128).contains(byte));
        let text = String::from_utf8_lossy(&bytes).replace('\r', "\n");
        test_list::dialect_of(&path.file_name().unwrap_or_default().to_string_lossy(), &text)
            .is_some()
    };
    paths::has_extension(path, &["yaml", "yml"]) || files.read(path).map_or(true, names_tests)
}
