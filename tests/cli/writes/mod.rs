//! Nothing that tcc writes fails upstream's CI, changes a test, or loses a person's work.

mod adopted_cases;
mod hidden_files;
mod imports;
mod stamps;
mod unseen;

use crate::support::{Folder, build};

const QA: &str = "generated/test_lists/qa/n.txt";
const CONFIG: &str = "generated/test_configs/disagg_config_a.yaml";

const DISAGG: &str = "model: Acme/Foo-7B\n\
    context_servers:\n  num_instances: 1\n  cache_transceiver_config: {backend: NIXL}\n\
    generation_servers:\n  num_instances: 1\n  cache_transceiver_config: {backend: NIXL}\n";

/// A repository with the QA list `qa`, the suite `s` and the test `a`, whose ID is `d/t.py::t[a]`.
fn project(keys: &str) -> Folder {
    let folder = Folder::with_spec(&format!(
        "project {{ {keys} }}\nlist qa {{ file = \"qa/n.txt\" }}\n\
         suite s {{ use base, function = \"d/t.py::t\", lists = [qa] }}\n"
    ));
    folder.write("specs/a.tcc", "test a: s { }\n").git("init -q");
    folder
}
