"""A stand-in for the marks of TensorRT-LLM's defs/conftest.py."""

import subprocess

import pytest


def ask(*arguments):
    return subprocess.run(["nvidia-smi", *arguments], capture_output=True, text=True, check=False).stdout.splitlines()


SM = int(next(iter(ask("--query-gpu=compute_cap")), "0").replace(".", ""))
skip_pre_hopper = pytest.mark.skipif(SM < 90, reason="before Hopper")
skip_no_hopper = pytest.mark.skipif(SM != 90, reason="not Hopper")
skip_pre_blackwell = pytest.mark.skipif(SM < 100, reason="before Blackwell")


def pytest_configure(config):
    config.addinivalue_line("markers", "skip_less_device(count): needs so many GPUs")
    config.addinivalue_line("markers", "timeout(seconds): stands in for pytest-timeout")


@pytest.fixture(autouse=True)
def enough_devices(request):
    mark = request.node.get_closest_marker("skip_less_device")
    if mark and len(ask("-L")) < mark.args[0]:
        pytest.skip("too few GPUs")
