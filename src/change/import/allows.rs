//! An `allow` for each slip of the imported files that would stop a build, or that a comment allowed.
//!
//! Each is tied to its setting with `at`, so it hides no later slip, in this test or in one that uses it.

use std::collections::{BTreeMap, BTreeSet};

use super::imported::Imported;
use super::line::{Effect, SpecLine};
use crate::change::trial::Tried;
use crate::diagnostic::Finding;
use crate::plan::Test;
use crate::rules;
use crate::value::Key;

/// For each rule that had to be allowed, the files that break it.
pub type Allowed = BTreeMap<&'static str, BTreeSet<String>>;

/// Notes what had to be `allowed` without a person's reason. Returns whether any test has changed.
pub fn add(tried: &Tried, imported: &mut [Imported], allowed: &mut Allowed) -> bool {
    let tests = tried.checkout.plan.configured_tests();
    let built: BTreeMap<&str, &Test> = tests.iter().map(|it| (it.name.as_str(), it)).collect();
    let mut by_name: BTreeMap<String, &mut Imported> =
        imported.iter_mut().map(|test| (test.name(), test)).collect();
    let mut has_changed = false;
    for finding in tried.new_findings().filter(|it| rules::unfit_to_silence(it.rule).is_none()) {
        for name in finding.tests.iter().map(|name| name.as_str()) {
            let Some((imported, &test)) = by_name.get_mut(name).zip(built.get(name)) else {
                continue;
            };
            let reason = match reason_by_hand(finding, test, imported) {
                Some(reason) => reason,
                None if finding.is_error() => {
                    allowed.entry(finding.rule).or_default().insert(imported.input.file.clone());
                    "the imported file has this".into()
                }
                None => continue,
            };
            let rule = finding.constraint.unwrap_or(finding.rule);
            let line =
                SpecLine::new(&[rule], Effect::Allow { at: setting_of(finding, test), reason });
            imported.lines.extend(Some(line).filter(|line| !imported.lines.contains(line)));
            has_changed = true;
        }
    }
    has_changed
}

/// The reason of the file's `# tcc: allow` comment that covers the finding.
fn reason_by_hand(finding: &Finding, test: &Test, imported: &Imported) -> Option<String> {
    let mut comments = imported.allowed_by_hand.iter();
    let covering = comments.find(|comment| {
        finding.names().any(|name| name == comment.rule)
            && comment.at.as_ref().is_none_or(|at| test.is_about(finding, at))
    });
    Some(covering?.reason.clone())
}

/// The path of the setting that a finding points at, through `workers` if all roles share its line.
fn setting_of(finding: &Finding, test: &Test) -> Vec<Key> {
    let mut paths = test.settings_at(finding.span());
    let is_shared = matches!(&paths[..], [first, .., last] if first[1..] == last[1..]);
    let mut path = paths.swap_remove(0);
    if is_shared {
        path[0] = "workers".into();
    }
    path
}
