//! `tcc waive`.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;
use itertools::Itertools;

use super::list_lines::make_room;
use super::{obstacle, reports, scope};
use crate::change::desk::Desk;
use crate::ci::{FailedCase, Listings, TestChoice, TestNames};
use crate::lists::waives;
use crate::plan::{MarkerKind, Waiver, bugs, node_id};
use crate::rules;
use crate::sync::Writer;
use crate::words::{all_of, count, joined, on_lines};
use crate::workspace::{Failure, paths};

/// The tests that someone wants waived.
pub struct Subjects<'a> {
    /// Names, node IDs and patterns.
    pub tests: Vec<&'a str>,
    /// Those of the reports.
    pub failures: Vec<FailedCase>,
    /// Whether to go on without the failures that no waiver answers.
    pub ignores_unknown: bool,
}

/// The waivers that someone asks for.
pub struct Addition<'a> {
    subjects: Subjects<'a>,
    /// The scopes that `--on` gives. Without any, each test goes by its stage.
    on: Platforms<'a>,
    reason: String,
}

/// `None` is all.
type Platforms<'a> = BTreeSet<Option<&'a str>>;

impl<'a> Addition<'a> {
    pub fn new(
        subjects: Subjects<'a>,
        on: &'a [String],
        bug: Option<&str>,
        reason: Option<&str>,
    ) -> Result<Self, Failure> {
        let reason = bug.map(bugs::address).or(reason.map(Into::into)).unwrap_or_default();
        if let Some(problem) = waives::unfit_reason(&reason) {
            return Err(Failure::Refused(format!(
                "waives.txt cannot carry this reason: {problem}"
            )));
        }
        let on: Platforms = on.iter().map(|platform| scope(platform)).collect();
        if on.len() > 1 && on.contains(&None) || !on.iter().flatten().all(|it| is_a_name(it)) {
            return Err(Failure::Refused(
                "--on takes `all`, or platforms such as B200,DGX_H100,sm90".into(),
            ));
        }
        Ok(Self { subjects, on, reason })
    }

    pub fn apply(&self, desk: &Desk, writer: &Writer) -> Result<Vec<String>, Failure> {
        let listings = Listings::of(&desk.checkout.plan);
        let (names, caveat) = (TestNames::of(&listings), listings.caveat(&desk.checkout.sources));
        let mut said = Vec::new();
        let choices = self.choose(&names, &mut said).map_err(|problem| {
            Failure::Refused(joined([&problem].into_iter().chain(&caveat), "\n"))
        })?;
        let wanted = self.scopes_by_id(&choices)?;
        let (mut added, mut of_waivers) = (0, Vec::new());
        desk.edit(writer, |text, present| {
            of_waivers.clear();
            let new = self.lines_to_add(&wanted, present, &listings, &mut of_waivers);
            added = new.len();
            Ok(waives::with_lines(text, new))
        })?;
        said.extend(of_waivers.into_iter().unique());
        let file = paths::shown(&desk.waives_file);
        said.push(format!("added {} to {file}", count(added, "waiver")));
        said.extend(make_room(wanted.keys().copied(), &listings, desk, writer)?);
        said.extend(caveat);
        Ok(said)
    }

    /// The tests to waive, or what is wrong with the request. Remarks go to `said`.
    fn choose<'n>(
        &'n self,
        names: &TestNames<'n>,
        said: &mut Vec<String>,
    ) -> Result<Vec<TestChoice<'n>>, String> {
        let Subjects { tests, failures, ignores_unknown } = &self.subjects;
        let ids = names.listings.test_ids().collect();
        let choices = tests.iter().map(|test| choose_listed(test, names, &ids, said));
        let mut choices: Vec<_> = choices.try_collect()?;
        if tests.is_empty() && failures.is_empty() {
            said.push("no case of the reports has a failure or an error".into());
        }
        let (failed, problems) = reports::choose(failures, &choices, names);
        if !problems.is_empty() {
            let (failures, problems) = (count(problems.len(), "failure"), on_lines(problems));
            if !ignores_unknown {
                let cure = "nothing was written; --ignore-unknown waives the others";
                return Err(format!("cannot waive {failures}:{problems}\n{cure}"));
            }
            said.push(format!("warning: passed over {failures}:{problems}"));
        }
        choices.extend(failed);
        Ok(choices)
    }

    /// Each chosen ID once, with the scopes to waive it on.
    fn scopes_by_id<'c>(
        &'c self,
        choices: &'c [TestChoice<'c>],
    ) -> Result<IndexMap<&'c str, Platforms<'c>>, Failure> {
        let mut wanted: IndexMap<_, Platforms> = IndexMap::new();
        for choice in choices {
            let own = self.on.is_empty().then(|| choice.prefix.waiver_scope());
            if let Some(name) = own.flatten().filter(|name| !is_a_name(name)) {
                return Err(Failure::Refused(format!("`{name}` is no platform; give --on")));
            }
            for id in choice.ids() {
                let scopes = wanted.entry(id).or_default();
                scopes.extend(self.on.iter().copied().chain(own));
                if scopes.contains(&None) {
                    scopes.retain(Option::is_none);
                }
            }
        }
        Ok(wanted)
    }

    /// The lines that are not among the `present` waivers. What to say about each goes to `said`.
    fn lines_to_add(
        &self,
        wanted: &IndexMap<&str, Platforms>,
        present: &[Waiver],
        listings: &Listings,
        said: &mut Vec<String>,
    ) -> Vec<String> {
        let reason = &self.reason;
        let present = present.iter().map(|it| (it.name.as_str(), it)).into_group_map();
        let (mut new, mut is_unrecorded) = (Vec::new(), false);
        for (&id, scopes) in wanted {
            for &platform in scopes {
                match waiver_in_force(id, platform, &present, listings) {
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
        // Who names a platform may mean its GPU, which may also run the test under another prefix.
        let gpu = scope.gpu.filter(|_| !self.on.is_empty())?;
        let alike = case.machines().filter(|machine| machine.gpu == Some(gpu));
        let is_asked_for =
            |other: &&str| self.on.contains(&Some(other)) || scope.platform == Some(other);
        let others: BTreeSet<_> =
            alike.filter_map(|it| it.platform).filter(|it| !is_asked_for(it)).collect();
        let names = all_of(others.iter().map(|other| format!("`{other}`")));
        (!others.is_empty())
            .then(|| format!("`{platform}` does not cover {names}, where a list may run {id}"))
    }
}

fn is_a_name(platform: &str) -> bool {
    !platform.is_empty()
        && platform.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
}

/// What one argument chooses among the tests that lists name. A pattern sees only `ids`.
fn choose_listed<'n>(
    text: &'n str,
    names: &TestNames<'n>,
    ids: &BTreeSet<&str>,
    said: &mut Vec<String>,
) -> Result<TestChoice<'n>, String> {
    let mut choice = names.choose(text, ids)?;
    let problem = choice.ids().find_map(|id| obstacle(id, names));
    if let Some(problem) = problem.filter(|_| choice.pattern.is_none()) {
        return Err(problem);
    }
    let unlisted = all_of(choice.narrow(|id| obstacle(id, names).is_none()));
    match (choice.tests.is_empty(), unlisted.is_empty()) {
        (true, true) => Err(format!("`{text}` matches no test{}", choice.wider_pattern(ids))),
        (true, false) => Err(format!(
            "`{text}` matches only {unlisted}, which no list names, so a waiver would be stale"
        )),
        (false, has_all) => {
            said.extend(choice.describe("listed test"));
            said.extend((!has_all).then(|| format!("passed over {unlisted}, which no list names")));
            Ok(choice)
        }
    }
}

/// The waiver that applies to `id` on all of `platform`. Of several, pytest takes the last. For a
/// unit test it goes on to those of the function, the class and the file.
fn waiver_in_force<'w>(
    id: &str,
    platform: Option<&str>,
    present: &HashMap<&str, Vec<&'w Waiver>>,
    listings: &Listings,
) -> Option<&'w Waiver> {
    let applies = |waiver: &&Waiver| match (waiver.scope.as_deref(), platform) {
        (Some(own), Some(wanted)) => listings.scope(own).includes(listings.scope(wanted)),
        (own, _) => own.is_none(),
    };
    let is_a_unit_test =
        id.starts_with(node_id::UNIT_TESTS) && !node_id::function_of(id).contains(' ');
    let groups = node_id::groups_of(id).filter(|_| is_a_unit_test);
    let mut waivers = [id].into_iter().chain(groups).filter_map(|name| present.get(name));
    waivers.find_map(|waivers| waivers.iter().copied().rfind(applies))
}
