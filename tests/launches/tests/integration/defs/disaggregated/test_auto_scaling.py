"""Tests whose fixtures come from a plugin."""

import pytest
from disagg_test_utils import run_ctx_worker, run_gen_worker

from tensorrt_llm import LLM

pytest_plugins = ["disagg_test_utils"]


@pytest.mark.skip_less_device(2)
def test_workers_register(model_name, worker_config, router, tmp_path):
    run_ctx_worker(model_name, worker_config, tmp_path, device=0)
    run_gen_worker(model_name, worker_config, tmp_path, device=1)


def test_worker_alone(model_name, worker_config, hopper_or_later):
    del worker_config["cache_transceiver_config"]
    with LLM(model_name, **worker_config) as llm:
        assert llm.generate(["Hello"])
