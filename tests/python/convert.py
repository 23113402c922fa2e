"""Print what pydantic makes of each option of the configs under a folder, or null if it refuses."""

import json
import pathlib
import sys
from typing import Literal

import pydantic
import yaml


class Options(pydantic.BaseModel):
    """Configured as the engine's classes are."""

    model_config = pydantic.ConfigDict(extra="forbid")

    an_int: int = 0
    a_float: float = 0.0
    a_bool: bool = False
    a_string: str = ""
    a_switch: bool | Literal["auto"] = "auto"
    some_ints: list[int] = []


def convert(path):
    written = yaml.safe_load(path.read_text(encoding="utf-8"))["context_servers"]
    verdicts = {}
    for key, value in written.items():
        try:
            converted = getattr(Options(**{key: value}), key)
        except pydantic.ValidationError:
            verdicts[key] = None
        else:
            # An int is a float as it stands.
            as_written = float(value) if key == "a_float" and type(value) is int else value
            verdicts[key] = {"written": repr(as_written), "converted": repr(converted)}
    return verdicts


if sys.argv[1] == "--schema":
    print(json.dumps(Options.model_json_schema()))
else:
    print(json.dumps({path.stem: convert(path) for path in pathlib.Path(sys.argv[1]).glob("*.yaml")}))
