//! `tcc unwaive`.

use std::collections::BTreeSet;
use std::iter::repeat;

use itertools::Itertools;

use super::choice::{TestChoice, wider_pattern};
use super::desk::Desk;
use super::{bug_url, scope};
use crate::ci::Listings;
use crate::lists::waives::{self, Lifted};
use crate::plan::{Waiver, bugs};
use crate::words::{all_of, count};
use crate::workspace::{Checkout, Failure, paths};

/// The waivers that someone wants gone. They must fit each part that is given.
pub struct Removal<'a> {
    /// A name, a node ID or a pattern.
    pub test: Option<&'a str>,
    pub on: &'a [String],
    pub bug: Option<&'a str>,
}

impl Removal<'_> {
    pub fn apply(&self, desk: &mut Desk) -> Result<Vec<String>, Failure> {
        let bug = self.bug.map(bug_url);
        let (mut choice, mut chosen, mut lifted, mut left) = Default::default();
        desk.edit(|text, waivers| {
            (choice, chosen) = self.choose(waivers, bug.as_deref(), desk)?;
            (left, lifted) =
                waives::lift(text, &chosen, bug.as_deref()).map_err(|it| desk.at(it))?;
            Ok(String::clone(&left))
        })?;
        desk.take_waivers(left);
        let mut said = choice.map(|choice| choice.describe("waived test")).unwrap_or_default();
        describe_lines(&lifted, desk, &mut said);
        let removed = chosen.iter().zip(&lifted).filter(|(_, line)| line.new.is_none());
        let removed: Vec<_> = removed.map(|(waiver, _)| waiver).collect();
        describe_runs(&removed, &desk.checkout, &mut said);
        describe_bugs(&removed, &desk.checkout, &mut said);
        Ok(said)
    }

    /// The tests that were named, if any, and the waivers to lift, of which there is at least one.
    fn choose(
        &self,
        waivers: &[Waiver],
        bug: Option<&str>,
        desk: &Desk,
    ) -> Result<(Option<TestChoice>, Vec<Waiver>), Failure> {
        let waived = names(waivers);
        let mut choice = self
            .test
            .map(|test| TestChoice::new(test, &desk.checkout.plan, &waived))
            .transpose()?;
        let ids: Option<BTreeSet<_>> = choice.as_ref().map(|choice| choice.ids().collect());
        let is_named = |it: &&Waiver| ids.as_ref().is_none_or(|ids| ids.contains(it.name.as_str()));
        let of_tests: Vec<_> = waivers.iter().filter(is_named).collect();
        let is_chosen = |waiver: &&Waiver| {
            bug.is_none_or(|bug| waiver.is_for(bug))
                && (self.on.is_empty()
                    || self.on.iter().any(|platform| scope(platform) == waiver.scope.as_deref()))
        };
        let chosen: Vec<_> = of_tests.iter().copied().filter(is_chosen).cloned().collect();
        if chosen.is_empty() {
            let named = self.test.zip(choice.as_ref());
            let hint = named.map(|(test, choice)| why_none(test, choice, &of_tests, &waived, desk));
            let (file, hint) = (paths::shown(&desk.waives_file), hint.unwrap_or_default());
            return Err(Failure::Refused(format!("no waiver in {file} matches{hint}")));
        }
        if let Some(choice) = &mut choice {
            let lifted = names(&chosen);
            choice.narrow(|id| lifted.contains(id));
        }
        Ok((choice, chosen))
    }
}

fn names<'a>(waivers: impl IntoIterator<Item = &'a Waiver>) -> BTreeSet<&'a str> {
    waivers.into_iter().map(|waiver| waiver.name.as_str()).collect()
}

/// The end of the message that nothing matches the argument `test`, which has the waivers `its_own`.
fn why_none(
    test: &str,
    choice: &TestChoice,
    its_own: &[&Waiver],
    waived: &BTreeSet<&str>,
    desk: &Desk,
) -> String {
    let places = all_of(its_own.iter().map(|waiver| waiver.place()).collect::<BTreeSet<_>>());
    let is_of_the_specs =
        || desk.checkout.plan.configured_tests().iter().any(|known| known.name == test);
    match (choice.is_by_pattern(), its_own.is_empty()) {
        (true, false) => format!("; the tests are waived on {places}"),
        (true, true) if choice.tests.is_empty() => {
            format!(" `{test}`{}", wider_pattern(test, waived))
        }
        (true, true) => {
            let names = all_of(choice.tests.iter().map(|test| &test.name));
            format!("; `{test}` matches only what is not waived: {names}")
        }
        (false, false) => format!("; the test is waived on {places}"),
        (false, true) if is_of_the_specs() => format!("; `{test}` is not waived"),
        (false, true) => desk.hint(test, waived.iter().copied()),
    }
}

/// Gives each line whole, so that a comment on it does not go unseen.
fn describe_lines(lifted: &[Lifted], desk: &Desk, said: &mut Vec<String>) {
    for Lifted { old, new } in lifted {
        said.push(format!("-{old}"));
        said.extend(new.iter().map(|new| format!("+{new}")));
    }
    let kept = lifted.iter().filter(|line| line.new.is_some()).count();
    let (removed, file) = (count(lifted.len() - kept, "waiver"), paths::shown(&desk.waives_file));
    said.push(format!("removed {removed} from {file}"));
    if kept > 0 {
        said.push(format!(
            "took the bug from {} that another bug still needs",
            count(kept, "waiver")
        ));
    }
}

/// Says what becomes of each test now, under each of its lines.
fn describe_runs(removed: &[&Waiver], checkout: &Checkout, said: &mut Vec<String>) {
    let (listings, sources) = (Listings::of(&checkout.plan), &checkout.sources);
    for id in names(removed.iter().copied()) {
        let case = listings.case(id);
        said.push(format!("\n{id}"));
        for listing in case.listings {
            said.push(format!("  {}", listing.describe(sources)));
            let verdict = case.verdict(listing).describe(&case, sources);
            said.extend(verdict.iter().map(|words| format!("    {words}")));
        }
        if !case.runs_pre_merge() && !listings.may_lack_lines() {
            said.push("  no pre-merge stage runs it, so the pull request's CI will prove nothing about it".into());
        }
        let left = case.waivers.iter();
        said.extend(left.map(|it| format!("  still waived on {}: {}", it.place(), it.why())));
    }
    said.extend(listings.caveat(sources).map(|caveat| format!("\n{caveat}")));
}

/// Says which waivers are left of the same bugs.
fn describe_bugs(removed: &[&Waiver], checkout: &Checkout, said: &mut Vec<String>) {
    let reasons = checkout.plan.all_waivers().filter_map(|it| Some((it.reason.as_ref()?, it)));
    let left = reasons.flat_map(|(reason, it)| bugs::of(reason).into_iter().zip(repeat(it)));
    let left = left.into_group_map();
    for bug in removed.iter().filter_map(|waiver| waiver.reason.as_ref()).sorted().dedup() {
        let others = bugs::of(bug).into_iter().filter_map(|bug| left.get(&bug)).flatten();
        let others = others.unique_by(|waiver| waiver.span).collect_vec();
        if !others.is_empty() || bug.contains("://") {
            said.push(format!("\n{bug} has {} left", count(others.len(), "other waiver")));
            said.extend(others.iter().map(|waiver| format!("  {waiver}")));
        }
    }
}
