"""Made-up Python tests in the style of TensorRT-LLM's, each with the IDs of its cases."""

import itertools
from typing import NamedTuple

_CLASSES = 4
_FIXTURES = 100
_CONFIGS_PER_FUNCTION = 4

COMMON = """\
import os


def llm_models_root():
    return os.environ["LLM_MODELS_ROOT"]


class AccuracyHarness:
    MODEL_PATH = None
"""

_CONFTEST = """\
import os

import pytest

from .common import llm_models_root


def get_sm_version():
    return int(os.environ["SM"])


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
from defs.common import AccuracyHarness, llm_models_root
from defs.conftest import skip_pre_blackwell, skip_pre_hopper
from engine import LLM, CudaGraphConfig, KvCacheConfig, Task, start_cluster
"""

_CLASS = '''

@pytest.mark.timeout(3600)
class {name}(AccuracyHarness):
    """Holds the answers of one model against its reference scores."""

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
        kv_cache_config = KvCacheConfig(free_gpu_memory_fraction=0.6)
        with LLM(
            self.MODEL_PATH,
            tensor_parallel_size=tp_size,
            pipeline_parallel_size=pp_size,
            moe_backend=backend,
            disable_overlap_scheduler=not overlap,
            kv_cache_config=kv_cache_config,
        ) as llm:
            Task(self.MODEL_NAME).evaluate(llm)

    @pytest.mark.parametrize("batch", [1, 64], ids=lambda size: f"bs{{size}}")
    @pytest.mark.parametrize(
        "dtype", ["fp8", pytest.param("nvfp4", marks=skip_pre_blackwell)]
    )
    def test_quantized(self, llm_venv, dtype, batch):
        """Quantized weights may lose a little accuracy, and no more."""
        options = dict(
            max_batch_size=batch,
            cuda_graph_config=CudaGraphConfig(max_batch_size=batch, enable_padding=True),
        )
        if dtype == "fp8":
            options["kv_cache_config"] = KvCacheConfig(dtype="fp8")
        with LLM(os.path.join(self.MODEL_PATH, dtype), **options) as llm:
            assert llm.args.quant_config.name == dtype, "the checkpoint is of another kind"
            Task(self.MODEL_NAME).evaluate(llm, tolerance=0.02, env=llm_venv)

    def test_streaming(self):
        prompts = ["The capital of France is", "One, two, three,"]
        with LLM(self.MODEL_PATH, stream_interval=4) as llm:
            whole = [output.text for output in llm.generate(prompts)]
            for prompt, expected in zip(prompts, whole):
                pieces = llm.generate_async(prompt, streaming=True)
                assert "".join(piece.text_diff for piece in pieces) == expected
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
    return start_cluster(config_file, model_name, env)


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
    """About 10 KB of classes with stacked parameters and marks."""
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
