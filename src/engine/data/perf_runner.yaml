# What the perf-sanity runner keeps from the engine when it stands in a role. Fields as in worker.yaml.
name: {type: string, doc: The server's name in results.}
model_name: {type: string, doc: 'The harness''s key for the checkpoint, in place of that of metadata.'}
mode: {type: any, doc: Ignored.}
concurrency: {type: int, doc: Ignored; the benchmark sets the load.}
disagg_run_type: {type: string, doc: The role under which results are filed.}
gpus: {type: int, min: 1, doc: The number of GPUs under which results are filed.}
match_mode: {type: string, values: [config, scenario], doc: How results find their baseline.}
client_configs: {type: any, doc: Ignored; the benchmark sets the load.}
extra_llm_api_config_path: {type: string|null, doc: 'A file of more options, from the repository''s root. Those written here win.'}
server_env_var: {type: any, doc: Ignored; environment holds the variables.}
