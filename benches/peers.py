"""One sweep in tcc and in other config languages, beside the cost of its I/O alone."""

import shutil
import subprocess
from pathlib import Path

import inputs
import outputs
import report
from inputs import SWEEP
from measure import Bench, Command, Job

YARDSTICK = "jrsonnet"


def run(bench: Bench) -> None:
    """Times every program, and checks that they all wrote the same data."""
    sweep = inputs.sweep(bench.new_folder(), bench.tests)
    build, rebuilds, built = _tcc(bench, sweep)
    peers, absent = _peers(bench.tests // inputs.TESTS_PER_KNOB)
    floors = _floors(bench, built / "test_configs")

    results = bench.measure([build, *rebuilds, *peers, *floors])
    folders = {job.name: results[job.name].folder for job in [build, *peers]}
    outputs.require_equal(folders, bench.tests)

    yardstick = results.get(YARDSTICK)
    report.table(
        f"{bench.tests:,} configs",
        ["Program", "Time", "Peak memory", f"Speed against {YARDSTICK}"],
        (
            [
                name,
                report.duration(result.seconds),
                report.memory(result.peak_bytes),
                report.ratio(yardstick.seconds, result.seconds) if yardstick else "-",
            ]
            for name, result in results.items()
        ),
    )
    report.note("The outputs are equal as data.")
    if absent:
        report.note(f"Not found on PATH: {', '.join(absent)}.")


def _tcc(bench: Bench, specs: Path) -> tuple[Job, list[Job], Path]:
    """A fresh build, the jobs that follow one, and the outputs that those start from."""
    build: Command = [bench.tcc, "build", specs, "--out", "."]
    fresh = Job("tcc: fresh build", build)
    built = bench.run(fresh).folder
    rebuilds = [
        Job("tcc: drift check", [*build, "--check"], built),
        Job("tcc: nothing to do", build, built, must_print="up to date"),
    ]
    return fresh, rebuilds, built


def _peers(knobs: int) -> tuple[list[Job], list[str]]:
    """The peers that are installed, and the names of those that are not."""
    setting = f"knobs={knobs}"
    jsonnet = ["jrsonnet", "--ext-str", setting, "-f", "yaml", "-m", "."]
    pkl = ["pkl", "eval", "-p", setting, "-m", "."]
    cue = f'cue export "$0" -t {setting} -e files | cue exp writefs'
    candidates = [
        (Job(YARDSTICK, [*jsonnet, SWEEP / "sweep.jsonnet"]), shutil.which("jrsonnet")),
        (Job("Pkl", [*pkl, SWEEP / "sweep.pkl"]), shutil.which("pkl")),
        (Job("CUE", ["sh", "-c", cue, SWEEP / "sweep.cue"]), shutil.which("cue")),
        (
            Job("pydantic", ["python3", SWEEP / "sweep.py", str(knobs), "."]),
            _has_pydantic(),
        ),
    ]
    return (
        [job for job, found in candidates if found],
        [job.name for job, found in candidates if not found],
    )


def _has_pydantic() -> bool:
    probe = ["python3", "-c", "import pydantic, yaml"]
    return subprocess.call(probe, stderr=subprocess.DEVNULL) == 0


def _floors(bench: Bench, configs: Path) -> list[Job]:
    """A C program that only writes these configs, or only reads them, on one thread."""
    floor = bench.compile_c(SWEEP / "floor.c")
    pack = bench.new_folder() / "pack"
    pack.write_bytes(subprocess.check_output([floor, "pack", configs]))
    return [
        Job("Floor: only write the files", [floor, "write", pack, "."]),
        Job("Floor: only read them back", [floor, "read", pack, "."], configs),
    ]
