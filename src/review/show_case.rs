//! One pytest case in full: where it is listed, why it runs there or not, and how to run it.

use super::overview::Overview;
use crate::ci::{Case, Reason, Scope, TestNames, Verdict};
use crate::plan::{MarkerKind, node_id};
use crate::words::{joined, shell_word};
use crate::workspace::paths;

/// What a row is about, and what it says.
pub type FactRow = (&'static str, String);

/// `asked` names the machines that the user wants to know about.
pub fn rows(
    overview: &Overview,
    names: &TestNames,
    case: &Case,
    asked: Option<Scope>,
) -> Vec<FactRow> {
    let (mut rows, mut reasons) = (in_python(overview, case), Vec::new());
    rows.extend(in_lists(overview, names, case, asked, &mut reasons));
    let is_untold = |waiver| !reasons.iter().any(|reason| reason.is(Reason::Waiver(waiver)));
    for waiver in case.waivers.iter().filter(|waiver| is_untold(waiver)) {
        let marker = Some(waiver.kind).filter(|&kind| kind != MarkerKind::Skip);
        let marker = joined(marker.map(|kind| format!("{kind} ")), "");
        let (why, place) = (waiver.why(), overview.sources.place(waiver.span));
        rows.push(("waived", format!("{marker}on {}: {why} at {place}", waiver.place())));
    }
    rows.extend((!case.is_missing()).then(|| ("command", pytest_command(case, ""))));
    rows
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
    rows.extend((!marks.is_empty()).then_some(("marks", marks)));
    rows
}

/// The lines that the machines `asked` about run come first. Each reason that it gives goes to `told`.
fn in_lists<'a>(
    overview: &Overview,
    names: &TestNames,
    case: &'a Case<'a>,
    asked: Option<Scope<'a>>,
    told: &mut Vec<Reason<'a>>,
) -> Vec<FactRow> {
    let Overview { plan, sources, listings, .. } = overview;
    let mut places = Vec::from_iter(case.listings.iter().map(|it| (it, case.runs_in(asked, it))));
    places.sort_by_key(|(listing, runs)| (runs.is_empty(), listing.stage()));
    let around = Vec::from_iter(names.unit_lines_around(case.id));
    let mut rows = Vec::new();
    if let Some(Scope { text, .. }) = asked {
        let may_be_listed = listings.may_lack_lines()
            || !around.is_empty()
            || places.iter().any(|(_, runs)| !runs.is_empty());
        rows.push((
            "stage",
            [text, if may_be_listed { "" } else { ": no list gives it the test" }].concat(),
        ));
    }
    for (listing, runs) in places {
        let (what, verdict) = match runs.is_empty() {
            true => ("elsewhere", case.verdict(listing)),
            false => ("list", Verdict::of_all(runs)),
        };
        rows.push((what, listing.describe(sources)));
        let stages = listing.describe_stages().filter(|_| asked.is_none() || what != "list");
        rows.extend(stages.map(|stages| ("", format!("  {stages}"))));
        rows.extend(verdict.describe(case, sources).iter().map(|words| ("", format!("  {words}"))));
        told.extend(verdict.reasons());
    }
    for line in &around {
        let places = listings.listings_of(line).iter().map(|listing| listing.describe(sources));
        rows.extend(places.map(|place| ("list", format!("{place}, as part of {line}"))));
    }
    let built = plan.list_files.iter().flat_map(|file| &file.built).filter(|it| it.name == case.id);
    let is_wanted =
        |span| case.listings.iter().filter_map(|it| it.entry()).any(|it| it.span == span);
    for entry in built.filter(|entry| !is_wanted(entry.span)) {
        rows.push(("list", format!("{}, until `tcc build`", sources.place(entry.span))));
    }
    if case.listings.is_empty() && around.is_empty() {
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
pub fn pytest_command(case: &Case, options: &str) -> String {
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
