//! A checkout as one HTML page that needs no network.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Value, context};
use rayon::prelude::*;

use super::decisions::decisions;
use super::features::FeatureKind;
use super::grid::Grid;
use super::overview::Overview;
use super::roster::{Prospect, Row};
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
    let (rows, only_waived): (Vec<_>, Vec<_>) = overview.rows().into_iter().partition(Row::is_test);
    let prospects: Vec<_> = rows.par_iter().map(|row| (row, row.prospect())).collect();
    let context = context! {
        summary => summary(&prospects),
        notes => notes.to_vec(),
        decisions => Serde(decisions(overview, &prospects, &only_waived)),
        grid => Serde(Grid::of(&rows)),
        lists => hours(overview),
        files => list_files(overview),
        tests => prospects.par_iter().map(|&(it, prospect)| row(it, prospect)).collect::<Vec<_>>(),
    };
    emit::render_html(include_str!("templates/report.html.jinja"), context)
}

fn summary(rows: &[(&Row, Prospect)]) -> String {
    let models = rows.iter().flat_map(|(row, _)| row.models()).unique().count();
    let prospects = rows.iter().counts_by(|&(_, prospect)| prospect).into_iter().sorted();
    let prospects =
        joined(prospects.map(|(prospect, number)| format!("{number} {prospect}")), ", ");
    let colon = if rows.is_empty() { "" } else { ": " };
    format!("{} of {}{colon}{prospects}.", count(rows.len(), "test"), count(models, "known model"))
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

fn row(row: &Row, prospect: Prospect) -> Value {
    let features = row.launches().flat_map(|test| &test.features);
    let features = features.filter(|it| it.kind != FeatureKind::Model).map(|it| &it.value);
    let waivers = row.waivers().iter().map(|it| format!("{}: {}", it.place(), it.why()));
    context! {
        name => row.title().to_owned(),
        configs => joined(row.configs(), ", "),
        model => joined(row.models(), ", "),
        topology => joined(row.shapes(), ", "),
        gpus => joined(row.gpu_count(), ""),
        features => features.unique().join(", "),
        prospect => prospect.to_string(),
        lists => row.lists().join(", "),
        waivers => joined(waivers, "; "),
    }
}
