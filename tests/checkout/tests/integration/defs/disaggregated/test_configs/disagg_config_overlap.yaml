model: Acme/Tiny-1B
hostname: localhost
backend: pytorch
context_servers:
  num_instances: 1
  tensor_parallel_size: 1
  disable_overlap_scheduler: true
  cache_transceiver_config:
    backend: DEFAULT
generation_servers:
  num_instances: 1
  tensor_parallel_size: 1
  cache_transceiver_config:
    backend: DEFAULT
