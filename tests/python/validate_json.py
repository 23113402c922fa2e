"""Print, as JSON, what jsonschema holds against a document: validate_json.py SCHEMA DOCUMENT."""

import json
import pathlib
import sys

import jsonschema

schema, document = (json.loads(pathlib.Path(name).read_text(encoding="utf-8")) for name in sys.argv[1:])
validator = jsonschema.validators.validator_for(schema)
validator.check_schema(schema)
print(json.dumps([f"{error.json_path}: {error.message}" for error in validator(schema).iter_errors(document)]))
