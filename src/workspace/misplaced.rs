//! The outputs that a project puts where nothing looks for them.

use std::cell::LazyCell;
use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::files::{Files, Reach};
use super::output_paths::OutputPaths;
use super::texts::read_text;
use super::{harness, paths};
use crate::diagnostic::{Finding, Level, code};
use crate::lists::kind;
use crate::plan::{ConfigFolder, List, PlacedFinding, Plan, Test};
use crate::stamp::Owner;
use crate::text::has_extension;
use crate::words::{Hint, nearest_within};

/// `plan` is that of one project.
pub fn outputs(plan: &Plan, places: &OutputPaths, files: &dyn Files) -> Vec<PlacedFinding> {
    let present = LazyCell::new(|| {
        let all = files.walk(&places.lists, Reach::Whole).unwrap_or_default();
        let lists = all.iter().filter(|path| has_extension(path, &harness::LIST_EXTENSIONS));
        let mut names = Vec::from_iter(lists.map(|path| paths::relative(&places.lists, path)));
        names.retain(|name| !is_leaving(name, plan, places, files));
        names
    });
    let new =
        plan.lists().filter(|it| !it.file.is_empty() && !files.has(&places.lists.join(&*it.file)));
    let lists = new.take(MOST_NEW_LISTS).filter_map(|list| misnamed(list, &present));
    lists.chain(unseen_by_the_harness(plan, places, files)).collect()
}

/// Each is compared with every file among the lists.
const MOST_NEW_LISTS: usize = 100;

/// Whether a list has only tcc's lines and no spec names it, as when it is being renamed.
fn is_leaving(name: &str, plan: &Plan, places: &OutputPaths, files: &dyn Files) -> bool {
    let text = read_text(files, &places.lists.join(name)).unwrap_or_default();
    let owned: FxHashSet<_> = text.lines().filter_map(Owner::of_line).map(|(_, id)| id).collect();
    let is_built = |line: &str| {
        Owner::at_end_of(line).is_some() || line.split(' ').take(1).all(|id| owned.contains(id))
    };
    let lines = text.lines().map(|line| line.trim_start_matches([' ', '-']));
    lines.filter(|line| kind::names_a_test(line)).map(is_built).all_equal_value() == Ok(true)
        && plan.lists().all(|list| list.file != name)
}

/// A list that is not there yet, beside one that was probably meant.
fn misnamed(list: &List, present: &[String]) -> Option<PlacedFinding> {
    // `l0_b300.yml` is no slip for `l0_b200.yml`.
    let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    let mut others =
        present.iter().map(String::as_str).filter(|it| letters(it) != letters(&list.file));
    let has_its_name =
        |other: &&str| Path::new(other).file_stem() == Path::new(&*list.file).file_stem();
    let near =
        nearest_within(&list.file, others.clone(), 2).or_else(|| others.find(has_its_name))?;
    let message =
        format!("there is no list {}, so a build starts one that CI may never run", list.file);
    let mut finding =
        Finding::new(Level::Warning, code::LIST_MISNAMED, list.keys.file.span(), message);
    finding.help(Hint::suggesting(&list.file, near));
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
