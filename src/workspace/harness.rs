//! Where the harness has its Python: in `defs`, beside `test_lists`.

use std::path::{Path, PathBuf};

use super::files::{Files, Reach};
use super::paths;

const TESTS: &str = "defs";
pub const LISTS: &str = "test_lists";
pub const WAIVERS: &str = "waives.txt";
pub const LIST_EXTENSIONS: [&str; 2] = ["txt", "yml"];

/// Where the harness looks for perf-sanity files, from the root of a checkout.
pub const PERF_SANITY: &str = "tests/scripts/perf-sanity/disaggregated";
pub const AGGREGATED_PERF_SANITY: &str = "tests/scripts/perf-sanity/aggregated";

pub const SCRIPTS: &str = "tests/scripts";

pub const QA: &str = "test_lists/qa";
pub const TEST_DB: &str = "test_lists/test-db";

/// Whether pytest looks into a file of this name.
pub fn is_test_module(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.starts_with(b"test_") && name.ends_with(b".py")
}

fn above<'p>(path: &'p Path, name: &str) -> Option<&'p Path> {
    path.ancestors().find(|folder| folder.ends_with(name))
}

/// The root of the checkout in which a folder such as `defs` lies where upstream has it.
pub fn root_above(folder: &Path) -> Option<&Path> {
    folder.parent().filter(|it| it.ends_with("tests/integration"))?.ancestors().nth(2)
}

/// The folder of the Jenkins scripts whose stages run a test-db file.
pub fn scripts_for(list: &Path) -> Option<PathBuf> {
    let folder = list.parent().filter(|folder| folder.ends_with(TEST_DB))?;
    Some(root_above(folder.parent()?)?.join("jenkins"))
}

/// The folder from which the `unittest/` lines for the tests in `folder` count, if it has any.
pub fn unit_tests_beside(folder: &Path, files: &dyn Files) -> Option<PathBuf> {
    Some(root_above(folder)?.join("tests")).filter(|it| files.is_folder(&it.join("unittest")))
}

/// The folder of the tests that holds `path`. `named` is the one that the command line gives.
pub fn tests_holding<'p>(path: &'p Path, named: Option<&'p Path>) -> Option<&'p Path> {
    match named {
        Some(folder) => path.starts_with(folder).then_some(folder),
        None => above(path, TESTS),
    }
}

/// The folder of the tests that a list names.
pub fn tests_for(list: &Path, named: Option<&Path>, files: &dyn Files) -> Option<PathBuf> {
    let beside =
        || Some(lists_holding(list)?.with_file_name(TESTS)).filter(|it| files.is_folder(it));
    named.map(Path::to_owned).or_else(beside)
}

/// The folder of the lists that name the perf-sanity files in `folder`. It need not be there.
pub fn lists_of_scripts(folder: &Path) -> Option<PathBuf> {
    let is_there = [PERF_SANITY, AGGREGATED_PERF_SANITY].iter().any(|it| folder.ends_with(it));
    Some(above(folder, SCRIPTS).filter(|_| is_there)?.with_file_name("integration").join(LISTS))
}

/// Whether a file is a module of the harness's tests. Any project may have a folder named `defs`.
pub fn is_module_of_harness(path: &Path, files: &dyn Files) -> bool {
    is_test_module(path) && lists_beside(path, None).is_some_and(|it| files.is_folder(&it))
}

/// The folder of the lists that holds `path`.
pub fn lists_holding(path: &Path) -> Option<&Path> {
    above(path, LISTS)
}

/// The test modules in `folder`, by their paths from `root`.
pub fn modules_under(files: &dyn Files, folder: &Path, root: &Path) -> Vec<String> {
    let all = files.walk(folder, Reach::Checkout).unwrap_or_default();
    all.iter().filter(|path| is_test_module(path)).map(|path| paths::relative(root, path)).collect()
}

/// The folder of the lists for the tests that `path` is among. It need not be there.
pub fn lists_beside(path: &Path, named: Option<&Path>) -> Option<PathBuf> {
    Some(tests_holding(path, named)?.with_file_name(LISTS))
}
