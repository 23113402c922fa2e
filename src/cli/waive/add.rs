//! `tcc waive`.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::choice::{Choice, wider_pattern};
use super::known::{Known, Where};
use super::lines::{bug_url, line_of, read, scope};
use super::list_lines::make_room;
use crate::cli::{Console, Door, Outcome, Status};
use crate::lists::waives;
use crate::plan::{Plan, Test, Waiver};
use crate::words::{all_of, count, did_you_mean};
use crate::workspace::{Failure, paths};

/// Add a waiver to waives.txt, in its place in byte order
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tcc waive qwen3_32b_fp8_stress --on B200,H100 --bug https://nvbugs/1234567\n  tcc waive 'gpt_oss_*' --bug 1234567"
)]
#[command(group = clap::ArgGroup::new("why").required(true).args(["bug", "reason"]))]
pub struct Waive {
    /// A test's name or any node ID in a list, or a quoted pattern for them with `*` and `?`
    test: String,
    /// The platforms to waive it on, such as DGX_B200 or sm90, or `all`
    #[arg(long, value_name = "PLATFORMS", value_delimiter = ',', default_value = "all")]
    on: Vec<String>,
    /// The bug's URL, or its number at nvbugs
    #[arg(long, value_name = "URL")]
    bug: Option<String>,
    /// Why, where there is no bug
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    #[command(flatten)]
    places: Where,
}

/// The scopes to waive on; `None` is all.
type Platforms<'a> = BTreeSet<Option<&'a str>>;

impl Waive {
    fn reason(&self) -> Result<String, Failure> {
        let reason = self.bug.as_deref().map(bug_url).or(self.reason.clone()).unwrap_or_default();
        match waives::unfit_reason(&reason) {
            Some(problem) => {
                Err(Failure(format!("waives.txt cannot carry this reason: {problem}")))
            }
            None => Ok(reason),
        }
    }

    fn platforms(&self) -> Result<Platforms<'_>, Failure> {
        let platforms: Platforms = self.on.iter().map(|platform| scope(platform.trim())).collect();
        let is_name = |name: &str| {
            !name.is_empty()
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        };
        if platforms.len() > 1 && platforms.contains(&None)
            || !platforms.iter().flatten().all(|platform| is_name(platform))
        {
            return Err(Failure(
                "--on takes `all`, or platforms such as B200,DGX_H100,sm90".into(),
            ));
        }
        Ok(platforms)
    }
}

pub fn waive(arguments: &Waive, door: &Door, console: &mut Console) -> Outcome {
    let (reason, platforms) = (arguments.reason()?, arguments.platforms()?);
    let known = arguments.places.load(door)?;
    let (choice, unlisted) = choose(&arguments.test, &known)?;
    let request = Request { choice: &choice, platforms, reason, known: &known };
    let mut messages = Vec::new();
    known.edit(|text| {
        let new;
        (new, messages) = request.lines_to_add(&read(text));
        Ok(waives::with_lines(text, new))
    })?;
    let of_lines = make_room(&choice, &known)?;
    choice.show("listed test", console);
    if !unlisted.is_empty() {
        console.line(format!("passed over {}, which no list names", all_of(unlisted)));
    }
    messages.iter().chain(&of_lines).for_each(|message| console.line(message));
    Ok(Status::Fine)
}

/// The tests to waive, and the names of those that a pattern matches but no list runs.
fn choose(argument: &str, known: &Known) -> Result<(Choice, Vec<String>), Failure> {
    let ids = known.runs.node_ids().collect();
    let mut choice = Choice::new(argument, known, &ids)?;
    let is_listed = |id: &str| !known.runs.of(id).is_empty();
    if let Some(id) = choice.ids().find(|id| !choice.is_by_pattern() && !is_listed(id)) {
        let hint = known.hint(id, known.runs.node_ids());
        return Err(Failure(format!("no list names {id}, so a waiver would be stale{hint}")));
    }
    let unlisted = choice.narrow(is_listed);
    match (&choice.tests[..], &unlisted[..]) {
        ([], []) => {
            Err(Failure(format!("`{argument}` matches no test{}", wider_pattern(argument, &ids))))
        }
        ([], _) => Err(Failure(format!(
            "`{argument}` matches only {}, which no list names, so a waiver would be stale",
            all_of(unlisted)
        ))),
        _ => Ok((choice, unlisted)),
    }
}

struct Request<'a> {
    choice: &'a Choice,
    platforms: Platforms<'a>,
    reason: String,
    known: &'a Known,
}

impl Request<'_> {
    /// The lines that are not among the `present` waivers, and what to say about it all.
    fn lines_to_add(&self, present: &[Waiver]) -> (Vec<String>, Vec<String>) {
        let Self { reason, known: Known { plan, waives_file, .. }, .. } = self;
        let present: FxHashMap<_, _> =
            present.iter().rev().map(|it| ((it.name.as_str(), it.scope.as_deref()), it)).collect();
        let tests: FxHashMap<&str, &Test> = (plan.tests.iter())
            .flat_map(|test| test.node_ids.iter().map(move |id| (id.text.as_str(), test)))
            .collect();
        let (mut new, mut messages, mut is_unrecorded) = (Vec::new(), Vec::new(), false);
        for id in self.choice.ids() {
            for &platform in &self.platforms {
                if let Some(waiver) = present.get(&(id, None)).or(present.get(&(id, platform))) {
                    messages.push(format!("already waived: {}", line_of(waiver)));
                    is_unrecorded |= !waiver.is_for(reason);
                } else {
                    messages.push(format!("+{}", new.push_mut(waives::line(id, platform, reason))));
                    let doubt = platform.and_then(|it| doubt(plan, tests.get(id).copied(), it));
                    messages.extend(doubt.map(|doubt| format!("warning: {}", doubt.trim_end())));
                }
            }
        }
        let mut said = FxHashSet::default();
        messages.retain(|message| said.insert(message.clone()));
        messages.extend(is_unrecorded.then(|| {
            format!(
                "warning: a waiver that was there does not name {reason}; add that to its \
                 reason by hand"
            )
        }));
        let (added, file) = (count(new.len(), "waiver"), paths::shown(waives_file));
        messages.push(format!("added {added} to {file}"));
        (new, messages)
    }
}

/// Says why a waiver on `platform` might not do what its author thinks.
fn doubt(plan: &Plan, test: Option<&Test>, platform: &str) -> Option<String> {
    let Some(sm) = plan.scope_sm(platform) else {
        let near = did_you_mean(platform, plan.platforms()).unwrap_or_default();
        let is_unknown = plan.lists().all(|list| list.platform() != Some(platform));
        return is_unknown.then(|| format!("`{platform}` is no known platform. {near}"));
    };
    let (test, name) = (test?, &test?.name);
    let marks: Vec<_> = test.node_ids.iter().map(|id| test.marks_of(&id.text)).collect();
    let excluding: Option<Vec<_>> = marks.iter().map(|marks| marks.excluding(sm)).collect();
    if let Some([mark, ..]) = excluding.as_deref() {
        return Some(format!("the mark {} already skips `{name}` on {platform}", mark.name));
    }
    let missed = test.lists().find_map(|(list, _)| {
        let is_missed = |own: &&str| *own != platform && !platform.starts_with("sm");
        list.platform().filter(|own| list.sm() == Some(sm) && is_missed(own))
    });
    missed.map(|own| format!("`{platform}` does not cover `{own}`, where a list runs `{name}`"))
}
