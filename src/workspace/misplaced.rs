//! The outputs that a project puts where nothing looks for them.

use std::cell::LazyCell;
use std::path::Path;

use super::files::{Files, Reach};
use super::output_paths::OutputPaths;
use super::{harness, paths};
use crate::diagnostic::{Finding, Level, code};
use crate::plan::{ConfigFolder, List, PlacedFinding, Plan, Test};
use crate::text::has_extension;
use crate::words::{Hint, nearest_within};

/// `plan` is that of one project.
pub fn outputs(plan: &Plan, places: &OutputPaths, files: &dyn Files) -> Vec<PlacedFinding> {
    let present = LazyCell::new(|| {
        let all = files.walk(&places.lists, Reach::Whole).unwrap_or_default();
        let lists = all.iter().filter(|path| has_extension(path, &harness::LIST_EXTENSIONS));
        Vec::from_iter(lists.map(|path| paths::relative(&places.lists, path)))
    });
    let new =
        plan.lists().filter(|it| !it.file.is_empty() && !files.has(&places.lists.join(&*it.file)));
    let lists = new.take(MOST_NEW_LISTS).filter_map(|list| misnamed(list, &present));
    lists.chain(unseen_by_the_harness(plan, places, files)).collect()
}

/// Each is compared with every file among the lists.
const MOST_NEW_LISTS: usize = 100;

/// A list that is not there yet, beside one that was probably meant.
fn misnamed(list: &List, present: &[String]) -> Option<PlacedFinding> {
    // `l0_b300.yml` is no slip for `l0_b200.yml`.
    let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    let mut others =
        present.iter().map(String::as_str).filter(|it| letters(it) != letters(&list.file));
    let has_its_name =
        |other: &&str| Path::new(other).file_name() == Path::new(&*list.file).file_name();
    let near =
        nearest_within(&list.file, others.clone(), 2).or_else(|| others.find(has_its_name))?;
    let message =
        format!("there is no list {}, so a build starts one that CI may never run", list.file);
    let mut finding =
        Finding::new(Level::Warning, code::LIST_MISNAMED, list.keys.file.span(), message);
    finding.help(Hint::suggesting(near));
    Some(finding.into())
}

/// The harness makes its perf-sanity cases from the files of one folder, so the lines of a test
/// whose file is built elsewhere name nothing.
fn unseen_by_the_harness(
    plan: &Plan,
    places: &OutputPaths,
    files: &dyn Files,
) -> Option<PlacedFinding> {
    let (folder, usual) = (ConfigFolder::PerfSanity, places.boundary.join(harness::PERF_SANITY));
    let is_listed = |test: &Test| test.format.folder == folder && test.lists().next().is_some();
    let test = plan.tests.iter().position(is_listed)?;
    let is_chosen =
        plan.projects[0].keys.perf_sanity_dir.is_set() || places.configs(folder) == usual;
    (!is_chosen && files.is_folder(&usual)).then(|| {
        let message =
            "pytest will not find the perf-sanity files, so their list lines name nothing";
        let mut finding =
            Finding::new(Level::Warning, "config_missing", plan.tests[test].span, message);
        finding.help(format!(
            "set `{}` in `project` to the way to {}",
            folder.key(),
            paths::shown(&usual)
        ));
        PlacedFinding { test: Some(test), ..finding.into() }
    })
}
