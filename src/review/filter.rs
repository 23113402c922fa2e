//! Which rows `tcc list` shows.

use super::criterion::Criterion;
use super::membership::Membership;
use super::overview::TestSummary;
use super::roster::Row;
use crate::ci::Case;
use crate::engine::hardware::Gpu;
use crate::plan::bugs;
use crate::workspace::{Checkout, Failure};

/// A row must pass each part that is given.
pub struct Filter<'a> {
    pub list: Option<&'a str>,
    pub criteria: &'a [Criterion],
    pub gpu: Option<&'a str>,
    pub model: Option<&'a str>,
    pub name: Option<&'a str>,
    pub bug: Option<&'a str>,
    pub is_waived: bool,
}

/// A row that passes, with those of its tests by which it does.
pub struct Match<'a> {
    pub row: &'a Row<'a>,
    pub tests: Vec<&'a TestSummary<'a>>,
}

/// A filter whose names were looked up.
struct Sieve<'a> {
    filter: &'a Filter<'a>,
    list: Option<Membership>,
    gpu: Option<&'a Gpu>,
    bug: Option<String>,
}

impl Filter<'_> {
    pub fn concerns_waivers(&self) -> bool {
        self.is_waived || self.bug.is_some() || self.model.is_some()
    }

    /// A part that names nothing is a failure, so that a slip does not read as "no such test".
    pub fn apply<'r>(
        &self,
        rows: &'r [Row<'r>],
        checkout: &Checkout,
    ) -> Result<Vec<Match<'r>>, Failure> {
        let sieve = Sieve {
            filter: self,
            list: self.list.map(|list| Membership::of(list, checkout)).transpose()?,
            gpu: self.gpu.map(|name| checkout.gpu_named(name)).transpose()?,
            bug: self.bug.map(bugs::address),
        };
        if let Some(fault) = self.criteria.iter().find_map(|it| it.fault(&checkout.plan.tests)) {
            return Err(Failure::Refused(fault));
        }
        let matching = |row: &'r Row<'r>| {
            let tests = row.tests.iter().copied().filter(|test| sieve.keeps_test(row, test));
            let tests = Vec::from_iter(tests);
            let is_kept =
                if row.tests.is_empty() { sieve.keeps_case(row) } else { !tests.is_empty() };
            (is_kept && sieve.keeps_waivers(row)).then_some(Match { row, tests })
        };
        Ok(rows.iter().filter_map(matching).collect())
    }
}

impl Sieve<'_> {
    fn keeps_waivers(&self, row: &Row) -> bool {
        (!self.filter.is_waived || !row.waivers().is_empty())
            && self.bug.as_ref().is_none_or(|bug| row.waivers().iter().any(|it| it.is_for(bug)))
    }

    fn keeps_test(&self, row: &Row, summary: &TestSummary) -> bool {
        let (Filter { name, criteria, .. }, test) = (self.filter, summary.test);
        let mut listings = row.case.iter().flat_map(|case| case.listings_for(test));
        let drafts = test.launch.workers.iter().filter_map(|it| test.launch.draft_model(it));
        // A spec's model has a path besides its name.
        let path = Some(summary.model_path())
            .filter(|_| row.stated_model().is_none() || !test.is_hand_written());
        let models = row.models_of(summary).into_iter().chain(path).filter(|it| !it.is_empty());
        self.list.as_ref().is_none_or(|list| listings.any(|it| list.has(it)))
            && self.gpu.is_none_or(|gpu| summary.gpus().contains(gpu))
            && self.keeps_model(row, models.chain(drafts.map(|draft| draft.value)))
            && name.is_none_or(|name| holds(&summary.name, name) || holds(row.title(), name))
            && criteria.iter().all(|criterion| criterion.is_met_by(test))
    }

    /// For a case of which no launch is known.
    fn keeps_case(&self, row: &Row) -> bool {
        let mut runs = row.case.iter().flat_map(Case::runs_by_gpu);
        self.list.as_ref().is_none_or(|list| row.listings().iter().any(|it| list.has(it)))
            && self.gpu.is_none_or(|gpu| runs.any(|run| run.machine.gpu == Some(gpu)))
            && self.keeps_model(row, row.stated_model().into_iter())
            && self.filter.name.is_none_or(|name| holds(row.title(), name))
            && self.filter.criteria.is_empty()
    }

    /// Where no model is known, the row's own name is all that can tell.
    fn keeps_model<'m>(&self, row: &Row, models: impl Iterator<Item = &'m str>) -> bool {
        let mut models = models.peekable();
        self.filter.model.is_none_or(|wanted| match models.peek() {
            Some(_) => models.any(|model| holds(model, wanted)),
            None => holds(row.title(), wanted),
        })
    }
}

/// Whether `part` is in `text`, in any letter case.
pub fn holds(text: &str, part: &str) -> bool {
    text.to_lowercase().contains(&part.to_lowercase())
}
