import math
from types import SimpleNamespace

from .._record import plain, record
from .._utils import built_with, device_count, mpi_world_size
from ..quantization import QuantAlgo
from .llm_args import LlmArgs

# What each checkpoint's own files would say of its weights and of its KV cache.
CHECKPOINTS = {
    "Acme/Tiny-1B-FP8": (QuantAlgo.FP8, None),
    "Acme-Lite/fp8": (QuantAlgo.FP8_BLOCK_SCALES, None),
    "Acme-Lite/nvfp4": (QuantAlgo.NVFP4, None),
    "Acme/Big-400B": (QuantAlgo.FP8_BLOCK_SCALES, None),
    "Acme/Big-400B-FP4": (QuantAlgo.NVFP4, QuantAlgo.FP8),
    "Acme/Hybrid-30B-NVFP4": (QuantAlgo.MIXED_PRECISION, QuantAlgo.FP8),
    "Acme/Open-120B": (QuantAlgo.W4A16_MXFP4, None),
}


class SamplingParams(SimpleNamespace):
    pass


class LLM:
    def __init__(self, model, **options):
        record([model], aggregated=options)
        options = plain(options)
        cache = options.get("kv_cache_config", {})
        if cache.get("free_gpu_memory_fraction", 0.9) > 1 or options.get("max_batch_size", 1) < 1:
            raise ValueError("an option is out of range")
        if options.get("attn_backend") == "FLASHINFER" and not built_with("flashinfer"):
            raise RuntimeError("this build lacks FlashInfer")
        ranks = math.prod(options.get(f"{kind}_parallel_size", 1) for kind in ("tensor", "pipeline", "context"))
        if ranks > max(device_count(), mpi_world_size()):
            raise RuntimeError(f"no {ranks} GPUs")

        self.args = LlmArgs(model, options.get("dtype", "auto"))
        weights, stored = CHECKPOINTS.get(plain(model), (None, None))
        asked = {"fp8": QuantAlgo.FP8, "nvfp4": QuantAlgo.NVFP4}.get(cache.get("dtype"))
        self.args.quant_config.quant_algo = weights
        self.args.quant_config.kv_cache_quant_algo = asked or stored
        if options.get("speculative_config"):
            self.args.speculative_config = SimpleNamespace(**options["speculative_config"])

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.shutdown()

    def generate(self, prompts, sampling_params=None):
        return [prompt[::-1] for prompt in prompts]

    def shutdown(self):
        pass
