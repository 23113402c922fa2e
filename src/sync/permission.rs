//! Decides which of the whole files that differ a build may replace or remove. Those that are the
//! project's become changes, and the others findings.

use super::differences::{Differences, OutputChange};
use super::ownership::{Claim, Ownership, dispute};
use super::whole_files::{Mismatch, Stray};
use crate::stamp::FileStamp;
use crate::text::Span;
use crate::workspace::{git, paths};

pub fn replace(
    found: Vec<Mismatch>,
    ownership: &Ownership,
    force: bool,
    differences: &mut Differences,
) {
    let at_risk = found.iter().filter(|mismatch| mismatch.loses_comments);
    let restorable = git::restorable(at_risk.map(|mismatch| mismatch.change.file.path.as_path()));
    for mismatch in found {
        let path = &mismatch.change.file.path;
        let is_a_loss = mismatch.loses_comments && !restorable.contains(path);
        let loss = || {
            let problem =
                "cannot be edited in place, and holds comments that git could not give back";
            let cure = "repair its YAML, or write it anew with `--force`";
            is_a_loss.then(|| (format!("{} {problem}", paths::shown(path)), cure))
        };
        match objection(&mismatch, ownership).or_else(loss).filter(|_| !force) {
            Some((message, cure)) => {
                differences.conflict(mismatch.change.span, message).help(cure);
            }
            None => differences.changes.push(mismatch.change),
        }
    }
}

pub fn remove(
    found: Vec<Stray>,
    ownership: &Ownership,
    force: bool,
    differences: &mut Differences,
) {
    let (mut stale, mut doubtful) = (Vec::new(), Vec::new());
    for stray in found {
        let Some((stamp, _)) = FileStamp::find(&stray.text) else { continue };
        match ownership.claim(&stray.path, &stamp) {
            Claim::Other(_) => {}
            Claim::Copy => stray.report_as_copy(differences),
            _ if stray.is_a_persons => stray.report_as_copy(differences),
            Claim::Ours if !stray.has_comments => stale.push(stray),
            Claim::Ours => doubtful.push((stray, "it holds people's comments")),
            Claim::Probable => {
                doubtful.push((stray, "its stamp cannot tell it from a person's copy"))
            }
            Claim::Disputed(other) => {
                let (message, cure) = dispute(&stray.path, &other);
                let span = stray.stamp(differences);
                differences.conflict(span, message).help(cure);
            }
        }
    }
    let restorable = git::restorable(doubtful.iter().map(|(stray, _)| stray.path.as_path()));
    for (stray, doubt) in doubtful {
        match force || restorable.contains(&stray.path) {
            true => stale.push(stray),
            false => stray.report_as_doubtful(doubt, differences),
        }
    }
    let removal = |Stray { path, text, .. }| OutputChange::new(path, Some(text), None);
    differences.changes.extend(stale.into_iter().map(removal));
}

/// Returns why the file at an output's path may not be replaced, and the cure.
fn objection(mismatch: &Mismatch, ownership: &Ownership) -> Option<(String, &'static str)> {
    const CURE: &str = "see what would change with `--force --dry-run`, and overwrite it with \
                        `--force`; or name another file";
    let (path, old) = (&mismatch.change.file.path, mismatch.change.file.old.as_ref()?);
    let claim = FileStamp::find(old).map(|(stamp, _)| ownership.claim(&mismatch.named, &stamp));
    let whose = match claim {
        Some(Claim::Ours | Claim::Probable) => return None,
        Some(Claim::Disputed(other)) => return Some(dispute(path, &other)),
        Some(Claim::Other(project)) => format!("belongs to {project}"),
        Some(Claim::Copy) | None if mismatch.says_the_same => return None,
        Some(Claim::Copy) => "is a copy of another generated file, so it is not tcc's".into(),
        None => "exists, and tcc did not write it".into(),
    };
    Some((format!("{} {whose}", paths::shown(path)), CURE))
}

impl Stray {
    /// Returns the place of the file's stamp.
    fn stamp(&self, differences: &mut Differences) -> Span {
        let start = FileStamp::find(&self.text).map_or(0, |(_, line)| line.start);
        differences.line_in(&self.path, &self.text, self.text[..start].matches('\n').count())
    }

    fn report_as_copy(&self, differences: &mut Differences) {
        let span = self.stamp(differences);
        let message =
            "this file is not the one that its stamp was written for, so it is left alone";
        let cure = "if it is yours, delete this line; otherwise delete the file";
        differences.leave_alone(span, message).help(cure);
    }

    fn report_as_doubtful(&self, doubt: &str, differences: &mut Differences) {
        let span = self.stamp(differences);
        let message = "no spec makes this file any more, but it is left alone";
        differences
            .leave_alone(span, message)
            .note(format!("{doubt}, and git could not give it back"))
            .help("if it is yours, delete this line; otherwise `--force` removes the file");
    }
}
