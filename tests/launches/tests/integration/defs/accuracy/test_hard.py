"""Tests that mislead a reader who does not run them. Every option that reaches an engine is valid, unless a test
expects the refusal. ACME_FAST is set on some machines."""

import contextlib
import copy
import functools
import operator
import os
from unittest import mock

import pytest

from tensorrt_llm import LLM
from tensorrt_llm.llmapi import CudaGraphConfig, KvCacheConfig
from tensorrt_llm.tuning import Tuner, apply_profile, fit_cache

from ..conftest import get_device_count, get_sm_version, llm_models_root
from .accuracy_core import GSM8K
from .test_disaggregated_serving import front, launch_disaggregated_llm

MODEL_NAME = "acme/Tiny-1B"
MODEL_PATH = f"{llm_models_root()}/Acme/Tiny-1B"

# Changed at import, and never by a test.
DEFAULTS = {"max_batch_size": 4, "kv_cache_config": {"free_gpu_memory_fraction": 0.5}}
DEFAULTS["max_batch_size"] = 12
if os.environ.get("ACME_FAST"):
    DEFAULTS["kv_cache_config"]["max_tokens"] = 8192

SM_MARKS = {sm: pytest.mark.skipif(get_sm_version() < sm, reason=f"before SM {sm}") for sm in (90, 103)}


def run(**options):
    with LLM(MODEL_PATH, **options) as llm:
        GSM8K(MODEL_NAME).evaluate(llm)


def widen(options, factor=2):
    options["max_batch_size"] *= factor


def rebind(options):
    options = dict(options, max_batch_size=1)
    return options


def test_aliases():
    options = {"max_batch_size": 0, "kv_cache_config": KvCacheConfig(tokens_per_block=16)}
    same = options
    holders = [{"inner": same}]
    holders[0]["inner"]["max_batch_size"] = 8
    cache = options["kv_cache_config"]
    cache.tokens_per_block = 64
    cache = KvCacheConfig(tokens_per_block=128)
    cache.enable_block_reuse = False
    run(**options)


def test_helpers_change_their_argument():
    options = {"max_batch_size": 4}
    widen(options)
    rebind(options)
    widen(factor=3, options=options)
    widen({**options})
    run(**options)


def test_engine_code_changes_options():
    options = {"max_batch_size": 0, "enable_chunked_prefill": True}
    apply_profile(options)
    run(**options)
    cache = KvCacheConfig(free_gpu_memory_fraction=1.5)
    options = {"kv_cache_config": cache, "max_seq_len": 2048}
    fit_cache(cache)
    run(**options)


def test_engine_code_keeps_options():
    options = {}
    tuner = Tuner(options)
    options["max_num_tokens"] = 1024
    tuner.tune()
    run(**options)


def test_indirect_writes():
    options = {"max_batch_size": 0}
    operator.setitem(options, "max_batch_size", 8)
    run(**options)
    cache = KvCacheConfig(tokens_per_block=16)
    for name, value in {"tokens_per_block": 64, "max_tokens": 4096}.items():
        setattr(cache, name, value)
    run(kv_cache_config=cache)
    graphs = CudaGraphConfig(max_batch_size=4)
    vars(graphs)["max_batch_size"] = 16
    run(cuda_graph_config=graphs)
    options = {"max_batch_size": 2}
    change = options.update
    change(max_batch_size=6)
    run(**options)


def test_environment_picks_options():
    options = {"max_batch_size": 8, "max_seq_len": 4096, "stream_interval": int(os.getenv("ACME_FAST", "2"))}
    cache = KvCacheConfig(tokens_per_block=16)
    if os.environ.get("ACME_FAST") == "1":
        options["max_batch_size"] = 2
        options["enable_autotuner"] = False
        cache.tokens_per_block = 64
    else:
        del options["max_seq_len"]
    run(kv_cache_config=cache, **options)


def test_environment_picks_alias():
    first, second = {"max_batch_size": 2}, {"max_batch_size": 4}
    chosen = first if "ACME_FAST" in os.environ else second
    chosen["max_batch_size"] = 32
    run(**first)
    run(**second)


def test_environment_skips():
    if os.environ.get("ACME_FAST") and get_sm_version() >= 90:
        pytest.skip("takes an hour")
    run(max_batch_size=8)


def test_early_return():
    run(max_batch_size=2)
    if get_device_count() < 4:
        return
    run(tensor_parallel_size=4)
    if os.environ.get("ACME_FAST"):
        return
    pytest.skip("the rest is not written")


def test_loops():
    sizes = []
    options = {"cuda_graph_config": {"batch_sizes": sizes}}
    for size in (1, 2, 3, 4, 8, 16):
        if size == 3:
            continue
        if size > 4:
            break
        sizes.append(size)
    else:
        options["cuda_graph_config"] = None
    sizes += [size]
    budget = 100
    while budget < 3000:
        budget *= 2
    run(max_batch_size=size, max_num_tokens=budget, **options)


def test_loop_of_unknown_length():
    options = {"max_batch_size": 1}
    previous = 1
    for _ in os.environ.get("ACME_BUILD", "").split():
        options["stream_interval"] = previous
        previous = options["max_batch_size"]
        options["max_batch_size"] += 1
    run(**options)


def test_closures():
    size = 2
    options = {}

    def launch(interval=size):
        run(max_batch_size=size, stream_interval=interval, **options)

    def grow():
        nonlocal size
        size *= 4
        options["max_seq_len"] = 1024

    grow()
    launch()
    sorted([3, 5], key=lambda value: options.update(max_seq_len=value * 1024) or value)
    launch(1)


def test_dict_methods():
    options = {"max_batch_size": 8, "max_seq_len": 2048, "beams": 0, "dtype": "float32"}
    options.setdefault("max_batch_size", 0)
    options.setdefault("kv_cache_config", {})["enable_block_reuse"] = False
    interval = options.pop("beams") or options.pop("interval", 3)
    del options["dtype"]
    options |= {"max_num_tokens": options.get("max_seq_len", 0) * 2}
    run(stream_interval=interval, **{key: value for key, value in options.items() if key != "max_seq_len"})


def test_copies():
    base = {"max_batch_size": 4, "kv_cache_config": {"tokens_per_block": 16}}
    shallow, deep = base.copy(), copy.deepcopy(base)
    shallow["max_batch_size"] = 8
    shallow["kv_cache_config"]["tokens_per_block"] = 64
    deep["kv_cache_config"]["tokens_per_block"] = 128
    for options in (base, shallow, deep):
        run(**options)
    cache = KvCacheConfig(max_tokens=4096)
    other = cache.model_copy(update={"max_tokens": 8192})
    other.enable_block_reuse = False
    run(kv_cache_config=cache)
    run(kv_cache_config=other)


@pytest.mark.skip_less_device(2)
def test_deep_copy_keeps_sharing():
    inner = {"backend": "UCX"}
    ctx, gen = copy.deepcopy([{"cache_transceiver_config": inner}, {"cache_transceiver_config": inner}])
    ctx["cache_transceiver_config"]["backend"] = "NIXL"
    inner["backend"] = "none"
    launcher = launch_disaggregated_llm(front(), ctx, gen, MODEL_PATH)
    # A context manager's body runs only when it is entered.
    gen["max_batch_size"] = 16
    with launcher as llm:
        GSM8K(MODEL_NAME).evaluate(llm)


def test_module_defaults():
    run(**copy.deepcopy(DEFAULTS))


def test_generators():
    options = {"max_batch_size": 1}

    def steps():
        for size in (2, 4):
            options["max_batch_size"] = size
            yield size
        options["max_batch_size"] = 0

    pending = steps()
    run(**options)
    for size in pending:
        run(stream_interval=size, **options)
    other = {"max_batch_size": 4}
    lazy = (other.update(max_batch_size=size) for size in (8, 16))
    next(lazy)
    run(**other)


@pytest.fixture
def options():
    options = {"max_batch_size": 8}
    yield options
    options["max_batch_size"] = 0
    options["unheard_of"] = True


@pytest.fixture
def chunked(options):
    options["enable_chunked_prefill"] = True


@pytest.mark.usefixtures("chunked")
def test_fixtures_share_options(options):
    run(**options)


@pytest.fixture(params=[90, 100], ids=lambda sm: f"from_sm{sm}")
def engine(request):
    if get_sm_version() < request.param:
        pytest.skip("the GPU is too old")
    with LLM(MODEL_PATH, max_batch_size=request.param) as llm:
        yield llm


def test_fixture_launches(engine):
    GSM8K(MODEL_NAME).evaluate(engine)


def test_fixture_asked_for_late(request, options):
    request.getfixturevalue("chunked")
    run(**options)


def test_refusals():
    with pytest.raises(ValueError, match="out of range"):
        LLM(MODEL_PATH, kv_cache_config=KvCacheConfig(free_gpu_memory_fraction=1.5))
    size = 4
    with pytest.raises(ValueError):
        run(max_batch_size=0)
        size = 64
    with LLM(MODEL_PATH, max_batch_size=size) as llm:
        with pytest.raises(ValueError, match="no reference"):
            GSM8K("acme/Unmeasured").evaluate(llm)


def test_exceptions():
    options = {"max_batch_size": 2}
    try:
        options["max_seq_len"] = 2048
        options["stream_interval"] = int(os.environ["ACME_FAST"])
        options["max_batch_size"] = 4
    except KeyError:
        options["max_seq_len"] = 1024
    finally:
        options["max_num_tokens"] = 4096
    run(**options)
    other = {"max_batch_size": 2}
    with contextlib.suppress(KeyError):
        other["max_seq_len"] = other["absent"]
        other["max_batch_size"] = 0
    run(**other)


def test_skip_is_caught():
    try:
        pytest.skip("never reported")
    except pytest.skip.Exception:
        run(max_batch_size=2)


def test_skip_passes_except():
    try:
        if get_sm_version() < 100:
            pytest.skip("no Exception, so not caught")
    except Exception:  # noqa: BLE001
        run(max_batch_size=4)
    run(max_batch_size=2)


def test_import_skips():
    pytest.importorskip("acme_kernels" if get_sm_version() == 90 else "json")
    run(max_batch_size=2)


def test_patches():
    options = {"max_batch_size": 2}
    with mock.patch.dict(options, max_batch_size=16):
        run(**options)
    run(**options)


def test_patched_query(monkeypatch):
    monkeypatch.setitem(globals(), "get_sm_version", lambda: 1)
    if get_sm_version() > 1:
        pytest.skip("never, as the query is patched")
    run(max_batch_size=get_sm_version())


def with_small_batches(test):
    @functools.wraps(test)
    def wrapper(size):
        if get_device_count() > 4:
            pytest.skip("a waste of this machine")
        test(size // 8)

    return wrapper


@pytest.mark.parametrize("size", [64])
@with_small_batches
def test_decorator_changes_argument(size):
    start = functools.partial(LLM, MODEL_PATH, max_batch_size=1, stream_interval=2)
    with start(max_batch_size=size) as llm:
        GSM8K(MODEL_NAME).evaluate(llm)


def test_arithmetic():
    run(
        max_batch_size=-(-7 // 2) + -7 % 3 + round(2.5) + True,
        max_num_tokens=2**3**2 * 4,
        stream_interval=0 or [] or len("é") and 3,
        batch_wait_timeout_ms=6 / 3,
        enable_chunked_prefill=90 <= get_sm_version() < 100.0,
        kv_cache_config=KvCacheConfig(free_gpu_memory_fraction=0.1 + 0.2),
        cuda_graph_config=CudaGraphConfig(batch_sizes=[8, 4, 2, 1][:0:-1]),
    )


@pytest.mark.parametrize("sm", [pytest.param(sm, marks=mark) for sm, mark in SM_MARKS.items()])
def test_marks_from_comprehension(sm):
    run(max_batch_size=sm)


@pytest.mark.skipif("get_sm_version() == 90", reason="a condition in a string")
@pytest.mark.skipif(condition=get_device_count() == 8, reason="a condition by keyword")
def test_unusual_conditions():
    run(max_batch_size=2)


# The function's mark is closer than the case's.
@pytest.mark.skip_less_device(2)
@pytest.mark.parametrize("tp", [pytest.param(2, marks=pytest.mark.skip_less_device(8))])
def test_closest_mark(tp):
    run(tensor_parallel_size=tp)


class Base:
    BATCH = 2

    def options(self):
        return {"max_batch_size": self.BATCH}

    def test_inherited(self):
        run(max_seq_len=self.length, **self.options())


class TestDerived(Base):
    pytestmark = [pytest.mark.skipif(get_sm_version() == 103, reason="not on this GPU")]

    BATCH = 16
    length = 512

    def setup_method(self):
        self.length = 2048

    def options(self):
        return {**super().options(), "stream_interval": self.BATCH // 4}
