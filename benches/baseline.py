"""This tcc beside another, such as the last release, on the sweep."""

from pathlib import Path

import inputs
import outputs
import report
from measure import Bench, Command, Job

# A difference of a few percent takes many runs to show.
REPEAT = 3


def run(bench: Bench) -> None:
    """Times both in turn, and checks that they wrote the same data."""
    if not bench.baseline:
        report.note("No other tcc was timed: give `--baseline`.")
        return
    sweep = inputs.sweep(bench.new_folder(), bench.tests)
    ours = _jobs(bench, bench.tcc, "this tcc", sweep)
    theirs = _jobs(bench, bench.baseline, "the baseline", sweep)
    rows = []
    for work in ours:
        results = bench.measure([ours[work], theirs[work]], REPEAT)
        folders = {name: result.folder for name, result in results.items()}
        outputs.require_equal(folders, bench.tests)
        new, old = results.values()
        rows.append(
            [
                work,
                report.duration(new.seconds),
                report.duration(old.seconds),
                report.ratio(new.seconds, old.seconds, digits=2),
                report.memory(new.peak_bytes),
                report.memory(old.peak_bytes),
            ]
        )
    report.table(
        f"{bench.tests:,} configs, beside the baseline",
        ["Work", "Time", "Baseline", "Ratio", "Peak memory", "Baseline"],
        rows,
    )


def _jobs(bench: Bench, tcc: Path, name: str, specs: Path) -> dict[str, Job]:
    """The work to time. Each program checks its own outputs for drift."""
    build: Command = [tcc, "build", specs, "--out", "."]
    fresh = Job(name, build)
    return {
        "Fresh build": fresh,
        "Drift check": Job(name, [*build, "--check"], bench.run(fresh).folder),
    }
