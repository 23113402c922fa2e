"""The harness's queries, marks and fixtures. Variables that start with ACME_ make up the machine."""

import os
import platform
import sys
import types

import pytest

from tensorrt_llm._utils import mpi_world_size

# Both come before the marks, which are evaluated at import.
platform.machine = lambda: os.environ.get("ACME_CPU", "x86_64")
if "--run-ray" in sys.argv:
    os.environ["TLLM_DISABLE_MPI"] = "1"


def llm_models_root():
    return os.environ["LLM_MODELS_ROOT"]


def get_sm_version():
    return int(os.environ.get("ACME_SM", "0"))


def is_sm_100f(sm_version=None):
    if sm_version is None:
        sm_version = get_sm_version()
    return 100 <= sm_version < 110


def is_sm_120f(sm_version=None):
    if sm_version is None:
        sm_version = get_sm_version()
    return 120 <= sm_version < 130


def get_device_count():
    return int(os.environ.get("ACME_GPUS", "0"))


def get_mpi_world_size():
    return mpi_world_size()


def get_device_memory():
    return int(os.environ.get("ACME_MIB", "0"))


def get_host_total_memory():
    return int(os.environ.get("ACME_HOST_MIB", "0"))


def check_device_contain(keyword_list):
    line = f"GPU 0: NVIDIA {os.environ.get('ACME_GPU', '')}"
    return any(keyword in line for keyword in keyword_list)


def has_link(kind):
    return kind in os.environ.get("ACME_LINKS", "").split()


skip_pre_ada = pytest.mark.skipif(get_sm_version() < 89, reason="before Ada")
skip_pre_hopper = pytest.mark.skipif(get_sm_version() < 90, reason="before Hopper")
skip_no_hopper = pytest.mark.skipif(get_sm_version() != 90, reason="not Hopper")
skip_post_hopper = pytest.mark.skipif(get_sm_version() > 90, reason="after Hopper")
skip_pre_blackwell = pytest.mark.skipif(get_sm_version() < 100, reason="before Blackwell")
skip_post_blackwell = pytest.mark.skipif(get_sm_version() >= 100, reason="Blackwell or later")
skip_post_blackwell_ultra = pytest.mark.skipif(get_sm_version() >= 103, reason="Blackwell Ultra or later")
skip_no_sm100f = pytest.mark.skipif(not is_sm_100f(), reason="not of the SM 100 family")
skip_no_sm120 = pytest.mark.skipif(not is_sm_120f(), reason="not of the SM 120 family")
skip_pre_rubin = pytest.mark.skipif(get_sm_version() < 107, reason="before Rubin")
skip_no_rubin = pytest.mark.skipif(get_sm_version() != 107, reason="not Rubin")
skip_arm = pytest.mark.skipif(platform.machine() == "aarch64", reason="an Arm host")
skip_x86 = pytest.mark.skipif(platform.machine() == "x86_64", reason="an x86 host")
skip_device_contain_gb200 = pytest.mark.skipif(check_device_contain(["GB200"]), reason="a GB200")
skip_no_mxfp4_swizzle = pytest.mark.skipif(
    check_device_contain(["H20"]) and not check_device_contain(["H200"]), reason="an H20"
)
skip_no_nvls = pytest.mark.skipif(not has_link("nvls"), reason="no NVLS")
skip_nvlink_inactive = pytest.mark.skipif(not has_link("nvlink"), reason="NVLink is down")
skip_ray = pytest.mark.skipif(os.environ.get("TLLM_DISABLE_MPI") == "1", reason="not under Ray")


def skip_fp8_pre_ada(use_fp8):
    if use_fp8 and get_sm_version() < 89:
        pytest.skip("FP8 needs Ada")


def skip_fp4_pre_blackwell(use_fp4):
    if use_fp4 and not 100 <= get_sm_version() < 120:
        pytest.skip("FP4 needs a Blackwell for data centres")


def parametrize_with_ids(argnames, argvalues):
    """Parametrize with IDs such as `a=1-b=None`."""
    names = [name.strip() for name in argnames.split(",")]

    def describe(case):
        values = getattr(case, "values", case if len(names) > 1 else [case])
        return "-".join(f"{name}={value}" for name, value in zip(names, values))

    return pytest.mark.parametrize(argnames, argvalues, ids=[describe(case) for case in argvalues])


def pytest_addoption(parser):
    parser.addoption("--run-ray", action="store_true", help="start ranks with Ray")
    parser.addoption("--test-prefix", default="", help="the stage's name")
    parser.addoption("--waives-file", help="the cases to skip")


def pytest_collection_modifyitems(config, items):
    waived = set()
    if config.getoption("--waives-file"):
        stage = config.getoption("--test-prefix")
        with open(config.getoption("--waives-file"), encoding="utf-8") as file:
            for line in file:
                name = line.split(" SKIP")[0]
                waived.add(name.removeprefix(f"full:{stage}/").removeprefix(f"full:{stage.split('-')[0]}/"))
    for item in items:
        if item.nodeid in waived:
            item.add_marker(pytest.mark.skip(reason="waived"))
        if item.get_closest_marker("ray") and not config.getoption("--run-ray"):
            item.add_marker(pytest.mark.skip(reason="needs --run-ray"))


@pytest.fixture(autouse=True)
def skip_by_device_count(request):
    mark = request.node.get_closest_marker("skip_less_device")
    if mark and mark.args[0] > get_device_count():
        pytest.skip("too few GPUs")


@pytest.fixture(autouse=True)
def skip_by_mpi_world_size(request):
    mark = request.node.get_closest_marker("skip_less_mpi_world_size")
    ranks = get_mpi_world_size()
    if mark and mark.args[0] > (get_device_count() if ranks == 1 else ranks):
        pytest.skip("too few ranks")


@pytest.fixture(autouse=True)
def skip_by_device_memory(request):
    for mark in request.node.iter_markers("skip_less_device_memory"):
        if mark.args[0] > get_device_memory():
            pytest.skip("too little memory on the GPU")


@pytest.fixture(autouse=True)
def skip_by_host_memory(request):
    mark = request.node.get_closest_marker("skip_less_host_memory")
    if mark and mark.args[0] > get_host_total_memory():
        pytest.skip("too little memory on the host")


@pytest.fixture(autouse=True)
def skip_by_device_name(request):
    mark = request.node.get_closest_marker("skip_device_not_contain")
    if mark and not check_device_contain(mark.args[0]):
        pytest.skip("another GPU")


@pytest.fixture
def llm_venv():
    return types.SimpleNamespace(_new_env={"LLM_MODELS_ROOT": llm_models_root()})


@pytest.fixture
def disaggregated_example_root():
    return "/examples/disaggregated"


@pytest.fixture
def lite_model_root(request):
    models_root = llm_models_root()
    if request.param == "Lite-fp8":
        root = os.path.join(models_root, "Acme-Lite", "fp8")
    elif request.param == "Lite-bf16":
        root = os.path.join(models_root, "Acme-Lite", "bf16")
    return root
