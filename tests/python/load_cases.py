"""Print the cases of the params module in a folder, with their environments."""

import dataclasses
import importlib
import json
import sys
import warnings

sys.path.insert(0, sys.argv[1])
module = importlib.import_module("disagg_params")
warnings.simplefilter("ignore")
BASE = {"LLM_MODELS_ROOT": "/models"}


def describe(case):
    fields = {name: value for name, value in dataclasses.asdict(case).items() if not name.startswith("_")}
    assert module.CONFIG_MAP[case.test_desc] == case.config_file
    return {**fields, "env": case.environment(BASE), "generation_env": case.environment(BASE, "generation")}


print(json.dumps({name: describe(case) for name, case in module.CASES.items()}))
