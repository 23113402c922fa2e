//! Finds what differs between the outputs and the disk, without writing anything.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::listing::{Entry, Listing};
use super::{Change, write};
use crate::diagnostic::{Finding, Findings, Level, code};
use crate::emit::Outputs;
use crate::formats::list_merge::{self, Wanted};
use crate::formats::mark::Owner;
use crate::formats::{self, yaml};
use crate::plan::Test;
use crate::source::{BOM, FileId, Span, line_ending};
use crate::value::Node;
use crate::workspace::{Failure, Places, paths};

const CONFIGS_PER_TASK: usize = 256;

#[derive(Default)]
pub struct Differences {
    /// In the order in which to show them: what would be lost comes first.
    pub changes: Vec<Change>,
    /// Outputs that cannot go where they should. While there are any, nothing may be written.
    pub conflicts: Findings,
    pub(super) leftovers: Vec<PathBuf>,
    /// How many files the build answers for.
    pub files: usize,
}

/// What looking at one file yields.
enum Verdict {
    Differs(Box<Change>),
    Conflict(Box<Finding>),
    Failed(Failure),
}

/// The verdicts on some folders, and what interrupted writers left in them.
type Found = Result<(Vec<Verdict>, Vec<PathBuf>), Failure>;

type WantedByFile<'a> = BTreeMap<&'a str, Vec<Wanted<'a>>>;

/// `force` allows overwriting whole files that are not marked as the project's.
pub fn compare(outputs: &Outputs, places: &Places, force: bool) -> Result<Differences, Failure> {
    let comparer = Comparer { outputs, places, force };
    // The boundary itself is never staged, and what lies beside it is out of bounds.
    let staging =
        (places.configs != places.boundary).then(|| write::temporary_for(&places.configs));
    let (tests, wanted) = (outputs.configs(), outputs.lists());
    let configs = || {
        let listing = Listing::of(&places.configs, true)?;
        Ok((comparer.configs(&tests, &listing), listing.leftovers))
    };
    let (configs, others): (Found, Found) =
        rayon::join(configs, || comparer.others(&tests, &wanted));
    let ((mut verdicts, mut leftovers), others) = (configs?, others?);
    verdicts.extend(others.0);
    leftovers.extend(others.1.into_iter().chain(staging));

    let files = tests.len()
        + 2
        + wanted.values().filter(|lists| lists.iter().any(|list| !list.entries.is_empty())).count();
    let mut differences = Differences { leftovers, files, ..Differences::default() };
    for verdict in verdicts {
        match verdict {
            Verdict::Differs(change) => differences.changes.push(*change),
            Verdict::Conflict(finding) => differences.conflicts.0.push(*finding),
            Verdict::Failed(failure) => return Err(failure),
        }
    }
    // The module is the longest and the least telling, so a diff that is cut loses it first.
    let rank =
        |change: &Change| (change.kind(), change.path.as_os_str() == places.params.as_os_str());
    differences.changes.par_sort_unstable_by(|a, b| {
        (rank(a), a.path.as_os_str()).cmp(&(rank(b), b.path.as_os_str()))
    });
    differences.conflicts.sort();
    Ok(differences)
}

struct Comparer<'a> {
    outputs: &'a Outputs<'a>,
    places: &'a Places,
    force: bool,
}

#[track_caller]
fn conflict(span: Span, message: String, help: impl Into<String>) -> Verdict {
    let mut finding = Finding::new(Level::Error, code::OUTPUT_CONFLICT, span, message);
    finding.help(help);
    Verdict::Conflict(Box::new(finding))
}

fn differs(
    path: PathBuf,
    old: Option<String>,
    new: Option<String>,
    list: Option<&str>,
) -> Option<Verdict> {
    Some(Verdict::Differs(Box::new(Change { path, old, new, list: list.map(Into::into) })))
}

/// Reads into a buffer that is used again, without asking for the file's size first.
fn read_into(path: &Path, buffer: &mut Vec<u8>, most: usize) -> io::Result<()> {
    buffer.clear();
    buffer.reserve(16 << 10);
    File::open(path)?.take(most as u64).read_to_end(buffer).map(drop)
}

impl Comparer<'_> {
    /// All outputs but the configs.
    fn others(&self, tests: &[&Test], wanted: &WantedByFile) -> Found {
        let Places { params, stubs, lists, .. } = self.places;
        let lists = Listing::of(lists, true)?;
        let folders: BTreeSet<&Path> =
            [params, stubs].into_iter().filter_map(|file| file.parent()).collect();
        let beside: Vec<_> = folders
            .into_iter()
            .map(|folder| Ok((folder, Listing::of(folder, false)?)))
            .collect::<Result<_, Failure>>()?;
        let mut verdicts = self.single_files(&beside);
        verdicts.extend(self.lists(wanted, &lists));
        verdicts.extend(self.collisions(tests, wanted));
        let listings = beside.into_iter().map(|(_, listing)| listing).chain([lists]);
        Ok((verdicts, listings.flat_map(|listing| listing.leftovers).collect()))
    }
    fn configs(&self, tests: &[&Test], listing: &Listing) -> Vec<Verdict> {
        let root = &self.places.configs;
        let config = |(writer, text, buffer): &mut (yaml::Writer, String, Vec<u8>),
                      &test: &&Test| {
            let (path, exists) = match self.locate(root, &test.file, listing, test.span) {
                Ok(found) => found,
                Err(verdict) => return Some(verdict),
            };
            text.clear();
            self.outputs.write_config(test, writer, text);
            if exists {
                self.whole_file(path, text, buffer, Some(test), test.span)
            } else {
                differs(path, None, Some(text.clone()), None)
            }
        };
        let batches = tests.par_iter().with_max_len(CONFIGS_PER_TASK);
        let mut verdicts: Vec<_> =
            batches.map_init(Default::default, config).flatten_iter().collect();
        let is_config = |test: &&Test| listing.entries.contains_key(test.file.as_str());
        if tests.par_iter().filter(|test| is_config(test)).count() == listing.entries.len() {
            // The usual case: the folder holds nothing else.
            return verdicts;
        }
        let wanted: FxHashSet<&str> = tests.iter().map(|test| test.file.as_str()).collect();
        let is_target = |path: &PathBuf| {
            let mut links = listing.entries.iter().filter(|(_, entry)| **entry == Entry::Link);
            links.any(|(link, _)| {
                root.join(link).canonicalize().is_ok_and(|target| path.starts_with(target))
            })
        };
        let others: Vec<_> = listing
            .files(&[".yaml", ".yml"])
            .filter(|file| !wanted.contains(file))
            .map(|file| root.join(file))
            .collect();
        let has_links = listing.entries.values().any(|entry| *entry == Entry::Link);
        verdicts.par_extend(
            others
                .into_par_iter()
                .filter(|path| !has_links || !is_target(path))
                .filter_map(|path| self.stale(path)),
        );
        verdicts
    }

    /// The real path of `file` under `root`, and whether it exists.
    fn locate(
        &self,
        root: &Path,
        file: &str,
        listing: &Listing,
        span: Span,
    ) -> Result<(PathBuf, bool), Verdict> {
        let path = root.join(file);
        let mut parts = file
            .match_indices('/')
            .map(|(at, _)| (&file[..at], Entry::Folder))
            .chain([(file, Entry::File)]);
        let refuse = |problem: String, help| {
            Err(conflict(span, format!("the output {} {problem}", paths::shown(&path)), help))
        };
        match parts.find_map(|(part, fitting)| {
            Some((part, *listing.entries.get(part).filter(|entry| **entry != fitting)?))
        }) {
            None => Ok((path, listing.entries.contains_key(file))),
            Some((_, Entry::Link)) => match self.places.admit(&path) {
                Ok(real) if real.exists() && !real.is_file() => {
                    refuse("leads to something that is no file".into(), "remove the link")
                }
                Ok(real) => Ok((real.clone(), real.exists())),
                Err(problem) => refuse(problem, "remove the link"),
            },
            Some((part, _)) => refuse(
                format!("cannot be made, as {part} is in the way"),
                "move that away, or name another file",
            ),
        }
    }

    /// Compares an existing file that should hold `text` and nothing else.
    fn whole_file(
        &self,
        path: PathBuf,
        text: &str,
        buffer: &mut Vec<u8>,
        test: Option<&Test>,
        span: Span,
    ) -> Option<Verdict> {
        match read_into(&path, buffer, crate::limits::FILE_BYTES.max(2 * text.len())) {
            Ok(()) if buffer == text.as_bytes() => return None,
            Ok(()) => {}
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return differs(path, None, Some(text.into()), None);
            }
            Err(error) => return Some(Verdict::Failed(Failure::io("read", &path, &error))),
        }
        let old = String::from_utf8_lossy(buffer).into_owned();
        // A checkout with CRLF endings keeps them.
        let new = text.replace('\n', line_ending(&old));
        if old.replace("\r\n", "\n") == text {
            return None;
        }
        let is_same_data = |test: &Test| {
            let document = yaml::read(FileId::default(), old.trim_start_matches(BOM)).ok();
            document
                .is_some_and(|document| document.root.as_map() == Some(&formats::document(test)))
        };
        let whose = match Owner::of_file(&old) {
            Some(owner) if owner == self.outputs.owner => None,
            Some(other) => Some(format!("belongs to {}", other.describe())),
            None => (!test.is_some_and(is_same_data))
                .then(|| "exists, and tcc did not write it".to_owned()),
        };
        match whose.filter(|_| !self.force) {
            Some(whose) => Some(conflict(
                span,
                format!("{} {whose}", paths::shown(&path)),
                "see what would change with `--force --dry-run`, and overwrite it with `--force`; \
                 or name another file",
            )),
            None => differs(path, Some(old), Some(new), None),
        }
    }

    /// A file that no output stands for is stale if it has the project's mark.
    fn stale(&self, path: PathBuf) -> Option<Verdict> {
        let mut bytes = Vec::new();
        read_into(&path, &mut bytes, crate::limits::FILE_BYTES).ok()?;
        let old = String::from_utf8_lossy(&bytes).into_owned();
        (Owner::of_file(&old) == Some(self.outputs.owner))
            .then(|| differs(path, Some(old), None, None))?
    }

    fn project_key(&self, key: &str) -> Span {
        self.outputs.plan.project.keys.get(key).map_or(Span::default(), Node::span)
    }

    /// The params module and the stubs, and any that an earlier name left beside them.
    fn single_files(&self, folders: &[(&Path, Listing)]) -> Vec<Verdict> {
        let Places { params, stubs, configs, .. } = self.places;
        let module = self
            .outputs
            .params_module(&paths::relative(params.parent().unwrap_or(params), configs));
        let files =
            [(params, module, "params_file"), (stubs, self.outputs.waiver_stubs(), "stubs_file")];
        let current = files.into_iter().filter_map(|(path, text, key)| {
            match path.exists() && !path.is_file() {
                true => Some(conflict(
                    self.project_key(key),
                    format!("{} is not a file", paths::shown(path)),
                    "move it away, or name another file",
                )),
                false => self.whole_file(
                    path.clone(),
                    &text,
                    &mut Vec::new(),
                    None,
                    self.project_key(key),
                ),
            }
        });
        let beside = folders.iter().flat_map(|(folder, listing)| {
            listing.files(&[".py", ".txt"]).map(|file| folder.join(file))
        });
        current
            .chain(
                beside
                    .filter(|path| path != params && path != stubs)
                    .filter_map(|path| self.stale(path)),
            )
            .collect()
    }

    fn lists(&self, wanted: &WantedByFile, listing: &Listing) -> Vec<Verdict> {
        let root = &self.places.lists;
        let (mut verdicts, mut claimed) = (Vec::new(), FxHashSet::default());
        for (file, lists) in wanted {
            match self.locate(root, file, listing, lists[0].list.span) {
                Ok((path, _)) => {
                    claimed.insert(path.clone());
                    verdicts.extend(self.list(path, file, lists));
                }
                Err(verdict) => verdicts.push(verdict),
            }
        }
        // Any other list may still hold lines of the project's.
        let mark = self.outputs.owner.line_mark();
        let has_mark = |path: &Path| {
            write::read(path).is_ok_and(|text| {
                text.is_some_and(|text| text.lines().any(|line| line.trim_end().ends_with(&mark)))
            })
        };
        let is_ours_whole = |path: &Path| path == self.places.stubs || path.ends_with("waives.txt");
        for (file, path) in listing.files(&[".txt", ".yml"]).map(|file| (file, root.join(file))) {
            if !claimed.contains(&path) && !is_ours_whole(&path) && has_mark(&path) {
                verdicts.extend(self.list(path, file, &[]));
            }
        }
        verdicts
    }

    fn list(&self, path: PathBuf, file: &str, wanted: &[Wanted]) -> Option<Verdict> {
        let span = |list: usize| {
            wanted.get(list).map_or(self.project_key("lists_dir"), |wanted| wanted.list.span)
        };
        let old = match write::read(&path) {
            Ok(old) => old,
            Err(failure) if File::open(&path).is_ok() => {
                return Some(conflict(span(0), failure.0, "a list must be UTF-8 text"));
            }
            Err(failure) => return Some(Verdict::Failed(failure)),
        };
        match merged(file, old.as_deref(), wanted, self.outputs.owner) {
            Ok(new) if new == old => None,
            Ok(new) => differs(path, old, new, Some(file)),
            Err(problem) => Some(conflict(
                span(problem.list),
                format!("{}: {}", paths::shown(&path), problem.message),
                problem.help,
            )),
        }
    }

    /// Outputs of different kinds that would land on one path, or on each other's folders.
    fn collisions(&self, tests: &[&Test], wanted: &WantedByFile) -> Vec<Verdict> {
        let places = self.places;
        let key = |path: &Path| path.to_string_lossy().to_lowercase();
        // Configs are compared with one another by the rules; only a `.yml` one can be a list too.
        let may_collide = |test: &&&Test| {
            test.file.contains('/') || test.file.ends_with(".yml") || tests.len() < 1000
        };
        let configs = tests
            .iter()
            .filter(may_collide)
            .map(|test| (places.configs.join(&*test.file), test.span));
        let lists =
            wanted.iter().map(|(file, lists)| (places.lists.join(file), lists[0].list.span));
        let singles = [(&places.params, "params_file"), (&places.stubs, "stubs_file")]
            .map(|(path, name)| (path.clone(), self.project_key(name)));
        let all: Vec<_> = singles.into_iter().chain(lists).chain(configs).collect();
        let mut folders: FxHashMap<String, &Path> = FxHashMap::default();
        let parents: FxHashSet<&Path> = all.iter().filter_map(|(path, _)| path.parent()).collect();
        let mut clashes = BTreeSet::new();
        for folder in parents.into_iter().flat_map(Path::ancestors) {
            clashes.extend(
                folders
                    .insert(key(folder), folder)
                    .filter(|other| *other != folder)
                    .map(|_| key(folder)),
            );
        }
        let mut files = FxHashSet::default();
        let collides = |(path, _): &&(PathBuf, Span)| {
            folders.contains_key(&key(path))
                || !files.insert(key(path))
                || !clashes.is_empty()
                    && path.ancestors().any(|folder| clashes.contains(&key(folder)))
        };
        let colliding = all.iter().filter(collides).take(1);
        colliding
            .map(|(path, span)| {
                conflict(
                    *span,
                    format!(
                        "the output {} collides with another, letter case aside",
                        paths::shown(path)
                    ),
                    "name another file",
                )
            })
            .collect()
    }
}

/// A list after merging; `None` where that leaves no file.
pub(super) fn merged(
    file: &str,
    old: Option<&str>,
    wanted: &[Wanted],
    owner: Owner,
) -> Result<Option<String>, list_merge::Conflict> {
    let new = list_merge::merge(file, old.unwrap_or_default(), wanted, owner)?;
    // An empty file that someone else made stays.
    Ok((!new.is_empty() || old == Some("")).then_some(new))
}
