//! Works out the fixes of findings, and tries them out to see that they do no harm.

mod bisect;
pub mod conflicts;
mod side_effects;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::baseline::{self, Wording};
use super::trial::Trial;
use crate::configs;
use crate::diagnostic::{Edit, Findings, Proposal};
use crate::sync::Replacement;
use crate::text::{FileId, Source, Sources, Span};
use crate::workspace::{Checkout, Failure, Inputs, Overlay, Overrides, paths};

/// What `--fix` does. Nothing is written yet.
#[derive(Default)]
pub struct Fixed {
    pub count: usize,
    /// The waivers whose merge conflict is settled, and which a person is yet to stage.
    pub settled: Vec<PathBuf>,
    pub replacements: Vec<Replacement>,
}

/// Fixes the files, which lie under the `given` paths or belong to a project. Returns them as they
/// will then be. What a `base` has too is left.
pub fn all(
    inputs: Inputs,
    overrides: &Overrides,
    given: &[PathBuf],
    base: Option<&Checkout>,
) -> Result<(Checkout, Fixed), Failure> {
    // One fix can uncover the next, as when a renamed key's value is wrong too.
    const MOST_ROUNDS: usize = 8;
    let mut trial = Trial::new(Overlay::default(), inputs, overrides.clone());
    let is_given = paths::within(given);
    let accept = |trial: &mut Trial, texts: &[(FileId, String)], checkout: &Checkout| {
        texts.iter().try_for_each(|&(file, _)| admit(file, checkout, &is_given))?;
        trial.accept(Replacement::of_each(texts, &checkout.sources));
        trial.load()
    };
    let mut checkout = trial.load()?;
    let settlements = conflicts::settlements(&checkout);
    let settled =
        settlements.iter().map(|&(file, _)| checkout.sources[file].path.clone()).collect();
    let mut count = settlements.len();
    if count > 0 {
        checkout = accept(&mut trial, &settlements, &checkout)?;
    }
    for _ in 0..MOST_ROUNDS {
        let are_known = base.map(|base| baseline::are_known(&checkout, base, Wording::Stays));
        let findings = checkout.findings.0.iter_mut().zip(are_known.unwrap_or_default());
        findings.filter(|&(_, is_known)| is_known).for_each(|(finding, _)| finding.fix.clear());
        let fixes = harmless(&checkout, &mut trial)?;
        if fixes.is_empty() {
            withdraw(&mut checkout.findings, &checkout.sources);
            break;
        }
        count += fixes.len();
        checkout = accept(&mut trial, &fixed_texts(&fixes, &checkout.sources), &checkout)?;
    }
    Ok((checkout, Fixed { count, settled, replacements: trial.into_accepted() }))
}

/// One round of fixes, each of which has been tried out.
fn harmless<'a>(checkout: &'a Checkout, trial: &mut Trial) -> Result<Vec<&'a Proposal>, Failure> {
    let sources = &checkout.sources;
    let mut try_out = |fixes: &[&Proposal]| {
        let edits = Replacement::of_each(&fixed_texts(fixes, sources), sources);
        Ok(side_effects::harm(checkout, &trial.run(checkout, &edits)?, fixes))
    };
    let (mut waiting, mut harmless) = (offered(&checkout.findings), Vec::new());
    // A fix that is dropped makes room for those that overlap it.
    while harmless.is_empty() && !waiting.is_empty() {
        harmless = bisect::harmless(take_disjoint(&mut waiting, sources), &mut try_out)?;
    }
    Ok(harmless)
}

/// Takes back the offer of each fix that was tried out and dropped.
fn withdraw(findings: &mut Findings, sources: &Sources) {
    for finding in findings.0.iter_mut().filter(|finding| !finding.fix.is_empty()) {
        let fixes = std::mem::take(&mut finding.fix);
        let reason = match configs::text_edits(fixes.iter().map(|it| &it.fix), sources).is_empty() {
            true => "it cannot safely edit the YAML as it is written",
            false => "correcting it changes another value or an `allow`, or brings an error",
        };
        finding.note(format!("`--fix` left this: {reason}"));
    }
}

fn offered(findings: &Findings) -> Vec<&Proposal> {
    findings.iter().flat_map(|finding| &finding.fix).collect()
}

/// Takes out every fix that does not overlap an earlier one.
fn take_disjoint<'a>(fixes: &mut Vec<&'a Proposal>, sources: &Sources) -> Vec<&'a Proposal> {
    let mut taken: BTreeMap<Span, Edit> = BTreeMap::new();
    let claim = |proposal: &mut &'a Proposal| {
        let edits = configs::text_edits([&proposal.fix], sources);
        let is_free = edits.iter().all(|edit| {
            let end = Span::new(edit.span.file, edit.span.end()..edit.span.end());
            taken.range(..end).next_back().is_none_or(|(_, other)| {
                other == edit
                    || other.span.file != edit.span.file
                    || other.span.end() <= edit.span.start()
            })
        });
        if is_free {
            taken.extend(edits.into_iter().map(|edit| (edit.span, edit)));
        }
        is_free
    };
    fixes.extract_if(.., claim).collect()
}

/// The new text of each file that the fixes touch.
fn fixed_texts(fixes: &[&Proposal], sources: &Sources) -> Vec<(FileId, String)> {
    let edits = configs::text_edits(fixes.iter().map(|proposal| &proposal.fix), sources);
    configs::edited_texts(&edits, sources)
}

/// A link may lead anywhere, so a file is written only within its project's bounds or the given paths.
fn admit(
    file: FileId,
    checkout: &Checkout,
    is_given: impl Fn(&Path) -> bool,
) -> Result<(), Failure> {
    let Source { path, name, .. } = &checkout.sources[file];
    let is_in_bounds = match checkout.plan.owners.get(&file) {
        Some(&owner) => checkout.projects[owner].output_paths.admit(path).is_ok(),
        None => is_given(path),
    };
    is_in_bounds.then_some(()).ok_or_else(|| {
        Failure(format!("cannot fix {name}: it leads out of bounds; check the real file by itself"))
    })
}
