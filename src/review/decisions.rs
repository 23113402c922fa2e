//! What the report leads with: all that waits for someone to decide.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::Serialize;

use super::overview::Overview;
use super::roster::{Prospect, Row};
use crate::plan::{Waiver, bugs};
use crate::words::count;

#[derive(Serialize)]
pub struct Decision {
    id: &'static str,
    title: &'static str,
    /// How many there are, and what may be done.
    lead: String,
    /// The largest first.
    groups: Vec<DecisionGroup>,
}

#[derive(Serialize)]
struct DecisionGroup {
    label: String,
    link: Option<String>,
    items: Vec<DecisionItem>,
}

#[derive(Serialize)]
struct DecisionItem {
    test: String,
    detail: String,
}

/// Those that there are.
pub fn decisions(
    overview: &Overview,
    rows: &[(&Row, Prospect)],
    only_waived: &[Row],
) -> Vec<Decision> {
    let with_prospect = |prospect| rows.iter().filter(move |it| it.1 == prospect).map(|it| it.0);
    let item = |row: &Row| DecisionItem { test: row.title().into(), detail: String::new() };
    let later = with_prospect(Prospect::Later).flat_map(|row| {
        let running = row.case.iter().flat_map(|case| case.running());
        let lists = running.map(|it| format!("{}, {}", it.file(), it.stage().name()));
        lists.unique().map(move |list| (list, item(row)))
    });
    let kind = |row: &Row| {
        if row.tests[0].test.is_hand_written() { "hand-written" } else { "in the specs" }
    };
    let unlisted = with_prospect(Prospect::Unlisted).map(|row| (kind(row).into(), item(row)));
    let rows = || rows.iter().map(|it| it.0);
    let stopped = rows().flat_map(|row| stopped_lines(row, overview));
    let all = [
        Decision::new(
            ["stopped", "Lines that never run", "line"],
            "would not run even without waivers. Move or remove each",
            grouped(stopped),
        ),
        Decision::new(
            ["bugs", "Waivers by bug", "waiver"],
            "would go if their bugs were fixed",
            by_bug(rows().chain(only_waived)),
        ),
        Decision::new(
            ["later", "Tests in no pre-merge stage", "test"],
            "can break without failing a pull request",
            grouped(later),
        ),
        Decision::new(
            ["unlisted", "Tests in no list", "test"],
            "will not run until listed",
            grouped(unlisted),
        ),
    ];
    all.into_iter().flatten().collect()
}

impl Decision {
    fn new(
        [id, title, noun]: [&'static str; 3],
        news: &str,
        mut groups: Vec<DecisionGroup>,
    ) -> Option<Self> {
        groups.sort_by(|a, b| {
            (Reverse(a.items.len()), &a.label).cmp(&(Reverse(b.items.len()), &b.label))
        });
        let items = groups.iter().flat_map(|group| &group.items);
        let number = items.unique_by(|it| (&it.test, &it.detail)).count();
        (number > 0).then(|| Self {
            id,
            title,
            lead: format!("{} {news}.", count(number, noun)),
            groups,
        })
    }
}

fn grouped(items: impl Iterator<Item = (String, DecisionItem)>) -> Vec<DecisionGroup> {
    let group = |(label, items)| DecisionGroup { label, link: None, items };
    items.into_group_map().into_iter().map(group).collect()
}

/// Each with its list.
fn stopped_lines(row: &Row, Overview { sources, .. }: &Overview) -> Vec<(String, DecisionItem)> {
    let Some(case) = &row.case else { return Vec::new() };
    let stopped = case.listings.iter().filter(|listing| !case.may_run_unwaived(listing));
    let lines = stopped.map(|listing| {
        let reasons = case.verdict(listing).describe(case, sources).join("; ");
        let detail = format!("{}: {reasons}", listing.describe(sources));
        (listing.file(), DecisionItem { test: case.id.into(), detail })
    });
    lines.collect()
}

fn by_bug<'a>(rows: impl Iterator<Item = &'a Row<'a>>) -> Vec<DecisionGroup> {
    let item = |waiver: &&Waiver| DecisionItem {
        test: waiver.name.to_string(),
        detail: format!("on {}", waiver.scope.as_deref().unwrap_or("all platforms")),
    };
    let groups = Waiver::by_bug(rows.flat_map(Row::waivers).copied()).into_iter();
    let groups = groups.map(|(bug, waivers)| DecisionGroup {
        label: bug.to_string(),
        link: waivers.iter().find_map(|it| bugs::link(it.why(), bug)).map(Into::into),
        items: waivers.iter().map(item).collect(),
    });
    groups.collect()
}
