//! What a change to the Python does to the pytest cases.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::case::{Case, sorted_marks};
use super::overview::{Overview, TestSummary};
use super::pairing::FormerPath;
use crate::value::Text;
use crate::words::joined;
use crate::workspace::paths;

/// One fact of one case, in words.
pub struct CaseChange {
    pub id: Text,
    pub what: &'static str,
    pub old: String,
    pub new: String,
}

pub fn between(base: &Overview, head: &Overview, former: FormerPath) -> Vec<CaseChange> {
    let mut changes = Vec::new();
    for id in ids_at_hand(head) {
        let (old, new) = (Case::new(base, &id), Case::new(head, &id));
        let facts = [
            ("marks", marks(&old, &new)),
            ("model", models(&old, &new)),
            ("config", configs(&old, &new, former)),
        ];
        let known = facts.into_iter().filter_map(|(what, sides)| Some((what, sides?)));
        let changed = known.filter(|(_, [old, new])| old != new);
        changes.extend(changed.map(|(what, [old, new])| CaseChange {
            id: id.clone(),
            what,
            old,
            new,
        }));
    }
    changes
}

/// The cases that start the config of `profile`, and that the Python of the other `side` lacks.
/// Those that its spec states are compared with its other facts.
pub fn unknown_to(side: &Overview, profile: &TestSummary) -> String {
    let test = profile.test;
    let is_stated =
        |id: &Text| !test.is_hand_written() && test.node_ids.iter().any(|it| it.text == *id);
    let ids = test.bindings.iter().map(|binding| &binding.id).filter(|id| !is_stated(id));
    joined(ids.filter(|id| Case::new(side, id).is_missing()), ", ")
}

/// Those of the tests, and all of the modules that were given or that a given list names.
fn ids_at_hand(side: &Overview) -> BTreeSet<Text> {
    let python = &side.plan.python;
    let bound = side.tests.iter().flat_map(|it| &it.test.bindings).map(|it| it.id.clone());
    let functions = python.checked_modules().flat_map(|module| module.functions.values());
    let cases = functions.flat_map(|function| function.cases()).map(|case| case.id());
    let lines = side.plan.lines().filter(|line| line.is_checked && !python.folders.is_empty());
    bound.chain(cases).chain(lines.map(|line| line.name.into())).collect()
}

/// The marks of a test that specs make on both sides are compared with its other facts.
fn marks(old: &Case, new: &Case) -> Option<[String; 2]> {
    let both = [old.marks_in_python()?, new.marks_in_python()?];
    let is_comparable = both[0].has_gaps == both[1].has_gaps;
    (is_comparable && old.spec().and(new.spec()).is_none())
        .then(|| both.each_ref().map(sorted_marks))
}

/// A model that a spec hands to its function is among that spec's values.
fn models(old: &Case, new: &Case) -> Option<[String; 2]> {
    old.launch().or(new.launch())?;
    Some([old.model()?.into(), new.model()?.into()])
}

fn configs(old: &Case, new: &Case, former: FormerPath) -> Option<[String; 2]> {
    let both = [&old.launch()?.configs, &new.launch()?.configs];
    let is_same = |(old, new): (&PathBuf, &PathBuf)| old == new || *old == former(new);
    let shown = |files: &Vec<PathBuf>| joined(files.iter().map(|it| paths::shown(it)), ", ");
    (!both[0].iter().zip(both[1]).all(is_same)).then(|| both.map(shown))
}
