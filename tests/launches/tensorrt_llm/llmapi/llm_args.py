"""The config classes. Each keeps only the fields that were given or assigned."""

import copy
import enum
from types import SimpleNamespace


class CapacitySchedulerPolicy(str, enum.Enum):
    GUARANTEED_NO_EVICT = "GUARANTEED_NO_EVICT"
    MAX_UTILIZATION = "MAX_UTILIZATION"


class ContextChunkingPolicy(str, enum.Enum):
    FIRST_COME_FIRST_SERVED = "FIRST_COME_FIRST_SERVED"
    EQUAL_PROGRESS = "EQUAL_PROGRESS"


class WaitingQueuePolicy(str, enum.Enum):
    FCFS = "fcfs"
    PRIORITY = "priority"


class Config:
    # The keys that the class stands for, and the class of each field that is a config by default.
    _implied = {}
    _inner = {}

    def __init__(self, **fields):
        vars(self).update(self._implied, **fields)

    def __getattr__(self, name):
        if name not in self._inner:
            raise AttributeError(name)
        return vars(self).setdefault(name, self._inner[name]())

    def model_dump(self):
        return dict(vars(self))

    def model_copy(self, update=None, deep=False):
        other = copy.deepcopy(self) if deep else copy.copy(self)
        vars(other).update(update or {})
        return other


class MambaStateConfig(Config):
    pass


class BlockReuseConfig(Config):
    pass


class KvCacheConfig(Config):
    _inner = {"mamba_state_config": MambaStateConfig, "block_reuse_config": BlockReuseConfig}

    dtype = "auto"
    enable_block_reuse = True
    tokens_per_block = 32


class CudaGraphConfig(Config):
    pass


class MoeConfig(Config):
    pass


class MoeLoadBalancerConfig(Config):
    pass


class TorchCompileConfig(Config):
    pass


class SchedulerConfig(Config):
    pass


class AttentionDpConfig(Config):
    pass


class AutoTunerNvMMHConfig(Config):
    pass


class MTPDecodingConfig(Config):
    _implied = {"decoding_type": "MTP"}


class Eagle3DecodingConfig(Config):
    _implied = {"decoding_type": "Eagle3"}


class EagleDecodingConfig(Config):
    _implied = {"decoding_type": "Eagle"}


class NGramDecodingConfig(Config):
    _implied = {"decoding_type": "NGram"}


class SADecodingConfig(Config):
    _implied = {"decoding_type": "SA"}


class PARDDecodingConfig(Config):
    _implied = {"decoding_type": "PARD"}


class DFlashDecodingConfig(Config):
    _implied = {"decoding_type": "DFlash"}


class DSparkDecodingConfig(Config):
    _implied = {"decoding_type": "DSpark"}


class DraftTargetDecodingConfig(Config):
    _implied = {"decoding_type": "Draft_Target"}


class AutoDecodingConfig(Config):
    _implied = {"decoding_type": "AUTO"}


class SaveHiddenStatesDecodingConfig(Config):
    _implied = {"decoding_type": "SaveState"}


class UserProvidedDecodingConfig(Config):
    _implied = {"decoding_type": "User_Provided"}


class SkipSoftmaxAttentionConfig(Config):
    _implied = {"algorithm": "skip_softmax"}


class DeepSeekSparseAttentionConfig(Config):
    _implied = {"algorithm": "dsa"}


class DeepSeekV4SparseAttentionConfig(Config):
    _implied = {"algorithm": "deepseek_v4"}


class RocketSparseAttentionConfig(Config):
    _implied = {"algorithm": "rocket"}


class QSASparseAttentionConfig(Config):
    _implied = {"algorithm": "qsa"}


class MiniMaxM3SparseAttentionConfig(Config):
    _implied = {"algorithm": "minimax_m3"}


class LlmArgs:
    def __init__(self, model, dtype="auto"):
        self.model = model
        self.dtype = dtype
        self.quant_config = SimpleNamespace(quant_algo=None, kv_cache_quant_algo=None)
        self.speculative_config = None
