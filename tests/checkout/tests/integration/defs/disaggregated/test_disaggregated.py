"""Tests that find their config through a map."""

import os
from dataclasses import dataclass

import pytest
from defs.common import LONG_TIMEOUT, launch, llm_models_root, resolve_llm_model_path
from defs.conftest import (
    skip_arm,
    skip_no_hopper,
    skip_no_sm100f,
    skip_pre_blackwell,
    skip_pre_hopper,
)
from disagg_test_utils import load_config


@dataclass
class TestConfig:
    """One case of a stress test."""

    __test__ = False

    model_path: str
    test_desc: str
    request_count: int
    accuracy_threshold: float
    incomplete_threshold: float = 1.0
    speculative_model_path: str | None = None
    cancellation_rate: int | None = None
    cancellation_delay: float | None = None
    concurrency: int = 512

    def __str__(self):
        return self.test_desc


def get_test_config(test_desc, example_dir, test_root):
    test_configs_root = f"{test_root}/test_configs"
    config_map = {
        "basic": f"{test_configs_root}/disagg_config.yaml",
        "overlap": f"{test_configs_root}/disagg_config_overlap.yaml",
        "overlap_pp4": f"{test_configs_root}/disagg_config_overlap_pp4.yaml",
        "lite_mtp": f"{test_configs_root}/disagg_config_ctxtp2_gentp2_lite_mtp.yaml",
        "lite_mtp_soak": f"{test_configs_root}/disagg_config_ctxtp2_gentp2_lite_mtp.yaml",
        "tiny_soak": f"{test_configs_root}/disagg_config_overlap.yaml",
        "big_fp4_stress": f"{test_configs_root}/disagg_config_ctxtp4_gentp4_big_fp4.yaml",
        "open_chat": f"{test_configs_root}/disagg_config_ctxtp2_gentp2_open.yaml",
        "open_stress": f"{test_configs_root}/disagg_config_ctxtp2_gentp2_open.yaml",
        "mid_eagle_stress":
        f"{test_configs_root}/disagg_config_ctxtp1_gentp4_mid_eagle.yaml",
        "req120-conc64-mid_mixed_stress":
        f"{test_configs_root}/disagg_config_ctxtp1_gentp4_mid_eagle.yaml",
        "req10k-conc512-mid_mixed_stress":
        f"{test_configs_root}/disagg_config_ctxtp1_gentp4_mid_eagle.yaml",
    }
    if test_desc not in config_map:
        raise ValueError(f"no config for {test_desc}")
    return config_map[test_desc]


def setup_disagg_cluster(config_file, model_name=None, env=None, config_overrides=None, **params):
    launch(load_config(config_file, config_overrides), model_name, env=env, **params)


def run_disaggregated_test(
    example_dir, test_desc, num_iters=5, env=None, model_path=None, share_gpu=False, config_overrides=None
):
    config_file = get_test_config(test_desc, example_dir, os.path.dirname(__file__))
    setup_disagg_cluster(
        config_file,
        model_name=model_path,
        env=env,
        config_overrides=config_overrides,
        num_iters=num_iters,
        share_gpu=share_gpu,
    )


def run_disaggregated_load(config_file, model_path, env=None, **params):
    setup_disagg_cluster(config_file, model_name=model_path, env=env, **params)


@pytest.fixture
def benchmark_model_root(request):
    if request.param == "tiny":
        return os.path.join(llm_models_root(), "Acme", "Tiny-1B")
    raise ValueError(f"no model {request.param}")


def test_disaggregated_single_gpu(disaggregated_example_root, llm_venv):
    model = os.path.join(llm_models_root(), "Acme", "Tiny-1B")
    run_disaggregated_test(disaggregated_example_root, "basic", env=llm_venv._new_env, model_path=model)


def test_disaggregated_shared_gpu(disaggregated_example_root, llm_venv):
    model = f"{llm_models_root()}/Acme/Tiny-1B"
    run_disaggregated_test(disaggregated_example_root, "basic", env=llm_venv._new_env, model_path=model, share_gpu=True)


@pytest.mark.skip_less_device(4)
def test_disaggregated_wider(disaggregated_example_root, llm_venv):
    run_disaggregated_test(
        disaggregated_example_root,
        "basic",
        env=llm_venv._new_env,
        model_path=resolve_llm_model_path("Acme/Tiny-1B"),
        config_overrides={
            "context_servers": {"tensor_parallel_size": 2},
            "generation_servers": {"tensor_parallel_size": 2},
        },
    )


@pytest.mark.parametrize(
    "pp",
    [pytest.param(1, marks=pytest.mark.skip_less_device(2)), pytest.param(4, marks=pytest.mark.skip_less_device(8))],
    ids=["pp1", "pp4"],
)
def test_disaggregated_overlap(disaggregated_example_root, llm_venv, pp):
    run_disaggregated_test(
        disaggregated_example_root,
        "overlap" if pp == 1 else "overlap_pp4",
        env=llm_venv._new_env,
        model_path=resolve_llm_model_path("Acme/Tiny-1B"),
    )


@pytest.mark.parametrize("benchmark_model_root", ["tiny"], indirect=True)
@pytest.mark.parametrize("test_desc", ["basic", "overlap"])
def test_disaggregated_benchmark(disaggregated_example_root, llm_venv, benchmark_model_root, test_desc):
    config_file = get_test_config(test_desc, disaggregated_example_root, os.path.dirname(__file__))
    run_disaggregated_load(config_file, model_path=benchmark_model_root, env=llm_venv._new_env)


@skip_no_hopper
@skip_arm
@pytest.mark.skip_less_device(4)
@pytest.mark.timeout(LONG_TIMEOUT)
@pytest.mark.parametrize("lite_model_root", ["Lite-fp8"], indirect=True)
def test_disaggregated_lite_mtp(disaggregated_example_root, llm_venv, lite_model_root):
    run_disaggregated_test(
        disaggregated_example_root, "lite_mtp", num_iters=1, env=llm_venv._new_env, model_path=lite_model_root
    )


@skip_pre_blackwell
@pytest.mark.skip_less_device(4)
@pytest.mark.parametrize("model_path", ["Acme/Open-120B"])
def test_disaggregated_open_chat(disaggregated_example_root, llm_venv, model_path):
    env = llm_venv._new_env.copy()
    env["VOCABULARY"] = os.path.join(llm_models_root(), "vocabulary")
    test_desc = "open_chat"
    config_file = get_test_config(test_desc, disaggregated_example_root, os.path.dirname(__file__))
    setup_disagg_cluster(config_file, model_name=resolve_llm_model_path(model_path), env=env)


@skip_pre_hopper
@pytest.mark.skip_less_device(8)
def test_disaggregated_mid_eagle(disaggregated_example_root, llm_venv):
    model = resolve_llm_model_path("Acme/Mid-32B-FP8")
    run_disaggregated_test(disaggregated_example_root, "mid_eagle_stress", env=llm_venv._new_env, model_path=model)


def test_disaggregated_config_in_code(llm_venv, tmp_path):
    config_file = tmp_path / "config.yaml"
    config_file.write_text("context_servers: {}\ngeneration_servers: {}\n")
    setup_disagg_cluster(config_file, model_name=resolve_llm_model_path("Acme/Tiny-1B"), env=llm_venv._new_env)


@pytest.mark.timeout(12600)
@pytest.mark.parametrize(
    "test_config",
    [
        pytest.param(
            TestConfig(
                model_path="Acme/Big-FP4",
                test_desc="big_fp4_stress",
                request_count=35000,
                accuracy_threshold=0.92,
                cancellation_rate=10,
                cancellation_delay=0.5,
            ),
            marks=(pytest.mark.skip_less_device(8), skip_no_sm100f),
        ),
        # The score is low because the answers are cut short.
        pytest.param(
            TestConfig(
                model_path="Acme/Open-120B",
                test_desc="open_stress",
                request_count=60000,
                accuracy_threshold=0.42,
                cancellation_rate=10,
                cancellation_delay=0.5,
            ),
            marks=(pytest.mark.skip_less_device(4), skip_pre_blackwell),
        ),
        pytest.param(
            TestConfig(
                model_path="Acme/Mid-32B-FP8",
                test_desc="mid_eagle_stress",
                request_count=10000,
                accuracy_threshold=0.42,
                speculative_model_path="Acme/Mid-32B-Eagle3",
            ),
            marks=(pytest.mark.skip_less_device(8), skip_pre_hopper),
        ),
    ],
    ids=lambda case: case.test_desc,
)
@pytest.mark.parametrize("concurrency", [512], ids=lambda count: f"conc{count}")
@pytest.mark.parametrize("output_tokens", [1024], ids=lambda count: f"output{count // 1000}k")
@pytest.mark.parametrize("input_tokens", [8192], ids=lambda count: f"input{count // 1000}k")
def test_disaggregated_stress_test(
    disaggregated_example_root, llm_venv, test_config, input_tokens, output_tokens, concurrency
):
    test_desc = test_config.test_desc
    config_file = get_test_config(test_desc, disaggregated_example_root, os.path.dirname(__file__))
    run_disaggregated_load(
        config_file,
        model_path=resolve_llm_model_path(test_config.model_path),
        draft=test_config.speculative_model_path,
        env=llm_venv._new_env,
        log=f"{test_desc}.log",
        lengths=[input_tokens, output_tokens],
        concurrency=concurrency,
        requests=test_config.request_count,
        threshold=test_config.accuracy_threshold,
        cancellation=[test_config.cancellation_rate, test_config.cancellation_delay],
    )


@pytest.mark.parametrize(
    "test_config",
    [
        pytest.param(
            TestConfig(
                model_path="Acme/Mid-32B-FP8",
                test_desc=f"{size}-conc{concurrency}-mid_mixed_stress",
                request_count=requests,
                accuracy_threshold=0.9,
                speculative_model_path="Acme/Mid-32B-Eagle3",
                concurrency=concurrency,
            ),
            marks=(pytest.mark.skip_less_device(8), skip_pre_hopper),
        )
        for size, requests, concurrency in [("req120", 120, 64), ("req10k", 10000, 512)]
    ],
    ids=lambda case: case.test_desc,
)
def test_disaggregated_mixed_stress_test(disaggregated_example_root, llm_venv, test_config):
    config_file = get_test_config(test_config.test_desc, disaggregated_example_root, os.path.dirname(__file__))
    run_disaggregated_load(
        config_file,
        model_path=resolve_llm_model_path(test_config.model_path),
        draft=test_config.speculative_model_path,
        env=llm_venv._new_env,
        concurrency=test_config.concurrency,
        requests=test_config.request_count,
        thresholds=[test_config.accuracy_threshold, test_config.incomplete_threshold],
    )


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(
            TestConfig("Acme-Lite/fp8", "lite_mtp_soak", 500, 0.6),
            marks=[pytest.mark.skip_less_device(4), pytest.mark.skip_less_device_memory(60000)],
        ),
        pytest.param(
            TestConfig("Acme/Tiny-1B", "tiny_soak", 100, 0.1),
            marks=pytest.mark.skipif("QUICK" in os.environ, reason="takes an hour"),
        ),
    ],
    ids=lambda case: case.test_desc,
)
def test_disaggregated_soak(disaggregated_example_root, llm_venv, case):
    run_disaggregated_test(
        disaggregated_example_root,
        case.test_desc,
        num_iters=case.request_count,
        env=llm_venv._new_env,
        model_path=resolve_llm_model_path(case.model_path),
    )
