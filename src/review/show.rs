//! One test in full: what tcc derives for it, and where each value comes from.

use super::overview::{Overview, Profile};
use super::values::leaves;
use crate::engine::graphs::Graphs;
use crate::plan::{Test, describe_loop};
use crate::source::Sources;
use crate::value::Origin;
use crate::words::{count, excerpt, joined};

/// A heading, and rows of cells.
pub type Section = (String, Vec<Vec<String>>);

pub fn show(overview: &Overview, profile: &Profile) -> Vec<Section> {
    let (test, sources) = (profile.test, overview.sources);
    let or_none = |text: String| if text.is_empty() { "none".into() } else { text };
    let mut facts = vec![("declared", sources.place(test.span))];
    facts.extend(test.loop_values.iter().map(|values| ("loop", describe_loop(values))));
    facts.extend(test.node_ids.iter().map(|id| ("node ID", id.text.to_string())));
    facts.push(("config", format!("{} ({})", test.file, test.format.name())));
    facts.push((
        "GPUs",
        format!("{}, of {}", test.gpu_count().unwrap_or(0), joined(test.gpus.names(), ", ")),
    ));
    facts.extend(
        test.cluster.iter().filter_map(|cluster| Some(("nodes", cluster.nodes?.to_string()))),
    );
    facts.push(("marks", joined(test.marks(overview.plan.project.releases), ", ")));
    facts.push(("lists", or_none(joined(&profile.lists, ", "))));
    facts.extend(
        profile
            .waivers
            .iter()
            .map(|waiver| ("waived", format!("on {}: {}", waiver.place(), waiver.why()))),
    );

    let mut sections = vec![(
        format!("test {}", test.name),
        facts.into_iter().map(|(what, text)| vec![what.into(), text]).collect(),
    )];
    sections.push(("workers".into(), workers(overview, test)));
    for scope in leaves(test).chunk_by(|a, b| a.scope == b.scope) {
        let rows = scope.iter().map(|leaf| {
            vec![
                format!("{} = {}", leaf.path, leaf.node.value),
                provenance(&leaf.node.origin, sources),
            ]
        });
        sections.push((
            if scope[0].scope.is_empty() { "other values" } else { scope[0].scope }.into(),
            rows.collect(),
        ));
    }
    sections
}

/// Each instance's devices as the harness hands them out, and each role's CUDA graphs.
fn workers(overview: &Overview, test: &Test) -> Vec<Vec<String>> {
    const MOST_LISTED: i64 = 64;
    let (mut rows, mut next, present) = (Vec::new(), 0_i64, test.gpu_count().unwrap_or(1).max(1));
    for worker in test.running() {
        let (role, effective) =
            (worker.role.name(), test.effective(worker, overview.plan.project.releases));
        let (instances, each) =
            (worker.instances().map_or(0, |count| count.value), effective.gpus().unwrap_or(0));
        if test.format.is_multi_node() || test.gpus_used().is_none_or(|gpus| gpus > MOST_LISTED) {
            rows.push(vec![
                role.into(),
                format!("{} of {} each", count(instances, "worker"), count(each, "GPU")),
            ]);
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
            (_, None) => "depends on the drafting method".into(),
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
            + &origin.chain().map(|link| format!(" < {}", link.what)).collect::<String>()
    };
    let text =
        |origin: &Origin| excerpt(&joined(sources.text(origin.span).split_whitespace(), " "));
    place(origin)
        + &origin
            .overwritten()
            .map(|earlier| format!("; overrides {} at {}", text(earlier), place(earlier)))
            .collect::<String>()
}
