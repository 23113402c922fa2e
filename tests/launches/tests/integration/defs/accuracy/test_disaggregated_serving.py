"""Tests that build their workers' options as dicts."""

import contextlib
import math
import os
import secrets
import tempfile
from types import SimpleNamespace

import pytest

from tensorrt_llm._record import record
from tensorrt_llm.llmapi import LlmArgs, MTPDecodingConfig
from tensorrt_llm.quantization import QuantAlgo

from ..conftest import (
    get_device_count,
    get_sm_version,
    llm_models_root,
    parametrize_with_ids,
    skip_no_hopper,
    skip_no_sm100f,
    skip_pre_hopper,
)
from .accuracy_core import (
    GSM8K,
    MMLU,
    JsonModeEval,
    LlmapiAccuracyTestHarness,
    assert_acceptance_length,
    get_accuracy_task,
)


@contextlib.contextmanager
def launch_disaggregated_llm(
    disaggregated_server_config,
    ctx_server_config,
    gen_server_config,
    model_name,
    tensor_parallel_size=1,
    ctx_model=None,
    gen_model=None,
    enable_perf=False,
    extra_env=None,
    gen_extra_env=None,
):
    roles = {}
    for role, config in (("context", ctx_server_config), ("generation", gen_server_config)):
        roles[role] = {"num_instances": disaggregated_server_config[f"{role}_servers"]["num_instances"], **config}
        if tensor_parallel_size != 1:
            roles[role].setdefault("tensor_parallel_size", tensor_parallel_size)
    server = {key: value for key, value in disaggregated_server_config.items() if not key.endswith("_servers")}
    record([model_name, ctx_model or model_name, gen_model or model_name], server=server, **roles)

    sizes = ("num_instances", "tensor_parallel_size", "pipeline_parallel_size", "context_parallel_size")
    need = sum(math.prod(role.get(size, 1) for size in sizes) for role in roles.values())
    if need > get_device_count():
        raise RuntimeError(f"no {need} GPUs on this node")

    # What the launcher adds is its own, and is not in the record.
    added = {"disagg_cluster": {"cluster_uri": "acme"}, "internal_request_auth_key": secrets.token_hex(8)}
    if enable_perf:
        added.update(return_perf_metrics=True, perf_metrics_max_requests=1000)
    files = {name: {**config, **added} for name, config in {**roles, "server": {**server, "port": 0}}.items()}
    environments = {"context": extra_env or {}, "generation": {**(extra_env or {}), **(gen_extra_env or {})}}

    args = LlmArgs(model=model_name)
    if "FP4" in model_name.removeprefix(llm_models_root()):
        args.quant_config.quant_algo = "NVFP4"
    yield SimpleNamespace(args=args, files=files, environments=environments)


def run_accuracy_test(llm, model_name, test_sets=(MMLU, GSM8K), extra_acc_spec=None):
    for test_set in test_sets:
        if isinstance(test_set, str):
            test_set = get_accuracy_task(test_set)
        task = test_set(model_name)
        task.evaluate(llm, extra_acc_spec=extra_acc_spec)


def run_parallel_test(
    model_name, model_path, *, ctx_pp, ctx_tp, gen_pp, gen_tp, ctx_instances=1, gen_instances=1, test_sets=("GSM8K",)
):
    if ctx_tp * ctx_pp * ctx_instances + gen_tp * gen_pp * gen_instances > get_device_count():
        pytest.skip("too few GPUs for these workers")
    kv_cache_config = {"free_gpu_memory_fraction": 0.5}
    ctx_server_config = {
        "pipeline_parallel_size": ctx_pp,
        "tensor_parallel_size": ctx_tp,
        "disable_overlap_scheduler": True,
        "kv_cache_config": kv_cache_config,
        "cache_transceiver_config": {"backend": "DEFAULT"},
    }
    gen_server_config = {
        "pipeline_parallel_size": gen_pp,
        "tensor_parallel_size": gen_tp,
        "kv_cache_config": kv_cache_config,
        "cache_transceiver_config": {"backend": "DEFAULT"},
    }
    ctx_urls = [f"localhost:{8001 + index}" for index in range(ctx_instances)]
    gen_urls = [f"localhost:{8101 + index}" for index in range(gen_instances)]
    disaggregated_server_config = {
        "hostname": "localhost",
        "port": 8000,
        "backend": "pytorch",
        "context_servers": {"num_instances": ctx_instances, "urls": ctx_urls},
        "generation_servers": {"num_instances": gen_instances, "urls": gen_urls},
    }
    with launch_disaggregated_llm(disaggregated_server_config, ctx_server_config, gen_server_config, model_path) as llm:
        run_accuracy_test(llm, model_name, test_sets)


def front(ctx_instances=1, gen_instances=1):
    return {
        "hostname": "localhost",
        "backend": "pytorch",
        "context_servers": {"num_instances": ctx_instances},
        "generation_servers": {"num_instances": gen_instances},
    }


def run_with_offload(model_name, model_path, ctx_server_config, gen_server_config):
    with tempfile.TemporaryDirectory() as folder:
        for role, config in (("ctx", ctx_server_config), ("gen", gen_server_config)):
            cache = dict(config.get("kv_cache_config", {}))
            cache["host_cache_size"] = 1 << 30
            cache["disk_cache_size"] = 4 << 30
            cache["disk_cache_path"] = os.path.join(folder, role)
            config["kv_cache_config"] = cache
        with launch_disaggregated_llm(front(), ctx_server_config, gen_server_config, model_path) as llm:
            run_accuracy_test(llm, model_name, ["GSM8K"])


@pytest.mark.timeout(3600)
@pytest.mark.skip_less_device(2)
class TestTiny(LlmapiAccuracyTestHarness):
    MODEL_NAME = "acme/Tiny-1B"
    MODEL_PATH = f"{llm_models_root()}/Acme/Tiny-1B"

    @pytest.mark.parametrize("overlap,backend", [(False, "UCX"), (True, "NIXL")])
    def test_auto_dtype(self, overlap, backend):
        ctx_server_config = {"disable_overlap_scheduler": True}
        gen_server_config = {"disable_overlap_scheduler": not overlap}
        ctx_server_config["cache_transceiver_config"] = {"backend": backend}
        gen_server_config["cache_transceiver_config"] = {"backend": backend}
        disaggregated_server_config = {
            "hostname": "localhost",
            "port": 8000,
            "backend": "pytorch",
            "context_servers": {"num_instances": 1, "urls": ["localhost:8001"]},
            "generation_servers": {"num_instances": 1, "urls": ["localhost:8002"]},
        }
        with launch_disaggregated_llm(
            disaggregated_server_config, ctx_server_config, gen_server_config, self.MODEL_PATH
        ) as llm:
            run_accuracy_test(llm, self.MODEL_NAME)

    @skip_pre_hopper
    def test_shared_cache_settings(self):
        kv_cache_config = {"enable_block_reuse": True}
        transceiver = {"backend": "NIXL"}
        ctx_server_config = {"kv_cache_config": kv_cache_config, "cache_transceiver_config": transceiver}
        gen_server_config = {"kv_cache_config": kv_cache_config, "cache_transceiver_config": transceiver}
        ctx_server_config["kv_cache_config"]["dtype"] = "fp8"
        transceiver["max_tokens_in_buffer"] = 8192
        # The launcher's object knows nothing of FP8 weights or caches, so the plain row fits.
        with launch_disaggregated_llm(front(), ctx_server_config, gen_server_config, f"{self.MODEL_PATH}-FP8") as llm:
            run_accuracy_test(llm, self.MODEL_NAME, ["MMLU", "GSM8K"])

    @skip_pre_hopper
    def test_eagle3(self):
        common = {
            "speculative_config": {
                "decoding_type": "Eagle3",
                "max_draft_len": 3,
                "speculative_model": f"{llm_models_root()}/Acme/Tiny-1B-Eagle3",
            },
            "max_batch_size": 16,
            "cache_transceiver_config": {"backend": "DEFAULT"},
        }
        ctx_server_config = {**common, "disable_overlap_scheduler": True, "cuda_graph_config": None}
        gen_server_config = {"max_batch_size": 1, **common, "max_num_tokens": 4096}
        with launch_disaggregated_llm(
            front(), ctx_server_config, gen_server_config, self.MODEL_PATH, enable_perf=True
        ) as llm:
            run_accuracy_test(llm, self.MODEL_NAME, [GSM8K])
            assert_acceptance_length("disagg::TestTiny::test_eagle3", 2.5)

    def test_guided_decoding(self):
        worker = {"guided_decoding_backend": "xgrammar", "cache_transceiver_config": {"backend": "DEFAULT"}}
        # The front's keys never reach a worker.
        server = dict(front(), max_retries=2)
        with launch_disaggregated_llm(
            server,
            worker,
            worker,
            model_name=self.MODEL_PATH,
            extra_env={"TRTLLM_XGUIDANCE_LENIENT": "1"},
            gen_extra_env={"TLLM_LOG_LEVEL": "INFO"},
        ) as llm:
            JsonModeEval(self.MODEL_NAME).evaluate(llm)

    @pytest.mark.parametrize("tp,pp", [(1, 2), (2, 2)], ids=["tp1pp2", "tp2pp2"])
    def test_tp_pp_symmetric(self, tp, pp):
        return run_parallel_test(self.MODEL_NAME, self.MODEL_PATH, ctx_pp=pp, ctx_tp=tp, gen_pp=pp, gen_tp=tp)

    def test_multi_instance(self):
        run_parallel_test(
            self.MODEL_NAME,
            self.MODEL_PATH,
            ctx_pp=1,
            ctx_tp=1,
            gen_pp=1,
            gen_tp=1,
            ctx_instances=2,
            gen_instances=2,
            test_sets=[MMLU],
        )

    @skip_no_hopper
    def test_quantized_generation(self):
        worker = {"cache_transceiver_config": {"backend": "DEFAULT"}}
        with launch_disaggregated_llm(
            front(),
            worker,
            dict(worker),
            self.MODEL_PATH,
            ctx_model=self.MODEL_PATH,
            gen_model=f"{self.MODEL_PATH}-FP8",
        ) as llm:
            run_accuracy_test(llm, self.MODEL_NAME, ["GSM8K"])

    def test_offload(self):
        common = {"kv_cache_config": {"max_tokens": 16384}, "cache_transceiver_config": {"backend": "NIXL"}}
        run_with_offload(self.MODEL_NAME, self.MODEL_PATH, {**common, "disable_overlap_scheduler": True}, {**common})


@skip_pre_hopper
@pytest.mark.skip_less_device(4)
class TestLite(LlmapiAccuracyTestHarness):
    MODEL_NAME = "acme/Lite"
    MODEL_PATH = f"{llm_models_root()}/Acme-Lite/bf16"

    def _configs(self, tp=None):
        ctx_server_config = {"disable_overlap_scheduler": True, "cache_transceiver_config": {"backend": "DEFAULT"}}
        gen_server_config = {"max_batch_size": 64, "cache_transceiver_config": {"backend": "DEFAULT"}}
        if tp is not None:
            for config in (ctx_server_config, gen_server_config):
                config.update(tensor_parallel_size=tp, moe_expert_parallel_size=tp)
        return ctx_server_config, gen_server_config, front()

    @parametrize_with_ids("mtp_nextn", [0, 2])
    def test_auto_dtype(self, mtp_nextn):
        ctx_server_config, gen_server_config, server = self._configs()
        if mtp_nextn > 0:
            ctx_server_config["speculative_config"] = {"decoding_type": "MTP", "num_nextn_predict_layers": mtp_nextn}
            gen_server_config["speculative_config"] = {"decoding_type": "MTP", "num_nextn_predict_layers": mtp_nextn}
        with launch_disaggregated_llm(
            server, ctx_server_config, gen_server_config, self.MODEL_PATH, tensor_parallel_size=2
        ) as llm:
            run_accuracy_test(llm, self.MODEL_NAME)

    def test_narrow_context(self):
        ctx_server_config, gen_server_config, server = self._configs()
        ctx_server_config["tensor_parallel_size"] = 1
        server["context_servers"]["num_instances"] = 2
        with launch_disaggregated_llm(server, ctx_server_config, gen_server_config, self.MODEL_PATH, 2) as llm:
            run_accuracy_test(llm, self.MODEL_NAME, ["GSM8K"])

    @pytest.mark.skip_less_device(8)
    def test_ctx_dp2_gen_tp4(self):
        ctx_server_config, gen_server_config, server = self._configs(tp=4)
        ctx_server_config["tensor_parallel_size"] = 2
        ctx_server_config["moe_expert_parallel_size"] = 2
        ctx_server_config["enable_attention_dp"] = True
        with launch_disaggregated_llm(server, ctx_server_config, gen_server_config, self.MODEL_PATH) as llm:
            run_accuracy_test(llm, self.MODEL_NAME, ["GSM8K"])

    # There is no reference for MTP with an FP8 cache.
    @parametrize_with_ids("fp8kv", [False, True])
    def test_fp8_mtp(self, fp8kv):
        ctx_server_config, gen_server_config, server = self._configs(tp=2)
        for config in (ctx_server_config, gen_server_config):
            config["speculative_config"] = {"decoding_type": "MTP", "num_nextn_predict_layers": 1}
            config["kv_cache_config"] = {"dtype": "fp8" if fp8kv else "auto"}
            if get_sm_version() >= 100:
                config["moe_config"] = {"backend": "DEEPGEMM"}
        with launch_disaggregated_llm(
            server, ctx_server_config, gen_server_config, f"{llm_models_root()}/Acme-Lite/fp8"
        ) as llm:
            llm.args.quant_config.quant_algo = QuantAlgo.FP8_BLOCK_SCALES
            llm.args.speculative_config = MTPDecodingConfig(num_nextn_predict_layers=1)
            if fp8kv:
                llm.args.quant_config.kv_cache_quant_algo = "FP8"
            run_accuracy_test(llm, self.MODEL_NAME, ["GSM8K"])

    @skip_no_sm100f
    def test_helix(self):
        ctx_server_config, gen_server_config, server = self._configs()
        ctx_server_config["tensor_parallel_size"] = 2
        gen_server_config.update(context_parallel_size=2, cp_config={"cp_type": "HELIX", "tokens_per_block": 32})
        for config in (ctx_server_config, gen_server_config):
            config["kv_cache_config"] = {
                "enable_block_reuse": False,
                "enable_partial_reuse": False,
                "tokens_per_block": 32,
            }
        with launch_disaggregated_llm(server, ctx_server_config, gen_server_config, self.MODEL_PATH) as llm:
            run_accuracy_test(llm, self.MODEL_NAME, ["GSM8K"])


@skip_no_sm100f
@pytest.mark.skip_less_device(8)
class TestBig(LlmapiAccuracyTestHarness):
    MODEL_NAME = "acme/Big-400B"
    MODEL_PATH = f"{llm_models_root()}/Acme/Big-400B-FP4"

    # MMLU's only row has an FP8 cache, of which the launcher's object knows nothing.
    @pytest.mark.parametrize("task", ["GSM8K", "MMLU"])
    def test_nvfp4(self, task):
        worker = {"max_batch_size": 32, "cache_transceiver_config": {"backend": "NIXL"}}
        with launch_disaggregated_llm(front(), worker, worker, self.MODEL_PATH, tensor_parallel_size=4) as llm:
            run_accuracy_test(llm, self.MODEL_NAME, [task])
