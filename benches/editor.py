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
WORDS = {
    "An option in a test": accuracy.ONCE_IN_EACH_TEST,
    "The name of a listed test": "test_auto_dtype",
    "An option in a helper": "trust_remote_code",
}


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
    """Types in tests, and then in a helper, in a module of a whole checkout."""
    checkout = tree.write(bench.new_folder(), 1, bench.corpus)
    file, listed = tree.shorten_engine_module(checkout, MODULE_LINES)
    lines = file.read_text().splitlines()
    with lsp.editing(bench.tcc, file) as client:
        if findings := client.diagnostics():
            raise BenchmarkError(f"the module is not clean: {findings[0]}")
        waits = {
            edit: _retyping(bench, client, lines, word) for edit, word in WORDS.items()
        }
        whole = [_after_a_pause(client, lines) for _ in range(bench.runs)]
    report.table(
        f"Editing a test module of {len(lines):,} lines, with {listed:,} listed cases",
        ["From an edit to its findings", "Median", "95th percentile"],
        (_row(edit, seconds) for edit, seconds in waits.items()),
    )
    overall = _percentile_95([it for seconds in waits.values() for it in seconds])
    report.note(
        f"Over all edits, the 95th percentile is {report.duration(overall)} "
        "(target: 100 ms). The findings of all other lines are renewed "
        f"{report.duration(statistics.median(whole))} after the last key."
    )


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


def _after_a_pause(client: lsp.Client, lines: list[str]) -> float:
    """The time to an edit's second findings, which are those of the whole module."""
    start = time.perf_counter()
    client.replace_line(0, lines[0])
    client.diagnostics()
    client.diagnostics()
    return time.perf_counter() - start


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
