//! `tcc waive` and `tcc unwaive`.

use std::path::PathBuf;

use itertools::Itertools;

use super::places::PlaceArguments;
use super::{Console, Door, Exit, Status, door};
use crate::change::desk::Desk;
use crate::change::waive::{Addition, Removal, Subjects};
use crate::sync::Writer;
use crate::workspace::{self, Failure};

/// Add waivers to waives.txt, each in its place in byte order
///
/// It adds all or none. A test that is waived already keeps its line.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tcc waive 'DGX_H100-4_GPUs-PyTorch-1/accuracy/test_x.py::test_a[tp4]' --bug 1234567
  tcc waive --from results.xml --bug 1234567
  tcc waive qwen3_32b_fp8_stress 'gpt_oss_*' --on B200,H100 --bug https://nvbugs/1234567")]
#[command(group = clap::ArgGroup::new("why").required(true).args(["bug", "reason"]))]
pub struct WaiveArguments {
    /// Names, node IDs as a log or a list has them, or quoted patterns with `*` and `?`
    #[arg(required_unless_present = "from", value_name = "TEST")]
    tests: Vec<String>,
    /// Waive the failures and errors of these JUnit reports
    #[arg(long, value_name = "FILE", num_args = 1..)]
    from: Vec<PathBuf>,
    /// Go on without the failures that no waiver answers, such as those of unlisted tests
    #[arg(long, requires = "from")]
    ignore_unknown: bool,
    /// The platforms to waive on, such as DGX_B200 or sm90, or `all` [default: that of the stage before the ID, or else all]
    #[arg(long, value_name = "PLATFORMS", value_delimiter = ',')]
    on: Vec<String>,
    /// The bug's URL, or its number at nvbugs
    #[arg(long, value_name = "URL")]
    bug: Option<String>,
    /// Why, where there is no bug
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    #[command(flatten)]
    places: PlaceArguments,
}

/// Remove waivers from waives.txt, and say what will run the tests again
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tcc unwaive qwen3_32b_fp8_stress --on B200\n  tcc unwaive 'gpt_oss_*'\n  tcc unwaive --bug https://nvbugs/1234567"
)]
pub struct UnwaiveArguments {
    /// Names, node IDs as a log or a list has them, or quoted patterns with `*` and `?`
    #[arg(required_unless_present = "bug", value_name = "TEST")]
    tests: Vec<String>,
    /// Only the lines for these platforms; `all` is the line without one [default: that of the stage before the ID, or else every line]
    #[arg(long, value_name = "PLATFORMS", value_delimiter = ',')]
    on: Vec<String>,
    /// Only this bug; a line that also cites another stays for that one
    #[arg(long, value_name = "URL")]
    bug: Option<String>,
    #[command(flatten)]
    places: PlaceArguments,
}

pub fn waive(arguments: &WaiveArguments, door: &Door, console: &mut Console) -> Exit {
    let WaiveArguments { tests, from, ignore_unknown, on, bug, reason, places } = arguments;
    let failures = from.iter().map(|report| workspace::failures_in_report(report));
    let failures = failures.flatten_ok().try_collect()?;
    let subjects = Subjects { tests: lines_of(tests)?, failures, ignores_unknown: *ignore_unknown };
    let addition = Addition::new(subjects, on, bug.as_deref(), reason.as_deref())?;
    let (desk, writer) = open(places, tests, door)?;
    addition.apply(&desk, &writer)?.iter().for_each(|line| console.line(line));
    Ok(Status::Fine)
}

pub fn unwaive(arguments: &UnwaiveArguments, door: &Door, console: &mut Console) -> Exit {
    let UnwaiveArguments { tests, on, bug, places } = arguments;
    let removal = Removal { tests: lines_of(tests)?, on, bug: bug.as_deref() };
    let (mut desk, writer) = open(places, tests, door)?;
    removal.apply(&mut desk, &writer)?.iter().for_each(|line| console.line(line));
    Ok(Status::Fine)
}

/// One argument may hold many lines of a log. An empty one must not pass for no choice of tests.
fn lines_of(arguments: &[String]) -> Result<Vec<&str>, Failure> {
    if arguments.iter().any(|argument| argument.trim().is_empty()) {
        return Err(Failure::Refused("a test's name is empty; give a name or a node ID".into()));
    }
    let lines = arguments.iter().flat_map(|argument| argument.lines());
    Ok(lines.map(str::trim).filter(|line| !line.is_empty()).collect())
}

fn open(places: &PlaceArguments, tests: &[String], door: &Door) -> Result<(Desk, Writer), Failure> {
    let places = places.with_modules_of(tests.iter().flat_map(|test| test.lines()))?;
    let (desk, writer) = Desk::open(places, |folders| door.open(folders))?;
    door::mention(&desk.hidden_lists, "read");
    Ok((desk, writer))
}
