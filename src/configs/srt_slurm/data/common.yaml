# The keys that both schemas of an srt-slurm recipe have. A map with `items: string` takes only strings.
# `only` names the benchmark types that use a key; schema 2 refuses it for the others.
name: {type: string, doc: The job's name. Derived from the test's.}
model: {type: map, doc: The checkpoint and the container.}
model.path: {type: string, doc: 'A path, an hf: ID, or an alias from srtslurm.yaml. Derived from the model.'}
model.container: {type: string, doc: 'The image, or an alias from srtslurm.yaml. srtctl needs it.'}
model.precision: {type: string, values: [bf16, fp8, fp4], doc: The width of the weights. Derived from the model's quant.}
model.stage_dir: {type: string|null, doc: A folder on each node to which the checkpoint is copied first.}
resources: {type: map, doc: The nodes.}
resources.gpu_type: {type: string|null, doc: The GPU type. Derived from the first of gpus.}
resources.gpus_per_node: {type: int, min: 1, default: '4', doc: 'GPUs in a node. Derived from the GPU type, unless extra sets it.'}
resources.spread_workers: {type: bool, default: 'false', doc: Gives each worker a node of its own.}
resources.het_jobs: {type: bool|null, doc: Submits each role as a part of a heterogeneous job.}
benchmark: {type: map, doc: The load.}
benchmark.type: {type: string, default: manual, values: [sa-bench, manual, custom, sglang-bench, trace-replay, router, mooncake-router, mmlu, gpqa, gsm8k, longbenchv2, lm-eval, agentperf], doc: 'Which client runs. In schema 2, a whole workload derives sa-bench.'}
benchmark.isl: {type: int|null, only: [sa-bench, sglang-bench, router, agentperf], min: 0, doc: Prompt tokens. Derived from the workload.}
benchmark.osl: {type: int|null, only: [sa-bench, sglang-bench, router], min: 0, doc: Output tokens. Derived from the workload.}
benchmark.concurrencies: {type: string|list|null, doc: 'A list, or one string such as 4x8x16. Derived from the workload.'}
benchmark.req_rate: {type: string|float|null, only: [sa-bench, sglang-bench], default: inf, doc: Requests a second.}
benchmark.random_range_ratio: {type: float|null, only: [sa-bench], doc: 'The shortest random length, as a share of the longest.'}
benchmark.num_prompts_mult: {type: int|null, only: [sa-bench], doc: Requests for each unit of concurrency.}
benchmark.num_warmup_mult: {type: int|null, only: [sa-bench], doc: Warm-up requests for each unit of concurrency.}
benchmark.dataset_name: {type: string|null, only: [sa-bench], doc: The kind of prompts.}
benchmark.dataset_path: {type: string|null, only: [sa-bench], doc: A file of prompts.}
benchmark.custom_tokenizer: {type: string|null, only: [sa-bench], doc: The client's tokenizer class.}
benchmark.use_chat_template: {type: bool, only: [sa-bench], default: 'true', doc: Wraps each prompt in the chat template.}
benchmark.command: {type: string|null, only: [custom], doc: What the custom type runs.}
benchmark.container_image: {type: string|null, only: [agentperf, custom], doc: The client's image.}
benchmark.env: {type: map, open: true, items: string, only: [custom, agentperf], default: '{}', doc: Variables of the client.}
benchmark.colocate_with_frontend: {type: bool}
benchmark.reuse_http_connections: {type: bool, default: 'false', only: [sa-bench]}
benchmark.sweep: {type: map|null, open: true}
benchmark.num_examples: {type: int|null, only: [gsm8k, mmlu, gpqa, longbenchv2]}
benchmark.max_tokens: {type: int|null, only: [gsm8k, mmlu, gpqa, longbenchv2]}
benchmark.repeat: {type: int|null, only: [gsm8k, mmlu, gpqa]}
benchmark.num_threads: {type: int|null, only: [gsm8k, mmlu, gpqa, longbenchv2]}
benchmark.max_context_length: {type: int|null, only: [longbenchv2]}
benchmark.categories: {type: list|null, items: string, only: [longbenchv2]}
benchmark.num_shots: {type: int|null, only: [gsm8k]}
benchmark.temperature: {type: float|null, only: [gsm8k]}
benchmark.top_p: {type: float|null, only: [gsm8k]}
benchmark.top_k: {type: int|null, only: [gsm8k]}
benchmark.num_requests: {type: int|null, only: [router]}
benchmark.concurrency: {type: int|null, only: [router, agentperf]}
benchmark.prefix_ratios: {type: list|string|null, only: [router]}
benchmark.mooncake_workload: {type: string|null, only: [mooncake-router]}
benchmark.ttft_threshold_ms: {type: int|null, only: [mooncake-router, trace-replay]}
benchmark.itl_threshold_ms: {type: int|null, only: [mooncake-router, trace-replay]}
benchmark.trace_file: {type: string|null, only: [trace-replay]}
benchmark.aiperf_package: {type: string|null}
benchmark.aiperf_args: {type: map, open: true}
benchmark.slow_down_sleep_time: {type: float|null, only: [sa-bench]}
benchmark.slow_down_wait_time: {type: float|null, only: [sa-bench]}
frontend: {type: map, doc: What routes requests to the workers.}
frontend.enable_multiple_frontends: {type: bool, default: 'true', doc: Runs several front ends behind nginx.}
frontend.num_additional_frontends: {type: int, doc: Front ends beyond the first.}
frontend.nginx_container: {type: string, doc: The image of that nginx.}
frontend.nginx_raise_ulimit: {type: bool}
frontend.nginx_session_affinity: {type: bool}
frontend.nginx_session_affinity_header: {type: string}
frontend.nginx_keepalive_timeout: {type: string}
frontend.args: {type: map|null, open: true, doc: Flags of the front end.}
frontend.env: {type: map|null, open: true, items: string, doc: Variables of the front end.}
frontend.ctx_router: {type: map|null, open: true, doc: How trtllm_serve chooses a context worker.}
frontend.gen_router: {type: map|null, open: true, doc: How trtllm_serve chooses a generation worker.}
frontend.server_config_extra: {type: map|null, open: true, doc: More keys for trtllm_serve's own config.}
dynamo: {type: map, doc: How Dynamo is installed and run.}
dynamo.install: {type: bool, doc: Installs Dynamo into the container.}
dynamo.top_of_tree: {type: bool, doc: Builds Dynamo's newest commit.}
dynamo.request_plane: {type: string, values: [nats, tcp, http], doc: What carries requests between Dynamo's parts.}
dynamo.event_plane: {type: string|null, values: [nats, zmq], doc: What carries their events.}
health_check: {type: map, doc: The wait for workers to come up.}
health_check.max_attempts: {type: int, min: 1, doc: How often to ask.}
health_check.interval_seconds: {type: int, min: 1, doc: Seconds between two attempts.}
slurm: {type: map, doc: 'The account, partition and time limit.'}
slurm.account: {type: string|null, doc: The account to charge.}
slurm.partition: {type: string|null, doc: The partition to run in.}
slurm.time_limit: {type: string|null, doc: 'Such as "04:00:00". Without quotes, YAML takes 4:00:00 for a number.'}
sbatch_directives: {type: map, open: true, items: string, doc: More sbatch directives.}
srun_options: {type: map, open: true, items: string, doc: More srun options.}
environment: {type: map, open: true, items: string, doc: Variables for every worker.}
container_mounts: {type: map, open: true, doc: 'Host folders, each with its place in the container.'}
extra_mount: {type: list|null, items: string, doc: 'More mounts, as HOST:CONTAINER.'}
setup_script: {type: string|null, doc: A script that runs before each worker.}
enable_config_dump: {type: bool}
profiling: {type: map, doc: A profiler for the workers.}
profiling.type: {type: string, default: none, doc: 'none, nsys for a range of steps, or nsys-time for a span of time.'}
profiling.extra_nsys_args: {type: list|null, items: string}
profiling.prefill: {type: map|null, open: true}
profiling.decode: {type: map|null, open: true}
profiling.aggregated: {type: map|null, open: true}
profiling.delay_secs: {type: int|null}
profiling.duration_secs: {type: int|null}
profiling.benchmark_duration_secs: {type: int}
observability: {type: map, doc: Metrics and traces.}
observability.enabled: {type: bool}
observability.enable_otel: {type: bool}
observability.otel_endpoint: {type: string|null}
observability.tachometer: {type: map, open: true}
telemetry: {type: map, open: true}
output: {type: map, open: true}
reporting: {type: map|null, open: true}
identity: {type: map, open: true}
lock: {type: any, doc: What srtctl recorded of an earlier run. It takes this off before it loads the recipe.}
sweep: {type: map, open: true, doc: 'Lists of values, each of which replaces its {name} in turn.'}
