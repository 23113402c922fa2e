//! The shapes of TensorRT-LLM's own tests.

use super::{CLEAN, LISTS, config, is_said_to_run, pre_merge_on, write_block};
use crate::support::Folder;
use crate::support::pytest::DEFS;

const TEST: &str = "disaggregated/test_x.py::test_a";

const CONFTEST: &str = "def get_sm_version():\n    return probe()\n";

const RUNNER: &str = "\
import os

import pytest
from defs.conftest import get_sm_version

def get_test_config(test_desc, test_root):
    config_map = {'a': f'{test_root}/test_configs/a.yaml'}
    return config_map[test_desc]

def run_disaggregated_test(example_dir, test_desc, model_path=None, config_overrides=None):
    start(get_test_config(test_desc, os.path.dirname(__file__)), model_path, config_overrides)
";

/// A checkout with a runner, its config with this option, and a test.
fn checkout(option: &str, test: &str) -> Folder {
    let folder = Folder::new();
    folder
        .write(&format!("{DEFS}/__init__.py"), "")
        .write(&format!("{DEFS}/conftest.py"), CONFTEST)
        .write(&format!("{DEFS}/disaggregated/test_x.py"), format!("{RUNNER}{test}\n"))
        .write(&format!("{DEFS}/disaggregated/test_configs/a.yaml"), config(option));
    folder
}

#[test]
fn show_counts_the_gpus_of_overrides() {
    let test = "
@pytest.mark.skip_less_device(4)
def test_a():
    wide = {'tensor_parallel_size': 2}
    overrides = {'context_servers': wide, 'generation_servers': wide}
    run_disaggregated_test('examples', 'a', config_overrides=overrides)";
    let folder = checkout("", test);
    folder.write(&format!("{LISTS}/qa/nightly.txt"), format!("{TEST}\n"));
    let shown = folder.tcc_with(&["show", TEST]).succeeds().stdout;
    let counts: Vec<_> = shown
        .lines()
        .filter_map(|line| line.trim().strip_prefix("GPUs ")?.trim().split([',', ' ']).next())
        .collect();
    assert_eq!(counts, ["4"], "{shown}");
}

#[test]
fn show_promises_no_run_past_a_skip() {
    let test = "
def test_a():
    if get_sm_version() < 100:
        pytest.skip('needs Blackwell')";
    let folder = checkout("", test);
    for (gpu, runs) in [("h100", false), ("b200", true)] {
        write_block(&folder, "l0_toy", 1, &pre_merge_on(gpu), TEST);
        assert_eq!(is_said_to_run(&folder, TEST), runs, "{gpu}");
    }
}

#[test]
fn a_backend_is_held_to_the_gpu_of_its_stage() {
    let folder = checkout(
        "moe_config: {backend: DEEPGEMM}",
        "def test_a():\n    run_disaggregated_test('examples', 'a', model_path='Wren-MoE')",
    );
    write_block(&folder, "l0_toy", 2, &pre_merge_on("b200"), TEST);
    assert_eq!(folder.findings("."), CLEAN);
    write_block(&folder, "l0_toy", 2, &pre_merge_on("h100"), TEST);
    folder.tcc("check .").says("[moe_backend_unsupported]").says("DEEPGEMM");
}

#[test]
fn the_fixtures_of_pytest_plugins_are_found() {
    let plugin = "\
import pytest

@pytest.fixture
def store(request):
    return request.param

@pytest.fixture
def worker_config(store):
    return {}
";
    let module = "\
import pytest

pytest_plugins = ['cluster_utils']

@pytest.mark.parametrize('store', ['etcd', 'http'], indirect=True)
async def test_join(worker_config): ...
";
    let folder = Folder::new();
    folder
        .write(&format!("{DEFS}/d/cluster_utils.py"), plugin)
        .write(&format!("{DEFS}/d/test_x.py"), module)
        .write(
            &format!("{LISTS}/qa/nightly.txt"),
            "d/test_x.py::test_join[etcd]\nd/test_x.py::test_join[https]\n",
        );
    let run = folder.tcc("check . --format json");
    assert_eq!(run.findings(), ["error unknown_test"]);
    assert_eq!(run.json()["findings"][0]["line"], 2);
}
