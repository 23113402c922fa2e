"""Run pytest in the stand-in checkout, and print each test's marks, outcome and launches."""

import contextlib
import json
import sys

import pytest

TESTS = {}


def describe(mark):
    """Return a `skipif` by the name that the harness gives it, and any other mark as it is written."""
    named = vars(sys.modules["defs.conftest"]).items()
    names = [name for name, value in named if isinstance(value, pytest.MarkDecorator) and value.mark is mark]
    if names or mark.name == "skipif":
        return names[0] if names else "skipif"
    return f"{mark.name}({', '.join(map(repr, mark.args))})"


class Observer:
    def pytest_itemcollected(self, item):
        marks = [describe(mark) for mark in item.iter_markers() if mark.name != "parametrize"]
        TESTS[item.nodeid] = {"marks": marks, "is_skipped": False, "launches": []}

    def pytest_runtest_logreport(self, report):
        launches = sys.modules["defs.common"].LAUNCHES
        TESTS[report.nodeid]["is_skipped"] |= report.skipped
        TESTS[report.nodeid]["launches"] += launches
        launches.clear()


with contextlib.redirect_stdout(sys.stderr):
    status = pytest.main(["--strict-markers", "-p", "no:cacheprovider", "-q"], plugins=[Observer()])
print(json.dumps(TESTS))
sys.exit(status)
