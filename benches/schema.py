"""Hand-written configs against the engine's own schema, beside check-jsonschema."""

import shutil

import report
from measure import Bench, Job

SCHEMAS = "tensorrt_llm/schemas"
CONFIG_SCHEMA = f"{SCHEMAS}/trtllm-serve-disagg-config.schema.json"
REPEAT = 3


def run(bench: Bench) -> None:
    """Checks the configs of the corpus in a checkout that holds the schemas."""
    peer = shutil.which("check-jsonschema")
    if not bench.corpus or not peer:
        report.note(
            "No schema was used: give `--corpus`, and install check-jsonschema."
        )
        return
    checkout = bench.new_folder()
    shutil.copytree(bench.corpus / "trtllm/schemas", checkout / SCHEMAS)
    shutil.copytree(bench.corpus / "trtllm/test_configs", checkout / "configs")
    configs = sorted((checkout / "configs").rglob("*.yaml"))
    # Both find mistakes in these files, and so exit with 1.
    jobs = [
        Job(
            "tcc",
            [bench.tcc, "check", "configs"],
            checkout,
            1,
            f"options from {SCHEMAS}",
        ),
        Job(
            "check-jsonschema",
            [peer, "--schemafile", CONFIG_SCHEMA, *configs],
            checkout,
            1,
            "errors",
        ),
    ]
    results = bench.measure(jobs, REPEAT)
    slowest = results["check-jsonschema"].seconds
    report.table(
        f"{len(configs)} configs with the engine's schema",
        ["Program", "Time", "Speed against check-jsonschema"],
        (
            [name, report.duration(result.seconds), f"{slowest / result.seconds:.1f}x"]
            for name, result in results.items()
        ),
    )
