model: Acme-Lite/fp8
hostname: localhost
backend: pytorch
speculative_config:
  decoding_type: MTP
  max_draft_len: 1
context_servers:
  num_instances: 1
  tensor_parallel_size: 2
  cache_transceiver_config:
    backend: DEFAULT
generation_servers:
  num_instances: 1
  tensor_parallel_size: 2
  cache_transceiver_config:
    backend: DEFAULT
