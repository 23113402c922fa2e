//! What exists although a build does not see it: files that a sparse checkout hides, and specs
//! that were passed over. Either would make it replace or remove what is still wanted.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::{Differences, Kind};
use crate::diagnostic::{Level, code};
use crate::formats::mark::FileMark;
use crate::words::all_of;
use crate::workspace::{self, OutputPaths, SpecsFolder, git, paths};

pub fn check(project: &SpecsFolder, differences: &mut Differences) {
    if !differences.changes.is_empty() {
        hidden_by_git(project, differences);
        passed_over(project, differences);
    }
}

fn hidden_by_git(project: &SpecsFolder, differences: &mut Differences) {
    let OutputPaths { configs, lists, params, stubs, .. } = &project.output_paths;
    let hidden = git::hidden(&project.path, &[&project.path, configs, lists, params, stubs]);
    if hidden.is_empty() {
        return;
    }
    let changed: FxHashSet<&Path> =
        differences.changes.iter().map(|it| it.path.as_path()).collect();
    let is_spec =
        |path: &Path| path.starts_with(&project.path) && paths::has_extension(path, &["tcc"]);
    let needed: Vec<_> =
        hidden.iter().filter(|path| is_spec(path) || changed.contains(path.as_path())).collect();
    if let Some(first) = needed.first() {
        let span = differences.line_in(first, "", 0);
        let files = all_of(needed.iter().map(|path| paths::shown(path)));
        differences
            .conflict(span, format!("a sparse checkout hides {files}, which this build needs"))
            .help("widen the checkout with `git sparse-checkout add`, then build again");
    }
}

/// Where outputs are about to go with their spec, names what looks like a spec and was not read.
fn passed_over(project: &SpecsFolder, differences: &mut Differences) {
    let read: FxHashSet<&Path> = project.spec_files.iter().map(|spec| spec.as_path()).collect();
    let stale = differences.changes.iter().filter(|change| change.kind() == Kind::Stale);
    let mut marks = stale.filter_map(|change| FileMark::find(change.old.as_ref()?));
    let is_orphan = |mark: FileMark| {
        mark.spec != FileMark::ALL_SPECS && !read.contains(project.path.join(mark.spec).as_path())
    };
    if !marks.any(|(mark, _)| is_orphan(mark)) {
        return;
    }
    for path in workspace::resembling_specs(&project.path) {
        if !read.contains(path.as_path()) {
            let span = differences.line_in(&path, "", 0);
            let message =
                format!("{} is not read, so any outputs of it are stale", paths::shown(&path));
            differences.findings.add(Level::Warning, code::SPEC_PASSED_OVER, span, message).help(
                "a spec ends in `.tcc`, no part of its path starts with a dot, and a link to it \
                 must lead somewhere",
            );
        }
    }
}
