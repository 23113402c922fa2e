model: Acme/Tiny-1B
hostname: localhost
backend: pytorch
context_servers:
  num_instances: 1
  disable_overlap_scheduler: true
  kv_cache_config:
    free_gpu_memory_fraction: 0.2
    enable_partial_reuse: false
  cache_transceiver_config:
    backend: DEFAULT
generation_servers:
  num_instances: 1
  kv_cache_config:
    free_gpu_memory_fraction: 0.2
    enable_partial_reuse: false
  cache_transceiver_config:
    backend: DEFAULT
