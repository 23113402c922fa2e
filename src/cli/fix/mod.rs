//! Applies the fixes of findings to their files, once it has seen that they do no harm.

pub mod conflicts;
mod sift;
mod verify;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::novelty;
use crate::diagnostic::{Edit, Findings, Proposal};
use crate::source::{FileId, Source, Sources, Span};
use crate::workspace::{Checkout, Disk, Failure, Files, Inputs, Loader, Overlay, Overrides, paths};
use crate::{formats, sync};

/// What `--fix` has done.
#[derive(Default)]
pub struct Fixed {
    pub count: usize,
    /// The waivers whose merge conflict is settled, and which a person is yet to stage.
    pub settled: Vec<PathBuf>,
}

/// Fixes the files, which lie under the `given` paths or belong to a project. Returns them as they
/// then are. What a `base` has too is left.
pub fn all(
    inputs: &Inputs,
    overrides: &Overrides,
    given: &[PathBuf],
    base: Option<&Checkout>,
) -> Result<(Checkout, Fixed), Failure> {
    // One fix can uncover the next, as when a renamed key's value is wrong too.
    const MOST_ROUNDS: usize = 8;
    let mut loader = Loader::default();
    let mut load = |files: &dyn Files| loader.load(files, inputs, overrides);
    let is_given = paths::within(given);
    let mut checkout = load(&Disk)?;
    let settled = conflicts::settle(&checkout, |file| admit(file, &checkout, &is_given))?;
    if !settled.is_empty() {
        checkout = load(&Disk)?;
    }
    let mut fixed = Fixed { count: settled.len(), settled };
    for _ in 0..MOST_ROUNDS {
        let are_known = base.map(|base| novelty::are_known(&checkout, base)).unwrap_or_default();
        let old = checkout.findings.0.iter_mut().zip(are_known).filter(|&(_, is_known)| is_known);
        old.for_each(|(finding, _)| finding.fix.clear());
        let fixes = harmless(&checkout, &mut load)?;
        if fixes.is_empty() {
            withdraw(&mut checkout.findings, &checkout.sources);
            break;
        }
        fixed.count += write(&fixes, &checkout.sources, |file| admit(file, &checkout, &is_given))?;
        checkout = load(&Disk)?;
    }
    Ok((checkout, fixed))
}

/// One round of fixes, each of which has been tried out on the files in memory.
fn harmless<'a>(
    checkout: &'a Checkout,
    load: &mut impl FnMut(&dyn Files) -> Result<Checkout, Failure>,
) -> Result<Vec<&'a Proposal>, Failure> {
    let sources = &checkout.sources;
    let mut try_out = |fixes: &[&Proposal]| {
        let texts = fixed_texts(fixes, sources).into_iter();
        let texts = texts.map(|(file, text)| (sources[file].path.clone(), text));
        Ok(verify::harm(checkout, &load(&Overlay(texts.collect()))?, fixes))
    };
    let (mut waiting, mut harmless) = (offered(&checkout.findings), Vec::new());
    // A fix that is dropped makes room for those that overlap it.
    while harmless.is_empty() && !waiting.is_empty() {
        harmless = sift::harmless(take_disjoint(&mut waiting, sources), &mut try_out)?;
    }
    Ok(harmless)
}

/// Takes back the offer of each fix that was tried out and dropped.
fn withdraw(findings: &mut Findings, sources: &Sources) {
    for finding in findings.0.iter_mut().filter(|finding| !finding.fix.is_empty()) {
        let fixes = std::mem::take(&mut finding.fix);
        let reason = match formats::text_edits(fixes.iter().map(|it| &it.fix), sources).is_empty() {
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
        let edits = formats::text_edits([&proposal.fix], sources);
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
    let edits = formats::text_edits(fixes.iter().map(|proposal| &proposal.fix), sources);
    formats::edited_texts(&edits, sources)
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

/// Writes nothing unless every file is admitted.
fn write(
    fixes: &[&Proposal],
    sources: &Sources,
    admit: impl Fn(FileId) -> Result<(), Failure>,
) -> Result<usize, Failure> {
    let mut texts = fixed_texts(fixes, sources);
    texts.iter().try_for_each(|&(file, _)| admit(file))?;
    // A file that links give several names is written once.
    let mut written = BTreeSet::new();
    texts.retain(|(file, _)| written.insert(paths::resolve(&sources[*file].path).ok()));
    texts.iter().try_for_each(|(file, text)| sync::rewrite(&sources[*file], text))?;
    Ok(fixes.len())
}
