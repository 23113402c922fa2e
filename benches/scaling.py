"""What ten times the input costs in time and memory."""

from collections.abc import Callable

import inputs
import report
from measure import Bench, Command, Job

FACTOR = 10

Workload = Callable[[Bench, int], Job]


def run(bench: Bench) -> None:
    """Times each workload at its size, and at ten times that."""
    workloads: list[tuple[Workload, int]] = [
        (_build, bench.tests),
        (_drift_check, bench.tests),
        (_list_lines, bench.tests),
        (_waivers, bench.tests),
        (_findings, bench.tests // FACTOR),
        (_findings_on_a_line, bench.tests // FACTOR),
        (_fixes, bench.tests // FACTOR**2),
        (_blocks, bench.tests // FACTOR // 2),
        (_import, bench.tests // FACTOR),
        (_named_specs, bench.tests // FACTOR**2),
    ]
    rows = [_compare(bench, workload, size) for workload, size in workloads]
    report.table(
        "Ten times the input",
        ["Work at 1x", "Time", "At 10x", "Ratio", "Peak memory", "At 10x", "Ratio"],
        rows,
    )


def _compare(bench: Bench, workload: Workload, size: int) -> list[str]:
    jobs = [workload(bench, size), workload(bench, size * FACTOR)]
    small, large = bench.measure(jobs).values()
    return [
        jobs[0].name,
        report.duration(small.seconds),
        report.duration(large.seconds),
        report.ratio(large.seconds, small.seconds),
        report.memory(small.peak_bytes),
        report.memory(large.peak_bytes),
        report.ratio(large.peak_bytes, small.peak_bytes),
    ]


def _build(bench: Bench, count: int) -> Job:
    specs = inputs.sweep(bench.new_folder(), count)
    return Job(f"Build {count:,} tests", [bench.tcc, "build", specs, "--out", "."])


def _drift_check(bench: Bench, count: int) -> Job:
    build = _build(bench, count)
    built = bench.run(build).folder
    return Job(f"Check {count:,} tests for drift", [*build.command, "--check"], built)


def _list_lines(bench: Bench, count: int) -> Job:
    folder = inputs.listed(bench.new_folder(), count)
    command = [str(bench.tcc), "check", "."]
    return Job(f"Check {count:,} list lines", command, folder, must_print="1 file")


def _waivers(bench: Bench, count: int) -> Job:
    folder = inputs.waived(bench.new_folder(), count)
    command = [str(bench.tcc), "check", ".", "--all-lists"]
    return Job(f"Check {count:,} waivers", command, folder, must_print="2 files")


def _findings(bench: Bench, count: int) -> Job:
    specs = inputs.misspelt(bench.new_folder(), count)
    return Job(
        f"Report {count:,} findings",
        [bench.tcc, "check", specs],
        status=1,
        must_print=f"{count} errors",
    )


def _findings_on_a_line(bench: Bench, count: int) -> Job:
    folder = inputs.one_line(bench.new_folder(), count)
    name = f"Report {count:,} findings on one line"
    command = [str(bench.tcc), "check", "."]
    return Job(name, command, folder, must_print=f"{count} warnings")


def _fixes(bench: Bench, count: int) -> Job:
    """Each run fixes a new copy of the file."""
    file = inputs.servers(bench.new_folder(), count) / "servers.yaml"
    script = 'cp "$1" . && exec "$0" check servers.yaml --fix'
    command: Command = ["/bin/sh", "-c", script, bench.tcc, file]
    return Job(
        f"Make {count:,} fixes in one file", command, must_print=f"fixed {count}"
    )


def _blocks(bench: Bench, count: int) -> Job:
    folder = bench.new_folder()
    inputs.blocks(folder / "specs", count)
    build = [str(bench.tcc), "build", "--quiet"]
    bench.run(Job("Build the blocks", build, folder))
    return Job(
        f"Check {count:,} blocks of one list for drift", [*build, "--check"], folder
    )


def _import(bench: Bench, count: int) -> Job:
    configs = inputs.configs(bench.new_folder(), count)
    return Job(
        f"Import {count:,} files", [bench.tcc, "import", configs, "--into", "specs"]
    )


def _named_specs(bench: Bench, count: int) -> Job:
    """What a pre-commit hook does: it names each file, whose project must be found."""
    folder = bench.new_folder()
    specs = inputs.scattered(folder / "specs", count)
    names = sorted(file.relative_to(folder) for file in specs.glob("*/*.tcc"))
    command: Command = [bench.tcc, "fmt", "--check", *names]
    return Job(f"Check the format of {count:,} named specs", command, folder)
