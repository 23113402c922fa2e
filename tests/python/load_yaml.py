"""Print every YAML file under a folder as PyYAML loads it, in JSON that keeps types apart.

With --config-maps, a Kubernetes manifest stands for the YAML that its ConfigMaps hold.
"""

import json
import math
import pathlib
import sys

import yaml


def plain(value):
    if isinstance(value, dict):
        return {key if isinstance(key, str) else f"<{key!r}>": plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return {"<other>": repr(value)}
    if type(value) is int and not -(2**63) <= value < 2**63:
        return {"<other>": repr(value)}
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    return {"<other>": repr(value)}


def config_maps(file):
    maps = [it for it in yaml.safe_load_all(file) if it and it.get("kind") == "ConfigMap"]
    return {
        f"{position}/{key}": yaml.safe_load(text)
        for position, it in enumerate(maps)
        for key, text in it["data"].items()
    }


def load(path):
    try:
        with path.open(encoding="utf-8") as file:
            if "--config-maps" in sys.argv and b"kind: ConfigMap" in path.read_bytes():
                return plain(config_maps(file))
            return plain(yaml.safe_load(file))
    except (yaml.YAMLError, ValueError) as error:
        return {"<error>": str(error)}


root = pathlib.Path(sys.argv[1])
paths = sorted(path for path in root.rglob("*") if path.suffix in (".yaml", ".yml"))
print(json.dumps({path.relative_to(root).as_posix(): load(path) for path in paths}))
