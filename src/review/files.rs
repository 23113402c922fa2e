//! The files behind a checkout's tests.

use std::collections::BTreeSet;
use std::path::Path;

use rustc_hash::FxHashSet;

use crate::workspace::{Checkout, paths};

/// The hand-written files that gave the plan nothing but an error.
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
    // An error in the Python is a slip in a file that was read.
    let unread = unread.map(|file| checkout.sources[file].path.as_path());
    unread.filter(|path| !paths::has_extension(path, &["py"])).collect()
}
