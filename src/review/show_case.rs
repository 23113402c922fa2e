//! One pytest case in full: where it is listed, why it runs there or not, and how to run it.

use std::collections::BTreeSet;

use super::overview::Overview;
use crate::ci::{Case, Scope, Verdict};
use crate::plan::python::Lookup;
use crate::plan::{MarkerKind, node_id};
use crate::words::{all_of, joined, shell_word};
use crate::workspace::paths;

/// What a row is about, and what it says.
pub type FactRow = (&'static str, String);

/// `asked` names the machines that the user wants to know about.
pub fn rows(overview: &Overview, case: &Case, asked: Option<Scope>) -> Vec<FactRow> {
    let mut rows = in_python(overview, case);
    for waiver in case.waivers {
        let marker = Some(waiver.kind).filter(|&kind| kind != MarkerKind::Skip);
        let marker = joined(marker.map(|kind| format!("{kind} ")), "");
        let (why, place) = (waiver.why(), overview.sources.place(waiver.span));
        rows.push(("waived", format!("{marker}on {}: {why} at {place}", waiver.place())));
    }
    rows.extend(in_lists(overview, case, asked));
    rows.extend((!case.is_missing()).then(|| ("command", pytest_command(case, ""))));
    rows
}

/// The IDs of a parametrized function, as far as they are known.
pub fn show_function(overview: &Overview, name: &str) -> Vec<String> {
    /// A product of parameters may have millions.
    const MOST_SHOWN: usize = 1000;
    let function = overview.listings.case(name);
    let named = overview.listings.ids().filter(|id| node_id::function_of(id) == name);
    let named = || BTreeSet::from_iter(named).into_iter().map(Into::into).collect();
    let (mut lines, all): (Vec<String>, _) = match &function.lookup {
        Lookup::NoCase(known) if known.cases().len() <= MOST_SHOWN => {
            return known.cases().map(|case| case.id().into()).collect();
        }
        Lookup::NoCase(known) => (named(), format!("Pytest can print all {}", known.cases().len())),
        _ => (named(), "Only pytest can tell all".into()),
    };
    let known = if lines.is_empty() { "" } else { "Lists, waivers or specs name those. " };
    let command = pytest_command(&function, "--collect-only -q ");
    lines.push(format!("{known}{all} of this function's cases: {command}"));
    lines
}

fn in_python(overview: &Overview, case: &Case) -> Vec<FactRow> {
    let mut rows = Vec::new();
    rows.extend(case.function().map(|it| ("function", overview.sources.place(it.span))));
    if case.is_missing() {
        let words = "the Python has no such test; `tcc check` offers the nearest";
        rows.push(("missing", words.into()));
        return rows;
    }
    if let Some(launch) = case.launch_call() {
        let is_other =
            |config: &&_| overview.test_of(case.id).is_none_or(|it| it.config != **config);
        rows.extend(launch.configs.iter().filter(is_other).map(|it| ("config", paths::shown(it))));
        if let Some(node) =
            launch.model.as_ref().filter(|_| overview.calls_of(case.id).next().is_none())
            && let Some(path) = node.value.as_str()
        {
            rows.push(("model", format!("{path} at {}", overview.sources.place(node.span()))));
        }
    }
    let marks = match case.marks() {
        Some(marks) => {
            let unseen = marks.has_gaps.then(|| "perhaps some that only pytest can tell".into());
            joined(marks.in_force().map(ToString::to_string).chain(unseen), ", ")
        }
        None => "unknown without the Python; see `--tests-dir`".into(),
    };
    if case.rehearsals().iter().any(|it| it.misses_a_launch) {
        rows.push(("launch", "not known in full: tcc cannot follow how it is made".into()));
    }
    rows.push(("marks", if marks.is_empty() { "none".into() } else { marks }));
    rows
}

/// The lines that the machines `asked` about run come first.
fn in_lists(overview: &Overview, case: &Case, asked: Option<Scope>) -> Vec<FactRow> {
    let Overview { plan, sources, listings, .. } = overview;
    let mut places = Vec::from_iter(case.listings.iter().map(|it| (it, case.runs_in(asked, it))));
    places.sort_by_key(|(listing, runs)| (runs.is_empty(), listing.stage()));
    let mut rows = Vec::new();
    if let Some(Scope { text, .. }) = asked {
        let is_listed =
            listings.may_lack_lines() || places.iter().any(|(_, runs)| !runs.is_empty());
        rows.push((
            "stage",
            [text, if is_listed { "" } else { ": no list gives it the test" }].concat(),
        ));
    }
    for (listing, runs) in places {
        let (what, verdict) = match runs.is_empty() {
            true => ("elsewhere", case.verdict(listing)),
            false => ("list", Verdict::of_all(runs)),
        };
        rows.push((what, listing.describe(sources)));
        let stages = Some(listing.stage_names())
            .filter(|it| !it.is_empty() && (asked.is_none() || what != "list"));
        rows.extend(stages.map(|names| ("", format!("  in {}", all_of(names)))));
        rows.extend(verdict.describe(case, sources).iter().map(|words| ("", format!("  {words}"))));
    }
    let built = plan.list_files.iter().flat_map(|file| &file.built).filter(|it| it.name == case.id);
    let is_wanted =
        |span| case.listings.iter().filter_map(|it| it.entry()).any(|it| it.span == span);
    for entry in built.filter(|entry| !is_wanted(entry.span)) {
        rows.push(("list", format!("{}, until `tcc build`", sources.place(entry.span))));
    }
    if case.listings.is_empty() {
        let words = match plan.list_files.is_empty() && plan.projects.is_empty() {
            _ if listings.may_lack_lines() => "unknown: no list that could be read names it",
            true => "unknown: these paths have no lists",
            false => "no list names it, so no stage runs it",
        };
        rows.push(("list", words.into()));
    }
    rows
}

/// The command for a shell in the working folder. `options` is empty, or ends in a blank.
fn pytest_command(case: &Case, options: &str) -> String {
    let arguments = match node_id::is_made_from_lists(case.id) {
        // The harness makes such a case only from a line.
        true => format!("--test-list=<(echo {})", shell_word(case.id)),
        false => shell_word(case.id),
    };
    let folder = case.folder.map(|folder| folder.path.as_path());
    let elsewhere = folder.filter(|&folder| folder != paths::working_folder());
    let way = elsewhere.map(|folder| format!("cd {} && ", paths::shell_word(folder)));
    format!("{}pytest {options}{arguments}", way.unwrap_or_default())
}
