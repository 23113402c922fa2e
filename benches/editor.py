"""How long someone who types in a large project or module waits for the language server."""

import statistics
import time
from collections import defaultdict

import accuracy
import inputs
import lsp
import report
import tree
from measure import Bench, BenchmarkError

OPTION = "enable_chunked_prefill"
LAYOUTS = {"one file": 1, "20 files": 20}
MODULE_LINES = 5_000


def run(bench: Bench) -> None:
    """Types in specs, and then in Python."""
    _project(bench)
    _module(bench)


def _project(bench: Bench) -> None:
    """Types in a project of a tenth of the tests, in each of its layouts."""
    count = bench.tests // 10
    rows = [
        _row(f"{wait}, {layout}", seconds)
        for layout, files in LAYOUTS.items()
        for wait, seconds in _session(bench, count, files).items()
    ]
    report.table(
        f"Editing a project of {count:,} tests",
        ["From an edit to its", "Median", "95th percentile"],
        rows,
    )


def _session(bench: Bench, count: int, files: int) -> dict[str, list[float]]:
    """Types an option key by key, in the middle of a file, and notes each wait."""
    specs = inputs.written_out(bench.new_folder() / "specs", count, files)
    file = specs / "tests_0.tcc"
    lines = enumerate(file.read_text().splitlines())
    places = [number for number, text in lines if "free_gpu_memory_fraction" in text]
    line = statistics.median_low(places)
    prefixes = [OPTION[:length] for length in range(1, len(OPTION) + 1)]

    waits = defaultdict(list)
    with lsp.editing(bench.tcc, file) as client:
        if findings := client.diagnostics():
            raise BenchmarkError(f"the project is not clean: {findings[0]}")
        for typed in prefixes * bench.runs:
            waits["Completion"].append(_completion(client, line, typed))
            waits["Diagnostics of broken syntax"].append(
                _diagnostics(client, line, f"{typed} =", is_faulty=True)
            )
            waits["Diagnostics of sound syntax"].append(
                _diagnostics(client, line, f"{typed} = true", is_faulty=typed != OPTION)
            )
    return waits


def _module(bench: Bench) -> None:
    """Types an option of a launch, and the name of a test, in a module of a whole checkout."""
    checkout = tree.write(bench.new_folder(), 1, bench.corpus)
    file, listed = tree.shorten_engine_module(checkout, MODULE_LINES)
    lines = file.read_text().splitlines()
    option, name = accuracy.ONCE_IN_EACH_TEST, "test_auto_dtype"
    with lsp.editing(bench.tcc, file) as client:
        if findings := client.diagnostics():
            raise BenchmarkError(f"the module is not clean: {findings[0]}")
        waits = {
            "An option of a launch": _retyping(bench, client, lines, option),
            "The name of a listed test": _retyping(bench, client, lines, name),
        }
    report.table(
        f"Editing a test module of {len(lines):,} lines, with {listed:,} listed cases",
        ["From an edit to its findings", "Median", "95th percentile"],
        (_row(edit, seconds) for edit, seconds in waits.items()),
    )
    worst = max(map(_percentile_95, waits.values()))
    report.note(f"The slower takes {report.duration(worst)} (target: 100 ms).")


def _retyping(
    bench: Bench, client: lsp.Client, lines: list[str], word: str
) -> list[float]:
    """Types a word again in the middle of the file. Only the whole word leaves no finding."""
    line = statistics.median_low(at for at, text in enumerate(lines) if word in text)
    prefixes = [word[:length] for length in range(1, len(word) + 1)]
    return [
        _diagnostics(
            client, line, lines[line].replace(word, typed, 1), is_faulty=typed != word
        )
        for typed in prefixes * bench.runs
    ]


def _completion(client: lsp.Client, line: int, text: str) -> float:
    start = time.perf_counter()
    client.replace_line(line, text)
    labels = client.complete(line, len(text))
    seconds = time.perf_counter() - start
    if OPTION not in labels:
        raise BenchmarkError(f"`{text}` was not completed to `{OPTION}`")
    # A change of no effect, whose findings show that the server is at rest again.
    client.replace_line(line, text)
    client.diagnostics()
    return seconds


def _diagnostics(client: lsp.Client, line: int, text: str, *, is_faulty: bool) -> float:
    start = time.perf_counter()
    client.replace_line(line, text)
    findings = client.diagnostics()
    seconds = time.perf_counter() - start
    if bool(findings) != is_faulty:
        raise BenchmarkError(f"`{text}` gave the findings {findings}")
    return seconds


def _row(wait: str, seconds: list[float]) -> list[str]:
    figures = statistics.median(seconds), _percentile_95(seconds)
    return [wait, *map(report.duration, figures)]


def _percentile_95(samples: list[float]) -> float:
    return statistics.quantiles(samples, n=20, method="inclusive")[-1]
