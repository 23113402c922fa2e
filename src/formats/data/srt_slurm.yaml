# The sections of an srt-slurm recipe that concern TensorRT-LLM. All are open: srtctl checks its own keys.
name: {type: string, doc: The job's name. Derived from the test's.}
model: {type: map, open: true, doc: The checkpoint and the container.}
model.path: {type: string, doc: 'A path, an hf: ID, or an alias from srtslurm.yaml. Derived from the model.'}
model.container: {type: string, doc: 'The image, or an alias from srtslurm.yaml. srtctl needs it.'}
model.precision: {type: string, values: [bf16, fp8, fp4], doc: The width of the weights. Derived from the model's quant.}
resources: {type: map, open: true, doc: Workers and nodes.}
resources.gpu_type: {type: string, doc: The GPU type. Derived from the first of gpus.}
resources.gpus_per_node: {type: int, min: 1, default: '4', doc: 'GPUs in a node. Derived from the GPU type, unless extra sets it.'}
resources.prefill_nodes: {type: int|null, min: 0, doc: Nodes for context workers. Derived.}
resources.prefill_workers: {type: int|null, min: 0, doc: Context workers. Derived from num_instances.}
resources.gpus_per_prefill: {type: int|null, min: 1, doc: GPUs of one context worker. Derived from its parallel sizes.}
resources.decode_nodes: {type: int|null, min: 0, doc: Nodes for generation workers; 0 shares those of the context workers. Derived.}
resources.decode_workers: {type: int|null, min: 0, doc: Generation workers. Derived from num_instances.}
resources.gpus_per_decode: {type: int|null, min: 1, doc: GPUs of one generation worker. Derived from its parallel sizes.}
resources.agg_nodes: {type: int|null, min: 0, doc: Nodes for aggregated workers. Derived.}
resources.agg_workers: {type: int|null, min: 0, doc: Aggregated workers. Derived from num_instances.}
resources.gpus_per_agg: {type: int|null, min: 1, doc: GPUs of one aggregated worker. Derived from its parallel sizes.}
resources.spread_workers: {type: bool, default: 'false', doc: Gives each worker a node of its own.}
backend: {type: map, open: true, doc: The engine.}
backend.type: {type: string, values: [trtllm], doc: The engine's name.}
backend.prefill_environment: {type: map|null, open: true, doc: Variables of context workers. Derived from env.}
backend.decode_environment: {type: map|null, open: true, doc: Variables of generation workers. Derived from env.}
backend.aggregated_environment: {type: map|null, open: true, doc: Variables of aggregated workers. Derived from env.}
backend.trtllm_config: {type: map|null, open: true, doc: The options of each role.}
backend.trtllm_config.prefill: {type: map|null, open: true, doc: The context workers.}
backend.trtllm_config.decode: {type: map|null, open: true, doc: The generation workers.}
backend.trtllm_config.aggregated: {type: map|null, open: true, doc: The aggregated workers.}
benchmark: {type: map, open: true, doc: The load.}
benchmark.type: {type: string, values: [sa-bench, manual], doc: Which client runs.}
benchmark.isl: {type: int|null, min: 1, doc: Prompt tokens. Derived from the workload.}
benchmark.osl: {type: int|null, min: 1, doc: Output tokens. Derived from the workload.}
benchmark.concurrencies: {type: string|list|null, doc: 'A list, or one string such as 4x8x16. Derived from the workload.'}
benchmark.req_rate: {type: string|int|null, default: inf, doc: Requests a second.}
frontend: {type: map, open: true, doc: What routes requests to the workers.}
frontend.type: {type: string, values: [dynamo, trtllm_serve], doc: The front end.}
frontend.enable_multiple_frontends: {type: bool, doc: Runs several front ends behind nginx.}
frontend.nginx_container: {type: string, doc: The image of that nginx.}
dynamo: {type: map, open: true, doc: How Dynamo is installed and run.}
dynamo.install: {type: bool, doc: Installs Dynamo into the container.}
dynamo.request_plane: {type: string, doc: What carries requests between Dynamo's parts.}
health_check: {type: map, open: true, doc: The wait for workers to come up.}
health_check.max_attempts: {type: int, min: 1, doc: How often to ask.}
health_check.interval_seconds: {type: int, min: 1, doc: Seconds between two attempts.}
infra: {type: map, open: true, doc: Where etcd and NATS run.}
infra.etcd_nats_dedicated_node: {type: bool, doc: Gives them a node of their own.}
slurm: {type: map, open: true, doc: 'The account, partition and time limit.'}
sbatch_directives: {type: map, open: true, doc: More sbatch directives.}
environment: {type: map, open: true, doc: Variables for every process.}
