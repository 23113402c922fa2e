"""The record of launches: one JSON line each, in the file that ACME_RECORD names."""

import enum
import json
import os


def plain(value):
    """Return `value` as an options file would have it, with paths relative to the models' root."""
    if hasattr(value, "model_dump"):
        return plain(value.model_dump())
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, (str, os.PathLike)):
        return os.fspath(value).removeprefix(os.environ["LLM_MODELS_ROOT"] + "/")
    return value


def record(models, **sections):
    with open(os.environ.get("ACME_RECORD", os.devnull), "a", encoding="utf-8") as file:
        print(json.dumps(plain({"models": models, "sections": sections}), default=repr), file=file)


def record_cluster(config, model):
    """Record a config that has both roles in it."""
    server = dict(config)
    context, generation = server.pop("context_servers"), server.pop("generation_servers")
    record([model], server=server, context=context, generation=generation)
