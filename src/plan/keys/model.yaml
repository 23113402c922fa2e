# The keys of a model. A fact that is unknown silences the rules that need it.
path: {type: string, non_empty: true, required: true, doc: 'The checkpoint, usually relative to LLM_MODELS_ROOT.'}
quant: {type: string, doc: The format of its weights.}
kv_quant: {type: enum, values: [fp8, nvfp4, none], doc: The KV cache type that the checkpoint asks for.}
attention: {type: enum, values: [gqa, mla], doc: The kind of attention.}
heads: {type: int, min: 1, doc: Attention heads.}
kv_heads: {type: int, min: 1, doc: KV heads.}
layers: {type: int, min: 1, doc: Hidden layers.}
experts: {type: int, min: 0, doc: Routed experts in a layer; 0 for a dense model.}
mtp_layers: {type: int, min: 0, doc: Layers for multi-token prediction.}
max_positions: {type: int, min: 1, doc: The longest sequence that the model takes.}
hf_config: {type: string, non_empty: true, doc: 'A config.json, relative to the specs folder, that gives the facts not written here.'}
drafts_for: {type: list, items: model, doc: The models that this one may draft for.}
env: {type: map, open: true, doc: Environment variables for every test of this model.}
