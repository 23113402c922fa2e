//! What a change does to the lines that people wrote in lists.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::overview::Overview;
use super::pairing::{FormerPath, NewIds};
use crate::plan::{Entry, ListBlock, ListFile, Marker, MarkerKind, Stage};
use crate::text::Sources;
use crate::value::Map;
use crate::words::joined;

/// Lines of one list that all came, went or changed in the same way.
#[derive(Serialize, JsonSchema)]
pub struct LinesChange {
    /// The list's path.
    pub list: String,
    /// How the base runs them; null if they joined the list.
    pub old: Option<Terms>,
    /// How the work tree runs them; null if they left the list.
    pub new: Option<Terms>,
    /// The lines.
    pub lines: Vec<ChangedLine>,
}

/// When and how a list runs a line.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Terms {
    /// `pre-merge`, `post-merge` or `QA`.
    pub stage: &'static str,
    /// The markers of a line that came or went; else the markers and conditions that differ.
    pub settings: Vec<String>,
}

/// One line of a list.
#[derive(Serialize, JsonSchema)]
pub struct ChangedLine {
    /// The case that it runs.
    pub node_id: String,
    /// Its `file:line`, in the base for a line that is gone.
    pub place: String,
    /// Whether it ran before a merge, and now runs unwaived only in later stages.
    pub loses_pre_merge: bool,
}

struct Line<'a> {
    entry: &'a Entry,
    sources: &'a Sources,
    stage: Stage,
    condition: &'a Map,
    markers: Vec<String>,
    is_skipped: bool,
    /// False if a change of the specs tells about it, or if nobody asked about its file.
    is_reported: bool,
}

/// The lines of one side, by their node ID in the work tree and their list's path in the base.
pub struct Lines<'a> {
    side: &'a Overview<'a>,
    all: BTreeMap<&'a str, BTreeMap<PathBuf, Vec<Line<'a>>>>,
}

impl<'a> Lines<'a> {
    /// `adopted` are the node IDs of tests that specs make on only one side.
    pub fn new(
        side: &'a Overview,
        former: FormerPath,
        new_ids: &NewIds<'a>,
        adopted: &BTreeSet<&str>,
    ) -> Self {
        let mut all: BTreeMap<_, BTreeMap<_, Vec<_>>> = BTreeMap::new();
        for list in &side.plan.list_files {
            let path = former(&side.sources[list.file].path);
            for (entries, is_reported) in [(&list.entries, list.is_checked), (&list.built, false)] {
                for entry in entries {
                    let is_reported = is_reported || adopted.contains(entry.name.as_str());
                    let lists = all.entry(new_ids.of(&entry.name)).or_default();
                    let line = Line::new(entry, list, side.sources, is_reported);
                    lists.entry(path.clone()).or_default().push(line);
                }
            }
        }
        Self { side, all }
    }

    fn of(&self, node_id: &str, list: &PathBuf) -> &[Line<'a>] {
        self.all.get(node_id).and_then(|lists| lists.get(list)).map_or(&[], Vec::as_slice)
    }

    pub fn changes_to(&self, head: &Self) -> Vec<LinesChange> {
        let both = self.all.iter().chain(&head.all);
        let keys: BTreeSet<_> =
            both.flat_map(|(id, lists)| lists.keys().map(move |list| (*id, list))).collect();
        let live = head.live_ids(|_| true);
        let mut changes: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (id, list) in keys {
            let (before, after) = (self.of(id, list), head.of(id, list));
            let (gone, come) = (only_in(before, after), only_in(after, before));
            for at in 0..gone.len().max(come.len()) {
                let (old, new) = (gone.get(at).copied(), come.get(at).copied());
                let is_reported = old.iter().chain(&new).any(|line| line.is_reported);
                let Some(Line { entry, sources, .. }) = new.or(old).filter(|_| is_reported) else {
                    continue;
                };
                let terms = [old.map(|it| it.terms(new)), new.map(|it| it.terms(old))];
                let loses_pre_merge = old.is_some_and(|line| line.stage == Stage::PreMerge)
                    && live.contains(id)
                    && head.side.runs.of(id).iter().all(|run| run.stage != Stage::PreMerge);
                let line = ChangedLine {
                    node_id: entry.name.to_string(),
                    place: sources.place(entry.span),
                    loses_pre_merge,
                };
                changes.entry((&sources[entry.span.file].name, terms)).or_default().push(line);
            }
        }
        let change = |((list, [old, new]), lines): ((&String, [_; 2]), _)| LinesChange {
            list: list.clone(),
            old,
            new,
            lines,
        };
        changes.into_iter().map(change).collect()
    }

    /// The node IDs that people's lines ran unwaived, and that nothing in `head` does.
    pub fn lost_in(&self, head: &Self) -> BTreeSet<&'a str> {
        let still = head.live_ids(|_| true);
        let of_specs = head.side.tests.iter().filter(|it| !it.live_on.is_empty());
        let of_specs: BTreeSet<&str> =
            of_specs.flat_map(|it| &it.test.node_ids).map(|id| id.text.as_str()).collect();
        let ran = self.live_ids(|line| line.is_reported).into_iter();
        ran.filter(|id| !still.contains(id) && !of_specs.contains(id)).collect()
    }

    /// The node IDs with a line that `counts` and is alive. A waiver for one platform leaves a line
    /// alive, since the line may run on others.
    fn live_ids(&self, counts: impl Fn(&Line) -> bool) -> BTreeSet<&'a str> {
        let waived: BTreeSet<_> =
            self.side.plan.all_waivers().map(|it| (&it.name, it.scope.as_ref())).collect();
        let is_alive = |Line { entry, is_skipped, .. }: &Line| {
            let is_waived = |scope| waived.contains(&(&entry.name, scope));
            !is_skipped && !is_waived(None) && !is_waived(entry.scope.as_ref())
        };
        let live = self.all.iter().filter(|(_, lists)| {
            lists.values().flatten().any(|line| counts(line) && is_alive(line))
        });
        live.map(|(id, _)| *id).collect()
    }
}

/// Those of `lines` that run in a way that none of `others` does, each way once.
fn only_in<'l, 'a>(lines: &'l [Line<'a>], others: &[Line]) -> Vec<&'l Line<'a>> {
    let way = |line: &Line| (line.stage, line.settings());
    let mut seen: BTreeSet<_> = others.iter().map(way).collect();
    lines.iter().filter(|line| seen.insert(way(line))).collect()
}

impl<'a> Line<'a> {
    fn new(entry: &'a Entry, list: &'a ListFile, sources: &'a Sources, is_reported: bool) -> Self {
        let in_words = |Marker { kind, argument, .. }: &Marker| match argument {
            Some(argument) => format!("{kind} ({argument})"),
            None => kind.to_string(),
        };
        let markers = [
            entry.scope.as_ref().map(|scope| format!("full:{scope}")),
            entry.marker.as_ref().map(in_words),
            entry.is_isolated.then(|| "ISOLATION".into()),
        ];
        let ListBlock { condition, stage, .. } = &list.blocks[entry.block];
        let skips = |marker: &Marker| marker.kind == MarkerKind::Skip && !marker.is_conditional;
        Self {
            entry,
            sources,
            stage: *stage,
            condition,
            markers: markers.into_iter().flatten().collect(),
            is_skipped: entry.marker.as_ref().is_some_and(skips),
            is_reported,
        }
    }

    fn settings(&self) -> BTreeSet<String> {
        let mut settings: BTreeSet<_> = self.markers.iter().cloned().collect();
        self.condition.for_each_leaf(&mut |path, node| {
            let values: BTreeSet<_> =
                node.one_or_many().iter().map(|it| it.value.to_string()).collect();
            settings.insert(format!("{} = {}", joined(path, "."), joined(values, " or ")));
        });
        settings
    }

    /// Its terms, as far as they differ from those of the line that it was or became.
    fn terms(&self, other: Option<&Self>) -> Terms {
        let settings = match other {
            None => self.markers.clone(),
            Some(other) => {
                let is_said =
                    |it: &String| self.stage != other.stage && it.starts_with("terms.stage ");
                (&self.settings() - &other.settings())
                    .into_iter()
                    .filter(|it| !is_said(it))
                    .collect()
            }
        };
        Terms { stage: self.stage.name(), settings }
    }
}
