//! `tcc list`.

use std::path::PathBuf;

use super::table::aligned;
use crate::cli::console::{BOLD, Console, complain};
use crate::cli::output::ListedTests;
use crate::cli::progress::Progress;
use crate::cli::reporting::has_errors;
use crate::cli::values::TestsArguments;
use crate::cli::{Exit, Status};
use crate::review::{self, Criterion, Filter, ListedTest, Overview, TestSummary};
use crate::words::{count, joined};
use crate::workspace::{Checkout, Fallback};

/// List the tests with their model, topology, GPUs, lists and waivers
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tcc list --gpu B200 --where generation.tp=4")]
pub struct ListArguments {
    /// Files and folders [default: the whole checkout]
    paths: Vec<PathBuf>,
    /// Only the tests of this list: its name in the specs, or its file
    #[arg(long)]
    list: Option<String>,
    /// Only those where an engine option has this value, in any role or as `generation.KEY` in one; repeatable
    #[arg(long = "where", value_name = "KEY=VALUE")]
    criteria: Vec<Criterion>,
    /// Only those meant for this GPU type
    #[arg(long)]
    gpu: Option<String>,
    /// Only those whose model's name or path holds this text
    #[arg(long, value_name = "TEXT")]
    model: Option<String>,
    /// Only those whose name holds this text
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    /// Only those with a waiver
    #[arg(long)]
    waived: bool,
    /// How to print them
    #[arg(long, value_enum, default_value_t = ListFormat::Human)]
    format: ListFormat,
    #[command(flatten)]
    tests: TestsArguments,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum ListFormat {
    Human,
    Json,
}

pub fn run(arguments: &ListArguments, console: &mut Console) -> Exit {
    let request = arguments.tests.request(&arguments.paths, Fallback::Checkout)?;
    let checkout = Progress::new(true).during("reading", || request.load_some())?;
    // The status tells a script that the table may lack tests.
    let is_faulty = tell_errors(&checkout, arguments.format, console);
    let (overview, status) = (Overview::new(&checkout), Status::faulty_if(is_faulty));
    let filter = Filter {
        list: arguments.list.as_deref(),
        criteria: &arguments.criteria,
        gpu: arguments.gpu.as_deref(),
        model: arguments.model.as_deref(),
        name: arguments.name.as_deref(),
        is_waived: arguments.waived,
    };
    let chosen = match filter.apply(&overview, &checkout) {
        // An error may have cost the very list or option that a filter names.
        Err(_) if is_faulty => return Ok(status),
        chosen => chosen?,
    };
    if arguments.format == ListFormat::Json {
        let tests = chosen.into_iter().map(ListedTest::new).collect();
        console.json(&ListedTests { tests, unreadable: review::unreadable(&checkout).len() });
        return Ok(status);
    }
    let heading = ["TEST", "MODEL", "TOPOLOGY", "GPUS", "LISTS", "WAIVED"].map(String::from).into();
    let rows = std::iter::once(heading).chain(chosen.iter().copied().map(row)).collect();
    for (position, cells) in aligned(rows, usize::MAX).into_iter().enumerate() {
        console.line_in(if position == 0 { BOLD } else { Default::default() }, cells.concat());
    }
    console.line(format!("{} of {}", chosen.len(), count(overview.tests.len(), "test")));
    if chosen.iter().any(|summary| !summary.is_traced) {
        console.line("?: it is not known what runs this config; that takes the lists, and Python that tcc can follow.");
    }
    review::notes(&checkout, &overview).into_iter().for_each(|note| console.line(note));
    Ok(status)
}

/// Whether there are any. They stay out of the JSON.
fn tell_errors(checkout: &Checkout, format: ListFormat, console: &mut Console) -> bool {
    let errors = review::obstacles(checkout);
    if format == ListFormat::Human {
        return has_errors(&errors, &checkout.sources, console);
    }
    if !errors.is_empty() {
        complain(format!("the specs have {}; see `tcc check`", count(errors.len(), "error")));
    }
    !errors.is_empty()
}

fn row(summary: &TestSummary) -> Vec<String> {
    let test = summary.test;
    let absent = if summary.is_traced { "-" } else { "?" };
    let or_absent = |text: String| if text.is_empty() { absent.into() } else { text };
    vec![
        summary.name.clone(),
        or_absent(joined(summary.models(), ",")),
        summary.shape(),
        or_absent(joined(test.gpu_count(), "")),
        or_absent(joined(&summary.lists, ",")),
        or_absent(joined(summary.waived_on(), ",")),
    ]
}
