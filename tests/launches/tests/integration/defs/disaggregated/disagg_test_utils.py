"""Starting single workers, and the fixtures that sibling modules load as a plugin."""

import pytest
from defs.conftest import get_sm_version, llm_models_root

from tensorrt_llm._record import record


def run_ctx_worker(model_name, worker_config, work_dir, device=0):
    record([model_name], context=worker_config)


def run_gen_worker(model_name, worker_config, work_dir, device=1):
    record([model_name], generation=worker_config)


@pytest.fixture
def model_name():
    return f"{llm_models_root()}/Acme/Tiny-1B"


@pytest.fixture(params=["round_robin", "load_balancing"])
def router(request):
    return request.param


@pytest.fixture
def worker_config():
    return {
        "disable_overlap_scheduler": True,
        "cache_transceiver_config": {"backend": "DEFAULT"},
        "kv_cache_config": {"free_gpu_memory_fraction": 0.2},
    }


@pytest.fixture
def hopper_or_later():
    if get_sm_version() < 90:
        pytest.skip("before Hopper")
