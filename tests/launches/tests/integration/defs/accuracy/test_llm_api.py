"""Tests that start one engine from Python."""

import os
import platform
from contextlib import contextmanager
from unittest import mock

import pytest
from test_common.moe_tactics import default_moe_tactic, moe_config_for, skip_unless_moe_tactic_runs_here

from tensorrt_llm import LLM
from tensorrt_llm._utils import built_with, has_fused_attention, mpi_disabled
from tensorrt_llm.llmapi import (
    AttentionDpConfig,
    AutoDecodingConfig,
    AutoTunerNvMMHConfig,
    BlockReuseConfig,
    CapacitySchedulerPolicy,
    ContextChunkingPolicy,
    CudaGraphConfig,
    DeepSeekSparseAttentionConfig,
    DeepSeekV4SparseAttentionConfig,
    DFlashDecodingConfig,
    DraftTargetDecodingConfig,
    DSparkDecodingConfig,
    Eagle3DecodingConfig,
    EagleDecodingConfig,
    KvCacheConfig,
    MambaStateConfig,
    MiniMaxM3SparseAttentionConfig,
    MoeConfig,
    MoeLoadBalancerConfig,
    MTPDecodingConfig,
    NGramDecodingConfig,
    PARDDecodingConfig,
    QSASparseAttentionConfig,
    RocketSparseAttentionConfig,
    SADecodingConfig,
    SamplingParams,
    SaveHiddenStatesDecodingConfig,
    SchedulerConfig,
    SkipSoftmaxAttentionConfig,
    TorchCompileConfig,
    UserProvidedDecodingConfig,
    WaitingQueuePolicy,
)
from tensorrt_llm.quantization import QuantAlgo

from ..conftest import (
    check_device_contain,
    get_device_count,
    get_device_memory,
    get_host_total_memory,
    get_mpi_world_size,
    get_sm_version,
    is_sm_100f,
    is_sm_120f,
    llm_models_root,
    parametrize_with_ids,
    skip_arm,
    skip_device_contain_gb200,
    skip_fp4_pre_blackwell,
    skip_fp8_pre_ada,
    skip_no_hopper,
    skip_no_mxfp4_swizzle,
    skip_no_nvls,
    skip_no_rubin,
    skip_no_sm100f,
    skip_no_sm120,
    skip_nvlink_inactive,
    skip_post_blackwell,
    skip_post_blackwell_ultra,
    skip_post_hopper,
    skip_pre_ada,
    skip_pre_blackwell,
    skip_pre_hopper,
    skip_pre_rubin,
    skip_ray,
    skip_x86,
)
from .accuracy_core import GSM8K, MMLU, JsonModeEval, LlmapiAccuracyTestHarness, assert_acceptance_length_for_llm


def _compile_config(torch_compile):
    if not torch_compile:
        return None
    return TorchCompileConfig(enable_fullgraph=True, max_num_streams=3)


def _evaluate_all(llm, model_name, tasks=(MMLU, GSM8K)):
    for task in tasks:
        task(model_name).evaluate(llm)


@contextmanager
def _small_engine(model_path, **options):
    llm = LLM(model_path, max_batch_size=8, **options)
    try:
        yield llm
    finally:
        llm.shutdown()


class TestTiny(LlmapiAccuracyTestHarness):
    MODEL_NAME = "acme/Tiny-1B"
    MODEL_PATH = f"{llm_models_root()}/Acme/Tiny-1B"

    def test_auto_dtype(self):
        with LLM(self.MODEL_PATH) as llm:
            task = MMLU(self.MODEL_NAME)
            task.evaluate(llm)
            task = GSM8K(self.MODEL_NAME)
            task.evaluate(llm)

    # There is no reference for float32.
    @pytest.mark.parametrize("dtype", ["float16", "float32"])
    def test_dtype(self, dtype):
        llm = LLM(model=self.MODEL_PATH, dtype=dtype, cuda_graph_config=CudaGraphConfig())
        with llm:
            GSM8K(self.MODEL_NAME).evaluate(llm)

    @skip_pre_ada
    @parametrize_with_ids("fp8kv,torch_compile", [(False, True), (True, False)])
    def test_fp8(self, fp8kv, torch_compile):
        pytorch_config = dict(
            torch_compile_config=_compile_config(torch_compile),
            cuda_graph_config=CudaGraphConfig(enable_padding=torch_compile, batch_sizes=[4]),
            disable_overlap_scheduler=torch_compile,
        )
        if fp8kv:
            pytorch_config["kv_cache_config"] = KvCacheConfig(dtype="fp8")
        with LLM(f"{llm_models_root()}/Acme/Tiny-1B-FP8", **pytorch_config) as llm:
            assert llm.args.quant_config.quant_algo == QuantAlgo.FP8
            GSM8K(self.MODEL_NAME).evaluate(llm)

    @pytest.mark.parametrize("kv_dtype", ["fp8", "nvfp4"])
    def test_quantized_cache(self, kv_dtype):
        skip_fp8_pre_ada(kv_dtype == "fp8")
        skip_fp4_pre_blackwell(kv_dtype == "nvfp4")
        model_path = os.path.join(llm_models_root(), "Acme", "Tiny-1B-FP8")
        with LLM(model_path, kv_cache_config={"dtype": kv_dtype, "enable_block_reuse": False}) as llm:
            GSM8K(self.MODEL_NAME).evaluate(llm)

    def test_scheduler(self):
        scheduler_config = SchedulerConfig(
            capacity_scheduler_policy=CapacitySchedulerPolicy.MAX_UTILIZATION,
            context_chunking_policy=ContextChunkingPolicy.EQUAL_PROGRESS,
            waiting_queue_policy=WaitingQueuePolicy.PRIORITY,
        )
        with _small_engine(self.MODEL_PATH, scheduler_config=scheduler_config, enable_chunked_prefill=True) as llm:
            _evaluate_all(llm, self.MODEL_NAME)

    # There is no reference for four beams.
    @parametrize_with_ids("beam_width", [2, 4])
    def test_beam_search(self, beam_width):
        sampling_params = SamplingParams(n=beam_width, use_beam_search=True, max_tokens=256)
        with LLM(self.MODEL_PATH, max_beam_width=beam_width, max_batch_size=2 * beam_width, max_seq_len=2048) as llm:
            task = GSM8K(self.MODEL_NAME)
            task.evaluate(llm, sampling_params=sampling_params, extra_acc_spec=f"beam_width={beam_width}")

    @skip_pre_hopper
    def test_eagle3(self):
        spec_config = Eagle3DecodingConfig(
            max_draft_len=3, speculative_model=f"{llm_models_root()}/Acme/Tiny-1B-Eagle3"
        )
        with LLM(self.MODEL_PATH, max_batch_size=16, speculative_config=spec_config) as llm:
            GSM8K(self.MODEL_NAME).evaluate(llm)
            assert_acceptance_length_for_llm("TestTiny::test_eagle3", llm)

    # There is no reference for SA.
    @pytest.mark.parametrize("drafter", ["ngram", "auto", "draft_target", "pard", "sa"])
    def test_drafters(self, drafter):
        draft_path = f"{llm_models_root()}/Acme/Tiny-Draft"
        if drafter == "ngram":
            spec_config = NGramDecodingConfig(max_draft_len=4, max_matching_ngram_size=2)
        elif drafter == "auto":
            spec_config = AutoDecodingConfig()
        elif drafter == "draft_target":
            spec_config = DraftTargetDecodingConfig(max_draft_len=4, speculative_model=draft_path)
        elif drafter == "pard":
            spec_config = PARDDecodingConfig(max_draft_len=4, speculative_model=draft_path)
        else:
            spec_config = SADecodingConfig(max_draft_len=4)
        with _small_engine(self.MODEL_PATH, speculative_config=spec_config, disable_overlap_scheduler=True) as llm:
            GSM8K(self.MODEL_NAME).evaluate(llm)

    @skip_pre_hopper
    def test_drafters_start(self, tmp_path):
        draft_path = f"{llm_models_root()}/Acme/Tiny-Draft"
        for spec_config in (
            EagleDecodingConfig(max_draft_len=2, speculative_model=draft_path),
            DFlashDecodingConfig(max_draft_len=4, speculative_model=draft_path),
            DSparkDecodingConfig(max_draft_len=4, speculative_model=draft_path),
            SaveHiddenStatesDecodingConfig(output_directory=str(tmp_path)),
            UserProvidedDecodingConfig(max_draft_len=2, drafter=mock.Mock(spec=[])),
        ):
            with _small_engine(self.MODEL_PATH, speculative_config=spec_config, disable_overlap_scheduler=True) as llm:
                assert llm.generate(["Hello"])

    def test_guided_decoding(self):
        with mock.patch.dict(os.environ, {"TRTLLM_XGUIDANCE_LENIENT": "1"}):
            llm = LLM(self.MODEL_PATH, guided_decoding_backend="xgrammar")
            with llm:
                JsonModeEval(self.MODEL_NAME).evaluate(llm, extra_evaluator_kwargs=dict(apply_chat_template=True))

    def test_dummy_weights(self):
        with LLM(self.MODEL_PATH, load_format="dummy") as llm:
            GSM8K("acme/Unmeasured").evaluate(llm, is_integration_test=True)

    @pytest.mark.parametrize("variable", ["INTEGRATION_TEST", "TRTLLM_ACCURACY_NO_REFERENCE"])
    def test_without_reference(self, variable, monkeypatch):
        monkeypatch.setenv(variable, "1")
        with LLM(self.MODEL_PATH, stream_interval=4) as llm:
            GSM8K("acme/Unmeasured").evaluate(llm)

    def test_flashinfer(self):
        try:
            llm = LLM(self.MODEL_PATH, attn_backend="FLASHINFER")
        except RuntimeError as error:
            if "lacks FlashInfer" in str(error):
                pytest.skip(str(error))
            raise
        with llm:
            GSM8K(self.MODEL_NAME).evaluate(llm)

    def test_fused_attention(self):
        if not has_fused_attention():
            pytest.skip("the engine has no fused attention here")
        with LLM(
            self.MODEL_PATH, sparse_attention_config=SkipSoftmaxAttentionConfig(threshold_scale_factor=0.5)
        ) as llm:
            GSM8K(self.MODEL_NAME).evaluate(llm)

    def test_sized_for_the_machine(self):
        kv_cache_config = KvCacheConfig(free_gpu_memory_fraction=0.8 if get_device_memory() > 100000 else 0.6)
        if get_host_total_memory() > 500000:
            kv_cache_config.host_cache_size = 8 * (1 << 30)
        with LLM(
            self.MODEL_PATH,
            tensor_parallel_size=min(get_device_count(), 4),
            kv_cache_config=kv_cache_config,
            max_batch_size=16 if is_sm_120f() else 64,
            enable_autotuner=platform.machine() != "aarch64",
            max_num_tokens=4096 if check_device_contain(["H20", "B200"]) else 2048,
            orchestrator_type="ray" if mpi_disabled() else None,
        ) as llm:
            GSM8K(self.MODEL_NAME).evaluate(llm)

    def test_all_ranks(self):
        ranks = get_mpi_world_size()
        if ranks == 1:
            pytest.skip("needs an MPI launcher")
        with LLM(self.MODEL_PATH, pipeline_parallel_size=ranks, gpus_per_node=get_device_count()) as llm:
            GSM8K(self.MODEL_NAME).evaluate(llm)

    @pytest.mark.ray
    @pytest.mark.skip_less_device(2)
    def test_ray_tp2(self):
        with LLM(self.MODEL_PATH, tensor_parallel_size=2, orchestrator_type="ray") as llm:
            MMLU(self.MODEL_NAME).evaluate(llm)

    @skip_ray
    @pytest.mark.skip_less_mpi_world_size(2)
    @pytest.mark.parametrize(
        "strategy",
        [
            pytest.param("NCCL", marks=skip_arm),
            pytest.param("MNNVL", marks=[skip_x86, skip_nvlink_inactive]),
            pytest.param("UB", marks=(skip_no_nvls, skip_device_contain_gb200)),
        ],
    )
    def test_allreduce(self, strategy):
        with LLM(self.MODEL_PATH, tensor_parallel_size=2, allreduce_strategy=strategy) as llm:
            GSM8K(self.MODEL_NAME).evaluate(llm)

    @pytest.mark.parametrize(
        "tokens_per_block",
        [
            pytest.param(16, marks=skip_post_hopper, id="to_hopper"),
            pytest.param(32, marks=[skip_pre_ada, skip_post_blackwell], id="ada_hopper"),
            pytest.param(64, marks=skip_post_blackwell_ultra, id="to_blackwell"),
            pytest.param(128, marks=skip_pre_rubin, id="from_rubin"),
        ],
    )
    def test_block_size(self, tokens_per_block):
        with LLM(self.MODEL_PATH, kv_cache_config=KvCacheConfig(tokens_per_block=tokens_per_block)) as llm:
            GSM8K(self.MODEL_NAME).evaluate(llm)


@pytest.mark.timeout(7200)
@pytest.mark.skip_less_device_memory(60000)
class TestLite(LlmapiAccuracyTestHarness):
    MODEL_NAME = "acme/Lite"
    MODEL_PATH = f"{llm_models_root()}/Acme-Lite/bf16"

    def _make_llm(self, model_path=None, tp=1, **more):
        return LLM(model_path or self.MODEL_PATH, tensor_parallel_size=tp, max_batch_size=32, **more)

    def _run(self, quant_algo=None, **more):
        with self._make_llm(**more) as llm:
            assert llm.args.quant_config.quant_algo == quant_algo
            GSM8K(self.MODEL_NAME).evaluate(llm)

    @parametrize_with_ids("cuda_graph,overlap_scheduler", [(False, False), (True, True)])
    @parametrize_with_ids("mtp_nextn", [0, pytest.param(2, marks=skip_pre_hopper)])
    def test_bfloat16(self, mtp_nextn, cuda_graph, overlap_scheduler):
        kv_cache_config = KvCacheConfig(free_gpu_memory_fraction=0.75)
        pytorch_config = dict(
            disable_overlap_scheduler=not overlap_scheduler,
            cuda_graph_config=CudaGraphConfig() if cuda_graph else None,
        )
        mtp_config = None
        if mtp_nextn > 0:
            mtp_config = MTPDecodingConfig(num_nextn_predict_layers=mtp_nextn)
        with LLM(
            self.MODEL_PATH,
            kv_cache_config=kv_cache_config,
            max_num_tokens=8192,
            **pytorch_config,
            speculative_config=mtp_config,
        ) as llm:
            task = GSM8K(self.MODEL_NAME)
            task.evaluate(llm)

    # There is no reference for MTP with an FP8 cache, and MTP is never compiled.
    @skip_no_hopper
    @parametrize_with_ids("fp8kv,mtp_nextn,torch_compile", [(True, 0, True), (True, 2, False), (False, 2, True)])
    def test_fp8_block_scales(self, fp8kv, mtp_nextn, torch_compile):
        if torch_compile and mtp_nextn > 0:
            pytest.skip("https://nvbugs/1000003")
        kv_cache_config = KvCacheConfig(free_gpu_memory_fraction=0.75)
        if fp8kv:
            kv_cache_config.dtype = "fp8"
        self._run(
            QuantAlgo.FP8_BLOCK_SCALES,
            model_path=f"{llm_models_root()}/Acme-Lite/fp8",
            kv_cache_config=kv_cache_config,
            torch_compile_config=_compile_config(torch_compile),
            speculative_config=MTPDecodingConfig(num_nextn_predict_layers=mtp_nextn) if mtp_nextn else None,
        )

    @skip_pre_hopper
    @pytest.mark.parametrize("tactic", [None, "deepgemm.masked.fp8"])
    def test_fp8_tactics(self, tactic):
        skip_unless_moe_tactic_runs_here(tactic)
        model_path = f"{llm_models_root()}/Acme-Lite/fp8"
        moe_config = moe_config_for(tactic or default_moe_tactic(), max_num_tokens=16384)
        self._run(QuantAlgo.FP8_BLOCK_SCALES, model_path=model_path, moe_config=moe_config)

    @skip_pre_blackwell
    @pytest.mark.skip_less_device(4)
    @pytest.mark.parametrize("tactic", ["cutlass", "trtllm_gen"])
    @pytest.mark.parametrize("tp_size,pp_size,ep_size", [(4, 1, 4), (2, 2, 1)], ids=["ep4", "tp2pp2"])
    def test_nvfp4_4gpus(self, tp_size, pp_size, ep_size, tactic):
        skip_unless_moe_tactic_runs_here(tactic)
        options = {"moe_config": moe_config_for(tactic)}
        if ep_size > 1:
            options.update(
                enable_attention_dp=True,
                attention_dp_config=AttentionDpConfig(enable_balance=True, timeout_iters=20),
            )
            options.update({"kv_cache_config": KvCacheConfig(dtype="fp8")})
        with LLM(
            f"{llm_models_root()}/Acme-Lite/nvfp4",
            tensor_parallel_size=tp_size,
            pipeline_parallel_size=pp_size,
            moe_expert_parallel_size=ep_size,
            **options,
        ) as llm:
            assert llm.args.quant_config.quant_algo == QuantAlgo.NVFP4
            GSM8K(self.MODEL_NAME).evaluate(llm)

    @skip_no_sm120
    def test_nvfp4_workstation(self):
        self._run(
            QuantAlgo.NVFP4, model_path=f"{llm_models_root()}/Acme-Lite/nvfp4", moe_config=MoeConfig(backend="CUTLASS")
        )

    @pytest.mark.skip_less_device(4)
    @pytest.mark.skip_device_not_contain(["H20", "B200"])
    def test_load_balancer(self):
        num_experts = 72
        balancer = MoeLoadBalancerConfig(num_slots=num_experts + 8, layer_updates_per_iter=0)
        moe_config = MoeConfig(load_balancer=balancer)
        if is_sm_100f(get_sm_version()):
            moe_config.load_balancer.layer_updates_per_iter = 2
        self._run(tp=4, moe_expert_parallel_size=4, enable_attention_dp=True, moe_config=moe_config)

    # The second has no least length yet, and the third no entry.
    @skip_pre_hopper
    @parametrize_with_ids("nextn", [1, 2, 3])
    def test_mtp_acceptance(self, nextn):
        with self._make_llm(speculative_config=MTPDecodingConfig(num_nextn_predict_layers=nextn)) as llm:
            GSM8K(self.MODEL_NAME).evaluate(llm)
            assert_acceptance_length_for_llm(f"TestLite::test_mtp_acceptance[nextn={nextn}]", llm)

    @pytest.mark.skip_less_device(4)
    @pytest.mark.parametrize("cp_size", [1, 2], ids=lambda size: f"cp{size}")
    def test_context_parallel(self, cp_size):
        if cp_size > 1 and not built_with("multi_device"):
            pytest.skip("this build has no context parallelism")
        cp_config = {"cp_type": "HELIX", "tokens_per_block": 32} if cp_size > 1 else None
        self._run(tp=4 // cp_size, context_parallel_size=cp_size, cp_config=cp_config)

    @pytest.mark.skipif(get_sm_version() != 107, reason="needs SM 107")
    @skip_no_rubin
    def test_fine_grained_sync(self):
        self._run(use_fine_grained_sync=True)

    # These options are newer than the checkout's engine.
    @skip_pre_hopper
    def test_next_release(self):
        self._run(
            autotuner_nvmmh_config=AutoTunerNvMMHConfig(),
            moe_config=MoeConfig(tactic="trtllm_gen" if is_sm_100f() else None),
            kv_cache_config=KvCacheConfig(block_reuse_config=BlockReuseConfig(policy="per_request")),
        )


@pytest.mark.skip_less_device_memory(80000)
@pytest.mark.skip_less_mpi_world_size(8)
class TestBig(LlmapiAccuracyTestHarness):
    MODEL_NAME = "acme/Big-400B"
    MODEL_PATH = f"{llm_models_root()}/Acme/Big-400B"

    @skip_no_sm100f
    @pytest.mark.parametrize(
        "tp_size,mtp_nextn,max_batch_size",
        [
            (8, 0, 32),
            pytest.param(
                4, 3, 16, marks=[pytest.mark.skip_less_mpi_world_size(4), pytest.mark.skip_less_device_memory(185000)]
            ),
        ],
        ids=["throughput", "latency_tp4"],
    )
    def test_nvfp4(self, tp_size, mtp_nextn, max_batch_size):
        with LLM(
            f"{llm_models_root()}/Acme/Big-400B-FP4",
            tensor_parallel_size=tp_size,
            moe_expert_parallel_size=tp_size,
            max_batch_size=max_batch_size,
            cuda_graph_config=CudaGraphConfig(max_batch_size=max_batch_size, enable_padding=True),
            speculative_config=MTPDecodingConfig(num_nextn_predict_layers=mtp_nextn) if mtp_nextn > 0 else None,
        ) as llm:
            assert llm.args.quant_config.quant_algo == QuantAlgo.NVFP4
            _evaluate_all(llm, self.MODEL_NAME, [GSM8K] if mtp_nextn else [MMLU, GSM8K])

    @skip_pre_hopper
    @pytest.mark.skip_less_device(8)
    @pytest.mark.skip_less_device_memory(140000)
    @pytest.mark.skip_less_host_memory(1000000)
    def test_fp8_one_node(self):
        if is_sm_100f():
            moe_config = MoeConfig(backend="DEEPGEMM", max_num_tokens=16384)
            kv_cache_config = KvCacheConfig(free_gpu_memory_fraction=0.6)
        else:
            moe_config = MoeConfig()
            kv_cache_config = KvCacheConfig(free_gpu_memory_fraction=0.9)
        with LLM(
            self.MODEL_PATH, tensor_parallel_size=8, moe_config=moe_config, kv_cache_config=kv_cache_config
        ) as llm:
            GSM8K(self.MODEL_NAME).evaluate(llm)

    @pytest.mark.skip_less_mpi_world_size(2)
    @pytest.mark.skip_less_device_memory(183000)
    def test_sparse_attention_starts(self):
        sm_version = get_sm_version()
        if sm_version not in (100, 103):
            pytest.skip(f"no sparse kernels for SM {sm_version}")
        configs = [
            DeepSeekSparseAttentionConfig(index_topk=2048),
            DeepSeekV4SparseAttentionConfig(window_size=128),
            RocketSparseAttentionConfig(prompt_budget=1024),
            QSASparseAttentionConfig(),
            MiniMaxM3SparseAttentionConfig(implementation="triton"),
        ]
        for config in configs:
            with _small_engine(
                self.MODEL_PATH,
                tensor_parallel_size=2,
                load_format="dummy",
                kv_cache_config=KvCacheConfig(enable_block_reuse=False),
                sparse_attention_config=config,
            ) as llm:
                GSM8K(self.MODEL_NAME).evaluate(llm, is_integration_test=True)


class TestHybrid(LlmapiAccuracyTestHarness):
    MODEL_NAME = "acme/Hybrid-30B"
    MODEL_PATH = f"{llm_models_root()}/Acme/Hybrid-30B"

    kv_cache_config = KvCacheConfig(enable_block_reuse=False, mamba_ssm_cache_dtype="float32")

    @skip_pre_blackwell
    def test_nvfp4(self):
        with LLM(f"{self.MODEL_PATH}-NVFP4", kv_cache_config=self.kv_cache_config) as llm:
            GSM8K(self.MODEL_NAME).evaluate(llm)

    @pytest.mark.skip_less_device_memory(80000)
    @parametrize_with_ids("block_reuse", [False, True])
    def test_snapshots(self, block_reuse):
        kv_cache_config = KvCacheConfig(enable_block_reuse=block_reuse)
        if block_reuse:
            kv_cache_config.mamba_state_config.periodic_snapshot_interval = 256
        else:
            kv_cache_config.mamba_state_config = MambaStateConfig(periodic_snapshot_interval=0)
        with LLM(self.MODEL_PATH, kv_cache_config=kv_cache_config) as llm:
            GSM8K(self.MODEL_NAME).evaluate(llm)


@skip_pre_hopper
@skip_no_mxfp4_swizzle
class TestOpen(LlmapiAccuracyTestHarness):
    MODEL_PATH = f"{llm_models_root()}/Acme/Open-120B"

    extra_evaluator_kwargs = {"fewshot_as_multiturn": True}

    @pytest.fixture(autouse=True)
    def needs_a_data_centre_gpu(self):
        if is_sm_120f():
            pytest.skip("not tuned for this GPU")

    def test_w4(self):
        model_name = "Open/120B-MXFP4"
        backend = "TRITON" if get_sm_version() == 90 else "TRTLLM"
        llm = LLM(self.MODEL_PATH, moe_config=MoeConfig(backend=backend), max_seq_len=8192)
        with llm:
            GSM8K(model_name).evaluate(llm, extra_evaluator_kwargs=self.extra_evaluator_kwargs)
            GSM8K("Open/120B-MXFP4").evaluate(llm, extra_acc_spec="effort=low")

    # The model has no MMLU rows at all.
    def test_w4_mmlu(self):
        with LLM(self.MODEL_PATH) as llm:
            MMLU("Open/120B-MXFP4").evaluate(llm)


@pytest.mark.parametrize("folder", ["Extra-3B", "Extra-3B-Preview"])
def test_optional_checkpoint(folder):
    model_path = f"{llm_models_root()}/Acme/{folder}"
    if not os.path.exists(model_path):
        pytest.skip(f"{model_path} is not mounted")
    with LLM(model_path, trust_remote_code=True) as llm:
        GSM8K("acme/Extra-3B").evaluate(llm)
