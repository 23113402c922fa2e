"""Which MoE kernels run where."""

import pytest

from tensorrt_llm._utils import get_sm_version, is_sm_100f
from tensorrt_llm.llmapi import MoeConfig

SM100F_TACTICS = ("trtllm_gen", "deepgemm.fp8")
BACKENDS = {"cutlass": "CUTLASS", "trtllm_gen": "TRTLLM", "deepgemm": "DEEPGEMM"}


def needs_sm100f(tactic):
    if tactic is None:
        return False
    parts = set(tactic.split("."))
    return any(set(known.split(".")) <= parts for known in SM100F_TACTICS)


def skip_unless_moe_tactic_runs_here(tactic):
    if needs_sm100f(tactic) and not is_sm_100f():
        pytest.skip(f"{tactic} does not run on SM {get_sm_version()}")


def default_moe_tactic():
    return "trtllm_gen" if is_sm_100f() else None


def moe_config_for(tactic, **fields):
    if tactic is not None:
        fields["backend"] = BACKENDS[tactic.split(".")[0]]
    return MoeConfig(**fields)
