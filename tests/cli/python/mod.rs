//! Reading the Python tests.

mod bounds;
mod collection;
mod hard_modules;
mod rules;

use crate::support::Folder;

const MODULE: &str = "defs/test_x.py";
const LIST: &str = "test_lists/qa/all.txt";

/// A checkout of one module, and one list with these lines.
fn checkout(module: &str, lines: &[impl AsRef<str>]) -> Folder {
    let folder = Folder::new();
    let lines: String = lines.iter().map(|line| format!("{}\n", line.as_ref())).collect();
    folder.write(MODULE, format!("import pytest\n{module}")).write(LIST, lines);
    folder
}
