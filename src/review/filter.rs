//! Which tests `tcc list` shows.

use super::criterion::Criterion;
use super::membership::Membership;
use super::overview::{Overview, TestSummary};
use crate::workspace::{Checkout, Failure};

/// A test must pass each part that is given.
pub struct Filter<'a> {
    pub list: Option<&'a str>,
    pub criteria: &'a [Criterion],
    pub gpu: Option<&'a str>,
    pub model: Option<&'a str>,
    pub name: Option<&'a str>,
    pub is_waived: bool,
}

impl Filter<'_> {
    /// A part that names nothing is a failure, so that a slip does not read as "no such test".
    pub fn apply<'o>(
        &self,
        overview: &'o Overview,
        checkout: &Checkout,
    ) -> Result<Vec<&'o TestSummary<'o>>, Failure> {
        let list = self.list.map(|list| Membership::of(list, checkout)).transpose()?;
        let gpu = self.gpu.map(|name| checkout.gpu_named(name)).transpose()?;
        if let Some(fault) = self.criteria.iter().find_map(|it| it.fault(&checkout.plan.tests)) {
            return Err(Failure::Refused(fault));
        }
        let holds = |text: &str, part: Option<&str>| {
            part.is_none_or(|part| text.to_lowercase().contains(&part.to_lowercase()))
        };
        let passes = |summary: &&TestSummary| {
            let mut models = summary.models().into_iter().chain([summary.model_path()]);
            list.as_ref().is_none_or(|list| list.has(summary.test, &overview.listings))
                && gpu.is_none_or(|gpu| summary.gpus().contains(gpu))
                && models.any(|model| holds(model, self.model))
                && holds(&summary.name, self.name)
                && (!self.is_waived || !summary.waivers.is_empty())
                && self.criteria.iter().all(|criterion| criterion.is_met_by(summary.test))
        };
        Ok(overview.tests.iter().filter(passes).collect())
    }
}
