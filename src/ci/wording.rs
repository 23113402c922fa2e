//! Listings and verdicts in words, the same in every command.

use itertools::Itertools;

use super::case::Case;
use super::listing::Listing;
use super::listings::Listings;
use super::verdict::{Reason, Verdict};
use crate::plan::StageRow;
use crate::plan::python::{SkipCall, SkipSource};
use crate::text::Sources;
use crate::words::{all_of, count, joined};

impl Listings<'_> {
    /// What a command must add to all that it says of runs, if it could not read some list or waiver.
    pub fn caveat(&self, sources: &Sources) -> Option<String> {
        let files = self.files_in_doubt();
        let specs = self.plan.has_gaps.then_some("the specs");
        let names = all_of(files.iter().map(|&file| sources[file].name.as_str()).chain(specs));
        (!names.is_empty())
            .then(|| format!("What runs is not known for sure: tcc could not read all of {names}."))
    }
}

impl Listing<'_> {
    /// "in A and B", if stages are known to select its block. The shards of each count as one.
    pub fn describe_stages(&self) -> Option<String> {
        let rows = self.machines.iter().filter_map(|machine| machine.row);
        let name = |row: &StageRow| match row.shards {
            ..=1 => row.name.to_string(),
            _ => format!("{}-*", row.stem()),
        };
        let names = all_of(rows.map(name).unique());
        (!names.is_empty()).then(|| format!("in {names}"))
    }

    /// Such as `test-db/l0_h100.yml:5 (pre-merge, *h100*, 4 GPUs)`.
    pub fn describe(&self, sources: &Sources) -> String {
        let patterns = Some(joined(self.condition().gpu_patterns(), " or "));
        let stated = self.stated_scope().or(self.list().and_then(|list| list.keys.gpu.get()));
        let facts = [
            Some(self.stage().name().to_owned()),
            stated.map(Into::into).or(patterns.filter(|patterns| !patterns.is_empty())),
            self.machines[0].gpu_count.most.map(|most| count(most as i64, "GPU")),
        ];
        let place = match self.entry() {
            Some(entry) => sources.place(entry.span),
            None => format!("{}, after `tcc build`", self.file()),
        };
        format!("{place} ({})", joined(facts.into_iter().flatten(), ", "))
    }
}

impl Verdict<'_> {
    /// A line for each reason, or only "runs".
    pub fn describe(&self, case: &Case, sources: &Sources) -> Vec<String> {
        let words = |reason: &Reason| reason.describe(case, sources);
        let (unless, may_fail) = match self {
            Self::Stopped(reasons) => return reasons.iter().map(words).collect(),
            Self::Runs { unless, may_fail } => (unless, may_fail),
        };
        let mut lines = vec!["runs".to_owned()];
        if let Some((first, others)) = unless.split_first() {
            lines[0] += &format!(", unless {}", words(first));
            lines.extend(others.iter().map(|reason| format!("or {}", words(reason))));
        }
        lines.extend(may_fail.iter().map(words));
        lines
    }
}

impl Reason<'_> {
    fn describe(self, case: &Case, sources: &Sources) -> String {
        let at = |span| format!(" at {}", sources.place(span));
        let verb =
            |otherwise| if self.is_expected_failure() { "expected to fail" } else { otherwise };
        match self {
            Self::NoTest => "does not run: the Python has no such test".into(),
            Self::OtherScope(scope) => format!("does not run: its line is only for {scope}"),
            Self::Waiver(waiver) => {
                let scope = joined(waiver.scope.iter().map(|scope| format!(" on {scope}")), "");
                format!("{}{scope} for {}{}", verb("waived"), waiver.why(), at(waiver.span))
            }
            Self::Line(marker) => {
                let reason = marker.argument.as_deref().unwrap_or("no reason");
                format!("{} by its own line, for {reason}", verb("skipped"))
            }
            Self::Mark(mark) => {
                let span = mark.span.or(case.spec.map(|test| test.span));
                format!("skipped by {mark}{}", span.map(at).unwrap_or_default())
            }
            Self::Body(SkipCall { source: SkipSource::Unfollowed, span, .. }) => {
                format!("skipped by code that tcc cannot follow{}", at(*span))
            }
            Self::Body(skip) => {
                let reason =
                    joined(skip.reason.iter().map(|reason| format!(", for {reason:?}")), "");
                format!("skipped by its own code{}{reason}", at(skip.span))
            }
            Self::UnseenBody => "skipped by its own code, which asks about the machine".into(),
            Self::NoStage => "does not run: no stage of the Jenkins table selects its block".into(),
            Self::UnseenMarks => "skipped by a mark that tcc cannot see".into(),
            Self::Unread(span) => format!("stopped by what tcc could not read{}", at(span)),
        }
    }
}
