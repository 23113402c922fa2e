"""Run a stand-in checkout under pytest on each stage's made-up machine, and hold tcc to the record.

Usage: record_runs.py TCC CHECKOUT [STEP]

Prints each disagreement, then one JSON line of counts, and exits with 1 if there was any. tcc may leave a verdict,
a launch or a value unknown, but what it says must be so. The checkout is copied, and left as it is.
With STEP, tcc is asked about one in so many of the runs, always the same ones.

This file is also the plugin that adds each case's outcome to the record.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import yaml


class Stage(NamedTuple):
    context: str
    gpu: str
    sm: int
    mib: int
    gpus_per_node: int
    nodes: int
    cpu: str
    # Whether the machine has what no file of the checkout tells: links, parts of the build, host memory, ACME_FAST.
    has_extras: bool


# The stages of jenkins/L0_Test.groovy. Later shards have the machine of the first, and are left out.
STAGES = {
    "A10-PyTorch-1": Stage("l0_a10", "A10", 86, 23028, 1, 1, "x86_64", False),
    "DGX_H100-4_GPUs-PyTorch-1": Stage("l0_dgx_h100", "H100 80GB HBM3", 90, 81559, 4, 1, "x86_64", True),
    "DGX_H200-8_GPUs-PyTorch-Post-Merge-1": Stage("l0_dgx_h200", "H200", 90, 143771, 8, 1, "x86_64", False),
    "DGX_B200-4_GPUs-PyTorch-Ray-1": Stage("l0_dgx_b200", "B200", 100, 183359, 4, 1, "x86_64", False),
    "DGX_B200-8_GPUs-PyTorch-Post-Merge-1": Stage("l0_dgx_b200", "B200", 100, 183359, 8, 1, "x86_64", True),
    "DGX_B300-2_GPUs-2_Nodes-PyTorch-Post-Merge-1": Stage(
        "l0_b300_multi_nodes", "B300", 103, 275040, 1, 2, "x86_64", False
    ),
    "GB10-PyTorch-1": Stage("l0_gb10", "GB10", 121, 122570, 1, 1, "aarch64", True),
    "GB300-4_GPUs-PyTorch-1": Stage("l0_gb300", "GB300", 103, 284208, 4, 1, "aarch64", False),
    "GB200-8_GPUs-2_Nodes-PyTorch-Post-Merge-1": Stage(
        "l0_gb200_multi_nodes", "GB200", 100, 189471, 4, 2, "aarch64", True
    ),
}
EXTRAS = {
    "ACME_LINKS": "nvlink nvls",
    "ACME_BUILD": "flashinfer multi_device",
    "ACME_FAST": "1",
    "ACME_HOST_MIB": "2000000",
}
# The one folder under the models' root, for the tests that skip without theirs.
MOUNTED = "Acme/Extra-3B"

DEFS = "tests/integration/defs"
LISTS = "tests/integration/test_lists"
SECTIONS = ("aggregated", "server", "context", "generation")
UNKNOWN = "<unknown>"
QUOTED = r""""(?:[^"\\]|\\.)*"|'[^']*'"""


@dataclass
class Run:
    """What a case did on a stage. The outcome is `ran`, `skipped`, `no reference`, or `failed: ...`."""

    outcome: str = "ran"
    launches: list = field(default_factory=list)


def pytest_runtest_logreport(report):
    outcome = None
    if report.skipped:
        outcome = "skipped"
    elif report.failed:
        message = report.longrepr.reprcrash.message
        outcome = "no reference" if message.startswith("ValueError: no reference for") else f"failed: {message}"
    with open(os.environ["ACME_RECORD"], "a", encoding="utf-8") as file:
        print(json.dumps({"case": report.nodeid, "outcome": outcome}), file=file)


def run_stage(checkout, name):
    """Run every case on the stage's machine, and return the runs by node ID."""
    stage = STAGES[name]
    record = checkout.parent / f"{name}.jsonl"
    env = {
        **{
            key: value
            for key, value in os.environ.items()
            if not re.match("ACME_|PYTEST_|T(RT)?LLM_|INTEGRATION_", key)
        },
        "PYTHONPATH": str(Path(__file__).resolve().parent),
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "LLM_MODELS_ROOT": str(checkout.parent / "models"),
        "ACME_RECORD": str(record),
        "ACME_GPU": stage.gpu,
        "ACME_SM": str(stage.sm),
        "ACME_MIB": str(stage.mib),
        "ACME_GPUS": str(stage.gpus_per_node),
        "ACME_WORLD_SIZE": str(stage.gpus_per_node * stage.nodes if stage.nodes > 1 else 1),
        "ACME_CPU": stage.cpu,
        "ACME_HOST_MIB": "250000",
        **(EXTRAS if stage.has_extras else {}),
    }
    command = [sys.executable, "-m", "pytest", "-q", "--strict-markers", "--tb=line", "--assert=plain"]
    command += ["-p", "no:cacheprovider", "-p", Path(__file__).stem, f"--basetemp={checkout.parent / name}"]
    command += [f"--test-prefix={name}", f"--waives-file={checkout / LISTS / 'waives.txt'}"]
    command += ["--run-ray"] if "-Ray-" in name else []
    done = subprocess.run(command, cwd=checkout / DEFS, env=env, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1) or not record.exists():
        sys.exit(f"pytest broke on {name}:\n{done.stdout}{done.stderr}")

    # A launch belongs to the case that is reported next.
    runs, launches = {}, []
    for entry in map(json.loads, record.read_text(encoding="utf-8").splitlines()):
        if "case" not in entry:
            launches.append(entry)
            continue
        run = runs.setdefault(entry["case"], Run())
        run.outcome = entry["outcome"] or run.outcome
        run.launches += launches
        launches = []
    return runs


def list_everywhere(checkout, cases):
    """Give every block of the stages' contexts all the cases."""
    for context in {stage.context for stage in STAGES.values()}:
        path = checkout / LISTS / "test-db" / f"{context}.yml"
        data = yaml.safe_load(path.read_text(encoding="utf-8"))
        for block in data[context]:
            block["tests"] = list(cases)
        path.write_text(yaml.safe_dump(data, sort_keys=False, width=1000), encoding="utf-8")


def parse_show(text):
    """Return the verdicts, the models and the launches that `tcc show` printed.

    A verdict is the first line under a row `list`. A launch is a dict of sections, each a dict of values by path.
    """
    verdicts, models, launches = [], [], []
    for heading, *rows in (section.splitlines() for section in text.strip().split("\n\n")):
        models += re.findall(r"^  model +([^?\s]+) at ", "\n".join(rows), re.MULTILINE)
        if heading.startswith("node ID "):
            verdicts += [below.strip() for row, below in pairwise(rows) if row.startswith("  list ")]
        elif heading.startswith("test "):
            launches.append({})
        elif heading in SECTIONS or heading == "both roles":
            values = {}
            for row in rows:
                path, value = re.fullmatch(rf"""  (.+?) = ((?:{QUOTED}|[^"'])+?)(?:  +\S.*)?""", row).groups()
                values[path] = yaml.safe_load(re.sub(rf"({QUOTED})|\?", lambda found: found[1] or UNKNOWN, value))
            for section in ("context", "generation") if heading == "both roles" else (heading,):
                launches[-1].setdefault(section, {}).update(values)
    return verdicts, models, launches


def leaves(values):
    """Return each scalar, empty map and empty list of a section, by its path."""
    found = {}

    def walk(path, value):
        if isinstance(value, dict) and value:
            for key, item in value.items():
                walk(f"{path}.{key}", item)
        elif isinstance(value, list) and value:
            for index, item in enumerate(value):
                walk(f"{path}[{index}]", item)
        else:
            found[path] = value

    for path, value in values.items():
        walk(path, value)
    return found


def is_within(path, outer):
    return path == outer or path.startswith((f"{outer}.", f"{outer}["))


def differences(shown, recorded):
    """Return how a launch that tcc shows differs from a recorded one."""
    found = []
    for section in SECTIONS:
        # A launcher's front server is no worker, so tcc need not show it.
        if section == "server" and section not in shown:
            continue
        said, real = leaves(shown.get(section, {})), leaves(recorded["sections"].get(section, {}))
        unknown = [path for path, value in said.items() if value == UNKNOWN]
        for path in sorted((said.keys() | real.keys()) - set(unknown)):
            if path not in said:
                if any(is_within(path, other) for other in unknown):
                    continue
                # An unknown key may be absent, and leave its map empty.
                if real[path] == {} and any(is_within(other, path) for other in unknown):
                    continue
            # As JSON, so that 1, 1.0 and true differ.
            ours, theirs = (json.dumps(side[path]) if path in side else "absent" for side in (said, real))
            if ours != theirs:
                found.append(f"{section}: {path} is {theirs}, but tcc has {ours}")
    return found


def compare_launches(shown, run):
    """Yield the disagreements. tcc may leave launches out, but not change their order."""
    start = 0
    for number, launch in enumerate(shown, 1):
        # Leave a recorded launch for each that is still to come.
        end = max(start + 1, len(run.launches) - len(shown) + number)
        candidates = [differences(launch, recorded) for recorded in run.launches[start:end]]
        if candidates:
            closest = min(candidates, key=len)
            start += candidates.index(closest) + 1
            yield from (f"launch {number}: {difference}" for difference in closest)
        elif run.outcome == "ran":
            yield f"launch {number} did not happen; the record has {len(run.launches)}"


def compare(run, show, counts):
    """Yield the disagreements between a run and the finished `tcc show` of it, and add to the counts."""
    counts["runs"] += 1
    if run.outcome.startswith("failed"):
        yield f"the stand-in {run.outcome}"
    if show.returncode != 0:
        yield f"tcc show exited with {show.returncode}: {show.stderr.strip()}"
        return
    verdicts, models, launches = parse_show(show.stdout)
    if not verdicts:
        yield "tcc finds no line for the stage"
    known = [verdict for verdict in verdicts if not verdict.startswith("runs, unless")]
    counts["verdicts_known"] += bool(known)
    for verdict in known:
        if (verdict == "runs") == (run.outcome == "skipped"):
            yield f"the outcome is `{run.outcome}`, but tcc says `{verdict}`"
    if run.outcome == "skipped":
        return

    values = [value for launch in launches for section in launch.values() for value in leaves(section).values()]
    counts["launches"] += len(run.launches)
    counts["launches_known"] += min(len(launches), len(run.launches))
    counts["values"] += len(values)
    counts["values_unknown"] += values.count(UNKNOWN)
    loaded = sorted({model for launch in run.launches for model in launch["models"]})
    yield from (f"it loads {loaded}, but tcc has {model}" for model in models if model not in loaded)
    yield from compare_launches(launches, run)


def compare_references(check, runs):
    """Yield each case that tcc says has no reference, and that did not fail for that on any stage."""
    if check.returncode not in (0, 1):
        yield f"tcc check exited with {check.returncode}: {check.stderr.strip()}"
        return
    failed = {case.split("::", 1)[1] for (_, case), run in runs.items() if run.outcome == "no reference"}
    for finding in json.loads(check.stdout)["findings"]:
        if finding["rule"] == "reference_missing":
            for case in sorted({name.split(" (")[0] for name in finding["tests"]} - failed):
                yield f"{case}: it never lacks a reference, but {finding['file']}:{finding['line']}: {finding['message']}"


def main(program, original, step="1"):
    program = Path(shutil.which(program) or program).resolve()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        checkout = Path(shutil.copytree(original, Path(folder).resolve() / "checkout"))
        (checkout.parent / "models" / MOUNTED).mkdir(parents=True)

        def tcc(*args):
            return subprocess.run([program, *args], cwd=checkout, capture_output=True, encoding="utf-8", check=False)

        by_stage = zip(STAGES, pool.map(lambda name: run_stage(checkout, name), STAGES))
        runs = {(name, case): run for name, cases in by_stage for case, run in cases.items()}
        list_everywhere(checkout, dict.fromkeys(case for _, case in runs))

        counts = dict.fromkeys(["runs", "verdicts_known", "launches", "launches_known", "values", "values_unknown"], 0)
        shown = {key: run for key, run in runs.items() if zlib.crc32("/".join(key).encode()) % int(step) == 0}
        names = ["/".join(key) for key in shown]
        disagreements = []
        for name, run, show in zip(names, shown.values(), pool.map(lambda name: tcc("show", name), names)):
            disagreements += [f"{name}: {text}" for text in compare(run, show, counts)]
        disagreements += compare_references(tcc("check", ".", "--format", "json"), runs)

    print(*disagreements, json.dumps(counts), sep="\n")
    return 1 if disagreements else 0


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    sys.exit(main(*sys.argv[1:]))
