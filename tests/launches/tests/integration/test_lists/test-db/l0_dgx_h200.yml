version: 0.0.1
l0_dgx_h200:
- condition:
    ranges:
      system_gpu_count:
        gte: 8
        lte: 8
    wildcards:
      gpu:
      - '*h200*'
      linux_distribution_name: ubuntu*
      cpu: x86_64
    terms:
      stage: post_merge
      backend: pytorch
      orchestrator: mpi
  tests:
  - accuracy/test_disaggregated_serving.py::TestTiny::test_auto_dtype[True-NIXL]
  - accuracy/test_disaggregated_serving.py::TestTiny::test_tp_pp_symmetric[tp2pp2]
  - accuracy/test_disaggregated_serving.py::TestLite::test_ctx_dp2_gen_tp4
  - accuracy/test_hard.py::test_copies
  - accuracy/test_hard.py::test_exceptions
  - accuracy/test_hard.py::test_marks_from_comprehension[90]
  - accuracy/test_llm_api.py::TestTiny::test_fp8[fp8kv=True-torch_compile=False]
  - accuracy/test_llm_api.py::TestTiny::test_drafters_start
  - accuracy/test_llm_api.py::TestTiny::test_sized_for_the_machine
  - accuracy/test_llm_api.py::TestTiny::test_block_size[ada_hopper]
  - accuracy/test_llm_api.py::TestLite::test_fp8_tactics[None]
  - accuracy/test_llm_api.py::TestLite::test_load_balancer
  - accuracy/test_llm_api.py::TestHybrid::test_snapshots[block_reuse=True]
  - disaggregated/test_disaggregated.py::test_disaggregated_backends[NIXL]
