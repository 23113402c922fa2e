version: 0.0.1
l0_dgx_h100:
- condition:
    ranges:
      system_gpu_count:
        gte: 4
        lte: 4
    wildcards:
      gpu:
      - '*h100*'
      linux_distribution_name: ubuntu*
      cpu: x86_64
    terms:
      stage: pre_merge
      backend: pytorch
      orchestrator: mpi
  tests:
  - accuracy/test_disaggregated_serving.py::TestTiny::test_auto_dtype[False-UCX]
  - accuracy/test_disaggregated_serving.py::TestTiny::test_multi_instance
  - accuracy/test_disaggregated_serving.py::TestTiny::test_quantized_generation
  - accuracy/test_hard.py::test_dict_methods
  - accuracy/test_hard.py::test_refusals
  - accuracy/test_hard.py::test_arithmetic
  - accuracy/test_llm_api.py::TestTiny::test_fp8[fp8kv=False-torch_compile=True]
  - accuracy/test_llm_api.py::TestTiny::test_drafters[pard]
  - accuracy/test_llm_api.py::TestTiny::test_fused_attention
  - accuracy/test_llm_api.py::TestTiny::test_allreduce[NCCL]
  - accuracy/test_llm_api.py::TestLite::test_fp8_block_scales[fp8kv=True-mtp_nextn=0-torch_compile=True]
  - accuracy/test_llm_api.py::TestLite::test_context_parallel[cp1]
  - accuracy/test_llm_api.py::TestHybrid::test_snapshots[block_reuse=False]
  - disaggregated/test_disaggregated.py::test_disaggregated_wider
  - disaggregated/test_disaggregated.py::test_disaggregated_lite_mtp[Lite-fp8]
