model: Acme-Lite/fp8
hostname: localhost
backend: pytorch
speculative_config:
  decoding_type: MTP
  num_nextn_predict_layers: 1
context_servers:
  num_instances: 1
  tensor_parallel_size: 2
  cuda_graph_config: null
  cache_transceiver_config:
    backend: NIXL
generation_servers:
  num_instances: 1
  tensor_parallel_size: 2
  max_batch_size: 8
  cuda_graph_config:
    batch_sizes: [1, 4, 8]
  cache_transceiver_config:
    backend: NIXL
