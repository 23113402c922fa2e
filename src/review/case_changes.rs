//! What a change to the Python does to the pytest cases.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::overview::{Overview, TestSummary};
use super::pairing::FormerPath;
use crate::ci::Case;
use crate::plan::Marks;
use crate::plan::python::Lookup;
use crate::value::{Map, Text};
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
    // A case that nothing names does not run, and a function may have millions of them.
    for id in BTreeSet::from_iter(head.ids_at_hand()) {
        let (old, new) = (base.listings.case(id), head.listings.case(id));
        let facts = [
            ("marks", marks(&old, &new)),
            ("model", models(&old, &new)),
            ("config", configs(&old, &new, former)),
            ("parameters", parameters(&old, &new)),
            ("launch", launches(&old, &new)),
        ];
        let known = facts.into_iter().filter_map(|(what, sides)| Some((what, sides?)));
        let changed = known.filter(|(_, [old, new])| old != new);
        changes.extend(changed.map(|(what, [old, new])| CaseChange {
            id: id.into(),
            what,
            old,
            new,
        }));
    }
    changes
}

/// The cases that start the config of `summary`, and that the Python of the other `side` lacks.
/// Those that its spec states are compared with its other facts.
pub fn unknown_to(side: &Overview, summary: &TestSummary) -> String {
    let test = summary.test;
    let ids = test.bindings.iter().map(|binding| &binding.id).filter(|id| !test.states(id));
    joined(ids.filter(|id| side.listings.case(id).is_missing()), ", ")
}

/// The marks of a test that specs make on both sides are compared with its other facts.
fn marks(old: &Case, new: &Case) -> Option<[String; 2]> {
    let both = [old.marks_in_python()?, new.marks_in_python()?];
    let is_comparable = both[0].has_gaps == both[1].has_gaps;
    (is_comparable && old.spec.and(new.spec).is_none()).then(|| both.each_ref().map(sorted_marks))
}

/// The marks in force, by name, so that their order in the source makes no difference.
fn sorted_marks(marks: &Marks) -> String {
    joined(marks.in_force().map(ToString::to_string).collect::<BTreeSet<_>>(), ", ")
}

/// The parameters that have another value, where both are known. Those of a spec are among its values.
fn parameters(old: &Case, new: &Case) -> Option<[String; 2]> {
    let values = |case: &Case| match &case.lookup {
        Lookup::Found(found) if !case.is_generated() => {
            let mut values = BTreeMap::new();
            found.arguments().cloned().collect::<Map>().for_each_leaf(&mut |path, node| {
                values.insert(joined(path, "."), node.value.clone());
            });
            Some(values)
        }
        _ => None,
    };
    let (old, new) = (values(old)?, values(new)?);
    let both = old.iter().filter_map(|(name, old)| Some((name, [old, new.get(name)?])));
    let changed =
        both.filter(|(_, [old, new])| old != new && !old.is_unknown() && !new.is_unknown());
    Some([0, 1].map(|side| {
        joined(changed.clone().map(|(name, it)| format!("{name} = {}", it[side])), ", ")
    }))
}

/// Its options are compared only while tcc can follow them.
fn launches(old: &Case, new: &Case) -> Option<[String; 2]> {
    let words = |case: &Case| if case.may_launch_unseen() { "not known" } else { "known" }.into();
    [old, new].iter().all(|case| !case.rehearsals().is_empty()).then(|| [words(old), words(new)])
}

/// A model that a spec hands to its function is among that spec's values.
fn models(old: &Case, new: &Case) -> Option<[String; 2]> {
    old.launch_call().or(new.launch_call())?;
    let model = |case: &Case| match case.launch_call() {
        Some(launch) => launch.model.as_ref()?.value.as_str().map(Into::into),
        None => case.test.filter(|_| case.is_generated())?.model_path().map(Into::into),
    };
    Some([model(old)?, model(new)?])
}

fn configs(old: &Case, new: &Case, former: FormerPath) -> Option<[String; 2]> {
    let both = [&old.launch_call()?.configs, &new.launch_call()?.configs];
    let is_same = |(old, new): (&PathBuf, &PathBuf)| old == new || *old == former(new);
    let shown = |files: &Vec<PathBuf>| joined(files.iter().map(|it| paths::shown(it)), ", ");
    (!both[0].iter().zip(both[1]).all(is_same)).then(|| both.map(shown))
}
