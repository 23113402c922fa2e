version: 0.0.1
l0_gb10:
- condition:
    ranges:
      system_gpu_count:
        gte: 1
        lte: 1
    wildcards:
      gpu:
      - '*gb10*'
      linux_distribution_name: ubuntu*
      cpu: aarch64
    terms:
      stage: pre_merge
      backend: pytorch
      orchestrator: mpi
  tests:
  - accuracy/test_hard.py::test_engine_code_changes_options
  - accuracy/test_hard.py::test_environment_picks_options
  - accuracy/test_hard.py::test_early_return
  - accuracy/test_hard.py::test_generators
  - accuracy/test_hard.py::test_import_skips
  - accuracy/test_hard.py::TestDerived::test_inherited
  - accuracy/test_llm_api.py::TestTiny::test_eagle3
  - accuracy/test_llm_api.py::TestTiny::test_without_reference[TRTLLM_ACCURACY_NO_REFERENCE]
  - accuracy/test_llm_api.py::TestTiny::test_block_size[from_rubin]
  - accuracy/test_llm_api.py::TestLite::test_nvfp4_workstation
  - disaggregated/test_auto_scaling.py::test_worker_alone
