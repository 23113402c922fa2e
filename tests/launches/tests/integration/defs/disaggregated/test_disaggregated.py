"""Tests that find their config through a map, and may override parts of it."""

import os

import pytest
import yaml
from defs.conftest import get_sm_version, llm_models_root, skip_arm, skip_pre_hopper

from tensorrt_llm._record import record_cluster
from tensorrt_llm._utils import mpi_disabled


def get_test_config(test_desc, example_dir, test_root):
    test_configs_root = f"{test_root}/test_configs"
    config_map = {
        "basic": f"{test_configs_root}/disagg_config.yaml",
        "balanced": f"{test_configs_root}/disagg_config_balanced.yaml",
        "lite_mtp": f"{test_configs_root}/disagg_config_ctxtp2_gentp2_lite.yaml",
    }
    if test_desc not in config_map:
        raise ValueError(f"no config for {test_desc}")
    return config_map[test_desc]


def setup_disagg_cluster(config_file, model_name=None, env=None, config_overrides=None):
    with open(config_file, encoding="utf-8") as file:
        config = yaml.safe_load(file)
    for key, value in (config_overrides or {}).items():
        config[key] = {**config.get(key, {}), **value} if isinstance(value, dict) else value
    record_cluster(config, model_name)


def run_disaggregated_test(example_dir, test_desc, num_iters=5, env=None, model_path=None, config_overrides=None):
    if mpi_disabled():
        pytest.skip("not under Ray")
    config_file = get_test_config(test_desc, example_dir, os.path.dirname(__file__))
    setup_disagg_cluster(config_file, model_name=model_path, env=env, config_overrides=config_overrides)


def test_disaggregated_single_gpu(disaggregated_example_root, llm_venv):
    model = f"{llm_models_root()}/Acme/Tiny-1B"
    run_disaggregated_test(disaggregated_example_root, "basic", env=llm_venv._new_env, model_path=model)


@pytest.mark.skip_less_device(4)
def test_disaggregated_wider(disaggregated_example_root, llm_venv):
    run_disaggregated_test(
        disaggregated_example_root,
        "basic",
        env=llm_venv._new_env,
        model_path=os.path.join(llm_models_root(), "Acme", "Tiny-1B"),
        config_overrides={
            "max_seq_len": 4096,
            "context_servers": {"tensor_parallel_size": 2},
            # The inner map is replaced whole.
            "generation_servers": {"tensor_parallel_size": 2, "kv_cache_config": {"max_tokens": 16384}},
        },
    )


@pytest.mark.skip_less_device(4)
@pytest.mark.parametrize("backend", ["NIXL", "UCX"])
def test_disaggregated_backends(disaggregated_example_root, llm_venv, backend):
    role = {"cache_transceiver_config": {"backend": backend}}
    overrides = {name: role for name in ("context_servers", "generation_servers")}
    model = f"{llm_models_root()}/Acme/Tiny-1B"
    run_disaggregated_test(
        disaggregated_example_root, "balanced", env=llm_venv._new_env, model_path=model, config_overrides=overrides
    )


@skip_pre_hopper
@skip_arm
@pytest.mark.skip_less_device(4)
@pytest.mark.parametrize("lite_model_root", ["Lite-fp8"], indirect=True)
def test_disaggregated_lite_mtp(disaggregated_example_root, llm_venv, lite_model_root):
    overrides = {"speculative_config": {"num_nextn_predict_layers": 2}}
    if get_sm_version() >= 100:
        overrides["moe_config"] = {"backend": "DEEPGEMM"}
    run_disaggregated_test(
        disaggregated_example_root,
        "lite_mtp",
        env=llm_venv._new_env,
        model_path=lite_model_root,
        config_overrides=overrides,
    )
