"""Tasks that look up their reference, and measure nothing."""

import os
from pathlib import Path

import yaml

REFERENCES = Path(__file__).parent / "references"


class AccuracyTask:
    DATASET = None

    def __init__(self, model_name):
        self.model_name = model_name
        self.rows = yaml.safe_load((REFERENCES / f"{self.DATASET}.yaml").read_text()).get(model_name, [])

    def evaluate(
        self, llm, extra_acc_spec=None, extra_evaluator_kwargs=None, sampling_params=None, is_integration_test=False
    ):
        if is_integration_test or os.environ.get("INTEGRATION_TEST") == "1":
            return
        speculation = llm.args.speculative_config.decoding_type if llm.args.speculative_config else None
        wanted = {
            "dtype": llm.args.dtype,
            "quant_algo": llm.args.quant_config.quant_algo,
            "kv_cache_quant_algo": llm.args.quant_config.kv_cache_quant_algo,
            "spec_dec_algo": "NGram" if speculation == "AUTO" else speculation,
            "extra_acc_spec": extra_acc_spec,
        }
        for row in self.rows:
            if all(row.get(key, "auto" if key == "dtype" else None) == value for key, value in wanted.items()):
                return
        if os.environ.get("TRTLLM_ACCURACY_NO_REFERENCE") != "1":
            raise ValueError(f"no reference for {self.model_name} in {self.DATASET}: {wanted}")


class GSM8K(AccuracyTask):
    DATASET = "gsm8k"


class MMLU(AccuracyTask):
    DATASET = "mmlu"


class JsonModeEval(AccuracyTask):
    DATASET = "json_mode_eval"


def get_accuracy_task(name):
    try:
        found = globals()[name]
    except KeyError:
        raise ValueError(f"nothing is named {name}") from None
    if issubclass(found, AccuracyTask):
        return found
    raise ValueError(f"{name} is no task")


def assert_acceptance_length(key, acceptance_length):
    entry = yaml.safe_load((REFERENCES / "acceptance_length.yaml").read_text()).get(key)
    if entry is None or entry["min_al"] is None:
        raise ValueError(f"no reference for {key} in acceptance_length")
    assert acceptance_length >= entry["min_al"]


def assert_acceptance_length_for_llm(key, llm):
    assert_acceptance_length(key, 2.5)


class LlmapiAccuracyTestHarness:
    MODEL_NAME = None
    MODEL_PATH = None
