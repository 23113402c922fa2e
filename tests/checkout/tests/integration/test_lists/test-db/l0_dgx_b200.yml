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
    terms:
      stage: post_merge
      backend: pytorch
  tests:
  - disaggregated/test_disaggregated.py::test_disaggregated_open_chat[Acme/Open-120B]
  - disaggregated/test_disaggregated.py::test_disaggregated_stress_test[input8k-output1k-conc512-open_stress]
  - perf/test_perf_sanity.py::test_e2e[aggr_upload-tiny-tp1]
  - perf/test_perf_sanity.py::test_e2e[disagg_upload-e2e-b200_tiny]
