//! `tcc waive` and `tcc unwaive`.

use std::path::PathBuf;

use super::values::TestsArguments;
use super::{Console, Door, Exit, Status, door};
use crate::change::waive::{Addition, Desk, Places, Removal};
use crate::workspace::Failure;

/// Add a waiver to waives.txt, in its place in byte order
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tcc waive qwen3_32b_fp8_stress --on B200,H100 --bug https://nvbugs/1234567\n  tcc waive 'gpt_oss_*' --bug 1234567"
)]
#[command(group = clap::ArgGroup::new("why").required(true).args(["bug", "reason"]))]
pub struct WaiveArguments {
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
    places: PlaceArguments,
}

/// Remove waivers from waives.txt, and say what will run the tests again
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tcc unwaive qwen3_32b_fp8_stress --on B200\n  tcc unwaive 'gpt_oss_*'\n  tcc unwaive --bug https://nvbugs/1234567"
)]
pub struct UnwaiveArguments {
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
    places: PlaceArguments,
}

#[derive(clap::Args)]
struct PlaceArguments {
    /// The project's folder [default: the nearest `specs` at or above here]
    #[arg(long, value_name = "DIR")]
    specs: Option<PathBuf>,
    /// The waivers [default: the project's, or else the checkout's `test_lists/waives.txt`]
    #[arg(long, value_name = "FILE")]
    waives_file: Option<PathBuf>,
    /// The folder of the test lists [default: the project's, or that of the waivers]
    #[arg(long, value_name = "DIR")]
    lists_dir: Option<PathBuf>,
    #[command(flatten)]
    tests: TestsArguments,
}

impl PlaceArguments {
    fn open(&self, door: &Door) -> Result<Desk, Failure> {
        let places = Places {
            specs: self.specs.as_deref(),
            waives_file: self.waives_file.as_deref(),
            lists_dir: self.lists_dir.as_deref(),
            tests_dir: self.tests.folder()?,
        };
        let desk = Desk::open(places, |folders| door.open(folders))?;
        door::mention(&desk.hidden_lists, "read");
        Ok(desk)
    }
}

pub fn waive(arguments: &WaiveArguments, door: &Door, console: &mut Console) -> Exit {
    let WaiveArguments { test, on, bug, reason, places } = arguments;
    let addition = Addition::new(test, on, bug.as_deref(), reason.as_deref())?;
    addition.apply(&places.open(door)?)?.iter().for_each(|line| console.line(line));
    Ok(Status::Fine)
}

pub fn unwaive(arguments: &UnwaiveArguments, door: &Door, console: &mut Console) -> Exit {
    let UnwaiveArguments { test, on, bug, places } = arguments;
    let removal = Removal { test: test.as_deref(), on, bug: bug.as_deref() };
    removal.apply(&mut places.open(door)?)?.iter().for_each(|line| console.line(line));
    Ok(Status::Fine)
}
