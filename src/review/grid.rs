//! The report's grid: for each model and feature, what covers it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::feasibility::Abilities;
use super::features::{Feature, FeatureKind};
use super::overview::TestSummary;
use crate::words::joined;

#[derive(Serialize)]
pub struct Grid<'a> {
    groups: Vec<ColumnGroup>,
    columns: Vec<GridColumn>,
    pub rows: Vec<Row<'a>>,
    /// Those that some cell has, for the legend.
    states: BTreeSet<State>,
}

/// The columns of one kind of feature.
#[derive(Serialize)]
struct ColumnGroup {
    name: &'static str,
    span: usize,
}

#[derive(Serialize)]
struct GridColumn {
    name: String,
    starts_group: bool,
}

#[derive(Serialize)]
pub struct Row<'a> {
    /// Empty for the tests that state none.
    pub model: &'a str,
    /// The format of its weights, which is a fact of the model and nothing to cover.
    quant: String,
    tests: usize,
    cells: Vec<Cell>,
}

#[derive(Serialize)]
struct Cell {
    state: State,
    #[serde(flatten)]
    tally: Tally,
}

/// How many of a model's listed tests have a feature.
#[derive(Clone, Copy, Default, Serialize)]
struct Tally {
    running: usize,
    waived: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Runs,
    Waived,
    Hole,
    /// A list that names no GPU may run one of the model's tests on this one.
    Perhaps,
    /// Whether the model can have the feature is not known.
    Unknown,
    Impossible,
}

impl<'a> Grid<'a> {
    pub fn of(tests: &[TestSummary<'a>]) -> Self {
        let all = tests.iter().flat_map(features);
        let is_covered =
            |it: &Feature| !matches!(it.kind, FeatureKind::Model | FeatureKind::Quantization);
        let features: Vec<_> =
            all.filter(is_covered).collect::<BTreeSet<_>>().into_iter().collect();
        let kinds = || features.chunk_by(|a, b| a.kind == b.kind);
        let column = |(at, it): (usize, &Feature)| GridColumn {
            name: it.value.clone(),
            starts_group: at == 0,
        };
        let mut by_model: BTreeMap<&str, Vec<&TestSummary>> = BTreeMap::new();
        tests.iter().for_each(|test| by_model.entry(test.model()).or_default().push(test));
        let mut rows: Vec<_> =
            by_model.into_iter().map(|(model, tests)| Row::new(model, &tests, &features)).collect();
        rows.sort_by_cached_key(|row| (row.model.is_empty(), row.model.to_lowercase()));
        Self {
            groups: kinds()
                .map(|it| ColumnGroup { name: it[0].kind.name(), span: it.len() })
                .collect(),
            columns: kinds().flat_map(|group| group.iter().enumerate().map(column)).collect(),
            states: rows.iter().flat_map(|row| &row.cells).map(|cell| cell.state).collect(),
            rows,
        }
    }
}

impl<'a> Row<'a> {
    fn new(model: &'a str, tests: &[&TestSummary], columns: &[Feature]) -> Self {
        let mut tallies: BTreeMap<Feature, Tally> = BTreeMap::new();
        for test in tests.iter().filter(|test| is_counted(test)) {
            for feature in features(test) {
                let runs = runs_with(test, &feature);
                let tally = tallies.entry(feature).or_default();
                *if runs { &mut tally.running } else { &mut tally.waived } += 1;
            }
        }
        let abilities = Abilities::of(model, tests);
        let cell = |feature: &Feature| {
            let tally = tallies.get(feature).copied().unwrap_or_default();
            let may_run = || {
                feature.kind == FeatureKind::Gpu
                    && tests.iter().any(|it| may_run_on(it, &feature.value))
            };
            let state = match abilities.allow(feature) {
                _ if tally.running > 0 => State::Runs,
                _ if tally.waived > 0 => State::Waived,
                Some(false) => State::Impossible,
                _ if may_run() => State::Perhaps,
                Some(true) => State::Hole,
                None => State::Unknown,
            };
            Cell { state, tally }
        };
        let quants = tests
            .iter()
            .flat_map(|it| &it.features)
            .filter(|it| it.kind == FeatureKind::Quantization);
        let quant = joined(quants.map(|it| &it.value).collect::<BTreeSet<_>>(), ", ");
        Self { model, quant, tests: tests.len(), cells: columns.iter().map(cell).collect() }
    }
}

/// A test's features, with the GPU types on which a list surely has it.
pub fn features<'t>(test: &'t TestSummary) -> impl Iterator<Item = Feature> + 't {
    test.features_on(&test.placement.named)
}

/// Whether a list runs it, waivers aside, or for all that is known may.
pub fn is_counted(test: &TestSummary) -> bool {
    !test.is_traced || test.placement.is_counted
}

fn runs_with(test: &TestSummary, feature: &Feature) -> bool {
    match feature.kind {
        FeatureKind::Gpu => test.placement.named_live.names().any(|name| name == feature.value),
        _ => test.is_live(),
    }
}

fn may_run_on(test: &TestSummary, gpu: &str) -> bool {
    let gpus = if test.is_traced { &test.placement.live } else { &test.test.gpus };
    gpus.names().any(|name| name == gpu)
}
