"""A benchmark without cases of its own: it parses each ID that QA lists."""

import re
from pathlib import Path

import pytest

from tensorrt_llm._record import record

from ..conftest import get_device_count, llm_models_root
from .pytorch_model_config import get_model_yaml_config

MODEL_PATH_DICT = {"acme_tiny": "Acme/Tiny-1B"}


def pytest_generate_tests(metafunc):
    listed = (Path(__file__).parents[2] / "test_lists/qa/llm_perf.txt").read_text()
    metafunc.parametrize("label", re.findall(r"test_perf\[(.*)\]", listed))


def test_perf(label):
    words = [word for word in label.split("-") if ":" not in word]
    values = {"maxbs": "64", "maxnt": "2048"} | dict(word.split(":") for word in label.split("-") if ":" in word)
    gpus = values.get("gpus", "1")
    if int(gpus) > get_device_count():
        pytest.skip("too few GPUs")
    if values.get("tp") == gpus:
        del values["tp"]
    rebuilt = "-".join(words + [f"{key}:{value}" for key, value in values.items()])
    record([f"{llm_models_root()}/{MODEL_PATH_DICT[words[0]]}"], aggregated=get_model_yaml_config(rebuilt))
