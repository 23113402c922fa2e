//! Every listed test, on every machine that lists it.

mod launches;
mod other_lines;
mod python_changes;
mod record;
mod shapes;
mod stages;
mod upstream_check;

use crate::support::Folder;

const LISTS: &str = "tests/integration/test_lists";
const CLEAN: [&str; 0] = [];

/// A config with one worker for each role. Each gets the line `option`.
fn config(option: &str) -> String {
    let role =
        format!("  num_instances: 1\n  cache_transceiver_config: {{backend: NIXL}}\n  {option}\n");
    format!("model: Acme/Foo-7B\ncontext_servers:\n{role}generation_servers:\n{role}")
}

/// Writes a test-db file of one block, which lists `id` for so many GPUs and this further condition.
fn write_block(folder: &Folder, context: &str, gpus: u32, condition: &str, id: &str) {
    let count = format!("ranges: {{system_gpu_count: {{gte: {gpus}, lte: {gpus}}}}}");
    folder.write(
        &format!("{LISTS}/test-db/{context}.yml"),
        format!("version: 0.0.1\n{context}:\n- condition: {{{count}, {condition}}}\n  tests:\n  - {id}\n"),
    );
}

/// The condition of a pre-merge block for a GPU.
fn pre_merge_on(gpu: &str) -> String {
    format!("wildcards: {{gpu: ['*{gpu}*']}}, terms: {{stage: pre_merge}}")
}

/// Whether `show` says, with no reservation, that a list runs the test. Other stages do not count.
#[track_caller]
fn is_said_to_run(folder: &Folder, test: &str) -> bool {
    let shown = folder.tcc_with(&["show", test]).succeeds().stdout;
    shown.split("elsewhere").next().unwrap().lines().any(|line| line.trim() == "runs")
}
