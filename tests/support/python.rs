//! A pinned Python environment under `target/`, made on first use.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

const REQUIREMENTS: &str = include_str!("../python/requirements.txt");

/// The interpreter of an environment that has pytest and PyYAML.
pub fn python() -> &'static Path {
    static PYTHON: LazyLock<Result<PathBuf, String>> = LazyLock::new(prepare);
    PYTHON.as_ref().unwrap_or_else(|problem| {
        panic!("the tests need Python 3.10 or later as `python3`, with venv, and access to PyPI once: {problem}")
    })
}

fn prepare() -> Result<PathBuf, String> {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("python");
    // Test processes may start side by side.
    let lock = File::create(home.with_extension("lock")).map_err(|error| error.to_string())?;
    lock.lock().map_err(|error| error.to_string())?;
    let (python, stamp) = (home.join("bin/python"), home.join("installed.txt"));
    if !python.exists() || fs::read_to_string(&stamp).ok().as_deref() != Some(REQUIREMENTS) {
        run(Command::new("python3").args(["-m", "venv", "--clear"]).arg(&home))?;
        run(Command::new(&python)
            .args(["-m", "pip", "install", "--quiet"])
            .args(REQUIREMENTS.lines()))?;
        fs::write(&stamp, REQUIREMENTS).map_err(|error| error.to_string())?;
    }
    Ok(python)
}

fn run(command: &mut Command) -> Result<(), String> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    output
        .status
        .success()
        .then_some(())
        .ok_or_else(|| format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)))
}
