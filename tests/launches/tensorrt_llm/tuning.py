"""Engine code that changes what a test hands to it."""


def apply_profile(options):
    options["max_batch_size"] = 24
    options["stream_interval"] = 4
    options.pop("enable_chunked_prefill", None)


def fit_cache(kv_cache_config):
    kv_cache_config.free_gpu_memory_fraction = 0.35


class Tuner:
    """Keeps the options that it is given, and changes them later."""

    def __init__(self, options):
        self.options = options

    def tune(self):
        self.options["max_num_tokens"] = 3072
