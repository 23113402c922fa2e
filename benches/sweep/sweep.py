"""The sweep in Python with pydantic: `python3 sweep.py KNOBS OUT`."""

import itertools
import sys
from typing import Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, model_validator


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class KvCache(Strict):
    enable_block_reuse: bool = False
    free_gpu_memory_fraction: float = Field(0.85, gt=0, le=1)
    dtype: str = "fp8"
    tokens_per_block: int = 32


class Moe(Strict):
    backend: Literal["CUTLASS", "TRTLLM"] = "CUTLASS"


class CudaGraph(Strict):
    enable_padding: bool = True
    batch_sizes: list[int] = [1, 2, 4, 8, 16]


class Transceiver(Strict):
    backend: str = "UCX"
    max_tokens_in_buffer: int = 8448


class Worker(Strict):
    num_instances: int = 1
    tensor_parallel_size: int = 4
    moe_expert_parallel_size: int = 4
    pipeline_parallel_size: int = 1
    max_batch_size: int = 16
    max_num_tokens: int = 8448
    max_seq_len: int = 9419
    enable_attention_dp: bool = False
    disable_overlap_scheduler: bool = False
    enable_chunked_prefill: bool = False
    print_iter_log: bool = True
    stream_interval: int = 20
    kv_cache_config: KvCache = Field(default_factory=KvCache)
    moe_config: Moe = Field(default_factory=Moe)
    cuda_graph_config: CudaGraph = Field(default_factory=CudaGraph)
    cache_transceiver_config: Transceiver = Field(default_factory=Transceiver)

    @model_validator(mode="after")
    def rules(self) -> "Worker":
        if self.tensor_parallel_size % self.moe_expert_parallel_size:
            raise ValueError("tp must be divisible by ep")
        if max(self.cuda_graph_config.batch_sizes) > self.max_batch_size:
            raise ValueError("batch_sizes exceed max_batch_size")
        return self


class Config(Strict):
    model: str
    hostname: str = "localhost"
    backend: str = "pytorch"
    context_servers: Worker
    generation_servers: Worker


for m, tp, bs, moe, tok in itertools.product(
    ["deepseek-r1", "qwen3-235b", "llama4-scout", "gpt-oss-120b", "kimi-k2"],
    [4, 8],
    [32, 64, 128, 256, 512],
    ["CUTLASS", "TRTLLM"],
    [1024 + 128 * k for k in range(int(sys.argv[1]))],
):
    c = Config(
        model=m,
        context_servers=Worker(
            disable_overlap_scheduler=True, moe_config=Moe(backend=moe)
        ),
        generation_servers=Worker(
            tensor_parallel_size=tp,
            max_batch_size=bs,
            max_num_tokens=tok,
            enable_attention_dp=True,
            moe_config=Moe(backend=moe),
            kv_cache_config=KvCache(free_gpu_memory_fraction=0.7),
        ),
    )
    with open(f"{sys.argv[2]}/{m}_tp{tp}_bs{bs}_{moe}_t{tok}.yaml", "w") as f:
        f.write(yaml.dump(c.model_dump(), Dumper=yaml.CSafeDumper, sort_keys=False))
