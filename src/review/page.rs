//! The project as one HTML page that needs no network.

use std::collections::{BTreeMap, BTreeSet};

use minijinja::{Value, context};

use super::overview::{Feature, Kind, Overview, Profile};
use crate::emit;
use crate::words::{count, joined};

/// How many of a model's tests have a feature.
#[derive(Clone, Copy, Default)]
struct Cell {
    running: usize,
    waived: usize,
}

pub fn page(overview: &Overview) -> String {
    let mut cells: BTreeMap<(&str, Feature), Cell> = BTreeMap::new();
    let mut columns = BTreeSet::new();
    for profile in &overview.tests {
        let live: BTreeSet<Feature> =
            profile.features_on(profile.live_on).filter(|_| !profile.live_on.is_empty()).collect();
        columns.extend(
            profile.features_on(profile.listed_on).filter(|feature| feature.kind != Kind::Model),
        );
        for feature in
            profile.features_on(profile.listed_on).filter(|_| !profile.listed_on.is_empty())
        {
            let is_live = live.contains(&feature);
            let cell = cells.entry((profile.model(), feature)).or_default();
            *if is_live { &mut cell.running } else { &mut cell.waived } += 1;
        }
    }
    let columns: Vec<Feature> = columns.into_iter().collect();
    let starts_group =
        |position: usize| position == 0 || columns[position - 1].kind != columns[position].kind;
    let models: BTreeSet<&str> = overview.tests.iter().map(Profile::model).collect();
    let grid = models.iter().map(|&model| {
        let row = columns.iter().enumerate().map(|(position, feature)| {
            let cell = cells.get(&(model, feature.clone())).copied();
            let Cell { running, waived } = cell.unwrap_or_default();
            let (feature, first) = (feature.value.clone(), starts_group(position));
            context!(running, waived, feature, first)
        });
        context!(model => model.to_owned(), cells => row.collect::<Vec<_>>())
    });
    let waived = overview.tests.iter().filter(|profile| !profile.waivers.is_empty()).count();
    let unlisted = overview.tests.iter().filter(|profile| profile.listed_on.is_empty()).count();
    let summary = format!(
        "{} of {}: {waived} with waivers, {unlisted} in no list.",
        count(overview.tests.len(), "test"),
        count(models.len(), "model")
    );
    let group = |group: &[Feature]| context!(name => group[0].kind.name(), span => group.len());
    let heading =
        |at: usize| context!(name => columns[at].value.clone(), first => starts_group(at));
    let context = context! {
        summary,
        groups => columns.chunk_by(|a, b| a.kind == b.kind).map(group).collect::<Vec<_>>(),
        columns => (0..columns.len()).map(heading).collect::<Vec<_>>(),
        grid => grid.collect::<Vec<_>>(),
        lists => hours(overview),
        bugs => bugs(overview),
        tests => overview.tests.iter().map(row).collect::<Vec<_>>(),
    };
    emit::render_html(include_str!("templates/report.html.jinja"), context)
}

fn hours(overview: &Overview) -> Vec<Value> {
    let hours = overview.gpu_hours();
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
    overview.plan.lists.iter().map(row).collect()
}

/// The waivers of the project's tests, the bugs with the most first.
fn bugs(overview: &Overview) -> Vec<Value> {
    let mut bugs: BTreeMap<&str, Vec<Value>> = BTreeMap::new();
    for profile in &overview.tests {
        for waiver in &profile.waivers {
            let (test, platform) = (profile.test.name.to_string(), waiver.place().to_owned());
            let line = context!(test, platform);
            bugs.entry(waiver.why()).or_default().push(line);
        }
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

fn row(profile: &Profile) -> Value {
    let test = profile.test;
    let shown = profile
        .features
        .iter()
        .filter(|feature| feature.kind != Kind::Model)
        .map(|feature| &feature.value);
    let tags = profile.features_on(profile.listed_on).map(|feature| feature.value);
    let waivers =
        profile.waivers.iter().map(|waiver| format!("{}: {}", waiver.place(), waiver.why()));
    context! {
        name => test.name.to_string(),
        model => profile.model().to_owned(),
        topology => test.topology(),
        gpus => test.gpu_count(),
        features => joined(shown, ", "),
        // For the grid's filter, between bars so that no name matches inside another.
        tags => format!("|{}|", joined(tags, "|")),
        lists => joined(&profile.lists, ", "),
        waivers => joined(waivers, "; "),
    }
}
