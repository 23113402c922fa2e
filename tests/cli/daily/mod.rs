//! A first run that can be read, and reviews that are as long as the change is. None needs specs.

mod diff;
mod findings;
mod list;
mod report;

use crate::support::Folder;

const DEFS: &str = "tests/integration/defs";
const MODULE: &str = "tests/integration/defs/a/test_x.py";
const L0: &str = "tests/integration/test_lists/test-db/l0_dgx_h100.yml";
const QA: &str = "tests/integration/test_lists/qa/n.txt";
const WAIVES: &str = "tests/integration/test_lists/waives.txt";
const A: &str = "a/test_x.py::test_a";

/// Its last line is in the generation role.
const CONFIG: &str = "model: Acme/Foo
context_servers:
  cache_transceiver_config: {backend: NIXL}
generation_servers:
  cache_transceiver_config: {backend: NIXL}
";

/// One function whose three cases launch nothing. All are listed, and `one` is waived.
fn checkout() -> Folder {
    let folder = Folder::new();
    let function =
        "@pytest.mark.parametrize('n', ['one', 'two', 'six'])\ndef test_a(n):\n    pass\n";
    folder.write(MODULE, format!("import pytest\nfrom tensorrt_llm import LLM\n\n{function}"));
    let condition = "{ranges: {system_gpu_count: {gte: 4, lte: 4}}, wildcards: {gpu: ['*h100*']}, \
                     terms: {stage: pre_merge}}";
    let lines = ["one", "two", "six"].map(|case| format!("  - {A}[{case}]\n")).concat();
    folder.write(
        L0,
        format!("version: 0.0.1\nl0_dgx_h100:\n- condition: {condition}\n  tests:\n{lines}"),
    );
    folder.write(QA, format!("{A}[one] TIMEOUT (90)\n"));
    folder.write(WAIVES, format!("{A}[one] SKIP (https://nvbugs/11)\n")).commit();
    folder
}

/// The stand-in checkout, committed.
pub fn stand_in() -> Folder {
    let folder = Folder::with_stand_in();
    folder.commit();
    folder
}

#[test]
fn the_help_starts_with_checking() {
    let help = Folder::new().tcc("--help").succeeds().stdout;
    assert!(help.starts_with("Checks "), "{help}");
}
