"""Tests that name their config by its path, in a module that skips from a fixture of its own."""

import contextlib
import os
import platform

import pytest
import yaml
from defs.conftest import llm_models_root

from tensorrt_llm._record import record_cluster


@pytest.fixture(autouse=True)
def x86_only():
    if platform.machine() != "x86_64":
        pytest.skip("the router is built for x86")


@contextlib.contextmanager
def background_workers(llm_venv, config_file, model_path):
    with open(config_file, encoding="utf-8") as file:
        config = yaml.safe_load(file)
    record_cluster(config, model_path)
    yield config


@pytest.mark.skip_less_device(4)
def test_workers_load_balancing(llm_venv):
    config_file = os.path.join(os.path.dirname(__file__), "test_configs/disagg_config_balanced.yaml")
    with background_workers(llm_venv, config_file, model_path=f"{llm_models_root()}/Acme/Tiny-1B") as config:
        assert config["context_servers"]["num_instances"] == 2
