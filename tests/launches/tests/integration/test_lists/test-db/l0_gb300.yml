version: 0.0.1
l0_gb300:
- condition:
    ranges:
      system_gpu_count:
        gte: 4
        lte: 4
    wildcards:
      gpu:
      - '*gb300*'
      linux_distribution_name: ubuntu*
      cpu: aarch64
    terms:
      stage: pre_merge
      backend: pytorch
      orchestrator: mpi
  tests:
  - accuracy/test_disaggregated_serving.py::TestTiny::test_guided_decoding
  - accuracy/test_disaggregated_serving.py::TestLite::test_auto_dtype[mtp_nextn=2]
  - accuracy/test_hard.py::test_loops
  - accuracy/test_hard.py::test_fixtures_share_options
  - accuracy/test_hard.py::test_patches
  - accuracy/test_llm_api.py::TestTiny::test_auto_dtype
  - accuracy/test_llm_api.py::TestTiny::test_drafters[ngram]
  - accuracy/test_llm_api.py::TestLite::test_bfloat16[mtp_nextn=0-cuda_graph=False-overlap_scheduler=False]
  - accuracy/test_llm_api.py::TestLite::test_bfloat16[mtp_nextn=0-cuda_graph=True-overlap_scheduler=True]
  - accuracy/test_llm_api.py::TestLite::test_bfloat16[mtp_nextn=2-cuda_graph=True-overlap_scheduler=True]
  - accuracy/test_llm_api.py::TestLite::test_nvfp4_4gpus[ep4-trtllm_gen]
  - accuracy/test_llm_api.py::TestBig::test_nvfp4[latency_tp4] TIMEOUT (90)
  - disaggregated/test_auto_scaling.py::test_workers_register[round_robin]
