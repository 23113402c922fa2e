# The sections of a perf-sanity file. All are open: the pipeline reads more than is listed here.
metadata: {type: map, open: true, doc: What the results are filed under.}
metadata.model_name: {type: string, required: true, non_empty: true, doc: 'The key by which the harness finds the checkpoint in its MODEL_PATH_DICT. Derived from the model''s perf_name, or else its name.'}
metadata.precision: {type: string, values: [bf16, fp8, fp4], doc: The width of the weights. Derived from the model's quant.}
metadata.model_dir_name: {type: string, doc: The checkpoint's folder; the runner does not read it. Derived from the model's path.}
metadata.supported_gpus: {type: list, items: string, doc: The GPU types that it runs on. Derived from gpus.}
metadata.script_file: {type: string, doc: The Slurm script.}
metadata.benchmark_type: {type: string, doc: 'A label for the lengths, such as 8k1k.'}
slurm: {type: map, open: true, doc: How the job is submitted.}
slurm.script_file: {type: string, doc: The Slurm script.}
slurm.partition: {type: string, doc: The partition.}
slurm.account: {type: string, doc: The account that pays.}
slurm.job_time: {type: string|int, doc: 'The time limit, such as "02:00:00".'}
slurm.job_name: {type: string, doc: The job's name.}
slurm.extra_args: {type: string|null, doc: 'More arguments for sbatch, such as --gres=gpu:4.'}
slurm.numa_bind: {type: bool, doc: Binds each rank to the memory near its GPU.}
benchmark: {type: map, open: true, doc: The load.}
benchmark.mode: {type: string, values: [e2e, gen_only, gen_only_no_context], doc: What is measured.}
benchmark.use_nv_sa_benchmark: {type: bool, doc: Uses the SemiAnalysis client.}
benchmark.multi_round: {type: int, min: 1, doc: Requests to send for each concurrent slot.}
benchmark.benchmark_ratio: {type: float, doc: How far request lengths vary.}
benchmark.streaming: {type: bool, doc: Streams the answers.}
benchmark.concurrency_list: {type: string|int|list, doc: 'The concurrency. Only the pytest runner takes several, in one string. Derived from the workload.'}
benchmark.input_length: {type: int, min: 1, doc: Prompt tokens. Derived from the workload.}
benchmark.output_length: {type: int, min: 1, doc: Output tokens. Derived from the workload.}
benchmark.dataset_file: {type: string|null, doc: The requests to send.}
benchmark.benchmark_client: {type: enum, values: ['', agentx], doc: 'Empty for the usual client; agentx replays traces, whatever the lengths say.'}
hardware: {type: map, open: true, doc: Servers and nodes.}
hardware.gpus_per_node: {type: int, min: 1, required: true, doc: 'GPUs in a node. Derived from the first of gpus, unless extra sets it.'}
hardware.num_ctx_servers: {type: int, min: 0, required: true, doc: Context workers. Derived from num_instances.}
hardware.num_gen_servers: {type: int, min: 0, required: true, doc: Generation workers. Derived from num_instances.}
environment: {type: map, open: true, doc: The container and its variables.}
environment.container_mount: {type: string|null, doc: What the container mounts.}
environment.container_image: {type: string|null, doc: The container's image.}
environment.model_path: {type: string|null, doc: The checkpoint on the cluster.}
environment.trtllm_repo: {type: string|null, doc: A checkout to install from.}
environment.build_wheel: {type: bool, doc: Builds that checkout first.}
environment.trtllm_wheel_path: {type: string|null, doc: A wheel to install.}
environment.work_dir: {type: string|null, doc: Where logs go.}
environment.worker_env_var: {type: string|null, doc: 'NAME=value pairs for all workers. Derived from env.'}
environment.ctx_worker_env_var: {type: string|null, doc: More pairs for context workers. Derived from the role's env.}
environment.gen_worker_env_var: {type: string|null, doc: More pairs for generation workers. Derived from the role's env.}
environment.server_env_var: {type: string|null, doc: Pairs for the front server.}
environment.benchmark_env_var: {type: string|null, doc: Pairs for the client.}
profiling: {type: map, open: true, doc: Profiling.}
profiling.nsys_on: {type: bool, doc: Records an Nsight Systems trace.}
accuracy: {type: map|null, open: true, doc: An accuracy run after the benchmark.}
accuracy.enable_accuracy_test: {type: bool, doc: Runs it.}
accuracy.model: {type: string, doc: The lm_eval model type.}
accuracy.model_args_extra: {type: string|null, doc: More lm_eval model arguments.}
worker_config: {type: map, open: true, doc: The options of each role.}
worker_config.ctx: {type: map, open: true, doc: The context workers.}
worker_config.gen: {type: map, open: true, doc: The generation workers.}
