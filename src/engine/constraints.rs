//! The combinations of options that the engine refuses or adjusts, from `data/constraints.yaml`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::condition::{OptionCondition, Term};
use super::{Release, Releases, Settings, embedded};
use crate::diagnostic::Level;
use crate::value::{Key, Map};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Constraint {
    pub name: &'static str,
    /// What sets the constraint off, and where its finding points. Each clause is about a written option.
    pub at: OptionCondition,
    /// What must all hold besides.
    #[serde(default)]
    pub when: Vec<OptionCondition>,
    /// The level is an error unless given. A row warns where the engine adjusts, or the refusal is
    /// inferred.
    level: Option<Level>,
    /// The first version in which the constraint is known to hold.
    since: Option<Release>,
    /// The first version in which the constraint may no longer hold.
    before: Option<Release>,
    /// Whether to stay quiet until a release is chosen, as sound files for older ones would be reported.
    #[serde(default)]
    needs_release: bool,
    /// The message, in which `{$fact}` stands for a value.
    pub says: &'static str,
    pub cure: &'static str,
    /// The file of the engine that enforces it.
    pub source: &'static str,
    /// Facts about the example's model.
    #[serde(default)]
    pub model: &'static str,
    /// Statements of a test, with `«bad¦good»` where a near miss differs.
    pub example: &'static str,
}

/// The constraints that a key sets off, and those of the keys below it.
#[derive(Default)]
struct Triggers {
    rows: Vec<usize>,
    below: FxHashMap<Key, Self>,
}

static ROWS: LazyLock<Vec<Constraint>> =
    LazyLock::new(|| embedded(include_str!("data/constraints.yaml")));

static TRIGGERS: LazyLock<Triggers> = LazyLock::new(|| {
    let mut root = Triggers::default();
    for (row, constraint) in ROWS.iter().enumerate() {
        for clause in &constraint.at.0 {
            if let Term::Option(path) = clause.term {
                let keys = path.split('.');
                keys.fold(&mut root, |at, key| at.below.entry(key.into()).or_default())
                    .rows
                    .push(row);
            }
        }
    }
    root
});

/// Reads the table ahead of its first use.
pub fn load() {
    LazyLock::force(&TRIGGERS);
}

impl Triggers {
    fn gather(&self, map: &Map, rows: &mut Vec<usize>) {
        for (key, node) in map.iter() {
            let Some(triggers) = self.below.get(key) else { continue };
            rows.extend(&triggers.rows);
            if let Some(inner) = node.value.as_map() {
                triggers.gather(inner, rows);
            }
        }
    }
}

impl Constraint {
    pub fn all() -> &'static [Self] {
        &ROWS
    }

    /// Returns the constraints whose `at` names a key that the worker has, in the table's order.
    pub fn touched_by(settings: Settings) -> impl Iterator<Item = &'static Self> {
        let mut rows = Vec::with_capacity(16);
        TRIGGERS.gather(settings.own, &mut rows);
        TRIGGERS.gather(settings.inherited, &mut rows);
        rows.sort_unstable();
        rows.dedup();
        rows.into_iter().map(|row| &ROWS[row])
    }

    pub fn level(&self) -> Level {
        self.level.unwrap_or(Level::Error)
    }

    /// The level in these versions: a warning if the constraint holds in only some, `None` if in none.
    pub fn level_in(&self, releases: Releases) -> Option<Level> {
        let has_begun = |release| self.since.is_none_or(|since| release >= since);
        let has_ended = |release| self.before.is_some_and(|before| release >= before);
        let (oldest, newest) = (releases.oldest(), releases.newest());
        if !has_begun(newest) || has_ended(oldest) || self.needs_release && !releases.is_chosen() {
            None
        } else if has_begun(oldest) && !has_ended(newest) {
            Some(self.level())
        } else {
            Some(Level::Warning)
        }
    }

    /// Words the versions, as in "from 1.4", unless the constraint holds in all.
    pub fn versions(&self) -> Option<String> {
        match (self.since, self.before) {
            (None, None) => None,
            (Some(since), None) => Some(format!("from {since}")),
            (None, Some(before)) => Some(format!("before {before}")),
            (Some(since), Some(before)) => Some(format!("from {since} and before {before}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::BUILT_IN;

    #[test]
    fn names_are_distinct_and_clauses_name_real_options() {
        let tables = [&BUILT_IN.worker, &BUILT_IN.server];
        let options: Vec<_> = tables.into_iter().flat_map(|table| table.all()).collect();
        let is_known = |path: &str| {
            let parent = path.rsplit_once('.').map_or("", |(parent, _)| parent);
            options
                .iter()
                .any(|it| it.path == path || it.path == parent && it.children.all().is_empty())
        };
        for (index, row) in ROWS.iter().enumerate() {
            assert!(ROWS[..index].iter().all(|other| other.name != row.name), "{}", row.name);
            assert!(row.at.0.iter().all(|it| matches!(it.term, Term::Option(_))), "{}", row.name);
            for clause in row.when.iter().chain([&row.at]).flat_map(|condition| &condition.0) {
                if let Term::Option(path) = clause.term {
                    assert!(is_known(path), "{}: {path}", row.name);
                }
            }
        }
    }
}
