model: Acme/Open-120B
hostname: localhost
backend: pytorch
context_servers:
  num_instances: 1
  tensor_parallel_size: 2
  max_batch_size: 128
  max_num_tokens: 16640
  max_seq_len: 8232
  cache_transceiver_config:
    backend: DEFAULT
generation_servers:
  num_instances: 1
  tensor_parallel_size: 2
  max_batch_size: 128
  max_num_tokens: 10240
  max_seq_len: 10240
  cache_transceiver_config:
    backend: DEFAULT
