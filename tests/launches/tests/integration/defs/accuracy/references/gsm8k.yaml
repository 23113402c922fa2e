acme/Tiny-1B:
  - accuracy: 41.2
  - dtype: float16
    accuracy: 41.0
  - kv_cache_quant_algo: FP8
    accuracy: 40.9
  - quant_algo: FP8
    accuracy: 40.6
  - quant_algo: FP8
    kv_cache_quant_algo: FP8
    accuracy: 40.3
  - quant_algo: FP8
    kv_cache_quant_algo: NVFP4
    accuracy: 39.1
  - spec_dec_algo: Eagle3
    accuracy: 41.2
  - spec_dec_algo: NGram
    accuracy: 41.2
  - spec_dec_algo: Draft_Target
    accuracy: 41.2
  - spec_dec_algo: PARD
    accuracy: 41.2
  - extra_acc_spec: beam_width=2
    accuracy: 42.0
    threshold: 39.5
acme/Lite:
  - accuracy: 63.4
  - spec_dec_algo: MTP
    accuracy: 63.4
  - quant_algo: FP8_BLOCK_SCALES
    accuracy: 63.0
  - quant_algo: FP8_BLOCK_SCALES
    kv_cache_quant_algo: FP8
    accuracy: 62.7
  - quant_algo: FP8_BLOCK_SCALES
    spec_dec_algo: MTP
    accuracy: 63.0
  - quant_algo: NVFP4
    accuracy: 61.9
  - quant_algo: NVFP4
    kv_cache_quant_algo: FP8
    accuracy: 61.5
acme/Big-400B:
  - quant_algo: FP8_BLOCK_SCALES
    accuracy: 94.8
  - quant_algo: NVFP4
    accuracy: 94.3
  - quant_algo: NVFP4
    kv_cache_quant_algo: FP8
    accuracy: 94.1
  - quant_algo: NVFP4
    kv_cache_quant_algo: FP8
    spec_dec_algo: MTP
    accuracy: 94.1
acme/Hybrid-30B:
  - accuracy: 85.5
  - quant_algo: MIXED_PRECISION
    kv_cache_quant_algo: FP8
    accuracy: 84.7
Open/120B-MXFP4:
  - quant_algo: W4A16_MXFP4
    accuracy: 89.9
  - quant_algo: W4A16_MXFP4
    extra_acc_spec: effort=low
    accuracy: 86.2
acme/Extra-3B:
  - accuracy: 55.0
