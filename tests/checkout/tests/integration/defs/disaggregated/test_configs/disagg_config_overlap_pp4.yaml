model: TinyModel
hostname: localhost
backend: pytorch
context_servers:
  num_instances: 1
  tensor_parallel_size: 1
  pipeline_parallel_size: 4
  disable_overlap_scheduler: true
  cache_transceiver_config:
    backend: DEFAULT
generation_servers:
  num_instances: 1
  tensor_parallel_size: 4
  cache_transceiver_config:
    backend: DEFAULT
