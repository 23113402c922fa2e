# An accuracy matrix. Each test is one engine, which its method starts with `LLM(path, **test_config.options())`.

list qa_core { file = "qa/llm_function_core.txt" }

suite gpt_oss_accuracy {
  function = "accuracy/test_llm_api_pytorch.py::TestGPTOSS::test_4gpus"
  file = "accuracy/{name}.yaml"
  lists = [qa_core]
  model = gpt_oss_120b
  aggregated { tp = 4, max_batch_size = 128, kv_cache_config.free_gpu_memory_fraction = 0.7 }
}

for layout, ep, dp in [["tp4", 1, false], ["ep4", 4, false], ["dp4", 4, true]] {
  for moe in ["CUTLASS", "TRTLLM", "TRITON"] {
    test "gpt_oss_{layout}_{lower(moe)}": gpt_oss_accuracy {
      id = "{layout}-{lower(moe)}"
      aggregated { ep = ep, dp = dp, moe_config.backend = moe }
    }
  }
}
