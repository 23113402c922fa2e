# What a role of a disaggregated config holds besides worker options. Fields as in worker.yaml.
num_instances: {type: int, min: 0, default: '1', doc: How many workers of this role start.}
urls: {type: list|null, items: string, doc: 'Each worker''s host:port, for trtllm-serve. The test harness picks its own.'}
router: {type: map, open: true, doc: How the front server chooses among this role's workers. Keys besides type go to the router.}
router.type: {type: enum, values: [round_robin, load_balancing, kv_cache_aware, conversation], any_case: true, default: round_robin, doc: The routing policy.}
free_gpu_memory_fraction: {type: float|null, min: 0, max: 1, doc: 'The harness moves this into kv_cache_config, unless that has its own.'}
hostname: {type: string, default: localhost, doc: The front server's host.}
port: {type: int, min: 0, max: 65535, default: '8000', doc: The front server's port. The test harness picks its own.}
num_workers: {type: int, min: 1, default: '1', doc: How many processes the front server has.}
conditional_disagg_config: {type: map|null, doc: Lets generation workers prefill short prompts themselves.}
conditional_disagg_config.max_local_prefill_length: {type: int, min: 0, default: '0', doc: The longest prompt that skips the context workers.}
