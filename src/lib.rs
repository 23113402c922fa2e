//! tcc compiles short specs into TensorRT-LLM's test configs, pytest parameters and test lists.
//!
//! The product is the `tcc` command. This library offers it as one function, [`run`], and nothing
//! else, because whatever it offers must keep working.
//!
//! # Code map
//!
//! ```text
//! specs -> syntax -> eval -> lower --\
//! YAML, lists -> configs, lists ------+-> plan -> ci -> rules -> emit -> sync -> disk
//! Python -> python ------------------/             \-> change, review, lsp
//! ```
//!
//! The modules below are declared in layers, and each uses only those before it. Only `workspace`
//! and `sync` touch files or run programs; all other stages take values and return values. Each
//! stage returns its best result along with its findings, and leaves a placeholder where it failed,
//! so one slip gives one error. `docs/architecture.md` has the tour.

// Leaves: limits, wording, texts and spans, data with origins, findings, stamps.
mod limits;

mod words;

mod text;

mod value;

mod diagnostic;

mod stamp;

// The pure core.
mod syntax;

mod yaml;

mod engine;

mod plan;

mod ci;

mod allow;

mod lists;

mod configs;

mod python;

mod eval;

mod lower;

mod rules;

mod emit;

// The only file access.
mod workspace;

mod sync;

// The front doors.
mod change;

mod review;

mod lsp;

mod cli;

#[cfg(test)]
mod reference;

#[cfg(any(test, fuzzing))]
pub mod fuzz;

/// Runs the `tcc` command line, and returns its exit status. The first argument is the program's name.
///
/// It is meant to be all that a process does: for speed, it leaves its memory to the process's end.
///
/// ```
/// let status = tcc::run(["tcc", "explain", "unknown_option"].map(Into::into));
/// assert_eq!(status, std::process::ExitCode::SUCCESS);
/// ```
pub fn run(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> std::process::ExitCode {
    cli::run(arguments)
}
