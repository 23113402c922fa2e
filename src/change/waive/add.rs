//! `tcc waive`.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::choice::{TestChoice, wider_pattern};
use super::desk::Desk;
use super::list_lines::make_room;
use super::{bug_url, scope};
use crate::ci::Listings;
use crate::lists::waives;
use crate::plan::{MarkerKind, Waiver};
use crate::rules;
use crate::words::{all_of, count};
use crate::workspace::{Failure, paths};

/// The waivers that someone asks for.
pub struct Addition<'a> {
    /// A name, a node ID or a pattern.
    test: &'a str,
    /// The scopes to waive on; `None` is all.
    platforms: BTreeSet<Option<&'a str>>,
    reason: String,
}

impl<'a> Addition<'a> {
    pub fn new(
        test: &'a str,
        on: &'a [String],
        bug: Option<&str>,
        reason: Option<&str>,
    ) -> Result<Self, Failure> {
        let reason = bug.map(bug_url).or(reason.map(Into::into)).unwrap_or_default();
        if let Some(problem) = waives::unfit_reason(&reason) {
            return Err(Failure::Refused(format!(
                "waives.txt cannot carry this reason: {problem}"
            )));
        }
        let platforms: BTreeSet<_> = on.iter().map(|platform| scope(platform)).collect();
        let is_name = |name: &&str| {
            !name.is_empty()
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        };
        if platforms.len() > 1 && platforms.contains(&None)
            || !platforms.iter().flatten().all(is_name)
        {
            return Err(Failure::Refused(
                "--on takes `all`, or platforms such as B200,DGX_H100,sm90".into(),
            ));
        }
        Ok(Self { test, platforms, reason })
    }

    pub fn apply(&self, desk: &Desk) -> Result<Vec<String>, Failure> {
        let listings = Listings::of(&desk.checkout.plan);
        let caveat = listings.caveat(&desk.checkout.sources);
        let (choice, unlisted) = self.choose(&listings, desk, caveat.as_deref())?;
        let mut said = choice.describe("listed test");
        if !unlisted.is_empty() {
            said.push(format!("passed over {}, which no list names", all_of(unlisted)));
        }
        let (mut added, mut of_waivers) = (0, Vec::new());
        desk.edit(|text, present| {
            of_waivers.clear();
            let new = self.lines_to_add(&choice, present, &listings, &mut of_waivers);
            added = new.len();
            Ok(waives::with_lines(text, new))
        })?;
        of_waivers.dedup();
        said.extend(of_waivers);
        said.push(format!(
            "added {} to {}",
            count(added, "waiver"),
            paths::shown(&desk.waives_file)
        ));
        said.extend(make_room(&choice, &listings, desk)?);
        said.extend(caveat);
        Ok(said)
    }

    /// The tests to waive, and the names of those that a pattern matches but no list names.
    fn choose(
        &self,
        listings: &Listings,
        desk: &Desk,
        caveat: Option<&str>,
    ) -> Result<(TestChoice, Vec<String>), Failure> {
        let (test, ids) = (self.test, listings.test_ids().collect());
        let refusal = |problem: String| {
            Failure::Refused(caveat.iter().fold(problem, |all, it| all + "\n" + it))
        };
        let mut choice = TestChoice::new(test, listings.plan, &ids)?;
        if let Some(id) = choice.ids().find(|id| !choice.is_by_pattern() && !listings.is_listed(id))
        {
            let hint = desk.hint(id, ids.iter().copied());
            return Err(refusal(format!("no list names {id}, so a waiver would be stale{hint}")));
        }
        let unlisted = choice.narrow(|id| listings.is_listed(id));
        match (&choice.tests[..], &unlisted[..]) {
            ([], []) => {
                Err(refusal(format!("`{test}` matches no test{}", wider_pattern(test, &ids))))
            }
            ([], _) => Err(refusal(format!(
                "`{test}` matches only {}, which no list names, so a waiver would be stale",
                all_of(unlisted)
            ))),
            _ => Ok((choice, unlisted)),
        }
    }

    /// The lines that are not among the `present` waivers. What to say about each goes to `said`.
    fn lines_to_add(
        &self,
        choice: &TestChoice,
        present: &[Waiver],
        listings: &Listings,
        said: &mut Vec<String>,
    ) -> Vec<String> {
        let reason = &self.reason;
        let present: FxHashMap<_, _> =
            present.iter().map(|it| ((it.name.as_str(), it.scope.as_deref()), it)).collect();
        let (mut new, mut is_unrecorded) = (Vec::new(), false);
        for id in choice.ids() {
            for &platform in &self.platforms {
                match present.get(&(id, None)).or(present.get(&(id, platform))) {
                    Some(waiver) if waiver.kind == MarkerKind::Skip => {
                        said.push(format!("already waived: {waiver}"));
                        is_unrecorded |= !waiver.is_for(reason);
                    }
                    Some(waiver) => {
                        said.push(format!("warning: left {waiver}, under which the test still runs; unwaive it first"));
                    }
                    None => {
                        said.push(format!("+{}", new.push_mut(waives::line(id, platform, reason))));
                        let doubt =
                            platform.and_then(|platform| self.doubt(listings, id, platform));
                        said.extend(doubt.map(|doubt| format!("warning: {doubt}")));
                    }
                }
            }
        }
        said.extend(is_unrecorded.then(|| {
            format!("warning: a waiver that was there does not name {reason}; add that to its reason by hand")
        }));
        new
    }

    /// Says why a waiver on `platform` might not do what its author thinks.
    fn doubt(&self, listings: &Listings, id: &str, platform: &str) -> Option<String> {
        let (case, scope) = (listings.case(id), listings.scope(platform));
        if let Some(miss) = rules::platform_miss(listings, &case, scope, !listings.may_lack_lines())
        {
            return Some(format!("{}; {}", miss.message, miss.cure.text));
        }
        // Where the lists name their GPUs, the same GPU may also run it under another prefix.
        let alike =
            case.machines().filter(|machine| scope.gpu.is_some() && machine.gpu == scope.gpu);
        let is_asked_for =
            |other: &&str| self.platforms.contains(&Some(other)) || scope.platform == Some(other);
        let others: BTreeSet<_> =
            alike.filter_map(|it| it.platform).filter(|it| !is_asked_for(it)).collect();
        let names = all_of(others.iter().map(|other| format!("`{other}`")));
        (!others.is_empty())
            .then(|| format!("`{platform}` does not cover {names}, where a list may run {id}"))
    }
}
