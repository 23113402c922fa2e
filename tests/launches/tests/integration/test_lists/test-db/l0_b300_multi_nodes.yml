version: 0.0.1
l0_b300_multi_nodes:
- condition:
    ranges:
      system_gpu_count:
        gte: 2
        lte: 2
    wildcards:
      gpu:
      - '*b300*'
      linux_distribution_name: ubuntu*
      cpu: x86_64
    terms:
      stage: post_merge
      backend: pytorch
      orchestrator: mpi
  tests:
  - accuracy/test_hard.py::test_helpers_change_their_argument
  - accuracy/test_hard.py::test_indirect_writes
  - accuracy/test_hard.py::test_environment_skips
  - accuracy/test_hard.py::test_module_defaults
  - accuracy/test_hard.py::test_skip_passes_except
  - accuracy/test_hard.py::test_marks_from_comprehension[103]
  - accuracy/test_llm_api.py::TestTiny::test_beam_search[beam_width=2]
  - accuracy/test_llm_api.py::TestTiny::test_without_reference[INTEGRATION_TEST]
  - accuracy/test_llm_api.py::TestTiny::test_sized_for_the_machine
  - accuracy/test_llm_api.py::TestTiny::test_all_ranks
  - accuracy/test_llm_api.py::TestLite::test_mtp_acceptance[nextn=1]
  - accuracy/test_llm_api.py::TestBig::test_sparse_attention_starts TIMEOUT (90)
  - accuracy/test_llm_api.py::TestOpen::test_w4
