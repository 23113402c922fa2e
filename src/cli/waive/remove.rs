//! `tcc unwaive`.

use std::collections::{BTreeMap, BTreeSet};

use super::choice::{Choice, wider_pattern};
use super::known::{Known, Where};
use super::lines::{bug_url, line_of, read, scope};
use crate::cli::{Console, Door, Outcome, Status};
use crate::lists::waives::{self, Lifted};
use crate::plan::{Stage, Waiver};
use crate::words::{all_of, count};
use crate::workspace::{Failure, paths};

/// Remove waivers from waives.txt, and say what will run the tests again
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tcc unwaive qwen3_32b_fp8_stress --on B200\n  tcc unwaive 'gpt_oss_*'\n  tcc unwaive --bug https://nvbugs/1234567"
)]
pub struct Unwaive {
    /// A test's name or node ID, or a quoted pattern for them with `*` and `?`
    #[arg(required_unless_present = "bug")]
    test: Option<String>,
    /// Only the lines for these platforms; `all` is the line without one [default: every line]
    #[arg(long, value_name = "PLATFORMS", value_delimiter = ',')]
    on: Vec<String>,
    /// Only this bug; a line that also cites another stays for that one
    #[arg(long, value_name = "URL")]
    bug: Option<String>,
    #[command(flatten)]
    places: Where,
}

pub fn unwaive(arguments: &Unwaive, door: &Door, console: &mut Console) -> Outcome {
    let known = arguments.places.load(door)?;
    let bug = arguments.bug.as_deref().map(bug_url);
    let (mut choice, mut chosen, mut left, mut lifted) = (None, Vec::new(), Vec::new(), Vec::new());
    known.edit(|text| {
        let new;
        (choice, chosen) = arguments.choose(&read(text), bug.as_deref(), &known)?;
        (new, lifted) = waives::lift(text, &chosen, bug.as_deref()).map_err(|it| known.at(it))?;
        left = read(&new);
        Ok(new)
    })?;
    choice.inspect(|choice| choice.show("waived test", console));
    show_lines(&lifted, &known, console);
    let removed = chosen.iter().zip(&lifted).filter(|(_, line)| line.new.is_none());
    show_effects(&removed.map(|(waiver, _)| waiver).collect::<Vec<_>>(), &left, &known, console);
    Ok(Status::Fine)
}

impl Unwaive {
    /// The tests that were named, if any, and the waivers to lift, of which there is at least one.
    fn choose(
        &self,
        waivers: &[Waiver],
        bug: Option<&str>,
        known: &Known,
    ) -> Result<(Option<Choice>, Vec<Waiver>), Failure> {
        let waived = names(waivers);
        let mut choice =
            self.test.as_ref().map(|it| Choice::new(it, known, &waived)).transpose()?;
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
            let named = self.test.as_ref().zip(choice.as_ref());
            let hint =
                named.map(|(test, choice)| why_none(test, choice, &of_tests, &waived, known));
            let (file, hint) = (paths::shown(&known.waives_file), hint.unwrap_or_default());
            return Err(Failure(format!("no waiver in {file} matches{hint}")));
        }
        if let Some(choice) = &mut choice {
            let lifted = names(&chosen);
            choice.narrow(|id| lifted.contains(id));
        }
        Ok((choice, chosen))
    }
}

fn names(waivers: &[Waiver]) -> BTreeSet<&str> {
    waivers.iter().map(|waiver| waiver.name.as_str()).collect()
}

/// The end of the message that nothing matches the argument `test`, which has the waivers `its_own`.
fn why_none(
    test: &str,
    choice: &Choice,
    its_own: &[&Waiver],
    waived: &BTreeSet<&str>,
    known: &Known,
) -> String {
    let places = all_of(its_own.iter().map(|waiver| waiver.place()).collect::<BTreeSet<_>>());
    let is_of_the_specs = || known.plan.tests.iter().any(|known| known.name == test);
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
        (false, true) => known.hint(test, waived.iter().copied()),
    }
}

/// Shows each line whole, so that a comment on it does not go unseen.
fn show_lines(lifted: &[Lifted], known: &Known, console: &mut Console) {
    for Lifted { old, new } in lifted {
        console.line(format!("-{old}"));
        new.iter().for_each(|new| console.line(format!("+{new}")));
    }
    let kept = lifted.iter().filter(|line| line.new.is_some()).count();
    let (removed, file) = (count(lifted.len() - kept, "waiver"), paths::shown(&known.waives_file));
    console.line(format!("removed {removed} from {file}"));
    if kept > 0 {
        console.line(format!(
            "took the bug from {} that another bug still needs",
            count(kept, "waiver")
        ));
    }
}

/// Says what will run the tests again, and what is left of their bugs.
fn show_effects(removed: &[&Waiver], left: &[Waiver], known: &Known, console: &mut Console) {
    let mut by_id: BTreeMap<_, Vec<_>> = BTreeMap::new();
    left.iter().for_each(|waiver| by_id.entry(&waiver.name).or_default().push(waiver));
    for id in removed.iter().map(|waiver| &waiver.name).collect::<BTreeSet<_>>() {
        let runs = known.runs.of(id);
        console.line(format!("\n{id}"));
        runs.iter()
            .for_each(|run| console.line(format!("  runs in {} ({})", run.list, run.stage.name())));
        if runs.iter().all(|run| run.stage != Stage::PreMerge) {
            console.line(
                "  no pre-merge stage runs it, so the pull request's CI will prove nothing \
                 about it",
            );
        }
        by_id.get(id).into_iter().flatten().for_each(|waiver| {
            console.line(format!("  still waived on {}: {}", waiver.place(), waiver.why()))
        });
    }
    for bug in removed.iter().filter_map(|waiver| waiver.reason.as_ref()).collect::<BTreeSet<_>>() {
        let others: Vec<_> = left.iter().filter(|waiver| waiver.is_for(bug)).collect();
        if others.is_empty() && !bug.contains("://") {
            continue;
        }
        console.line(format!("\n{bug} has {} left", count(others.len(), "other waiver")));
        others.iter().for_each(|waiver| console.line(format!("  {}", line_of(waiver))));
    }
}
