version: 0.0.1
l0_a10:
- condition:
    ranges:
      system_gpu_count:
        gte: 1
        lte: 1
    wildcards:
      gpu:
      - '*a10*'
      linux_distribution_name: ubuntu*
      cpu: x86_64
    terms:
      stage: pre_merge
      backend: pytorch
      orchestrator: mpi
  tests:
  - accuracy/test_hard.py::test_aliases
  - accuracy/test_hard.py::test_engine_code_keeps_options
  - accuracy/test_hard.py::test_environment_picks_alias
  - accuracy/test_hard.py::test_closures
  - accuracy/test_hard.py::test_fixture_asked_for_late
  - accuracy/test_hard.py::test_decorator_changes_argument[64]
  - accuracy/test_llm_api.py::TestTiny::test_scheduler
  - accuracy/test_llm_api.py::TestTiny::test_drafters[draft_target]
  - accuracy/test_llm_api.py::TestTiny::test_block_size[to_hopper]
  - accuracy/test_llm_api.py::TestTiny::test_block_size[to_blackwell]
  - accuracy/test_llm_api.py::test_optional_checkpoint[Extra-3B]
  - disaggregated/test_disaggregated.py::test_disaggregated_single_gpu
