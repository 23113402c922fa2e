//! The values that several commands take.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::engine::Releases;
use crate::engine::hardware::{Gpu, GpuTypes};
use crate::plan::Plan;
use crate::words::choices;
use crate::workspace::{self, Disk, Failure, Files, Overrides};

/// The paths of a command line, made absolute; without any, the nearest specs folder.
pub fn paths_or_nearest_specs(given: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    match given {
        [] => Ok(vec![workspace::find_specs(None)?]),
        given => workspace::absolute(given),
    }
}

/// As [`paths_or_nearest_specs`]; where there are no specs either, the working folder.
pub fn paths_or_what_is_here(given: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    match paths_or_nearest_specs(given) {
        Ok(paths) if !given.is_empty() || workspace::holds_specs(&Disk, &paths[0]) => Ok(paths),
        Err(failure) if !given.is_empty() => Err(failure),
        _ => Ok(vec![workspace::paths::working_folder().to_owned()]),
    }
}

/// Which engine the options are held to.
#[derive(clap::Args)]
pub struct EngineArguments {
    /// The TensorRT-LLM version, such as 1.3 or 1.3.0rc14 [default: the project's, the image's or the checkout's]
    #[arg(long, value_name = "VERSION")]
    release: Option<Releases>,
    /// The engine's JSON Schema, or the folder of its schemas [default: the project's or the checkout's]
    #[arg(long, value_name = "PATH")]
    engine_schema: Option<PathBuf>,
}

impl EngineArguments {
    pub fn overrides(&self) -> Result<Overrides, Failure> {
        let engine_schema = workspace::absolute(self.engine_schema.as_slice())?.pop();
        Ok(Overrides { release: self.release, engine_schema, ..Overrides::default() })
    }
}

/// Where the Python tests are.
#[derive(clap::Args)]
pub struct TestsArguments {
    /// The folder of the Python tests, from which node IDs count [default: `defs`, beside `test_lists`]
    #[arg(long, value_name = "DIR")]
    tests_dir: Option<PathBuf>,
}

impl TestsArguments {
    pub fn folder(&self) -> Result<Option<PathBuf>, Failure> {
        match workspace::absolute(self.tests_dir.as_slice())?.pop() {
            Some(path) if !Disk.is_folder(&path) => Err(Failure(format!(
                "`--tests-dir` takes a folder, and {} is none",
                workspace::paths::shown(&path)
            ))),
            folder => Ok(folder),
        }
    }
}

/// The GPU type that `--gpu` names: a built-in one, or one that a project of `plan` declares.
pub fn gpu_named<'a>(name: &str, plan: &'a Plan) -> Result<&'a Gpu, Failure> {
    plan.gpu_types().find_map(|types| types.named(name)).ok_or_else(|| {
        let known: BTreeSet<_> = plan.gpu_types().flat_map(GpuTypes::names).collect();
        let cure = choices(name, known.iter().copied());
        Failure(format!("`--gpu {name}` names no known GPU type; {cure}"))
    })
}
