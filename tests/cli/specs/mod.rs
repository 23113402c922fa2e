//! Specs hold any kind of test, serve the whole checkout, and never weaken a check.

mod aggregated;
mod engine_calls;
mod import;
mod never_weaker;
mod settings;
mod slips;
mod whole_checkout;

use crate::support::Folder;

const CLEAN: [&str; 0] = [];
const LISTS: &str = "tests/integration/test_lists";
const DISAGGREGATED: &str = "tests/integration/defs/disaggregated";

/// A config with one worker for each role. The generation worker gets the lines `options`.
fn config(options: &[&str]) -> String {
    let role = "  num_instances: 1\n  cache_transceiver_config: {backend: NIXL}\n";
    let options: String = options.iter().map(|line| format!("  {line}\n")).collect();
    format!("model: Acme/Foo-7B\ncontext_servers:\n{role}generation_servers:\n{role}{options}")
}

/// Imports `paths` with a patch, applies that and builds. Returns what the import said.
#[track_caller]
fn adopt(folder: &Folder, paths: &str) -> String {
    let said =
        folder.tcc(&format!("import {paths} --into specs --patch a.patch")).succeeds().stdout;
    if folder.path("a.patch").exists() {
        folder.git("apply a.patch");
        folder.remove("a.patch");
    }
    folder.tcc("build specs").succeeds();
    said
}

/// The stand-in checkout, with its adoption committed.
fn adopted() -> Folder {
    let folder = Folder::with_checkout();
    adopt(folder.commit(), DISAGGREGATED);
    folder.commit();
    folder
}
