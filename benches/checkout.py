"""`tcc check .` on a made-up checkout, beside check-jsonschema on its configs alone."""

import shutil
import subprocess
from pathlib import Path

import report
import tree
from measure import Bench, Job
from scaling import FACTOR
from schema import CONFIG_SCHEMA, REPEAT, SCHEMAS


def run(bench: Bench) -> None:
    """Times a tree of TensorRT-LLM's size, and one of ten times that."""
    peer = shutil.which("check-jsonschema")
    if not bench.corpus or not peer:
        report.note(
            "No checkout was checked: give `--corpus`, and install check-jsonschema."
        )
        return
    schemas = bench.corpus / "trtllm/schemas"
    small, large = (_checkout(bench, schemas, scale) for scale in (1, FACTOR))
    configs = sorted((small / tree.CONFIGS).iterdir())
    jobs = [
        Job(
            f"check-jsonschema: {len(configs)} configs",
            [peer, "--schemafile", CONFIG_SCHEMA, *configs],
            small,
        ),
        _check(bench, small, 1),
        _check(bench, large, FACTOR),
    ]
    results = bench.measure(jobs, REPEAT)
    _require_mistakes_found(bench, small, 1)
    _require_mistakes_found(bench, large, FACTOR)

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
        f"tcc is {report.ratio(theirs.seconds, once.seconds)} as fast. The larger tree "
        f"takes {report.ratio(tenfold.seconds, once.seconds)} the time and "
        f"{report.ratio(tenfold.peak_bytes, once.peak_bytes)} the memory. "
        "Each planted mistake was found."
    )


def _checkout(bench: Bench, schemas: Path, scale: int) -> Path:
    folder = tree.write(bench.new_folder(), scale)
    shutil.copytree(schemas, folder / SCHEMAS)
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    return folder


def _check(bench: Bench, folder: Path, scale: int) -> Job:
    return Job(
        f"tcc: {tree.FILES * scale:,} files",
        [bench.tcc, "check", "."],
        folder,
        must_print=f"options from {SCHEMAS}",
    )


def _require_mistakes_found(bench: Bench, folder: Path, scale: int) -> None:
    """Spoils the tree. The count shows that the tests of every module were resolved."""
    count = tree.plant_mistakes(folder, scale)
    command = [str(bench.tcc), "check", "."]
    bench.run(Job("Planted mistakes", command, folder, 1, f"{count} errors"))
