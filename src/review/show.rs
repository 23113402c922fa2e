//! One test in full: what tcc derives for it, and where each value comes from.

use super::overview::{Overview, TestSummary};
use super::show_case::{self, FactRow};
use super::values::leaves;
use crate::ci::Scope;
use crate::engine::graphs::Graphs;
use crate::plan::{CaseLaunch, Test, describe_loop};
use crate::text::Sources;
use crate::value::{Node, Origin};
use crate::words::{count, excerpt, joined};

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

    fn of_case(overview: &Overview, id: &str, stage: Option<Scope>) -> Self {
        let rows = show_case::rows(overview, &overview.listings.case(id), stage);
        Self::of_facts(format!("node ID {id}"), rows)
    }
}

/// A test, with every pytest case that starts its config.
pub fn show_test(overview: &Overview, summary: &TestSummary) -> Vec<Section> {
    let cases = summary.ids().map(|id| Section::of_case(overview, id, None));
    let head = std::iter::once(outline(overview, summary));
    head.chain(cases).chain(settings(summary.test, overview.sources)).collect()
}

/// One pytest case, and then what it launches. `stage` is the one that was asked about.
pub fn show_case(overview: &Overview, id: &str, stage: Option<Scope>) -> Vec<Section> {
    let mut sections = vec![Section::of_case(overview, id, stage)];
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
    let or_none = |text: String| if text.is_empty() { "none".into() } else { text };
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
    facts.push((
        "GPUs",
        format!(
            "{}, of {}",
            test.gpu_count().map_or("?".into(), |gpus| gpus.to_string()),
            joined(summary.gpus().names(), ", ")
        ),
    ));
    facts.extend(
        test.launcher_file.iter().filter_map(|cluster| Some(("nodes", cluster.nodes?.to_string()))),
    );
    if !test.is_hand_written() {
        facts.extend(test.node_ids.is_empty().then(|| ("marks", joined(test.marks(), ", "))));
        facts.push(("lists", or_none(joined(&summary.lists, ", "))));
    }
    if summary.ids().next().is_none() {
        let words = match summary.is_traced {
            true => "none, so no list names it and no stage runs it",
            false => "unknown: no Python or list at hand is seen to start it",
        };
        facts.push(("node ID", words.into()));
    }
    Section::of_facts(format!("test {}", summary.name), facts)
}

/// Its workers, then its values.
fn settings(test: &Test, sources: &Sources) -> Vec<Section> {
    let mut sections =
        vec![Section { heading: "workers".into(), rows: workers(test), has_origins: false }];
    let (applied, ignored): (Vec<_>, Vec<_>) =
        leaves(test).into_iter().partition(|leaf| leaf.is_applied(test));
    let row = |path: &str, node: &Node| {
        vec![format!("{path} = {}", node.value), provenance(&node.origin, sources)]
    };
    for scope in applied.chunk_by(|a, b| a.scope == b.scope) {
        let heading = match scope[0].scope {
            "" if test.launch.has_command_line => "options",
            "" => "other values",
            name => name,
        };
        let rows = scope.iter().map(|leaf| row(&leaf.path, &leaf.node)).collect();
        sections.push(Section { heading: heading.into(), rows, has_origins: true });
    }
    if !ignored.is_empty() {
        let heading = "not applied, since its function does not receive them".into();
        let rows = ignored.iter().map(|leaf| row(&leaf.name(), &leaf.node)).collect();
        sections.push(Section { heading, rows, has_origins: true });
    }
    sections
}

/// Each instance's devices as the harness hands them out, and each role's CUDA graphs.
fn workers(test: &Test) -> Vec<Vec<String>> {
    const MOST_LISTED: i64 = 64;
    let (mut rows, mut next, present) = (Vec::new(), 0_i64, test.gpu_count().unwrap_or(1).max(1));
    for worker in test.launch.running() {
        let (role, effective) = (worker.role.name(), test.launch.effective(worker));
        let (instances, each) = (
            worker.instances().map_or(0, |count| count.value),
            test.launch.gpus_each(worker).unwrap_or(0),
        );
        if test.launch.has_command_line {
            let role = test.launch.known_role(worker).map_or("either role", |_| role);
            let gpus = test.gpu_count().map(|gpus| count(gpus, "GPU"));
            rows.push(vec![role.into(), gpus.unwrap_or("GPUs depend on the command line".into())]);
        } else if test.launcher_file.is_some()
            || test.launch.gpus_used().is_none_or(|gpus| gpus > MOST_LISTED)
        {
            let gpus =
                test.launch.gpus_each(worker).map_or("? GPUs".into(), |each| count(each, "GPU"));
            rows.push(vec![role.into(), format!("{} of {gpus} each", count(instances, "worker"))]);
        } else {
            for instance in 0..instances {
                let devices = (next..next + each.min(present)).map(|device| device % present);
                rows.push(vec![
                    format!("{role} {instance}"),
                    format!("devices {}", joined(devices, ",")),
                ]);
                next += each;
            }
        }
        let captured = match (Graphs::of(&effective), Graphs::limit(&effective)) {
            (None, _) => "off".into(),
            (Some(graphs), Some(limit)) => Some(joined(graphs.captured(limit), ", "))
                .filter(|sizes| !sizes.is_empty())
                .unwrap_or("none".into()),
            (_, None) if effective.step().is_some() && test.launch.has_command_line => {
                "depends on the command line".into()
            }
            (_, None) => "depends on the drafting method, or on what the file does not say".into(),
        };
        rows.push(vec![format!("{role} graphs"), captured]);
    }
    rows
}

fn provenance(origin: &Origin, sources: &Sources) -> String {
    if origin.is_default() {
        return "from tcc".into();
    }
    let place = |origin: &Origin| {
        sources.place(origin.span)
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
