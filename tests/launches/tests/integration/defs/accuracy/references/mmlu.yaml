acme/Tiny-1B:
  - accuracy: 47.7
  - quant_algo: FP8
    accuracy: 47.1
acme/Lite:
  - accuracy: 70.2
acme/Big-400B:
  - quant_algo: NVFP4
    kv_cache_quant_algo: FP8
    accuracy: 86.6
