//! The command line. Results go to standard output; progress and failures to standard error.

mod build;
mod check;
mod console;
mod explain;
mod fix;
mod fmt;
mod progress;
mod reporting;
mod text_diff;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand};

use self::console::Console;
use crate::engine::Release;
use crate::engine::hardware::Gpu;
use crate::limits;
use crate::workspace::Failure;

/// Compiles short specs into TensorRT-LLM's test configs, pytest parameters and test lists.
#[derive(Parser)]
#[command(
    name = "tcc",
    version,
    after_help = "\
Exit status: 0 fine, warnings included; 1 errors in the input, or drift; 2 wrong usage or an I/O failure.

Example:
  tcc init && tcc build specs/"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Build(build::Arguments),
    Check(check::Arguments),
    Fmt(fmt::Arguments),
    Explain(explain::Arguments),
}

/// How a command that ran to its end turned out.
#[derive(Clone, Copy, PartialEq)]
enum Status {
    Fine,
    /// Errors in the input, or drift.
    Faulty,
}

impl Status {
    fn faulty_if(condition: bool) -> Self {
        if condition { Self::Faulty } else { Self::Fine }
    }
}

type Outcome = Result<Status, Failure>;

const FAILURE: u8 = 2;

pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let arguments = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments,
        Err(error) => {
            error.print().ok();
            return ExitCode::from(if error.use_stderr() { FAILURE } else { 0 });
        }
    };
    match on_deep_stacks(|| execute(arguments.command)) {
        Ok(Status::Fine) => ExitCode::SUCCESS,
        Ok(Status::Faulty) => ExitCode::FAILURE,
        Err(failure) => {
            console::complain(&failure);
            ExitCode::from(FAILURE)
        }
    }
}

/// Runs `work` in a pool whose threads have the stack that the depth limits count on.
fn on_deep_stacks(work: impl FnOnce() -> Outcome + Send) -> Outcome {
    // More threads than this only wait for the file system.
    const MOST_THREADS: usize = 8;
    let chosen = std::env::var_os("RAYON_NUM_THREADS").map(|_| 0);
    let threads = chosen.unwrap_or_else(|| {
        std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS)
    });
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(limits::STACK_BYTES)
        .build();
    pool.map_err(|error| Failure(format!("cannot start threads: {error}")))?.install(work)
}

fn execute(command: Command) -> Outcome {
    let console = &mut Console::default();
    let outcome = match command {
        Command::Build(arguments) => build::run(&arguments, console),
        Command::Check(arguments) => check::run(&arguments, console),
        Command::Fmt(arguments) => fmt::run(&arguments, console),
        Command::Explain(arguments) => explain::run(&arguments, console),
    };
    console.finish().and(outcome)
}

/// Leaves a large result to the end of the process, which frees it faster than its destructors would.
fn abandon<T>(large: T) {
    std::mem::forget(large);
}

fn release_parser() -> impl TypedValueParser<Value = Release> {
    PossibleValuesParser::new(Release::ALL.map(Release::name))
        .try_map(|name| Release::named(&name).ok_or("no such release"))
}

fn parse_gpu(name: &str) -> Result<&'static Gpu, String> {
    Gpu::named(name)
        .ok_or_else(|| crate::words::choices(name, Gpu::names().map(|name| -> &str { name })))
}
