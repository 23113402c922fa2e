model: Acme/Tiny-1B
hostname: localhost
backend: pytorch
free_gpu_memory_fraction: 0.25
context_servers:
  num_instances: 1
  tensor_parallel_size: 1
  cache_transceiver_config:
    backend: DEFAULT
generation_servers:
  num_instances: 1
  tensor_parallel_size: 1
  cache_transceiver_config:
    backend: DEFAULT
