"""Print, as JSON, what jsonschema holds against each document of a list: validate_json.py SCHEMA LIST."""

import json
import pathlib
import sys

import jsonschema

schema, documents = (json.loads(pathlib.Path(name).read_text(encoding="utf-8")) for name in sys.argv[1:])
kind = jsonschema.validators.validator_for(schema)
kind.check_schema(schema)
validator = kind(schema)
print(json.dumps([[f"{it.json_path}: {it.message}" for it in validator.iter_errors(one)] for one in documents]))
