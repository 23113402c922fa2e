"""Write each variant of the srt-slurm families in one folder to a recipe of its own in another."""

import pathlib
import sys

import yaml


def laid_over(below, above):
    if not (isinstance(below, dict) and isinstance(above, dict)):
        return above
    kept = {key: value for key, value in below.items() if key not in above}
    return kept | {key: laid_over(below.get(key), value) for key, value in above.items() if value is not None}


def width(value):
    if isinstance(value, dict):
        return max(map(width, value.values()), default=0)
    return len(value) if isinstance(value, list) else 0


def column(value, index):
    if isinstance(value, dict):
        return {key: column(inner, index) for key, inner in value.items()}
    return value[index % len(value)] if isinstance(value, list) else value


def changes(family):
    """Yield each variant's suffix, what it changes, and whether it names itself."""
    for key, group in family.items():
        if key.startswith("override_"):
            yield key.removeprefix("override_"), group, "name" in group
        elif key.startswith("zip_override_"):
            for index in range(width(group)):
                suffix = f"{key.removeprefix('zip_override_')}_{index}"
                yield suffix, column(group, index), isinstance(group.get("name"), list)


source, target = map(pathlib.Path, sys.argv[1:])
target.mkdir()
written = 0
for path in source.glob("*.yaml"):
    family = yaml.safe_load(path.read_text(encoding="utf-8"))
    for suffix, change, is_named in changes(family):
        recipe = laid_over(family["base"], change)
        if not is_named:
            recipe["name"] = f"{family['base'].get('name', 'unnamed')}_{suffix}"
        if "schema" in family:
            recipe.setdefault("schema", family["schema"])
        (target / f"{path.stem}_{suffix}.yaml").write_text(yaml.safe_dump(recipe), encoding="utf-8")
        written += 1
print(written)
