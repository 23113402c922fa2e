model: Acme-Lite/bf16
hostname: localhost
backend: pytorch
context_servers:
  num_instances: 2
  tensor_parallel_size: 1
  router:
    type: kv_cache_aware
  kv_cache_config:
    enable_block_reuse: true
    event_buffer_max_size: 1024
  cache_transceiver_config:
    backend: DEFAULT
generation_servers:
  num_instances: 1
  tensor_parallel_size: 1
  cache_transceiver_config:
    backend: DEFAULT
