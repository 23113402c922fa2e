//! A checkout as one HTML page that needs no network.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::Path;

use minijinja::value::Serde;
use minijinja::{Value, context};

use super::features::FeatureKind;
use super::grid::{self, Grid};
use super::overview::{Overview, TestSummary};
use crate::emit;
use crate::text::without_bom;
use crate::words::{count, joined};
use crate::workspace::{Disk, Failure, Files};

/// How a page starts.
const OPENING: &str = r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="tcc report">
"#;

/// A report may replace only an empty file or an earlier page.
pub fn ensure_replaceable(path: &Path) -> Result<(), Failure> {
    match Disk.read(path) {
        Ok(old) if old.is_empty() || is_page(&String::from_utf8_lossy(&old)) => Ok(()),
        Ok(_) => Err(Failure::unfit(
            path,
            "is not a page that tcc wrote; name another file, or remove this one first",
        )),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(Failure::io("write", path, error)),
    }
}

/// Whether tcc wrote this page, whatever line endings git has given it since.
fn is_page(text: &str) -> bool {
    without_bom(text).lines().take(OPENING.lines().count()).eq(OPENING.lines())
}

pub fn page(overview: &Overview, notes: &[String]) -> String {
    let grid = Grid::of(&overview.tests);
    let bugs = bugs(overview);
    let context = context! {
        summary => summary(overview, grid.rows.iter().filter(|row| !row.model.is_empty()).count()),
        notes => notes.to_vec(),
        by_hand => overview.has_hand_written,
        has_untraced => overview.tests.iter().any(|test| !test.is_traced),
        files => list_files(overview),
        grid => Serde(&grid),
        lists => hours(overview),
        bug_count => count(bugs.len(), "bug"),
        bugs,
        tests => overview.tests.iter().map(row).collect::<Vec<_>>(),
    };
    emit::render_html(include_str!("templates/report.html.jinja"), context)
}

fn summary(overview: &Overview, models: usize) -> String {
    let tests =
        |is_counted: fn(&&TestSummary) -> bool| overview.tests.iter().filter(is_counted).count();
    let mut parts = Vec::new();
    if overview.has_hand_written {
        parts.push(format!("{} hand-written", tests(|it| it.test.is_hand_written())));
    }
    if overview.tests.iter().any(|test| test.is_traced) {
        parts.push(format!("{} with waivers", tests(|it| !it.waivers.is_empty())));
        parts.push(format!("{} that no list runs", tests(|it| !grid::is_counted(it))));
    }
    let (tests, models) = (count(overview.tests.len(), "test"), count(models, "model"));
    let colon = if parts.is_empty() { "" } else { ": " };
    format!("{tests} of {models}{colon}{}.", joined(parts, ", "))
}

/// For each stage of each list that was asked for, its hand-written lines.
fn list_files(overview: &Overview) -> Vec<Value> {
    let mut stages: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (id, listings) in overview.listings.listed() {
        let case = overview.listings.case(id);
        for listing in listings {
            let Some((file, _)) = listing.own_line().filter(|(file, _)| file.is_checked) else {
                continue;
            };
            let key = (&overview.sources[file.file].name, listing.stage());
            let is_stopped = !case.verdict(listing).may_run();
            stages.entry(key).or_default().push((!case.waivers.is_empty(), is_stopped));
        }
    }
    let rows = stages.into_iter().map(|((name, stage), lines)| {
        let waived = lines.iter().filter(|(has_waivers, _)| *has_waivers).count();
        let stopped = lines.iter().filter(|(_, is_stopped)| *is_stopped).count();
        context!(name => name.clone(), stage => stage.name(), lines => lines.len(), waived, stopped)
    });
    rows.collect()
}

fn hours(overview: &Overview) -> Vec<Value> {
    let hours = overview.gpu_hours(|_| true);
    let most = hours.values().copied().fold(f64::MIN_POSITIVE, f64::max);
    let row = |list: &crate::plan::List| {
        let hours = hours[list.name.as_str()];
        context! {
            name => list.name.to_string(),
            stage => list.stage().name(),
            hours => hours.to_string(),
            percent => (100.0 * hours / most) as u8,
        }
    };
    overview.plan.lists().map(row).collect()
}

/// The waivers of the tests, and with hand-written files all others too; the bugs with the most first.
fn bugs(overview: &Overview) -> Vec<Value> {
    let mut bugs: BTreeMap<&str, Vec<Value>> = BTreeMap::new();
    for summary in &overview.tests {
        for waiver in &summary.waivers {
            let (test, platform) = (summary.name.clone(), waiver.place().to_owned());
            let line = context!(test, platform);
            bugs.entry(waiver.why()).or_default().push(line);
        }
    }
    let ids: BTreeSet<_> =
        overview.plan.tests.iter().flat_map(|test| &test.node_ids).map(|id| &id.text).collect();
    let others = overview.plan.all_waivers().filter(|waiver| !ids.contains(&waiver.name));
    for waiver in others.filter(|_| overview.has_hand_written) {
        let line = context!(test => waiver.name.to_string(), platform => waiver.place().to_owned());
        bugs.entry(waiver.why()).or_default().push(line);
    }
    let mut bugs: Vec<_> = bugs.into_iter().collect();
    bugs.sort_by_key(|(_, waivers)| std::cmp::Reverse(waivers.len()));
    let bug = |(reason, waivers): (&str, Vec<Value>)| {
        let is_link = reason.starts_with("https://") && !reason.contains(' ');
        let count = count(waivers.len(), "waiver");
        context!(reason => reason.to_owned(), is_link, count, waivers)
    };
    bugs.into_iter().map(bug).collect()
}

fn row(summary: &TestSummary) -> Value {
    let test = summary.test;
    let shown = summary
        .features
        .iter()
        .filter(|feature| feature.kind != FeatureKind::Model)
        .map(|feature| &feature.value);
    let tags = grid::features(summary).map(|feature| feature.value);
    let waivers =
        summary.waivers.iter().map(|waiver| format!("{}: {}", waiver.place(), waiver.why()));
    context! {
        name => summary.name.clone(),
        is_traced => summary.is_traced,
        is_counted => grid::is_counted(summary),
        model => summary.model().to_owned(),
        topology => summary.shape(),
        gpus => test.gpu_count().map_or("?".into(), |gpus| gpus.to_string()),
        features => joined(shown, ", "),
        // For the grid's filter, between bars so that no name matches inside another.
        tags => format!("|{}|", joined(tags, "|")),
        lists => joined(&summary.lists, ", "),
        waivers => joined(waivers, "; "),
    }
}
