model: Acme/Mid-32B-FP8
hostname: localhost
backend: pytorch
speculative_config:
  # Both roles must speculate alike.
  decoding_type: Eagle3
  max_draft_len: 3
  speculative_model: Acme/Mid-32B-Eagle3
context_servers:
  num_instances: 4
  tensor_parallel_size: 1
  max_batch_size: 128
  max_num_tokens: 16640
  max_seq_len: 8232
  cache_transceiver_config:
    backend: DEFAULT
generation_servers:
  num_instances: 1
  tensor_parallel_size: 4
  max_batch_size: 128
  max_num_tokens: 10240
  max_seq_len: 10240
  cache_transceiver_config:
    backend: DEFAULT
