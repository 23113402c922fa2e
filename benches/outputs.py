"""Compares folders of YAML files as data."""

import json
from collections.abc import Mapping
from pathlib import Path

import yaml

from measure import BenchmarkError


def require_equal(folders: Mapping[str, Path], count: int) -> None:
    """Fails unless each program's folder holds the same `count` configs."""
    (first, first_folder), *others = folders.items()
    expected = _load(first_folder)
    if len(expected) != count:
        raise BenchmarkError(f"{first} wrote {len(expected)} configs, not {count}")
    for program, folder in others:
        found = _load(folder)
        if differences := expected.items() ^ found.items():
            file, _ = min(differences)
            raise BenchmarkError(
                f"the outputs differ, first at {file}\n"
                f"{first}: {expected.get(file, 'missing')}\n"
                f"{program}: {found.get(file, 'missing')}"
            )


def _load(folder: Path) -> dict[str, str]:
    """Each config as canonical JSON, which unlike `==` tells 1 from 1.0 and True."""
    return {
        file.name: json.dumps(
            yaml.load(file.read_bytes(), yaml.CSafeLoader), sort_keys=True
        )
        for file in folder.rglob("*.yaml")
    }
