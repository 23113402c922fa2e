//! The report's grid: for each model and feature, what covers it.

use std::collections::BTreeSet;

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::feasibility::Abilities;
use super::features::{Feature, FeatureKind};
use super::overview::TestSummary;
use super::placement::{Cover, GpuUse, gpu_uses};
use super::roster::Row;

#[derive(Serialize)]
pub struct Grid<'a> {
    groups: Vec<ColumnGroup>,
    columns: Vec<GridColumn>,
    rows: Vec<GridRow<'a>>,
    /// Those that some cell has, for the legend.
    states: BTreeSet<State>,
    /// The models and the features that are left out, since they would have no number.
    idle: Vec<&'a str>,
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
    /// It is not known whether the model can have the feature, or on which GPUs its tests run.
    Unknown,
    Impossible,
    #[serde(untagged)]
    Covered(Cover),
}

/// That a row has a feature with a model.
struct CoverClaim<'a> {
    model: &'a str,
    feature: Feature,
    cover: Cover,
    row: usize,
    /// False for a GPU type that no list names. It gets no column for that.
    is_stated: bool,
}

impl<'a> Grid<'a> {
    pub fn of(rows: &'a [Row<'a>]) -> Self {
        let mut claims: Vec<_> = rows.par_iter().enumerate().flat_map_iter(claims_of).collect();
        let features = claims.iter().filter(|it| it.is_stated).map(|it| it.feature.clone());
        let features = features.sorted().dedup().collect_vec();
        claims.retain(|claim| features.contains(&claim.feature));
        let claims = claims.into_iter().into_group_map_by(|claim| claim.model);
        let launches = rows.iter().flat_map(|row| {
            row.launches()
                .flat_map(|test| row.models_of(test).into_iter().map(move |it| (it, test)))
        });
        let tests = launches.into_group_map();

        let (mut rows, mut idle) = (Vec::new(), Vec::new());
        for &model in tests.keys().sorted_by_cached_key(|it| (it.to_lowercase(), **it)) {
            match claims.get(model) {
                Some(claims) => rows.push(GridRow::new(model, &tests[model], claims, &features)),
                None => idle.push(model),
            }
        }
        let written = tests.values().flatten().flat_map(|test| &test.features);
        let unlisted = written.filter(|it| is_column(it) && !features.contains(it));
        idle.extend(unlisted.sorted().dedup().map(|it| it.value.as_str()));
        let kinds = || features.chunk_by(|a, b| a.kind == b.kind);
        let column = |(at, it): (usize, &Feature)| GridColumn {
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
            idle,
        }
    }
}

impl<'a> GridRow<'a> {
    fn new(
        model: &'a str,
        tests: &[&TestSummary],
        claims: &[CoverClaim],
        columns: &[Feature],
    ) -> Self {
        let abilities = Abilities::of(model, tests);
        let cell = |feature: &Feature| {
            let best =
                claims.iter().filter(|it| it.feature == *feature).max_set_by_key(|it| it.cover);
            let may_be_covered =
                feature.kind == FeatureKind::Gpu && tests.iter().any(|test| !test.is_traced);
            let state = match (best.first(), abilities.allow(feature)) {
                (Some(claim), _) => State::Covered(claim.cover),
                (None, Some(false)) => State::Impossible,
                (None, Some(true)) if !may_be_covered => State::Hole,
                (None, _) => State::Unknown,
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

fn claims_of<'a>((position, row): (usize, &'a Row<'a>)) -> Vec<CoverClaim<'a>> {
    let mut claims = Vec::new();
    for test in row.launches() {
        let uses = row.case.iter().flat_map(|case| gpu_uses(test.test, case)).collect_vec();
        let best = uses.iter().map(|it| it.cover).max();
        let Some(best) = best.or((!row.is_traced).then_some(Cover::Perhaps)) else { continue };
        for model in row.models_of(test) {
            let claim = |feature, cover, is_stated| CoverClaim {
                model,
                feature,
                cover,
                row: position,
                is_stated,
            };
            let options = test.features.iter().filter(|it| is_column(it));
            claims.extend(options.map(|it| claim(it.clone(), best, true)));
            for GpuUse { gpu, is_named, cover } in
                uses.iter().filter(|it| it.is_named || it.cover > Cover::Waived)
            {
                let feature = Feature { kind: FeatureKind::Gpu, value: gpu.name.clone() };
                claims.push(claim(
                    feature,
                    if *is_named { *cover } else { Cover::Perhaps },
                    *is_named,
                ));
            }
        }
    }
    claims
}
