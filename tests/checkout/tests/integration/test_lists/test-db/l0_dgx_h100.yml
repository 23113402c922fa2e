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
    terms:
      stage: pre_merge
      backend: pytorch
  tests:
  - disaggregated/test_disaggregated.py::test_disaggregated_single_gpu
  - disaggregated/test_disaggregated.py::test_disaggregated_wider
  - disaggregated/test_disaggregated.py::test_disaggregated_overlap[pp1]
  - disaggregated/test_disaggregated.py::test_disaggregated_lite_mtp[Lite-fp8]
  - accuracy/test_disaggregated_serving.py::TestLite::test_auto_dtype[UCX-True]
- condition:
    ranges:
      system_gpu_count:
        gte: 8
        lte: 8
    wildcards:
      gpu:
      - '*h100*'
      linux_distribution_name: ubuntu*
    terms:
      stage: post_merge
      backend: pytorch
  tests:
  - disaggregated/test_disaggregated.py::test_disaggregated_overlap[pp4]
  - disaggregated/test_disaggregated.py::test_disaggregated_mixed_stress_test[req120-conc64-mid_mixed_stress]
