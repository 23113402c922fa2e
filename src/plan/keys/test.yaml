# The keys of a test. src/engine/options.rs explains the fields.
model: {type: model, doc: The model under test.}
workers: {type: any, doc: Statements for every role.}
context: {type: any, doc: The context (prefill) workers.}
generation: {type: any, doc: The generation (decode) workers.}
aggregated: {type: any, doc: 'Workers that do both, in place of the two roles. Only for the srt-slurm format.'}
server: {type: map, open: true, doc: 'The top level of the config, which the workers inherit from.'}
workload: {type: map, doc: 'The load that the test sends. Rules check the config against it.'}
workload.input_tokens: {type: int, min: 1, doc: The longest prompt.}
workload.output_tokens: {type: int, min: 1, doc: The longest output.}
workload.concurrency: {type: int|list, items: int, min: 1, non_empty: true, doc: 'Requests in flight; in multi-node formats, also a list of levels.'}
params: {type: map, open: true, doc: The fields that the suite declares.}
env: {type: map, open: true, doc: 'Environment variables, over those of the model. $NAME is expanded when the test runs.'}
gpus: {type: list, items: string, non_empty: true, default: all that can run it, doc: The GPU types that the test is meant for.}
gpu_count: {type: int, min: 1, default: what the workers use, doc: 'How many GPUs the test asks for, to share some on purpose or to ask for more.'}
lists: {type: list, items: test_list, doc: The lists that run the test.}
timeout_minutes: {type: int, min: 1, max: 1000000, doc: 'With a suite, the timeout mark; with node_id, the TIMEOUT of its list lines.'}
isolation: {type: bool, default: 'false', doc: Adds ISOLATION to its lines in test-db files.}
marks: {type: map, open: true, doc: 'More pytest marks: true for a bare one, otherwise its argument.'}
marks.skip_less_device_memory: {type: int, min: 1, doc: Skips unless a GPU has this many MiB.}
marks.skip_less_host_memory: {type: int, min: 1, doc: Skips unless the host has this many MiB.}
marks.skip_less_mpi_world_size: {type: int, min: 1, doc: Skips unless MPI has this many ranks.}
marks.skip_device_not_contain: {type: list, items: string, non_empty: true, doc: Skips unless the GPU's name holds one of these.}
marks.disagg_weight_loading: {type: int, min: 1, doc: Seconds for loading weights before the timeout starts.}
id: {type: string, non_empty: true, default: '"{name}"', doc: The text in the brackets of the node ID.}
node_id: {type: string|list, items: string, non_empty: true, doc: 'For a test without a suite, the hand-written pytest cases that use its config.'}
file: {type: string, non_empty: true, default: '"disagg_config_{name}.yaml"', doc: The config's path under the configs folder.}
format: {type: enum, values: [disagg, perf-sanity, srt-slurm], default: disagg, doc: The layout of the config file.}
extra: {type: any, doc: 'The rest of a multi-node file, applied last over what was derived.'}
