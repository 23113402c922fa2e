version: 0.0.1
l0_dgx_b200:
- condition:
    ranges:
      system_gpu_count:
        gte: 4
        lte: 4
    wildcards:
      gpu:
      - '*b200*'
      linux_distribution_name: ubuntu*
      cpu: x86_64
    terms:
      stage: pre_merge
      backend: pytorch
      orchestrator: ray
  tests:
  - accuracy/test_disaggregated_serving.py::TestTiny::test_shared_cache_settings
  - accuracy/test_disaggregated_serving.py::TestTiny::test_offload
  - accuracy/test_disaggregated_serving.py::TestLite::test_fp8_mtp[fp8kv=False]
  - accuracy/test_hard.py::test_deep_copy_keeps_sharing
  - accuracy/test_hard.py::test_fixture_launches[from_sm100]
  - accuracy/test_hard.py::test_unusual_conditions
  - accuracy/test_llm_api.py::TestTiny::test_quantized_cache[fp8]
  - accuracy/test_llm_api.py::TestTiny::test_guided_decoding
  - accuracy/test_llm_api.py::TestTiny::test_ray_tp2
  - accuracy/test_llm_api.py::TestLite::test_bfloat16[mtp_nextn=2-cuda_graph=False-overlap_scheduler=False]
  - accuracy/test_llm_api.py::TestLite::test_fp8_tactics[deepgemm.masked.fp8]
  - accuracy/test_llm_api.py::TestLite::test_nvfp4_4gpus[tp2pp2-trtllm_gen]
  - accuracy/test_llm_api.py::TestHybrid::test_nvfp4
  - disaggregated/test_workers.py::test_workers_load_balancing
- condition:
    ranges:
      system_gpu_count:
        gte: 8
        lte: 8
    wildcards:
      gpu:
      - '*b200*'
      linux_distribution_name: ubuntu*
      cpu: x86_64
    terms:
      stage: post_merge
      backend: pytorch
      orchestrator: mpi
  tests:
  - accuracy/test_disaggregated_serving.py::TestTiny::test_eagle3
  - accuracy/test_disaggregated_serving.py::TestLite::test_auto_dtype[mtp_nextn=0]
  - accuracy/test_disaggregated_serving.py::TestLite::test_helix
  - accuracy/test_disaggregated_serving.py::TestBig::test_nvfp4[GSM8K] TIMEOUT (90)
  - accuracy/test_hard.py::test_skip_is_caught
  - accuracy/test_hard.py::test_closest_mark[2]
  - accuracy/test_llm_api.py::TestTiny::test_quantized_cache[nvfp4]
  - accuracy/test_llm_api.py::TestTiny::test_dummy_weights
  - accuracy/test_llm_api.py::TestTiny::test_sized_for_the_machine
  - accuracy/test_llm_api.py::TestTiny::test_allreduce[UB]
  - accuracy/test_llm_api.py::TestLite::test_nvfp4_4gpus[ep4-cutlass]
  - accuracy/test_llm_api.py::TestLite::test_context_parallel[cp2]
  - accuracy/test_llm_api.py::TestBig::test_fp8_one_node TIMEOUT (90)
  - disaggregated/test_disaggregated.py::test_disaggregated_backends[UCX]
