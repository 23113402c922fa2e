# What a suite holds besides the keys of a test.
function: {type: string, required: true, doc: 'The parametrized pytest function, as path/to/test_file.py::test_name.'}
arguments: {type: list, items: string, non_empty: true, default: '["test_config"]', doc: 'The function''s arguments: test_config is the case object, and any other name is one of its fields.'}
