"""`tcc check .` on a made-up checkout, beside pytest's collection of its tests."""

import importlib.util
import sys
from pathlib import Path

import report
import tree
from accuracy import LAUNCHES
from measure import Bench, Job
from scaling import FACTOR
from schema import SCHEMAS
from stages import STAGES

_COLLECT = ["-m", "pytest", "--collect-only", "-q", "--disable-plugin-autoload"]


def run(bench: Bench) -> None:
    """Times a tree of TensorRT-LLM's size, and one of ten times that."""
    if not importlib.util.find_spec("pytest"):
        report.note("No checkout was checked: install pytest.")
        return
    small, large = (
        tree.write(bench.new_folder(), scale, bench.corpus) for scale in (1, FACTOR)
    )
    collect = Job(
        "pytest --collect-only -q",
        ["env", "PYTHONDONTWRITEBYTECODE=", sys.executable, *_COLLECT],
        small / tree.DEFS,
        must_print="tests collected",
    )
    bench.run(collect)  # The timed runs find the modules compiled.
    results = bench.measure(
        [collect, _check(bench, small, 1), _check(bench, large, FACTOR)]
    )

    report.table(
        "A whole checkout",
        ["Program", "Time", "Peak memory"],
        (
            [name, report.duration(result.seconds), report.memory(result.peak_bytes)]
            for name, result in results.items()
        ),
    )
    theirs, once, tenfold = results.values()
    report.note(
        f"tcc is {report.ratio(theirs.seconds, once.seconds)} as fast as pytest "
        f"(target: 20x), in {report.memory(once.peak_bytes)} (target: under 150 MiB). "
        f"The larger tree takes {report.ratio(tenfold.seconds, once.seconds)} the time "
        f"(target: at most 12x) and {report.ratio(tenfold.peak_bytes, once.peak_bytes)} "
        "the memory."
    )
    if not bench.corpus:
        report.note("The trees lack the engine's schema: give `--corpus`.")
    _require_mistakes_found(bench, small, 1)
    _require_mistakes_found(bench, large, FACTOR)
    report.note("Each planted mistake was found.")


def _check(bench: Bench, folder: Path, scale: int) -> Job:
    return Job(
        f"tcc: {tree.FILES * scale:,} files, {LAUNCHES * scale:,} launches in Python, "
        f"{STAGES * scale} stages",
        [bench.tcc, "check", ".", "--deny-warnings"],
        folder,
        must_print=f"options from {SCHEMAS}" if bench.corpus else "",
    )


def _require_mistakes_found(bench: Bench, folder: Path, scale: int) -> None:
    """Spoils the tree. The count shows that every module and launch was followed."""
    count = tree.plant_mistakes(folder, scale)
    command = [str(bench.tcc), "check", "."]
    bench.run(Job("Planted mistakes", command, folder, 1, f"{count} errors"))
