//! Each line that gives a case to a stage, and what becomes of the case there.

use std::path::Path;

use super::case::Case;
use super::overview::Overview;
use super::stage_name::StageName;
use crate::engine::Setting;
use crate::plan::{Entry, List, ListBlock, Machines, Mark, MarkerKind, Marks, Stage, Waiver};
use crate::value::Map;
use crate::words::{count, joined};

/// A case in one list, or in one block of it.
pub struct Slot<'a> {
    overview: &'a Overview<'a>,
    /// `None` for a declared list into which no build has put the case yet.
    line: Option<&'a Entry>,
    declared: Option<&'a List>,
    condition: &'a Map,
    stage: Stage,
    /// The line's own `full:` scope.
    scope: Option<&'a str>,
    /// The stage that was asked about, if it runs this line.
    asked: Option<StageName<'a>>,
}

/// What keeps a case from running.
struct Obstacle {
    words: String,
    /// False if it holds on only some of the machines, or for all that is known may not.
    is_sure: bool,
}

/// Those that the stage `asked` about runs come first.
pub fn slots<'a>(
    overview: &'a Overview,
    case: &Case<'a>,
    asked: Option<StageName<'a>>,
) -> Vec<Slot<'a>> {
    let declared: Vec<&List> =
        case.spec().into_iter().flat_map(|test| test.lists()).map(|(list, _)| list).collect();
    let slot = |line, declared, condition, stage, scope| {
        let slot = Slot { overview, line, declared, condition, stage, scope, asked: None };
        Slot { asked: asked.filter(|&asked| slot.is_run_by(asked)), ..slot }
    };
    let (mut slots, mut unbuilt) = (Vec::new(), declared.clone());
    for file in &overview.plan.list_files {
        let is_here = |list: &&List| overview.sources[file.file].path.ends_with(&*list.file);
        for entry in file.entries.iter().chain(&file.built).filter(|it| it.name == case.id) {
            unbuilt.retain(|list| !is_here(list));
            // A block states its own machines. Only its declarations know those of a QA list.
            let lists = declared.iter().copied().filter(is_here).filter(|it| !it.is_test_db());
            let mut lists: Vec<_> = lists.map(Some).collect();
            lists.resize(lists.len().max(1), None);
            let ListBlock { condition, stage, .. } = &file.blocks[entry.block];
            let scope = entry.scope.as_deref();
            slots.extend(
                lists.into_iter().map(|it| slot(Some(entry), it, condition, *stage, scope)),
            );
        }
    }
    slots.extend(
        unbuilt.into_iter().map(|it| slot(None, Some(it), &it.condition, it.stage(), None)),
    );
    slots.sort_by_key(|slot| (!slot.is_asked_about(), slot.stage));
    slots
}

impl<'a> Slot<'a> {
    pub fn is_asked_about(&self) -> bool {
        self.asked.is_some()
    }

    fn named(&self, name: &'a str) -> StageName<'a> {
        StageName { name, sm: self.overview.plan.scope_sm(name) }
    }

    fn is_run_by(&self, asked: StageName) -> bool {
        let platform = self.scope.or(self.declared.and_then(List::platform));
        asked.selects(self.condition, self.stage)
            && self.may_have(asked.sm)
            && platform.is_none_or(|it| asked.is_in(self.named(it)) != Some(false))
    }

    fn may_have(&self, sm: Option<u32>) -> bool {
        let sms = self.machines().sms.value;
        sms.is_empty() || sm.is_none_or(|sm| sms.contains(&sm))
    }

    /// The stage's name tells more about them than a condition does.
    fn machines(&self) -> Machines<'a> {
        let of_block = || Machines::of_block(self.condition, self.overview.plan.gpu_types());
        let mut machines = self.declared.map_or_else(of_block, Machines::of_list);
        if let Some(sm) = self.machine_name().and_then(|it| it.sm) {
            machines.sms.value = vec![sm];
        }
        let count = self.asked.and_then(StageName::gpu_count);
        machines.count = count.map(|value| Setting { value, node: None }).or(machines.count);
        machines
    }

    fn machine_name(&self) -> Option<StageName<'a>> {
        let platform = self.scope.or(self.declared.and_then(List::platform));
        self.asked.or(platform.map(|it| self.named(it)))
    }

    /// Such as `test-db/l0_h100.yml:5 (pre-merge, *h100*, 4 GPUs)`.
    pub fn place(&self) -> String {
        let patterns =
            self.condition.at("wildcards.gpu").into_iter().flat_map(|it| it.one_or_many());
        let patterns = joined(patterns.filter_map(|it| it.value.as_str()), " or ");
        let gpu = self.declared.and_then(|list| list.platform().or(list.keys.gpu.get()));
        let facts = [
            Some(self.stage.name().to_owned()),
            self.scope.or(gpu).map(Into::into).or((!patterns.is_empty()).then_some(patterns)),
            self.machines().count.map(|it| count(it.value, "GPU")),
        ];
        let place = match (self.line, self.declared) {
            (Some(line), _) => self.overview.sources.place(line.span),
            (None, list) => joined(list.map(|it| format!("{}, after `tcc build`", it.file)), ""),
        };
        format!("{place} ({})", joined(facts.into_iter().flatten(), ", "))
    }

    /// Whether the case runs there, and if not, every reason. `waivers` are those of the case.
    pub fn verdict(&self, case: &Case, waivers: &[&'a Waiver]) -> Vec<String> {
        if case.is_missing() {
            return vec!["does not run: the Python has no such test".into()];
        }
        let marks = case.marks();
        let mut obstacles: Vec<_> = waivers.iter().filter_map(|it| self.waived_by(it)).collect();
        obstacles.extend(self.skipped_by_its_line());
        obstacles.extend(marks.iter().flat_map(|marks| self.skipped_by(marks, case)));
        let (sure, unsure): (Vec<_>, Vec<_>) = obstacles.into_iter().partition(|it| it.is_sure);
        if !sure.is_empty() {
            return sure.into_iter().map(|it| it.words).collect();
        }
        let mut exceptions: Vec<_> = unsure.into_iter().map(|it| it.words).collect();
        if marks.is_none_or(|marks| marks.has_gaps) {
            exceptions.push("skipped by a mark that tcc cannot see".into());
        }
        if exceptions.is_empty() {
            return vec!["runs".into()];
        }
        let openings = std::iter::once("runs, unless").chain(std::iter::repeat("or"));
        openings.zip(exceptions).map(|(opening, words)| format!("{opening} {words}")).collect()
    }

    fn waived_by(&self, waiver: &'a Waiver) -> Option<Obstacle> {
        let sources = self.overview.sources;
        let applies = waiver.scope.as_deref().map_or(Some(true), |it| self.is_in(self.named(it)));
        let verb = match waiver.kind {
            MarkerKind::Xfail => "expected to fail",
            _ => "waived",
        };
        let scope = joined(waiver.scope.iter().map(|scope| format!(" on {scope}")), "");
        let words = format!("{verb}{scope} for {} at {}", waiver.why(), sources.place(waiver.span));
        (applies != Some(false)).then_some(Obstacle { words, is_sure: applies.is_some() })
    }

    /// Whether its machines are within a waiver's scope; `None` if some may be.
    fn is_in(&self, scope: StageName) -> Option<bool> {
        if let Some(known) = self.machine_name().and_then(|own| own.is_in(scope)) {
            return Some(known);
        }
        if !self.may_have(scope.sm) || !scope.selects(self.condition, self.stage) {
            return Some(false);
        }
        let sms = self.machines().sms.value;
        let is_all = match scope.is_architecture() {
            true => !sms.is_empty() && sms.iter().all(|&sm| Some(sm) == scope.sm),
            false => self.is_named_for(scope.name),
        };
        is_all.then_some(true)
    }

    /// As `l0_dgx_h100.yml` is for the stages of `DGX_H100`, and a QA list for its declared GPU.
    fn is_named_for(&self, platform: &str) -> bool {
        let on_disk = self.line.map(|line| self.overview.sources[line.span.file].path.as_path());
        let file = on_disk.or(self.declared.map(|list| Path::new(&*list.file)));
        let stem = file.and_then(|file| file.file_stem()?.to_str()?.strip_prefix("l0_"));
        let gpu = self.declared.filter(|list| !list.is_test_db()).and_then(List::gpu);
        stem.is_some_and(|stem| stem.eq_ignore_ascii_case(platform))
            || gpu.is_some_and(|gpu| gpu.name == platform)
    }

    fn skipped_by_its_line(&self) -> Option<Obstacle> {
        let marker = self.line?.marker.as_ref().filter(|it| it.kind == MarkerKind::Skip)?;
        let reason = marker.argument.as_deref().unwrap_or("no reason");
        let words = format!("skipped by its own line, for {reason}");
        Some(Obstacle { words, is_sure: !marker.is_conditional })
    }

    fn skipped_by(&self, marks: &Marks, case: &Case) -> Vec<Obstacle> {
        let machines = self.machines();
        // A multi-node stage may count the GPUs of one node, so it is not judged.
        let has_nodes = case.profile.is_some_and(|it| it.test.launcher_file.is_some());
        let skips = |mark: &Mark| match (&*mark.name, mark.named.filter(|it| it.runs_on.is_some()))
        {
            ("skip", _) => Some(true),
            (Mark::GPU_COUNT, _) if has_nodes && mark.span.is_none() => Some(false),
            (Mark::GPU_COUNT, _) => Some(machines.count?.value < marks.gpu_count()?.1),
            (_, Some(named)) => {
                let mut skipped = machines.sms.value.iter().map(|&sm| !named.admits(sm));
                skipped.next().filter(|&first| skipped.all(|other| other == first))
            }
            _ => None,
        };
        let obstacle = |mark: &Mark| {
            let (skips, span) = (skips(mark), mark.span.or(case.spec().map(|test| test.span)));
            let place = span.map(|span| format!(" at {}", self.overview.sources.place(span)));
            let words = format!("skipped by {mark}{}", place.unwrap_or_default());
            (skips != Some(false)).then_some(Obstacle { words, is_sure: skips.is_some() })
        };
        marks.in_force().filter(|mark| mark.can_skip()).filter_map(obstacle).collect()
    }
}
