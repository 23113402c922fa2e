"""The options of a benchmark, by patterns in its label."""

PATTERN_CONFIGS = [
    {"patterns": ["acme_tiny"], "config": {"cuda_graph_config": {"max_batch_size": 64}}},
    {"patterns": ["bfloat16-maxbs:64-maxnt:2048"], "config": {"enable_chunked_prefill": True}},
    {"patterns": ["-tp:2-gpus:2"], "config": {"enable_attention_dp": True}},
]


def merge(base, more):
    for key, value in more.items():
        if isinstance(value, dict):
            merge(base.setdefault(key, {}), value)
        else:
            base[key] = value


def get_model_yaml_config(label):
    config = {"print_iter_log": True, "cuda_graph_config": {"enable_padding": True}}
    for entry in PATTERN_CONFIGS:
        if any(pattern in label.lower() for pattern in entry["patterns"]):
            merge(config, entry["config"])
    return config
