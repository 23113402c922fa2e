//! `tcc show`.

use std::path::PathBuf;

use super::subject::{self, Subject};
use super::table::aligned;
use super::target::{self, Address, Target};
use crate::cli::console::{BOLD, Console, DIM};
use crate::cli::reporting::has_errors;
use crate::cli::values::TestsArguments;
use crate::cli::{Outcome, Status};
use crate::diagnostic::printable;
use crate::plan::node_id::module_of;
use crate::plan::python::Lookup;
use crate::review::{self, Case, Mention, Overview, Section};
use crate::words::count;
use crate::workspace::{Checkout, Failure};

/// Show one test: where it runs or why not, how to run it, and the line behind each value
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tcc show qwen3_32b_fp8_stress
  tcc show configs/foo.yaml
  tcc show 'DGX_H100-4_GPUs-PyTorch-1/disaggregated/test_x.py::test_a[foo]'")]
pub struct Arguments {
    /// A test's name, its node ID as a log or a list has it, a pytest function, or the path of a config; `PATH:NAME` in a file of several tests
    test: String,
    /// Where to look [default: the whole checkout, with the nearest `specs` at or above here]
    paths: Vec<PathBuf>,
    /// A project's folder to look in
    #[arg(long, value_name = "DIR")]
    specs: Option<PathBuf>,
    #[command(flatten)]
    tests: TestsArguments,
}

impl Arguments {
    fn load(&self, address: Option<&Address>) -> Result<Checkout, Failure> {
        let given: Vec<PathBuf> = self.paths.iter().chain(&self.specs).cloned().collect();
        let config = address.map(|it| it.file.clone());
        let mut subject = Subject::new(&given, &self.tests)?;
        if given.is_empty() {
            subject.widen(config.as_deref());
        }
        subject.paths.extend(config);
        let modules = Mention::readings(&self.test).into_iter().filter_map(|it| module_of(it.id));
        subject.overrides.modules = modules.map(Into::into).collect();
        subject.load_some()
    }
}

pub fn run(arguments: &Arguments, console: &mut Console) -> Outcome {
    let address = Address::read(&arguments.test);
    let checkout = arguments.load(address.as_ref())?;
    let (overview, note) = (Overview::new(&checkout), subject::unreadable_note(&checkout));
    // Errors do not stop this, since where a value comes from is what one wants to know about them.
    let target = match target::find(&overview, &arguments.test, address.as_ref()) {
        Ok(target) => target,
        Err(_) if has_errors(&subject::obstacles(&checkout), &checkout.sources, console) => {
            return Ok(Status::Faulty);
        }
        Err(problem) => {
            return Err(Failure(note.into_iter().fold(problem, |all, note| all + "\n" + &note)));
        }
    };
    let (profile, sections) = match &target {
        Target::Test(profile) => (Some(*profile), review::show_test(&overview, profile)),
        Target::Case(id, stage) => (overview.test_of(id), review::show_case(&overview, id, *stage)),
        Target::Function(name, ids) => {
            print_cases(&Case::new(&overview, name), ids, console);
            return Ok(Status::Fine);
        }
    };
    print(sections, console);
    let is_of_specs = profile.is_some_and(|it| !it.test.is_hand_written());
    let errors = if is_of_specs { subject::errors_in_specs(&checkout) } else { 0 };
    if errors > 0 {
        console.line(format!("\nthe specs have {}; see `tcc check`", count(errors, "error")));
    }
    note.into_iter().for_each(|note| console.line(format!("\n{note}")));
    Ok(Status::faulty_if(errors > 0))
}

fn print_cases(function: &Case, ids: &[String], console: &mut Console) {
    ids.iter().for_each(|id| console.line(id));
    if !matches!(function.lookup, Lookup::NoCase(_)) {
        let known = if ids.is_empty() { "" } else { "Lists, waivers or specs name those. " };
        let command = review::pytest_command(function, "--collect-only -q ");
        console
            .line(format!("{known}Only pytest can tell all of this function's cases: {command}"));
    }
}

fn print(sections: Vec<Section>, console: &mut Console) {
    const WIDEST_SETTING: usize = 60;
    for (position, Section { heading, rows, has_origins }) in sections.into_iter().enumerate() {
        console.line_in(BOLD, [if position == 0 { "" } else { "\n" }, &heading].concat());
        let style = if has_origins { DIM } else { Default::default() };
        aligned(rows, WIDEST_SETTING).iter().for_each(|cells| {
            console.styled(format_args!(
                "  {}{style}{}{style:#}",
                printable(&cells[0]),
                printable(&cells[1])
            ))
        });
    }
}
