version: 0.0.1
l0_gb200_multi_nodes:
- condition:
    ranges:
      system_gpu_count:
        gte: 8
        lte: 8
    wildcards:
      gpu:
      - '*gb200*'
      linux_distribution_name: ubuntu*
      cpu: aarch64
    terms:
      stage: post_merge
      backend: pytorch
      orchestrator: mpi
  tests:
  - accuracy/test_disaggregated_serving.py::TestTiny::test_tp_pp_symmetric[tp1pp2]
  - accuracy/test_disaggregated_serving.py::TestLite::test_narrow_context
  - accuracy/test_hard.py::test_loop_of_unknown_length
  - accuracy/test_hard.py::test_fixture_launches[from_sm90]
  - accuracy/test_hard.py::test_patched_query
  - accuracy/test_llm_api.py::TestTiny::test_dtype[float16]
  - accuracy/test_llm_api.py::TestTiny::test_drafters[auto]
  - accuracy/test_llm_api.py::TestTiny::test_flashinfer
  - accuracy/test_llm_api.py::TestTiny::test_sized_for_the_machine
  - accuracy/test_llm_api.py::TestTiny::test_allreduce[MNNVL]
  - accuracy/test_llm_api.py::TestLite::test_nvfp4_4gpus[tp2pp2-cutlass]
  - accuracy/test_llm_api.py::TestBig::test_nvfp4[throughput] TIMEOUT (90)
  - disaggregated/test_auto_scaling.py::test_workers_register[load_balancing]
