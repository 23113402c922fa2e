# GPU types, the platforms that waivers name, and the harness's skip marks.
# An SM range is [first, last]; SM is 10 x major + minor of the compute capability.

# `per_node` is only the usual number. `wildcard` matches the GPU in a test-db condition.
gpus:
- {name: A30, sm: 80, per_node: 8, wildcard: '*a30*'}
- {name: A100, sm: 80, per_node: 8, wildcard: '*a100*'}
- {name: A10, sm: 86, per_node: 8, wildcard: '*a10*'}
- {name: L4, sm: 89, per_node: 8, wildcard: '*l4*'}
- {name: L20, sm: 89, per_node: 8, wildcard: '*l20*'}
- {name: L40S, sm: 89, per_node: 8, wildcard: '*l40s*'}
- {name: H20, sm: 90, per_node: 8, wildcard: '*h20*'}
- {name: H100, sm: 90, per_node: 8, wildcard: '*h100*'}
- {name: H200, sm: 90, per_node: 8, wildcard: '*h200*'}
- {name: GH200, sm: 90, per_node: 1, wildcard: '*gh200*'}
- {name: B200, sm: 100, per_node: 8, wildcard: '*b200*'}
- {name: GB200, sm: 100, per_node: 4, wildcard: '*gb200*'}
- {name: B300, sm: 103, per_node: 8, wildcard: '*b300*'}
- {name: GB300, sm: 103, per_node: 4, wildcard: '*gb300*'}
- {name: GR100, sm: 107, per_node: 4, wildcard: '*gr100*'}
- {name: RTX5080, sm: 120, per_node: 1, wildcard: '*5080*'}
- {name: RTX5090, sm: 120, per_node: 1, wildcard: '*5090*'}
- {name: RTXPro6000, sm: 120, per_node: 8, wildcard: '*6000*'}
- {name: GB10, sm: 121, per_node: 1, wildcard: '*gb10*'}

# A condition may name a chip or an early sample beside its product, for machines that report that.
chips: ['*b100*', '*gb202*', '*gb203*']

# The types whose machines have an Arm CPU.
on_arm: [GH200, GB200, GB300, GB10]

# MiB as `nvidia-smi` gives them. Marks sit just below these, so nominal sizes would not do.
memory: {H20: 97871, H100: 81559, B200: 183359, GB200: 189471, B300: 275040, GB300: 284208}

# The platforms, which are the prefixes of CI stages and QA jobs. A type that is not named here has
# one, its own name. QA's are defined outside TensorRT-LLM's repository, so there may be more.
ci_platforms:
  A100: [A100X, DGX_A100]
  H100: [DGX_H100, H100_PCIe]
  H200: [DGX_H200]
  B200: [DGX_B200, B200_PCIe]
  B300: [B300, DGX_B300]
  RTXPro6000: [RTXPro6000, RTXPro6000D]
qa_platforms:
  RTXPro6000: [RTXPro6000, RTX_PRO_6000_Blackwell_Server_Edition]

# Marks that the harness defines by name; `runs_on` is the SM range that they do not skip.
# The derived ones come narrowest first.
marks:
- {name: skip_no_hopper, runs_on: [90, 90], derived_since: 1.2}
- {name: skip_no_sm100f, runs_on: [100, 109], derived_since: 1.4}
- {name: skip_pre_blackwell, runs_on: [100, 999], derived_since: 1.2}
- {name: skip_pre_hopper, runs_on: [90, 999], derived_since: 1.2}
- {name: skip_pre_ada, runs_on: [89, 999], derived_since: 1.2}
- {name: skip_post_hopper, runs_on: [0, 90]}
- {name: skip_post_blackwell, runs_on: [0, 99]}
- {name: skip_post_blackwell_ultra, runs_on: [0, 102]}
- {name: skip_no_sm120, runs_on: [120, 129]}
- {name: skip_pre_rubin, runs_on: [107, 999]}
- {name: skip_no_rubin, runs_on: [107, 107]}
- {name: skip_arm}
- {name: skip_x86}
- {name: skip_device_contain_gb200}
- {name: skip_no_mxfp4_swizzle}
- {name: skip_no_nvls}
- {name: skip_nvlink_inactive}
- {name: skip_ray}
