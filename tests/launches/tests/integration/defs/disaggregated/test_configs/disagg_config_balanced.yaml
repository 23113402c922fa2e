model: Acme/Tiny-1B
hostname: localhost
backend: pytorch
free_gpu_memory_fraction: 0.15
context_servers:
  num_instances: 2
  router:
    type: load_balancing
  cache_transceiver_config:
    backend: DEFAULT
generation_servers:
  num_instances: 2
  cache_transceiver_config:
    backend: DEFAULT
