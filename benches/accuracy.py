"""Made-up accuracy tests, which start engines from Python, and the cases that are listed."""

import itertools
import random
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from string import Template
from typing import NamedTuple

LAUNCHES = 2_000
"""The listed cases of one engine module and one serving module together."""

ONCE_IN_EACH_TEST = "max_seq_len"
"""An option that stands once in each test method, and that all its cases reach."""

_SERVING_LAUNCHES = LAUNCHES // 10
_ENGINE_CLASSES = 25
_SERVING_CLASSES = 10


class Needs(NamedTuple):
    """The least that a machine must have."""

    gpus: int = 1
    sm: int = 0


class Case(NamedTuple):
    """A case that runs wherever its needs are met. The name is a node ID without the path."""

    name: str
    needs: Needs


class Module(NamedTuple):
    """A test module, and those of its cases that lists name."""

    text: str
    listed: list[Case]


class _Axis(NamedTuple):
    """A decorator that gives parameters, and what each of its IDs needs."""

    decorator: str
    ids: Mapping[str, Needs]


class _Method(NamedTuple):
    """A test method. A case whose ID has all the parts in `skips` skips itself."""

    text: str
    axes: Sequence[_Axis] = ()
    needs: Needs = Needs()
    skips: frozenset[str] = frozenset()


def _named(names: str, *rows: object) -> _Axis:
    ids = (
        "-".join(
            f"{name}={value}"
            for name, value in zip(
                names.split(","), row if isinstance(row, tuple) else [row], strict=True
            )
        )
        for row in rows
    )
    decorator = f'@parametrize_with_ids("{names}", {list(rows)})\n'
    return _Axis(decorator, dict.fromkeys(ids, Needs()))


_MTP = _named("mtp", 0, 2)
_COMPILE = _named("torch_compile", False, True)
_FP8_CACHE = _named("fp8_cache", False, True)
_OVERLAP = _named("overlap", False, True)
_GRAPHS = _named("graphs", False, True)
_REUSE = _named("reuse", False, True)
_FEATURES = _named(
    "attention_dp,graphs,overlap",
    (False, False, False),
    (False, True, True),
    (True, False, True),
    (True, True, True),
)
_FOUR_GPUS = _Axis(
    """\
@pytest.mark.parametrize(
    "tp,pp,ep",
    [(4, 1, 1), (4, 1, 4), (4, 1, 2), (2, 2, 1)],
    ids=["tp4", "ep4", "tp4ep2", "tp2pp2"],
)
""",
    dict.fromkeys(["tp4", "ep4", "tp4ep2", "tp2pp2"], Needs(gpus=4)),
)
_ANY_GPUS = _Axis(
    """\
@pytest.mark.parametrize(
    "tp,ep",
    [
        pytest.param(1, 1, id="tp1"),
        pytest.param(4, 4, id="ep4", marks=pytest.mark.skip_less_device(4)),
        pytest.param(8, 1, id="tp8", marks=pytest.mark.skip_less_mpi_world_size(8)),
        pytest.param(8, 8, id="ep8", marks=pytest.mark.skip_less_mpi_world_size(8)),
    ],
)
""",
    {"tp1": Needs(), "ep4": Needs(gpus=4), "tp8": Needs(gpus=8), "ep8": Needs(gpus=8)},
)
_WEIGHTS = _Axis(
    """\
@pytest.mark.parametrize(
    "weights",
    [
        "bf16",
        pytest.param("fp8", marks=skip_pre_hopper),
        pytest.param("nvfp4", marks=skip_pre_blackwell),
    ],
)
""",
    {"bf16": Needs(), "fp8": Needs(sm=90), "nvfp4": Needs(sm=100)},
)

_ENGINE_HEAD = '''\
import os

import pytest

from tensorrt_llm import LLM
from tensorrt_llm.llmapi import (
    CudaGraphConfig,
    Eagle3DecodingConfig,
    KvCacheConfig,
    MoeConfig,
    MTPDecodingConfig,
    SamplingParams,
    TorchCompileConfig,
)
from tensorrt_llm.quantization import QuantAlgo

from ..conftest import (
    get_sm_version,
    is_sm_100f,
    llm_models_root,
    parametrize_with_ids,
    skip_pre_blackwell,
    skip_pre_hopper,
)
from .accuracy_core import GSM8K, MMLU, LlmapiAccuracyTestHarness

SUFFIXES = {"bf16": "", "fp8": "-FP8", "nvfp4": "-NVFP4"}


def compile_config(is_on):
    if not is_on:
        return None
    return TorchCompileConfig(enable_fullgraph=True, max_num_streams=3)


def skip_unless_backend_runs_here(backend):
    if backend == "TRTLLM" and not is_sm_100f():
        pytest.skip(f"{backend} has no kernels for SM {get_sm_version()}")


def chunking_engine(path, tokens, **options):
    """An engine whose budget is so small that most prompts take several steps."""
    return LLM(path, enable_chunked_prefill=True, max_num_tokens=tokens, **options)
'''

_ENGINE_CLASS = '''

@pytest.mark.timeout(7200)
class $name(LlmapiAccuracyTestHarness):
    """Holds the answers of one model against its reference scores."""

    MODEL_NAME = "$model"
    MODEL_PATH = f"{llm_models_root()}/$model"

    def _evaluate(self, path, tasks=(GSM8K,), tp=1, **more):
        options = dict(max_batch_size=$batch, trust_remote_code=True)
        options.update(more)
        with LLM(path, tensor_parallel_size=tp, **options) as llm:
            for task in tasks:
                task(self.MODEL_NAME).evaluate(llm)
'''

_ENGINE_METHODS = [
    _Method(
        """\
def test_auto_dtype(self):
    if not os.path.isdir(self.MODEL_PATH):
        pytest.skip(f"{self.MODEL_PATH} is not among the models")
    sampling = SamplingParams(temperature=0.0, max_tokens=256)
    with LLM(
        self.MODEL_PATH,
        max_batch_size=$batch,
        max_seq_len=$length,
        kv_cache_config=KvCacheConfig(free_gpu_memory_fraction=$fraction),
    ) as llm:
        task = MMLU(self.MODEL_NAME)
        task.evaluate(llm, sampling_params=sampling)
        task = GSM8K(self.MODEL_NAME)
        task.evaluate(llm, sampling_params=sampling)
"""
    ),
    _Method(
        """\
@pytest.mark.skip_less_device_memory(60000)
def test_bfloat16(self, mtp, graphs, overlap, torch_compile, reuse):
    if mtp and torch_compile:
        pytest.skip("compiled graphs do not draft yet")
    # The cache is kept small, so that the weights fit beside it on every GPU.
    kv_cache_config = KvCacheConfig(
        free_gpu_memory_fraction=$fraction,
        enable_block_reuse=reuse,
    )
    options = dict(
        disable_overlap_scheduler=not overlap,
        cuda_graph_config=CudaGraphConfig() if graphs else None,
        torch_compile_config=compile_config(torch_compile),
    )
    speculation = None
    if mtp > 0:
        speculation = MTPDecodingConfig(max_draft_len=mtp)
    with LLM(
        self.MODEL_PATH,
        kv_cache_config=kv_cache_config,
        max_batch_size=$batch,
        max_num_tokens=$tokens,
        max_seq_len=$length,
        **options,
        speculative_config=speculation,
    ) as llm:
        task = GSM8K(self.MODEL_NAME)
        task.evaluate(llm)
""",
        [_MTP, _GRAPHS, _OVERLAP, _COMPILE, _REUSE],
        skips=frozenset({"mtp=2", "torch_compile=True"}),
    ),
    _Method(
        """\
@pytest.mark.skip_less_device(4)
def test_bfloat16_4gpus(
    self, tp, pp, ep, mtp, attention_dp, graphs, overlap, torch_compile
):
    if pp > 1 and torch_compile:
        pytest.skip("a pipeline cannot be compiled")
    kv_cache_config = KvCacheConfig(free_gpu_memory_fraction=$fraction)
    options = {
        "disable_overlap_scheduler": not overlap,
        "cuda_graph_config": None,
        "torch_compile_config": compile_config(torch_compile),
    }
    if graphs:
        options["cuda_graph_config"] = CudaGraphConfig(
            max_batch_size=$batch,
            enable_padding=True,
        )
    if mtp > 0:
        options["speculative_config"] = MTPDecodingConfig(max_draft_len=mtp)
    with LLM(
        self.MODEL_PATH,
        tensor_parallel_size=tp,
        pipeline_parallel_size=pp,
        moe_expert_parallel_size=ep,
        kv_cache_config=kv_cache_config,
        **options,
        enable_attention_dp=attention_dp,
        max_batch_size=$batch,
        max_seq_len=$length,
    ) as llm:
        task = MMLU(self.MODEL_NAME)
        task.evaluate(llm)
        task = GSM8K(self.MODEL_NAME)
        task.evaluate(llm)
""",
        [_FOUR_GPUS, _MTP, _FEATURES, _COMPILE],
        skips=frozenset({"tp2pp2", "torch_compile=True"}),
    ),
    _Method(
        '''\
@skip_pre_hopper
@pytest.mark.skip_less_device(4)
def test_fp8_block_scales(
    self, tp, pp, ep, mtp, fp8_cache, attention_dp, graphs, overlap
):
    """Each GPU gets the MoE kernels that are fastest on it."""
    sm = get_sm_version()
    if sm not in (90, 100, 103):
        pytest.skip(f"block scales are not tuned for SM {sm}")
    if is_sm_100f():
        moe_config = MoeConfig(backend="DEEPGEMM", max_num_tokens=16384)
        kv_cache_config = KvCacheConfig(free_gpu_memory_fraction=0.6)
    else:
        moe_config = MoeConfig(backend="CUTLASS")
        kv_cache_config = KvCacheConfig(free_gpu_memory_fraction=$fraction)
    if fp8_cache:
        kv_cache_config.dtype = "fp8"
    options = dict(
        disable_overlap_scheduler=not overlap,
        cuda_graph_config=CudaGraphConfig() if graphs else None,
        moe_config=moe_config,
    )
    with LLM(
        f"{llm_models_root()}/$model-Block-FP8",
        tensor_parallel_size=tp,
        pipeline_parallel_size=pp,
        moe_expert_parallel_size=ep,
        max_batch_size=$batch,
        max_seq_len=$length,
        kv_cache_config=kv_cache_config,
        **options,
        enable_attention_dp=attention_dp,
        speculative_config=MTPDecodingConfig(max_draft_len=mtp) if mtp else None,
    ) as llm:
        assert llm.args.quant_config.quant_algo == QuantAlgo.FP8_BLOCK_SCALES
        task = GSM8K(self.MODEL_NAME)
        task.evaluate(llm)
''',
        [_FOUR_GPUS, _MTP, _FP8_CACHE, _FEATURES],
        Needs(sm=90),
    ),
    _Method(
        """\
@skip_pre_blackwell
def test_nvfp4(self, backend, tp, ep, fp8_cache, graphs):
    skip_unless_backend_runs_here(backend)
    kv_cache_config = KvCacheConfig(
        free_gpu_memory_fraction=$fraction,
        dtype="fp8" if fp8_cache else "auto",
    )
    options = dict(kv_cache_config=kv_cache_config, cuda_graph_config=None)
    options["moe_config"] = MoeConfig(backend=backend)
    if graphs:
        sizes = [size for size in (1, 2, 4, 8, 16, 32, 64) if size <= $batch]
        options.update(cuda_graph_config=CudaGraphConfig(batch_sizes=sizes))
    if get_sm_version() >= 120:
        # These GPUs have the least memory of their generation.
        options["kv_cache_config"].free_gpu_memory_fraction = 0.4
    with LLM(
        model=f"{self.MODEL_PATH}-NVFP4",
        tensor_parallel_size=tp,
        moe_expert_parallel_size=ep,
        enable_attention_dp=ep > 1,
        max_batch_size=$batch,
        max_num_tokens=$tokens,
        max_seq_len=$length,
        **options,
    ) as llm:
        assert llm.args.quant_config.quant_algo == QuantAlgo.NVFP4
        for task in (MMLU, GSM8K):
            task(self.MODEL_NAME).evaluate(llm)
""",
        [_named("backend", "CUTLASS", "TRTLLM"), _ANY_GPUS, _FP8_CACHE, _GRAPHS],
        Needs(sm=100),
    ),
    _Method(
        '''\
@skip_pre_hopper
def test_eagle3(self, tp, ep, draft, overlap):
    """Drafts change how soon an answer comes, and never the answer."""
    speculation = Eagle3DecodingConfig(
        max_draft_len=draft,
        speculative_model=f"{llm_models_root()}/$model-Eagle3",
    )
    self._evaluate(
        self.MODEL_PATH,
        tasks=(MMLU, GSM8K),
        tp=tp,
        moe_expert_parallel_size=ep,
        max_seq_len=$length,
        disable_overlap_scheduler=not overlap,
        speculative_config=speculation,
        cuda_graph_config=CudaGraphConfig(max_batch_size=$batch),
        kv_cache_config=KvCacheConfig(
            free_gpu_memory_fraction=$fraction,
            enable_block_reuse=False,
        ),
    )
''',
        [_ANY_GPUS, _named("draft", 1, 3), _OVERLAP],
        Needs(sm=90),
    ),
    _Method(
        """\
@pytest.mark.skipif(get_sm_version() < 89, reason="no FP8 before Ada")
def test_fp8(self, attention, fp8_cache, torch_compile, overlap):
    options = dict(
        attn_backend=attention,
        disable_overlap_scheduler=not overlap,
        torch_compile_config=compile_config(torch_compile),
        cuda_graph_config=CudaGraphConfig(enable_padding=torch_compile),
    )
    if fp8_cache:
        options["kv_cache_config"] = {"dtype": "fp8"}
    llm = LLM(
        f"{self.MODEL_PATH}-FP8",
        max_batch_size=$batch,
        max_seq_len=$length,
        stream_interval=4,
        **options,
    )
    with llm:
        assert llm.args.quant_config.quant_algo == QuantAlgo.FP8
        task = GSM8K(self.MODEL_NAME)
        task.evaluate(llm, streaming=True)
""",
        [_named("attention", "TRTLLM", "FLASHINFER"), _FP8_CACHE, _COMPILE, _OVERLAP],
        Needs(sm=89),
    ),
    _Method(
        """\
def test_chunked_prefill(self, weights, tokens, reuse):
    path = self.MODEL_PATH + SUFFIXES[weights]
    kv_cache_config = KvCacheConfig(enable_block_reuse=reuse)
    kv_cache_config.free_gpu_memory_fraction = $fraction
    if weights != "bf16":
        kv_cache_config.dtype = "fp8"
    with chunking_engine(
        path,
        tokens,
        max_batch_size=$batch,
        max_seq_len=$length,
        kv_cache_config=kv_cache_config,
    ) as llm:
        task = MMLU(self.MODEL_NAME)
        task.evaluate(llm)
""",
        [_WEIGHTS, _named("tokens", 256, 512), _REUSE],
    ),
]

_SERVING_HEAD = '''\
import contextlib

import pytest

from tensorrt_llm.llmapi import LlmArgs

from ..common import serve
from ..conftest import (
    get_device_count,
    get_sm_version,
    llm_models_root,
    parametrize_with_ids,
    skip_pre_hopper,
)
from .accuracy_core import GSM8K, MMLU, LlmapiAccuracyTestHarness

TASKS = {"GSM8K": GSM8K, "MMLU": MMLU}


@contextlib.contextmanager
def launch_disaggregated_llm(
    disaggregated_server_config,
    ctx_server_config,
    gen_server_config,
    model_name,
    tensor_parallel_size=1,
):
    """Starts each worker on devices of its own, and then the front."""
    roles = {"context_servers": ctx_server_config, "generation_servers": gen_server_config}
    with contextlib.ExitStack() as stack:
        for role, config in roles.items():
            for _ in range(disaggregated_server_config[role]["num_instances"]):
                options = {"tensor_parallel_size": tensor_parallel_size, **config}
                stack.enter_context(serve(model_name, options))
        front = stack.enter_context(serve(model_name, disaggregated_server_config))
        front.args = LlmArgs()
        yield front


def run_accuracy_test(llm, model_name, test_sets=("MMLU", "GSM8K")):
    for test_set in test_sets:
        TASKS[test_set](model_name).evaluate(llm)


def front_config(context=1, generation=1):
    return {
        "hostname": "localhost",
        "backend": "pytorch",
        "context_servers": {"num_instances": context},
        "generation_servers": {"num_instances": generation},
    }


def run_parallel_test(name, path, context, generation, common):
    if get_device_count() < context[0] * context[1] + generation[0] * generation[1]:
        pytest.skip("too few GPUs")
    ctx, gen = (
        {"tensor_parallel_size": tp, "pipeline_parallel_size": pp, **common}
        for tp, pp in (context, generation)
    )
    ctx["disable_overlap_scheduler"] = True
    with launch_disaggregated_llm(front_config(), ctx, gen, path) as llm:
        run_accuracy_test(llm, name, ["GSM8K"])
'''

_SERVING_CLASS = """

@pytest.mark.timeout(3600)
class $name(LlmapiAccuracyTestHarness):
    MODEL_NAME = "$model"
    MODEL_PATH = f"{llm_models_root()}/$model"
"""

_SERVING_METHODS = [
    _Method(
        """\
@pytest.mark.skip_less_device(2)
def test_auto_dtype(self, overlap, reuse, graphs, chunks):
    transceiver = {"backend": "NIXL", "max_tokens_in_buffer": 4096}
    cache = {"enable_block_reuse": reuse, "free_gpu_memory_fraction": $fraction}
    ctx = {"disable_overlap_scheduler": True, "cuda_graph_config": None}
    gen = {"disable_overlap_scheduler": not overlap, "max_seq_len": $length}
    for worker in (ctx, gen):
        worker["cache_transceiver_config"] = transceiver
        worker["kv_cache_config"] = cache
        worker["max_batch_size"] = $batch
    if chunks:
        ctx.update(enable_chunked_prefill=True, max_num_tokens=512)
    if not graphs:
        gen["cuda_graph_config"] = None
    front = {
        "hostname": "localhost",
        "port": 8000,
        "backend": "pytorch",
        "context_servers": {"num_instances": 1, "urls": ["localhost:8001"]},
        "generation_servers": {"num_instances": 1, "urls": ["localhost:8002"]},
    }
    with launch_disaggregated_llm(front, ctx, gen, self.MODEL_PATH) as llm:
        run_accuracy_test(llm, self.MODEL_NAME)
""",
        [_OVERLAP, _REUSE, _GRAPHS, _named("chunks", False, True)],
        Needs(gpus=2),
    ),
    _Method(
        """\
@skip_pre_hopper
@pytest.mark.skip_less_device(8)
def test_drafts(self, mtp, attention_dp, graphs, overlap, fp8_cache):
    common = {
        "cache_transceiver_config": {"backend": "NIXL"},
        "kv_cache_config": {"free_gpu_memory_fraction": $fraction},
        "enable_attention_dp": attention_dp,
        "max_batch_size": $batch,
        "max_num_tokens": $tokens,
        "max_seq_len": $length,
    }
    if fp8_cache:
        common["kv_cache_config"]["dtype"] = "fp8"
    if mtp > 0:
        common["speculative_config"] = {"decoding_type": "MTP", "max_draft_len": mtp}
    if get_sm_version() in (100, 103):
        common["moe_config"] = {"backend": "TRTLLM"}
    ctx = {**common, "disable_overlap_scheduler": True, "cuda_graph_config": None}
    gen = {
        **common,
        "disable_overlap_scheduler": not overlap,
        "cuda_graph_config": {"enable_padding": True} if graphs else None,
    }
    with launch_disaggregated_llm(
        front_config(), ctx, gen, self.MODEL_PATH, tensor_parallel_size=4
    ) as llm:
        run_accuracy_test(llm, self.MODEL_NAME, ["GSM8K"])
""",
        [_MTP, _FEATURES, _FP8_CACHE],
        Needs(gpus=8, sm=90),
    ),
    _Method(
        """\
@pytest.mark.skip_less_device(4)
def test_instances(self, context, generation, reuse, overlap):
    worker = {
        "cache_transceiver_config": {"backend": "NIXL"},
        "kv_cache_config": {"enable_block_reuse": reuse},
        "max_batch_size": $batch,
        "max_seq_len": $length,
    }
    ctx = dict(worker, disable_overlap_scheduler=True)
    gen = dict(worker, disable_overlap_scheduler=not overlap)
    front = front_config(context, generation)
    with launch_disaggregated_llm(front, ctx, gen, self.MODEL_PATH) as llm:
        task = MMLU(self.MODEL_NAME)
        task.evaluate(llm)
""",
        [_named("context,generation", (1, 3), (2, 2), (3, 1)), _REUSE, _OVERLAP],
        Needs(gpus=4),
    ),
    _Method(
        """\
@pytest.mark.skip_less_device(4)
def test_parallel(self, ctx_tp, ctx_pp, gen_tp, gen_pp, reuse):
    common = {
        "cache_transceiver_config": {"backend": "NIXL"},
        "kv_cache_config": {
            "enable_block_reuse": reuse,
            "free_gpu_memory_fraction": $fraction,
        },
        "max_seq_len": $length,
    }
    run_parallel_test(
        self.MODEL_NAME, self.MODEL_PATH, (ctx_tp, ctx_pp), (gen_tp, gen_pp), common
    )
""",
        [
            _named("ctx_tp,ctx_pp", (2, 1), (1, 2)),
            _named("gen_tp,gen_pp", (2, 1), (1, 2)),
            _REUSE,
        ],
        Needs(gpus=4),
    ),
]

CORE = '''\
import os

import yaml


class AccuracyTask:
    REFERENCE_DIR = f"{os.path.dirname(__file__)}/references"
    DATASET = None

    def __init__(self, model_name):
        with open(f"{self.REFERENCE_DIR}/{self.DATASET}.yaml") as file:
            self.rows = yaml.safe_load(file).get(model_name, [])

    def evaluate(self, llm, extra_acc_spec=None, sampling_params=None, streaming=False):
        """Holds the engine's score against the first row that is for its settings."""
        speculation = llm.args.speculative_config
        wanted = {
            "dtype": llm.args.dtype,
            "quant_algo": llm.args.quant_config.quant_algo,
            "kv_cache_quant_algo": llm.args.quant_config.kv_cache_quant_algo,
            "spec_dec_algo": speculation and speculation.decoding_type,
            "extra_acc_spec": extra_acc_spec,
        }
        for row in self.rows:
            if all({"dtype": "auto", **row}.get(key) == wanted[key] for key in wanted):
                assert llm.score(self.DATASET, sampling_params, streaming) >= row["accuracy"]
                return
        raise ValueError(f"no reference for {wanted}")


class GSM8K(AccuracyTask):
    DATASET = "gsm8k"


class MMLU(AccuracyTask):
    DATASET = "mmlu"


class LlmapiAccuracyTestHarness:
    MODEL_NAME = None
    MODEL_PATH = None
'''

DATASETS = ("gsm8k", "mmlu")

_ROW_KEYS = ("quant_algo", "kv_cache_quant_algo", "spec_dec_algo")
_ROWS = [
    *((None, None, draft) for draft in (None, "MTP", "Eagle3")),
    *itertools.product(("FP8", "NVFP4"), (None, "FP8"), (None,)),
    *itertools.product(("FP8_BLOCK_SCALES",), (None, "FP8"), (None, "MTP")),
]


def modules(index: int) -> Iterator[tuple[str, Module]]:
    """A module that calls `LLM`, and one that starts servers, by their file names."""
    models = _models(index)
    launches = LAUNCHES - _SERVING_LAUNCHES
    engine = _module(_ENGINE_HEAD, _ENGINE_CLASS, _ENGINE_METHODS, models, launches)
    yield f"test_engine_{index}.py", engine
    models, launches = models[:_SERVING_CLASSES], _SERVING_LAUNCHES
    serving = _module(_SERVING_HEAD, _SERVING_CLASS, _SERVING_METHODS, models, launches)
    yield f"test_serving_{index}.py", serving


def references(scale: int) -> str:
    """A reference file, with a row for each listed case."""
    rows = "".join(
        "  - "
        + "".join(
            f"{key}: {it}\n    " for key, it in zip(_ROW_KEYS, row, strict=True) if it
        )
        + f"accuracy: {80 - number / 4}\n"
        for number, row in enumerate(_ROWS)
    )
    models = itertools.chain.from_iterable(map(_models, range(scale)))
    return "".join(f"Acme/Wren{model}:\n{rows}" for model in models)


def _models(index: int) -> range:
    return range(index * _ENGINE_CLASSES, (index + 1) * _ENGINE_CLASSES)


def _module(
    head: str, start: str, methods: Sequence[_Method], models: range, launches: int
) -> Module:
    """A class for each model. The classes differ in their numbers and their listed cases."""
    template = Template(start + "".join(map(_source, methods)))
    cases = [list(_cases(method)) for method in methods]
    parts = [head]
    listed: list[Case] = []
    for model in models:
        name, chance = f"TestWren{model}", random.Random(model)
        parts.append(
            template.substitute(
                name=name,
                model=f"Acme/Wren{model}",
                batch=chance.choice((8, 16, 32, 64)),
                tokens=chance.randrange(8192, 16384, 64),
                length=chance.randrange(8192, 16384, 64),
                fraction=chance.randrange(50, 90) / 100,
            )
        )
        chosen = [chance.choice(own) for own in cases]
        rest = [case for own in cases for case in own if case not in chosen]
        chosen += chance.sample(rest, launches // len(models) - len(chosen))
        listed.extend(Case(f"{name}::{it.name}", it.needs) for it in sorted(chosen))
    return Module("".join(parts), listed)


def _source(method: _Method) -> str:
    # The decorator nearest to the function gives the first part of an ID.
    decorators = "".join(axis.decorator for axis in reversed(method.axes))
    return "\n" + textwrap.indent(decorators + method.text, "    ")


def _cases(method: _Method) -> Iterator[Case]:
    """The cases of a method that do not skip themselves."""
    name = method.text.split("def ", 1)[1].split("(", 1)[0]
    for choice in itertools.product(*(axis.ids.items() for axis in method.axes)):
        parts = [part for part, _ in choice]
        if method.skips and method.skips.issubset(parts):
            continue
        needs = [method.needs, *(own for _, own in choice)]
        yield Case(
            f"{name}[{'-'.join(parts)}]" if parts else name,
            Needs(max(it.gpus for it in needs), max(it.sm for it in needs)),
        )
