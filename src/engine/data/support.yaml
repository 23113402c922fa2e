# Which SM ranges run each format of weights, and each MoE backend with that format.
#
#   runs         where the format loads; absent where the engine's documentation does not say
#   runs_as_moe  where only a mixture of experts also runs
#   runs_marlin  where it also runs from 1.3, if the config asks for the Marlin kernels
#   may_run      where the documentation lacks it, yet there are kernels or nothing rules them out
#   moe          by backend; one that is absent runs the format nowhere. Without `moe`, nothing is known
#   moe_in_1_2   what release 1.2 ran besides. When that ended is not known
#   auto         what AUTO picks in place of CUTLASS
#
# The MoE ranges were read in a 1.4 development revision.

formats:
- name: bf16
  runs: &all [[80, 999]]
  moe: {CUTLASS: *all, TRTLLM: &sm10x [[100, 107]], CUTEDSL: [[107, 107]], TRITON: &hopper [[90, 90]], VANILLA: *all}
- name: fp16
  runs: *all
  moe: {CUTLASS: *all, VANILLA: *all}
- name: fp8
  runs: &from_ada [[89, 999]]
  moe: {CUTLASS: *from_ada, TRITON: *hopper, VANILLA: *all}
- name: fp8_block
  runs: [[90, 107]]
  runs_as_moe: [[120, 121]]
  may_run: *from_ada
  moe: {CUTLASS: [[90, 90], [120, 120]], TRTLLM: *sm10x, DEEPGEMM: *sm10x, VANILLA: *all}
  moe_in_1_2: {CUTEDSL: [[100, 103]]}
  auto: {TRTLLM: *sm10x}
- name: fp8_rowwise
  runs: *hopper
  may_run: *from_ada
- name: nvfp4
  runs: &blackwell [[100, 121]]
  runs_marlin: &marlin [[89, 99]]
  moe:
    CUTLASS: *blackwell
    TRTLLM: *sm10x
    CUTEDSL: *blackwell
    MARLIN: *marlin
    DENSEGEMM: [[100, 103]]
    MEGAMOE_CUTEDSL: *sm10x
    CUTEDSL_FC12: [[107, 107]]
    VANILLA: *all
# A GPT-OSS checkpoint. It runs as W4A16 on Hopper, and with 8-bit activations from SM100.
- name: mxfp4
  runs: [[90, 121]]
  moe: {CUTLASS: [[90, 121]], TRTLLM: *sm10x, TRITON: *hopper, MEGAMOE_DEEPGEMM: *sm10x}
  auto: {TRTLLM: [[100, 119]], TRITON: *hopper}
- name: mxfp8
  moe: {CUTLASS: *sm10x}
- name: w4a16_nvfp4
  moe: {CUTLASS: *all, CUTEDSL: [[120, 121]], MARLIN: *marlin, VANILLA: *all}
- name: w4a8_nvfp4_fp8
  moe: {TRTLLM: [[100, 103]]}
- name: w4a16_mxfp4
  moe: {CUTLASS: *hopper, TRTLLM: *sm10x, TRITON: *hopper}
- name: w4a8_mxfp4_fp8
  moe: {CUTLASS: *sm10x, TRTLLM: *sm10x, TRITON: *hopper}
- name: w4a8_mxfp4_mxfp8
  moe: {CUTLASS: *blackwell, TRTLLM: *sm10x, MEGAMOE_DEEPGEMM: *sm10x}
- name: w4a8_awq
  runs: [[89, 107]]
  may_run: *from_ada
  moe: {CUTLASS: [[89, 90]]}
- {name: w4a8_gptq, runs: [[89, 107]], may_run: *from_ada}
- {name: w4a16_awq, runs: [[80, 107]], may_run: *all}
- {name: w4a16_gptq, runs: [[80, 107]], may_run: *all}
- name: w8a16
  moe: {CUTLASS: *all}

# KV cache types that do not run everywhere.
kv_cache:
  nvfp4: {runs: [[100, 103]], may_run: *blackwell}
  fp8_ds_mla: {runs: [[90, 90], [120, 121]]}

# The backend that each moe_config.tactic names.
tactics: {cutlass: CUTLASS, trtllm_gen: TRTLLM}

# The formats that a multi-node file's `precision` may mean.
precisions:
  bf16: [bf16]
  fp16: [fp16]
  fp8: [fp8, fp8_block, fp8_rowwise, mxfp8]
  fp4: [nvfp4, mxfp4, w4a16_nvfp4, w4a8_nvfp4_fp8, w4a16_mxfp4, w4a8_mxfp4_fp8, w4a8_mxfp4_mxfp8]

# The formats that a word in a checkpoint's name may mean, where it is no precision.
words:
  nvfp4: [nvfp4, w4a16_nvfp4, w4a8_nvfp4_fp8]
  mxfp4: [mxfp4, w4a16_mxfp4, w4a8_mxfp4_fp8, w4a8_mxfp4_mxfp8]
  mxfp8: [mxfp8]
