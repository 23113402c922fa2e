//! What exists although a build does not see it: files that git hides, and specs that were passed
//! over. Either would make it replace or remove what is still wanted, or leave what is stale.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::{ChangeKind, Differences};
use crate::diagnostic::{Findings, Level, code};
use crate::stamp::FileStamp;
use crate::text::{Source, Sources, Span};
use crate::workspace::harness::LIST_EXTENSIONS;
use crate::workspace::{self, Hidden, SpecsFolder, paths};

/// Reports an error if git hides any of the project's specs, or its waivers.
pub fn hidden_inputs(project: &SpecsFolder, hidden: &Hidden, sources: &mut Sources) -> Findings {
    let mut findings = Findings::default();
    report(&project.hidden_inputs(hidden), sources, &mut findings);
    findings
}

pub fn check(project: &SpecsFolder, hidden: &Hidden, differences: &mut Differences) {
    let (places, owner) = (&project.output_paths, project.project.owner());
    let changed: Vec<_> = differences.changes.iter().map(|it| it.file.path.as_path()).collect();
    let lists =
        hidden.under(&[&places.lists], &LIST_EXTENSIONS).mentioning(&[format!("# {owner}")]);
    let configs = hidden.under(&places.config_folders(), &["yaml", "yml"]);
    let mut needed =
        hidden.at(&changed).and(lists).and(configs.mentioning(&[FileStamp::opening(owner)]));
    needed.files.sort_unstable();
    needed.files.dedup();
    report(&needed, &mut differences.sources, &mut differences.findings);
    passed_over(project, differences);
}

fn report(needed: &Hidden, sources: &mut Sources, findings: &mut Findings) {
    if let Some((first, problem, cure)) = needed.complaint() {
        let file = sources.add(Source::new(first.to_owned(), paths::shown(first), String::new()));
        let message = format!("{problem}, which a build needs");
        let cure = format!("{cure}, then build again");
        findings.error(code::OUTPUT_CONFLICT, Span::top(file), message).help(cure);
    }
}

/// If outputs are stale because their spec is gone, warns of each file that looks like a spec and
/// was not read.
fn passed_over(project: &SpecsFolder, differences: &mut Differences) {
    let read: FxHashSet<&Path> = project.spec_files.iter().map(|spec| spec.as_path()).collect();
    let stale = differences.changes.iter().filter(|change| change.file.kind() == ChangeKind::Stale);
    let mut stamps = stale.filter_map(|change| FileStamp::find(change.file.old.as_ref()?));
    let is_orphan = |stamp: FileStamp| {
        stamp.spec != FileStamp::ALL_SPECS
            && !read.contains(project.path.join(stamp.spec).as_path())
    };
    if !stamps.any(|(stamp, _)| is_orphan(stamp)) {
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
