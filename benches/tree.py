"""Writes a made-up checkout. At scale 1 it has the size of TensorRT-LLM's."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import harness
from inputs import write_file

FILES = 10_000
DEFS = Path("tests/integration/defs")
LISTS = Path("tests/integration/test_lists")
CONFIGS = DEFS / "disaggregated/test_configs"

_CONFIG_COUNT = 500
_MODULES = 300
_LIST_LINES = 10_000
_LINES_PER_LIST = 250
_LINES_PER_WAIVER = 25
_FILES_PER_FOLDER = 12
_ENDINGS = (".py", ".cpp", ".h", ".py", ".cu", ".md", ".h", ".py", ".cpp", ".json")

_CONFIG = """\
model: Acme/Model-{index}
hostname: localhost
backend: pytorch
context_servers:
  num_instances: 1
  tensor_parallel_size: 2
  pipeline_parallel_size: 1
  max_batch_size: 8
  max_num_tokens: {tokens}
  max_seq_len: 4096
  disable_overlap_scheduler: true
  kv_cache_config:
    enable_block_reuse: false
    free_gpu_memory_fraction: 0.8
  cache_transceiver_config:
    backend: DEFAULT
generation_servers:
  num_instances: 1
  tensor_parallel_size: 2
  pipeline_parallel_size: 1
  max_batch_size: 64
  max_num_tokens: {tokens}
  max_seq_len: 4096
  cuda_graph_config:
    enable_padding: true
    batch_sizes: [1, 2, 4, 8, 16, 32, 64]
  kv_cache_config:
    enable_block_reuse: false
    free_gpu_memory_fraction: 0.8
  cache_transceiver_config:
    backend: DEFAULT
"""

_BLOCK = """\
version: 0.0.1
{name}:
- condition:
    ranges:
      system_gpu_count:
        gte: 4
        lte: 4
    wildcards:
      gpu:
      - '*b200*'
    terms:
      stage: pre_merge
      backend: pytorch
  tests:
"""


def write(folder: Path, scale: int) -> Path:
    """Fills `folder` with a tree in which tcc finds no fault, and returns it."""
    files = {Path(".gitignore"): "__pycache__/\n*.so\nbuild/\n"}
    files.update(_configs(scale))
    files.update(_python(scale))
    files.update(_lists(scale))
    files.update(itertools.islice(_others(), FILES * scale - len(files)))
    for path, text in files.items():
        write_file(folder / path, [text])
    return folder


def plant_mistakes(folder: Path, scale: int) -> int:
    """Lists a wrong ID of each module and misspells an option. Returns how many in all."""
    wrong = [ids[-1].replace("]", "0]") for ids in _ids_by_module(scale)]
    write_file(folder / LISTS / "qa/wrong.txt", (f"{node}\n" for node in wrong))
    config = min((folder / CONFIGS).iterdir())
    config.write_text(config.read_text().replace("max_seq_len", "max_seq_ln", 1))
    return len(wrong) + 1


def _configs(scale: int) -> Iterator[tuple[Path, str]]:
    for index in range(_CONFIG_COUNT * scale):
        text = _CONFIG.format(index=index, tokens=4096 + 64 * index)
        yield CONFIGS / harness.config_name(index), text


def _modules(scale: int) -> Iterator[tuple[str, harness.Module]]:
    yield "disaggregated/test_disaggregated.py", harness.mapped(_CONFIG_COUNT * scale)
    for index in range(1, _MODULES * scale):
        path = f"area_{index // _FILES_PER_FOLDER}/test_model_{index}.py"
        yield path, harness.ordinary(index)


def _python(scale: int) -> Iterator[tuple[Path, str]]:
    yield DEFS / "__init__.py", ""
    yield DEFS / "common.py", harness.COMMON
    yield DEFS / "conftest.py", harness.conftest()
    for path, module in _modules(scale):
        yield DEFS / path, module.text


def _ids_by_module(scale: int) -> list[list[str]]:
    return [
        [f"{path}::{name}" for name in module.cases] for path, module in _modules(scale)
    ]


def _lists(scale: int) -> Iterator[tuple[Path, str]]:
    """Lists of both kinds and waivers. They name every config's test, and every module."""
    mapped, *others = _ids_by_module(scale)
    in_turn = itertools.chain.from_iterable(zip(*others, strict=True))
    total = _LIST_LINES * scale
    waiver_count = total // _LINES_PER_WAIVER
    ids = [*mapped, *in_turn][: total - waiver_count]
    for index, start in enumerate(range(0, len(ids), _LINES_PER_LIST)):
        name, lines = f"l0_{index}", ids[start : start + _LINES_PER_LIST]
        if index % 2:
            yield LISTS / f"qa/{name}.txt", "".join(f"{node}\n" for node in lines)
        else:
            entries = "".join(f"  - {node}\n" for node in lines)
            yield LISTS / f"test-db/{name}.yml", _BLOCK.format(name=name) + entries
    waivers = (
        f"{node} SKIP (https://nvbugs/{bug})\n"
        for bug, node in enumerate(ids[-waiver_count:], start=5_000_000)
    )
    yield LISTS / "waives.txt", "".join(sorted(waivers))


def _others() -> Iterator[tuple[Path, str]]:
    """What tcc must walk past: sources, and some YAML and text that it has to look into."""
    for index in itertools.count():
        group = index // _FILES_PER_FOLDER
        folder = Path(f"part_{group // 100}/unit_{group // 10 % 10}/piece_{group % 10}")
        if index % 50 == 0:
            yield folder / "settings.yaml", f"name: piece {group}\nsizes: [1, 2, 4]\n"
        elif index % 50 == 25:
            yield folder / "CMakeLists.txt", f"add_library(piece_{group} STATIC)\n"
        else:
            yield folder / f"file_{index}{_ENDINGS[index % len(_ENDINGS)]}", "\n"
