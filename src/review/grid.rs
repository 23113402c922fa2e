//! The report's grid: for each model and feature, what covers it.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::feasibility::Abilities;
use super::features::{Feature, FeatureKind};
use super::overview::TestSummary;
use super::placement::{Cover, gpu_uses};
use super::roster::Row;

#[derive(Serialize)]
pub struct Grid<'a> {
    groups: Vec<ColumnGroup>,
    columns: Vec<GridColumn>,
    rows: Vec<GridRow<'a>>,
    /// Those that some cell has, for the legend.
    states: BTreeSet<State>,
    /// The models and the features of which no list runs a test. They have no row and no column.
    idle: Vec<String>,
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
struct GridRow<'a> {
    model: &'a str,
    /// The format of its weights, which is a fact of the model and nothing to cover.
    quant: String,
    cells: Vec<Cell>,
}

#[derive(Serialize)]
struct Cell {
    state: State,
    /// The positions of the rows that cover it best.
    rows: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Hole,
    /// Whether the model can have the feature is not known.
    Unknown,
    Impossible,
    #[serde(untagged)]
    Covered(Cover),
}

/// That a row has a feature with a model.
struct Claim<'a> {
    model: &'a str,
    feature: Feature,
    cover: Cover,
    row: usize,
    /// False for a GPU type that no list names. It gets no column for that.
    is_stated: bool,
}

impl<'a> Grid<'a> {
    pub fn of(rows: &'a [Row<'a>]) -> Self {
        let claims: Vec<_> = rows.par_iter().enumerate().flat_map_iter(claims_of).collect();
        let features: BTreeSet<_> =
            claims.iter().filter(|it| it.is_stated).map(|it| &it.feature).collect();
        let mut tests: BTreeMap<&str, Vec<&TestSummary>> = BTreeMap::new();
        for (row, test) in rows.iter().flat_map(|row| row.launches().map(move |it| (row, it))) {
            row.models_of(test).into_iter().for_each(|it| tests.entry(it).or_default().push(test));
        }
        let claims = claims.iter().into_group_map_by(|claim| claim.model);
        let written = tests.values().flatten().flat_map(|test| &test.features);
        let idle_features = written.filter(|it| is_column(it) && !features.contains(it));
        let idle_models = tests.keys().copied().filter(|model| !claims.contains_key(model));
        let idle = idle_models.chain(idle_features.map(|it| it.value.as_str())).unique();

        let features = Vec::from_iter(features.iter().copied());
        let row = |(model, claims): (&&'a str, &Vec<_>)| {
            GridRow::new(model, &tests[model], claims, &features)
        };
        let rows = claims
            .iter()
            .map(row)
            .sorted_by_cached_key(|it| (it.model.to_lowercase(), it.model))
            .collect_vec();
        let kinds = || features.chunk_by(|a, b| a.kind == b.kind);
        let column = |(at, it): (usize, &&Feature)| GridColumn {
            name: it.value.clone(),
            starts_group: at == 0,
        };
        Self {
            groups: kinds()
                .map(|it| ColumnGroup { name: it[0].kind.name(), span: it.len() })
                .collect(),
            columns: kinds().flat_map(|group| group.iter().enumerate().map(column)).collect(),
            states: rows.iter().flat_map(|row| &row.cells).map(|cell| cell.state).collect(),
            rows,
            idle: idle.map(Into::into).collect(),
        }
    }
}

impl<'a> GridRow<'a> {
    fn new(
        model: &'a str,
        tests: &[&TestSummary],
        claims: &[&Claim],
        columns: &[&Feature],
    ) -> Self {
        let abilities = Abilities::of(model, tests);
        let cell = |&feature: &&Feature| {
            let is_possible = abilities.allow(feature);
            let counts = |it: &&&Claim| {
                it.feature == *feature && (it.is_stated || is_possible != Some(false))
            };
            let best = claims.iter().filter(counts).max_set_by_key(|claim| claim.cover);
            let state = match (best.first(), is_possible) {
                (Some(claim), _) => State::Covered(claim.cover),
                (None, Some(true)) => State::Hole,
                (None, Some(false)) => State::Impossible,
                (None, None) => State::Unknown,
            };
            Cell { state, rows: best.iter().map(|claim| claim.row).dedup().collect() }
        };
        let features = tests.iter().flat_map(|it| &it.features);
        let quants = features.filter(|it| it.kind == FeatureKind::Quantization);
        let quant = quants.map(|it| &it.value).unique().sorted().join(", ");
        Self { model, quant, cells: columns.iter().map(cell).collect() }
    }
}

fn is_column(feature: &Feature) -> bool {
    !matches!(feature.kind, FeatureKind::Model | FeatureKind::Quantization)
}

fn claims_of<'a>((position, row): (usize, &'a Row<'a>)) -> Vec<Claim<'a>> {
    let mut claims = Vec::new();
    for test in row.launches() {
        let gpu_uses = row.case.iter().flat_map(|case| gpu_uses(test.test, case)).collect_vec();
        let best = gpu_uses.iter().map(|it| it.cover).max();
        let Some(best) = best.or((!row.is_traced).then_some(Cover::Perhaps)) else { continue };
        let options =
            test.features.iter().filter(|it| is_column(it)).map(|it| (it.clone(), best, true));
        let gpu = |name: &str| Feature { kind: FeatureKind::Gpu, value: name.into() };
        let listed =
            gpu_uses.iter().filter(|it| it.is_named || it.cover > Cover::Waived).map(|it| {
                (
                    gpu(&it.gpu.name),
                    if it.is_named { it.cover } else { Cover::Perhaps },
                    it.is_named,
                )
            });
        let meant = test.test.gpus.names().filter(|_| !row.is_traced);
        let all = options.chain(listed).chain(meant.map(|it| (gpu(it), Cover::Perhaps, false)));
        let all = row.models_of(test).into_iter().cartesian_product(all.collect_vec());
        claims.extend(all.map(|(model, (feature, cover, is_stated))| Claim {
            model,
            feature,
            cover,
            row: position,
            is_stated,
        }));
    }
    claims
}
