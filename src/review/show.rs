//! One test in full: what tcc derives for it, and where each value comes from.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::overview::{Overview, TestSummary};
use super::show_case::{self, FactRow};
use super::values::leaves;
use crate::ci::{Scope, TestNames};
use crate::engine::graphs::Graphs;
use crate::plan::{CaseLaunch, Test, Worker, describe_loop};
use crate::text::{Sources, Span};
use crate::value::{Node, Origin};
use crate::words::{all_of, count, excerpt, joined};

pub struct Section {
    pub heading: String,
    /// Each has two cells.
    pub rows: Vec<Vec<String>>,
    /// Whether the second cells only say where the first come from.
    pub has_origins: bool,
}

impl Section {
    fn of_facts(heading: String, facts: Vec<FactRow>) -> Self {
        let rows = facts.into_iter().map(|(what, text)| vec![what.into(), text]).collect();
        Self { heading, rows, has_origins: false }
    }

    fn of_case(overview: &Overview, names: &TestNames, id: &str, stage: Option<Scope>) -> Self {
        let rows = show_case::rows(overview, names, &overview.listings.case(id), stage);
        Self::of_facts(format!("node ID {id}"), rows)
    }
}

/// A test, with every pytest case that starts its config.
pub fn show_test(overview: &Overview, names: &TestNames, summary: &TestSummary) -> Vec<Section> {
    let cases = summary.ids().map(|id| Section::of_case(overview, names, id, None));
    let head = std::iter::once(outline(overview, summary));
    head.chain(cases).chain(settings(summary.test, overview.sources)).collect()
}

/// One pytest case, and then what it launches. `stage` is the one that was asked about.
pub fn show_case(
    overview: &Overview,
    names: &TestNames,
    id: &str,
    stage: Option<Scope>,
) -> Vec<Section> {
    let mut sections = vec![Section::of_case(overview, names, id, stage)];
    let case = overview.listings.case(id);
    let runs: Vec<_> = case.listings.iter().flat_map(|it| case.runs_in(stage, it)).collect();
    let is_asked_about = |it: &&TestSummary| {
        stage.is_none() || runs.is_empty() || runs.iter().any(|run| run.may_launch(it.test))
    };
    let of_config = overview.test_of(id).filter(|_| overview.calls_of(id).next().is_none());
    for summary in overview.calls_of(id).filter(is_asked_about).chain(of_config) {
        sections.push(outline(overview, summary));
        sections.extend(settings(summary.test, overview.sources));
    }
    sections
}

fn outline(overview: &Overview, summary: &TestSummary) -> Section {
    let (test, sources) = (summary.test, overview.sources);
    let mut facts = Vec::new();
    facts.extend(test.project().map(|_| ("declared", sources.place(test.span))));
    facts.extend(test.loop_values().map(|values| ("loop", describe_loop(values))));
    facts.push(match test.call() {
        Some(CaseLaunch { config: Some(config), span, .. }) => (
            "config",
            format!("{}, with the overrides at {}", sources[*config].name, sources.place(*span)),
        ),
        Some(call) => ("call", sources.place(call.span)),
        None => ("config", format!("{} ({})", summary.file(), test.format.name)),
    });
    let path = test.call().and(test.launch.model.as_ref()).and_then(|it| it.facts.path.node());
    facts.extend(
        path.map(|it| {
            ("model", format!("{} at {}", summary.model_path(), sources.place(it.span())))
        }),
    );
    let gpus = test.gpu_count().map_or("?".into(), |gpus| gpus.to_string());
    facts.push(("GPUs", format!("{gpus}, of {}", gpu_types(overview, summary))));
    facts.extend(
        test.launcher_file.iter().filter_map(|cluster| Some(("nodes", cluster.nodes?.to_string()))),
    );
    facts.extend(workers(test));
    if !test.is_hand_written() {
        facts.extend(test.node_ids.is_empty().then(|| ("marks", joined(test.marks(), ", "))));
        facts.push(("lists", joined(&summary.lists, ", ")));
    }
    facts.retain(|(_, text)| !text.is_empty());
    if summary.ids().next().is_none() {
        let words = match summary.is_traced {
            true => "none, so no list names it and no stage runs it",
            false => "unknown: no Python or list at hand is seen to start it",
        };
        facts.push(("node ID", words.into()));
    }
    Section::of_facts(format!("test {}", summary.name), facts)
}

/// The types that a test is for, or if those are nearly all, the others.
fn gpu_types(overview: &Overview, summary: &TestSummary) -> String {
    let own = summary.gpus();
    let all = overview.plan.gpus().map(|gpu| gpu.name.as_str()).unique();
    let others = all.filter(|&name| !own.names().contains(&name)).collect_vec();
    match own.names().count() {
        0 => "no type".into(),
        _ if others.is_empty() => "any type".into(),
        own if others.len() < own / 2 => format!("any type but {}", all_of(others)),
        _ => joined(own.names(), ", "),
    }
}

/// Its values by role. What all roles have from the same line is told once.
fn settings(test: &Test, sources: &Sources) -> Vec<Section> {
    let (applied, ignored): (Vec<_>, Vec<_>) =
        leaves(test).into_iter().partition(|leaf| leaf.is_applied(test));
    let row = |path: &str, node: &Node| {
        vec![format!("{path} = {}", node.value), provenance(&node.origin, test, sources)]
    };
    let section =
        |heading: &str, rows| Section { heading: heading.into(), rows, has_origins: true };
    let mut sections = Vec::new();
    for scope in applied.chunk_by(|a, b| a.scope == b.scope) {
        let heading = match scope[0].scope {
            "" if test.launch.has_command_line => "options",
            "" => "other values",
            name => name,
        };
        sections.push(section(heading, scope.iter().map(|it| row(&it.path, &it.node)).collect()));
    }
    let is_of_a_role =
        |it: &Section| test.launch.workers.iter().any(|w| w.role.name() == it.heading);
    if let Some((first, second)) = sections.iter().positions(is_of_a_role).collect_tuple() {
        let of_second: FxHashSet<_> = sections[second].rows.iter().cloned().collect();
        let shared =
            sections[first].rows.extract_if(.., |row| of_second.contains(row)).collect_vec();
        let of_both: FxHashSet<_> = shared.iter().collect();
        sections[second].rows.retain(|row| !of_both.contains(row));
        sections.insert(first, section("both roles", shared));
    }
    let ignored = ignored.iter().map(|leaf| row(&leaf.name(), &leaf.node)).collect();
    sections.push(section("not applied, since its function does not receive them", ignored));
    sections.retain(|section| !section.rows.is_empty());
    sections
}

/// For each role, its devices as the harness hands them out, and its CUDA graphs.
fn workers(test: &Test) -> Vec<FactRow> {
    const MOST_LISTED: i64 = 64;
    let (mut rows, mut next, present) = (Vec::new(), 0_i64, test.gpu_count().unwrap_or(1).max(1));
    for worker in test.launch.running() {
        let (mut role, each) = (worker.role.name(), test.launch.gpus_each(worker));
        let instances = worker.instances().map_or(0, |count| count.value);
        let size = if test.launch.has_command_line {
            role = test.launch.known_role(worker).map_or("either role", |_| role);
            test.gpu_count().is_none().then(|| "GPUs depend on the command line".into())
        } else if test.launcher_file.is_some()
            || test.launch.gpus_used().is_none_or(|gpus| gpus > MOST_LISTED)
        {
            let gpus = each.map_or("? GPUs".into(), |each| count(each, "GPU"));
            Some(format!("{} of {gpus} each", count(instances, "worker")))
        } else if instances == 1 && test.launch.workers.len() == 1 {
            None
        } else {
            let each = each.unwrap_or(0);
            let devices = (0..instances).map(|_| {
                let first = next;
                next += each;
                joined((first..first + each.min(present)).map(|device| device % present), ",")
            });
            Some(format!("devices {}", joined(devices, " | ")))
        };
        let graphs = format!("CUDA graphs {}", captured_graphs(test, worker));
        rows.push((role, joined(size.into_iter().chain([graphs]), "; ")));
    }
    rows
}

fn captured_graphs(test: &Test, worker: &Worker) -> String {
    let effective = test.launch.effective(worker);
    match (Graphs::of(&effective), Graphs::limit(&effective)) {
        (None, _) => "off".into(),
        (Some(graphs), Some(limit)) => match in_runs(&Vec::from_iter(graphs.captured(limit))) {
            sizes if sizes.is_empty() => "of no size".into(),
            sizes => sizes,
        },
        (_, None) if effective.step().is_some() && test.launch.has_command_line => {
            "depend on the command line".into()
        }
        (_, None) => "depend on the drafting method, or on what the file does not say".into(),
    }
}

/// Such as "1 to 32, 64, 128".
fn in_runs(sizes: &[i64]) -> String {
    let runs = sizes.chunk_by(|a, b| a.checked_add(1) == Some(*b)).map(|run| match run {
        [first, _, _, .., last] => format!("{first} to {last}"),
        _ => joined(run, ", "),
    });
    joined(runs, ", ")
}

fn provenance(origin: &Origin, test: &Test, sources: &Sources) -> String {
    if origin.is_default() {
        return "from tcc".into();
    }
    let place = |origin: &Origin| {
        short_place(origin.span, test, sources)
            + &origin.chain().map(|link| format!(" < {link}")).collect::<String>()
    };
    let text =
        |origin: &Origin| excerpt(&joined(sources.text(origin.span).split_whitespace(), " "));
    place(origin)
        + &origin
            .overwritten()
            .map(|earlier| format!("; overrides {} at {}", text(earlier), place(earlier)))
            .collect::<String>()
}

/// A hand-written file whose path the outline gives goes by its name alone.
fn short_place(span: Span, test: &Test, sources: &Sources) -> String {
    let own =
        test.call().map_or([Some(test.span.file), None], |it| [Some(it.span.file), it.config]);
    let place = sources.place(span);
    match place.rsplit_once('/') {
        Some((_, short)) if test.is_hand_written() && own.contains(&Some(span.file)) => {
            short.into()
        }
        _ => place,
    }
}
