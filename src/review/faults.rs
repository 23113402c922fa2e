//! Which faults of a checkout keep a command from describing it, in whole or in part.

use std::collections::BTreeSet;
use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::overview::Overview;
use crate::diagnostic::{Finding, Findings, Label};
use crate::plan::{Malformed, OnDisk, Test};
use crate::text::has_extension;
use crate::words::count;
use crate::workspace::{Checkout, paths};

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
        // What only the Python or a person's line shows to be wrong stops no build either.
        let is_foreign = |label: &Label| {
            let file = label.span.file;
            lists.contains(&file) || has_extension(&checkout.sources[file].path, &["py"])
        };
        // A refusal of the whole run is placed at the working folder.
        checkout.files == 0 && !lists.contains(&finding.span().file)
            || path == paths::working_folder()
            || has_extension(path, &["tcc"]) && !finding.labels().any(is_foreign)
            || also_counts(path)
    };
    let errors = checkout.findings.iter().filter(|finding| finding.is_error());
    Findings(errors.filter(counts).cloned().collect())
}

/// What a command must say of the files that it could not read.
pub fn notes(checkout: &Checkout, overview: &Overview) -> Vec<String> {
    let files = Some(unreadable(checkout).len()).filter(|&files| files > 0);
    let note =
        files.map(|it| format!("{} could not be read; `tcc check` says why.", count(it, "file")));
    note.into_iter()
        .chain(overview.listings.caveat(overview.sources))
        .chain(drift(overview))
        .collect()
}

/// Says which configs and lists are not what their specs say.
pub fn drift(overview: &Overview) -> Option<String> {
    let is_changed =
        |test: &Test| matches!(test.on_disk(), OnDisk::ConfigGone | OnDisk::ConfigDiffers(_));
    let configs = overview.tests.iter().filter(|it| is_changed(it.test));
    let lines = overview.tests.iter().flat_map(|it| overview.listings.lost_lines(it.test));
    let lists = lines.map(|lost| lost.list.file.to_string()).unique();
    let mut drifted = configs.map(|it| paths::shown(&it.config)).chain(lists);
    let first = drifted.next()?;
    Some(match drifted.count() {
        0 => {
            format!("{first} is not what the specs say, and CI goes by the file; run `tcc build`.")
        }
        more => format!(
            "{first} and {more} more are not what the specs say, and CI goes by the files; run `tcc build`."
        ),
    })
}

/// The hand-written files that gave the plan nothing but an error, or that are in conflict.
pub fn unreadable(checkout: &Checkout) -> BTreeSet<&Path> {
    let plan = &checkout.plan;
    let malformed = plan.waivers.iter().flat_map(|file| &file.malformed).map(|line| line.span);
    let spans = plan.tests.iter().chain(&plan.other_configs).map(|test| test.span);
    let spans = spans.chain(plan.all_waivers().map(|waiver| waiver.span)).chain(malformed);
    let read: FxHashSet<_> = spans
        .map(|span| span.file)
        .chain(plan.list_files.iter().map(|list| list.file))
        .chain(checkout.projects.iter().flat_map(|specs| &specs.trees).map(|&(file, _)| file))
        .collect();
    let errors = checkout.findings.iter().filter(|finding| finding.is_error());
    let unread = errors.map(|error| error.span().file).filter(|file| !read.contains(file));
    let lines = plan.list_files.iter().map(|file| &file.malformed);
    let lines = lines.chain(plan.waivers.iter().map(|file| &file.malformed));
    let conflicts = lines.filter_map(|lines| Some(Malformed::conflict_in(lines)?.span.file));
    // An error in the Python is a slip in a file that was read.
    let unread = unread.chain(conflicts).map(|file| checkout.sources[file].path.as_path());
    unread.filter(|path| !has_extension(path, &["py"])).collect()
}
