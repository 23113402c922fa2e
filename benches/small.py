"""Everyday inputs, on which starting up is much of the cost."""

import report
from measure import BENCHES, Bench, Job

# These take milliseconds, so they can afford more runs, and need them.
REPEAT = 10


def run(bench: Bench) -> None:
    """Times the drift check of the shipped specs, and a check of the recipes."""
    drift_check = [str(bench.tcc), "build", "specs/", "--check"]
    jobs = [Job("`tcc build specs/ --check`", drift_check, BENCHES.parent)]
    if bench.corpus:
        recipes = bench.corpus / "srt-slurm"
        count = sum(1 for _ in recipes.rglob("*.yaml"))
        name = f"`tcc check` of {count} recipes"
        jobs.append(Job(name, [bench.tcc, "check", "."], recipes))
    report.table(
        "Small inputs",
        ["Command", "Time", "Peak memory"],
        (
            [name, report.duration(result.seconds), report.memory(result.peak_bytes)]
            for name, result in bench.measure(jobs, REPEAT).items()
        ),
    )
    if not bench.corpus:
        report.note("No recipes were checked: give `--corpus`.")
