//! The quick fixes of findings.

use std::collections::BTreeSet;

use gen_lsp_types::{CodeAction, CodeActionKind, CodeActionParams};

use super::causes::Shown;
use super::context::Loaded;
use super::diagnostics::Diagnostics;
use super::{protocol, silencing};
use crate::configs;
use crate::diagnostic::{Finding, Fix};
use crate::text::{Edit, Sources, Span};
use crate::words::{count, excerpt};
use crate::workspace::Checkout;

struct QuickFix {
    title: String,
    edits: BTreeSet<Edit<Span>>,
    /// Whether `--fix` would make it too.
    is_safe: bool,
}

pub fn code_actions(open: &Loaded, params: &CodeActionParams) -> Vec<CodeAction> {
    let has_fixes = |kinds: &Vec<_>| {
        kinds.contains(&CodeActionKind::QuickFix) || kinds.contains(&CodeActionKind::Empty)
    };
    if !open.client.takes_code_actions || !params.context.only.as_ref().is_none_or(has_fixes) {
        return Vec::new();
    }
    let &Loaded { checkout, documents, client, .. } = open;
    let Checkout { plan, sources, .. } = checkout;
    let (file, wanted) = (open.file(), protocol::offsets(open.source, params.range));
    let mut here = open.causes.shown(checkout);
    here.retain(|&Shown { place, .. }| {
        Some(place.file) == file && place.start() <= wanted.end && wanted.start <= place.end()
    });

    let changes = here.iter().flat_map(changes);
    let mut of_changes = configs::text_edits(changes, &plan.tests, sources).into_iter();
    let cures = here.iter().flat_map(|shown| {
        let edits = of_changes.by_ref().take(self::changes(shown).count()).flatten().collect();
        cures(shown, edits, sources).into_iter().map(move |cure| (shown, cure))
    });
    let allows = here.iter().filter_map(|shown| Some((shown, allow(shown, checkout)?)));
    let action = |(shown, QuickFix { title, edits, is_safe })| CodeAction {
        title,
        kind: Some(CodeActionKind::QuickFix),
        is_preferred: client.takes_preferred_actions.then_some(is_safe),
        diagnostics: Some(vec![Diagnostics { sources, documents, client }.diagnostic(shown)]),
        edit: Some(documents.edit(sources, edits)),
        ..Default::default()
    };
    cures.chain(allows).map(action).collect()
}

/// The cures that are changes of data: the safe ones, or else a guess.
fn changes<'a>(shown: &Shown<'a>) -> impl Iterator<Item = &'a Fix> {
    let of_finding =
        |&it: &&'a Finding| it.fixes().chain(it.guess.iter().filter(|_| it.fix.is_empty()));
    shown.findings.iter().flat_map(of_finding)
}

/// `edits` make the [`changes`]. Without any, each rewrite is a cure, in all the findings at once.
fn cures(shown: &Shown, edits: BTreeSet<Edit<Span>>, sources: &Sources) -> Vec<QuickFix> {
    let finding = shown.findings[0];
    if let Some(first) = edits.first() {
        let is_safe = !finding.fix.is_empty();
        let title = match (first.text.trim(), &finding.suggestion) {
            _ if finding.fixes().any(|fix| matches!(fix, Fix::SortWaivers(_))) => {
                "Sort the waivers".into()
            }
            (_, Some(path)) if !is_safe => format!("Write {path}"),
            ("", _) => format!("Remove {}", excerpt(sources.text(first.place).trim())),
            (text, _) => format!("Write {}", excerpt(text)),
        };
        return vec![QuickFix {
            title: title + &whereabouts(shown, &edits, sources),
            edits,
            is_safe,
        }];
    }
    let all = Vec::from_iter(shown.findings.iter().flat_map(|it| it.rewrites(sources)));
    let cure = |Edit { text, .. }: Edit<Span>| {
        let edits = all.iter().filter(|edit| edit.text == text).cloned().collect();
        let title = format!("Write {}{}", excerpt(&text), whereabouts(shown, &edits, sources));
        QuickFix { title, edits, is_safe: false }
    };
    finding.rewrites(sources).map(cure).collect()
}

/// Says so if the edits are not in the file that shows the finding.
fn whereabouts(shown: &Shown, edits: &BTreeSet<Edit<Span>>, sources: &Sources) -> String {
    let files = BTreeSet::from_iter(edits.iter().map(|edit| edit.place.file));
    match Vec::from_iter(files)[..] {
        [own] if own == shown.place.file => String::new(),
        [other] => format!(" in {}", sources[other].name),
        ref several => format!(" in {}", count(several.len(), "file")),
    }
}

fn allow(shown: &Shown, checkout: &Checkout) -> Option<QuickFix> {
    let edits = shown.findings.iter().map(|finding| silencing::edits(finding, checkout));
    let edits = edits.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
    let rule = shown.findings[0].names().next()?;
    let title = format!("Allow {rule}{}", whereabouts(shown, &edits, &checkout.sources));
    Some(QuickFix { title, edits, is_safe: false })
}
