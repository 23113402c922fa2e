"""Writes inputs of any size. A function that fills a folder returns it."""

import itertools
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from measure import BENCHES

SWEEP = BENCHES / "sweep"
TESTS_PER_KNOB = 100

_MODELS = {
    "deepseek": "deepseek-r1",
    "qwen": "qwen3-235b",
    "llama": "llama4-scout",
    "gpt_oss": "gpt-oss-120b",
    "kimi": "kimi-k2",
}
_FUNCTION = "disaggregated/test_disaggregated.py::test_sweep"

_SUITE = f"""\
list nightly {{ file = "qa/nightly.txt" }}

suite sweep {{
  function = "{_FUNCTION}"
  lists = [nightly]
}}
"""

_TEST = """
test "{name}": sweep {{
  model = {model}
  file = "{name}.yaml"
  allow graphs_below_batch "the peers' workload has these sizes"
  workers {{ use worker, moe_config.backend = "{moe}" }}
  context {{ disable_overlap_scheduler = true }}
  generation {{
    tp = {ranks}, dp = true
    max_batch_size = {batch}, max_num_tokens = {tokens}
    kv_cache_config.free_gpu_memory_fraction = 0.7
  }}
}}
"""

_CONFIG = """\
model: {path}
hostname: localhost
backend: pytorch
context_servers:
  num_instances: 1
  tensor_parallel_size: 4
  disable_overlap_scheduler: true
  moe_config:
    backend: {moe}
  cache_transceiver_config:
    backend: UCX
generation_servers:
  num_instances: 1
  tensor_parallel_size: {ranks}
  max_batch_size: {batch}
  max_num_tokens: {tokens}
  moe_config:
    backend: {moe}
  cache_transceiver_config:
    backend: UCX
"""

_SERVER = """\
- name: s{0}
  model_name: foo
  max_batch_size: "8"
  client_configs:
  - {{name: c, concurrency: 1, isl: 8, osl: 8}}
"""


class _Point(NamedTuple):
    """One test of the sweep."""

    name: str
    model: str
    path: str
    ranks: int
    batch: int
    moe: str
    tokens: int


def sweep(folder: Path, count: int) -> Path:
    """Specs with `count` tests, from five nested loops."""
    knobs = f"let knobs = {count // TESTS_PER_KNOB}"
    write_file(folder / "sweep.tcc", [_sweep_spec().replace("let knobs = 100", knobs)])
    return folder


def written_out(folder: Path, count: int, files: int = 1) -> Path:
    """Specs with the sweep's tests one by one, in a suite and a list."""
    return _project(folder, _tests(count), files)


def scattered(folder: Path, count: int) -> Path:
    """Specs with `count` tests, each in a folder of its own."""
    write_file(folder / "project.tcc", ["project { }\n\n", _SUITE])
    for index in range(count):
        write_file(folder / f"d{index}" / "test.tcc", [f"test t{index}: sweep {{ }}\n"])
    return folder


def misspelt(folder: Path, count: int) -> Path:
    """Specs with `count` tests, each with an option misspelt on a line of its own."""
    tests = [test.replace("max_num_tokens", "max_num_tokns") for test in _tests(count)]
    return _project(folder, tests, files=1)


def listed(folder: Path, count: int) -> Path:
    """A hand-written test list of `count` lines."""
    write_file(folder / "nightly.txt", (f"{node}\n" for node in _node_ids(count)))
    return folder


def waived(folder: Path, count: int) -> Path:
    """A hand-written test list of `count` lines, and a waiver for each."""
    waivers = (
        f"{node} SKIP (https://nvbugs/{bug})\n"
        for bug, node in enumerate(_node_ids(count), start=5_000_000)
    )
    write_file(folder / "waives.txt", sorted(waivers))
    return listed(folder, count)


def configs(folder: Path, count: int) -> Path:
    """`count` hand-written configs."""
    for point in _points(count):
        write_file(folder / f"{point.name}.yaml", [_CONFIG.format_map(point._asdict())])
    return folder


def one_line(folder: Path, count: int) -> Path:
    """A config on one line, with `count` unknown options."""
    worker = {"cache_transceiver_config": {"backend": "UCX"}}
    unknown = {f"key_{index}": 1 for index in range(count)}
    config = {"context_servers": worker, "generation_servers": worker | unknown}
    write_file(folder / "line.yaml", [json.dumps(config)])
    return folder


def servers(folder: Path, count: int) -> Path:
    """One perf-sanity file with `count` servers, each with a number in quotes."""
    head = "metadata: {model_name: foo, supported_gpus: [B200]}\nserver_configs:\n"
    write_file(folder / "servers.yaml", [head, *map(_SERVER.format, range(count))])
    return folder


def blocks(folder: Path, count: int) -> Path:
    """Specs with `count` tests, each in its own block of one test-db file."""
    lists = (
        f'list l{index} {{ file = "test-db/l0.yml", gpu_count = {index + 12} }}\n'
        for index in range(count)
    )
    tests = [
        test.replace("\n}\n", f"\n  lists = [l{index}]\n}}\n")
        for index, test in enumerate(_tests(count))
    ]
    return _project(folder, [*lists, *tests], files=1)


def _points(count: int) -> Iterator[_Point]:
    points = (
        _Point(
            f"{path}_tp{ranks}_bs{batch}_{moe}_t{tokens}",
            model,
            path,
            ranks,
            batch,
            moe,
            tokens,
        )
        for tokens in itertools.count(1024, 128)
        for model, path in _MODELS.items()
        for ranks in (4, 8)
        for batch in (32, 64, 128, 256, 512)
        for moe in ("CUTLASS", "TRTLLM")
    )
    return itertools.islice(points, count)


def _tests(count: int) -> list[str]:
    return [_TEST.format_map(point._asdict()) for point in _points(count)]


def _node_ids(count: int) -> list[str]:
    return [f"{_FUNCTION}[{point.name}]" for point in _points(count)]


def _sweep_spec() -> str:
    return (SWEEP / "specs" / "sweep.tcc").read_text()


def _project(folder: Path, tests: list[str], files: int) -> Path:
    """Deals `tests` into files, beside the sweep's models and profile."""
    spec = _sweep_spec()
    declarations = spec[spec.index("\nmodel ") : spec.index("\nfor ")]
    write_file(folder / "project.tcc", [_SUITE, declarations])
    for index in range(files):
        write_file(folder / f"tests_{index}.tcc", tests[index::files])
    return folder


def write_file(file: Path, parts: Iterable[str]) -> None:
    """Writes a file, and makes its folder."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(parts))
