"""Made-up Python tests in the style of TensorRT-LLM's, each with the IDs of its cases."""

import itertools
from typing import NamedTuple

_CLASSES = 4
_FIXTURES = 100
_CONFIGS_PER_FUNCTION = 4

ENGINE = {
    "__init__.py": "from .llmapi import LLM\n",
    "version.py": '__version__ = "1.3.0rc29"\n',
    "quantization.py": """\
import enum


class QuantAlgo(str, enum.Enum):
    FP8 = "FP8"
    FP8_BLOCK_SCALES = "FP8_BLOCK_SCALES"
    NVFP4 = "NVFP4"
""",
    "llmapi.py": "".join(
        f"class {name}:\n    def __init__(self, *args, **options): ...\n\n\n"
        for name in (
            "CudaGraphConfig",
            "Eagle3DecodingConfig",
            "KvCacheConfig",
            "LLM",
            "LlmArgs",
            "MoeConfig",
            "MTPDecodingConfig",
            "SamplingParams",
            "TorchCompileConfig",
        )
    ),
}
"""The files of a `tensorrt_llm` package that is just enough to collect the tests."""

PYTEST_INI = """\
[pytest]
pythonpath = ../../..
markers =
    skip_less_device
    skip_less_device_memory
    skip_less_mpi_world_size
    timeout
"""

COMMON = """\
import os
import subprocess


def llm_models_root():
    return os.environ.get("LLM_MODELS_ROOT", "/models")


def run_example(script, arguments, env=None):
    return subprocess.check_output(["python3", script, *arguments], env=env, text=True)


def serve(model, config, env=None):
    raise NotImplementedError("these tests are only collected")


class ExampleHarness:
    MODEL_PATH = None
"""

_CONFTEST = """\
import os

import pytest

from .common import llm_models_root


def get_sm_version():
    return int(os.environ.get("SM", "0"))


def is_sm_100f():
    return 100 <= get_sm_version() < 110


def get_device_count():
    return int(os.environ.get("GPUS", "0"))


def parametrize_with_ids(names, rows):
    keys = names.split(",")
    ids = [
        "-".join(f"{key}={it}" for key, it in zip(keys, row if len(keys) > 1 else [row]))
        for row in rows
    ]
    return pytest.mark.parametrize(names, rows, ids=ids)


skip_pre_hopper = pytest.mark.skipif(get_sm_version() < 90, reason="before Hopper")
skip_pre_blackwell = pytest.mark.skipif(get_sm_version() < 100, reason="before Blackwell")


@pytest.fixture
def llm_venv():
    return dict(os.environ)
"""

_FIXTURE = '''

@pytest.fixture(scope="function")
def model_{index}_root(request):
    """The folder of one of this family's checkpoints."""
    root = os.path.join(llm_models_root(), "Acme", "Model-{index}")
    if getattr(request, "param", None) == "fp8":
        root = os.path.join(root, "fp8")
    assert os.path.exists(root), f"{{root}} is not among the models"
    return root
'''

_IMPORTS = """\
import os

import pytest
from defs.common import ExampleHarness, llm_models_root, run_example, serve
from defs.conftest import skip_pre_blackwell, skip_pre_hopper
"""

_CLASS = '''

@pytest.mark.timeout(3600)
class {name}(ExampleHarness):
    """Runs the example scripts with one model, and reads what they print."""

    MODEL_NAME = "Acme/{name}"
    MODEL_PATH = f"{{llm_models_root()}}/Acme/{name}"

    @skip_pre_hopper
    @pytest.mark.skip_less_device(4)
    @pytest.mark.parametrize("overlap", [False, True])
    @pytest.mark.parametrize("backend", ["CUTLASS", "TRTLLM"])
    @pytest.mark.parametrize(
        "tp_size,pp_size", [(4, 1), (2, 2), (1, 4)], ids=["tp4", "tp2pp2", "pp4"]
    )
    def test_parallel(self, tp_size, pp_size, backend, overlap):
        # The cache is kept small, so that the weights fit beside it on every GPU.
        arguments = ["--model_dir", self.MODEL_PATH, "--kv_cache_fraction=0.6"]
        arguments += [
            f"--tp_size={{tp_size}}",
            f"--pp_size={{pp_size}}",
            f"--moe_backend={{backend}}",
        ]
        if not overlap:
            arguments.append("--disable_overlap_scheduler")
        printed = run_example("summarize.py", arguments)
        assert f"{{self.MODEL_NAME}}: passed" in printed

    @pytest.mark.parametrize("batch", [1, 64], ids=lambda size: f"bs{{size}}")
    @pytest.mark.parametrize(
        "dtype", ["fp8", pytest.param("nvfp4", marks=skip_pre_blackwell)]
    )
    def test_quantized(self, llm_venv, dtype, batch):
        """Quantized weights may lose a little accuracy, and no more."""
        arguments = [
            f"--model_dir={{os.path.join(self.MODEL_PATH, dtype)}}",
            f"--max_batch_size={{batch}}",
            "--tolerance=0.02",
        ]
        if dtype == "fp8":
            arguments.append("--kv_cache_dtype=fp8")
        printed = run_example("summarize.py", arguments, env=llm_venv)
        assert f"weights: {{dtype}}" in printed, "the checkpoint is of another kind"
        assert f"{{self.MODEL_NAME}}: passed" in printed

    def test_streaming(self):
        for prompt in ["The capital of France is", "One, two, three,"]:
            arguments = ["--model_dir", self.MODEL_PATH, "--prompt", prompt]
            whole = run_example("generate.py", arguments)
            pieces = run_example("generate.py", [*arguments, "--stream_interval=4"])
            assert "".join(pieces.splitlines()) == whole.strip()
'''

_RUNNERS = """

def get_test_config(test_desc, test_root):
    root = f"{{test_root}}/test_configs"
    config_map = {{
{entries}    }}
    if test_desc not in config_map:
        raise ValueError(f"no config for {{test_desc}}")
    return config_map[test_desc]


def setup_disagg_cluster(config_file, model_name=None, env=None):
    return serve(model_name, config_file, env)


def run_disaggregated_test(test_desc, env=None, model_path=None):
    config_file = get_test_config(test_desc, os.path.dirname(__file__))
    setup_disagg_cluster(config_file, model_name=model_path, env=env)
"""

_MAPPED_TEST = """

@skip_pre_hopper
@pytest.mark.skip_less_device(4)
@pytest.mark.parametrize("number", {numbers})
def {name}(llm_venv, number):
    model = f"{{llm_models_root()}}/Acme/Model-{{number}}"
    run_disaggregated_test(f"case_{{number}}", env=llm_venv, model_path=model)
"""


class Module(NamedTuple):
    """A test module. Its cases are node IDs without the path; the last has parameters."""

    text: str
    cases: list[str]


def config_name(index: int) -> str:
    """The file that the config map has for a case."""
    return f"disagg_config_{index}.yaml"


def conftest() -> str:
    """The marks and the fixtures that all modules share."""
    return _CONFTEST + "".join(_FIXTURE.format(index=i) for i in range(_FIXTURES))


def ordinary(index: int) -> Module:
    """About 10 KB of classes with stacked parameters and marks. They start no engine."""
    names = [f"TestModel{index}Size{size}" for size in range(_CLASSES)]
    parallel = itertools.product(
        ("tp4", "tp2pp2", "pp4"), ("CUTLASS", "TRTLLM"), ("False", "True")
    )
    quantized = itertools.product(("fp8", "nvfp4"), ("bs1", "bs64"))
    methods = [
        "test_streaming",
        *(f"test_parallel[{'-'.join(parts)}]" for parts in parallel),
        *(f"test_quantized[{'-'.join(parts)}]" for parts in quantized),
    ]
    return Module(
        _IMPORTS + "".join(_CLASS.format(name=name) for name in names),
        [f"{name}::{method}" for name in names for method in methods],
    )


def mapped(configs: int) -> Module:
    """A config map, its runners, and a case for each config."""
    entries = "".join(
        f'        "case_{index}": f"{{root}}/{config_name(index)}",\n'
        for index in range(configs)
    )
    parts = [_IMPORTS, _RUNNERS.format(entries=entries)]
    cases: list[str] = []
    for start in range(0, configs, _CONFIGS_PER_FUNCTION):
        name = f"test_disaggregated_{start}"
        numbers = list(range(start, min(configs, start + _CONFIGS_PER_FUNCTION)))
        parts.append(_MAPPED_TEST.format(name=name, numbers=numbers))
        cases.extend(f"{name}[{number}]" for number in numbers)
    return Module("".join(parts), cases)
