# The keys of the project. Paths are relative to the specs folder.
release: {type: enum, values: ['1.2', '1.3', '1.4'], doc: 'The TensorRT-LLM release to check against. Unset, only what is wrong in all of them is an error.'}
name: {type: string, non_empty: true, doc: Tells this project's marks from another's where they share output folders.}
configs_dir: {type: string, non_empty: true, default: ../generated/test_configs, doc: Where configs go.}
lists_dir: {type: string, non_empty: true, default: ../generated/test_lists, doc: Where lists go. Their other lines are left alone.}
params_file: {type: string, non_empty: true, default: ../generated/disagg_params.py, doc: Where the pytest module goes.}
stubs_file: {type: string, non_empty: true, default: ../generated/waiver_stubs.txt, doc: Where the waiver stubs go.}
waives_file: {type: string, non_empty: true, default: 'waives.txt, if it is there', doc: The waivers. A build checks them and never writes them.}
marks_from: {type: string, doc: 'The harness module with the named marks, such as defs.conftest. Unset, the pytest module makes its own from nvidia-smi.'}
header: {type: string, doc: 'Text, such as a licence, for a comment at the top of whole files.'}
engine_schema: {type: string, non_empty: true, doc: 'A JSON Schema of worker options as the engine exports it. Its options are known, and checked against it.'}
rules: {type: map, open: true, doc: 'Levels by rule: "error", "warning" or "off".'}
