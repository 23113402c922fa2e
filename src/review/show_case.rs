//! One pytest case in full: where it is listed, why it runs there or not, and how to run it.

use super::case::Case;
use super::overview::Overview;
use super::stage_name::StageName;
use super::stages::slots;
use crate::plan::{Waiver, node_id};
use crate::words::{joined, shell_word};
use crate::workspace::paths;

/// What a row is about, and what it says.
pub type Row = (&'static str, String);

pub fn rows<'a>(overview: &'a Overview, case: &Case<'a>, asked: Option<StageName<'a>>) -> Vec<Row> {
    let waivers: Vec<_> = overview.plan.all_waivers().filter(|it| it.name == case.id).collect();
    let mut rows = in_python(overview, case);
    rows.extend(waivers.iter().map(|it| {
        (
            "waived",
            format!("on {}: {} at {}", it.place(), it.why(), overview.sources.place(it.span)),
        )
    }));
    rows.extend(in_lists(overview, case, asked, &waivers));
    rows.extend((!case.is_missing()).then(|| ("command", pytest_command(case, ""))));
    rows
}

fn in_python(overview: &Overview, case: &Case) -> Vec<Row> {
    let mut rows = Vec::new();
    rows.extend(case.function().map(|it| ("function", overview.sources.place(it.span))));
    if case.is_missing() {
        rows.push((
            "missing",
            "the Python has no such test; `tcc check` offers the nearest".into(),
        ));
        return rows;
    }
    if let Some(launch) = case.launch() {
        let is_other = |config: &&_| case.profile.is_none_or(|it| it.config != **config);
        rows.extend(launch.configs.iter().filter(is_other).map(|it| ("config", paths::shown(it))));
        let model = case.model().zip(launch.model.as_ref());
        rows.extend(model.map(|(path, node)| {
            ("model", format!("{path} at {}", overview.sources.place(node.span())))
        }));
    }
    let marks =
        case.marks().map_or("unknown without the Python; see `--tests-dir`".into(), |marks| {
            let unseen =
                marks.has_gaps.then(|| "perhaps some that only pytest can tell".to_owned());
            joined(marks.in_force().map(ToString::to_string).chain(unseen), ", ")
        });
    rows.push(("marks", if marks.is_empty() { "none".into() } else { marks }));
    rows
}

fn in_lists<'a>(
    overview: &'a Overview,
    case: &Case<'a>,
    asked: Option<StageName<'a>>,
    waivers: &[&'a Waiver],
) -> Vec<Row> {
    let slots = slots(overview, case, asked);
    let mut rows = Vec::new();
    if let Some(StageName { name, .. }) = asked {
        let is_listed = slots.iter().any(|slot| slot.is_asked_about());
        rows.push((
            "stage",
            [name, if is_listed { "" } else { ": no list gives it the test" }].concat(),
        ));
    }
    for slot in &slots {
        let is_other = asked.is_some() && !slot.is_asked_about();
        rows.push((if is_other { "elsewhere" } else { "list" }, slot.place()));
        rows.extend(slot.verdict(case, waivers).iter().map(|words| ("", format!("  {words}"))));
    }
    if slots.is_empty() {
        let has_lists = !overview.plan.list_files.is_empty() || !overview.plan.projects.is_empty();
        let words = match has_lists {
            true => "no list names it, so no stage runs it",
            false => "unknown: these paths have no lists",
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
