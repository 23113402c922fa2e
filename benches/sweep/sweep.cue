package sweep

import "list"

knobs: *1 | int @tag(knobs,type=int)

#Worker: {
	num_instances:             *1 | int
	tensor_parallel_size:      *4 | int
	moe_expert_parallel_size:  *4 | int
	pipeline_parallel_size:    *1 | int
	max_batch_size:            *16 | int
	max_num_tokens:            *8448 | int
	max_seq_len:               *9419 | int
	enable_attention_dp:       *false | bool
	disable_overlap_scheduler: *false | bool
	enable_chunked_prefill:    *false | bool
	print_iter_log:            *true | bool
	stream_interval:           *20 | int
	kv_cache_config: {
		enable_block_reuse:       *false | bool
		free_gpu_memory_fraction: *0.85 | (>0 & <=1)
		dtype:                    *"fp8" | string
		tokens_per_block:         *32 | int
	}
	moe_config: backend: *"CUTLASS" | "TRTLLM"
	cuda_graph_config: {
		enable_padding: *true | bool
		batch_sizes: [1, 2, 4, 8, 16]
		batch_sizes: [...<=max_batch_size]
	}
	cache_transceiver_config: {
		backend:              *"UCX" | string
		max_tokens_in_buffer: *8448 | int
	}
	_tp_divisible_by_ep: 0 & mod(tensor_parallel_size, moe_expert_parallel_size)
}

configs: {
	for m in ["deepseek-r1", "qwen3-235b", "llama4-scout", "gpt-oss-120b", "kimi-k2"]
	for tp in [4, 8]
	for bs in [32, 64, 128, 256, 512]
	for moe in ["CUTLASS", "TRTLLM"]
	for k in list.Range(0, knobs, 1)
	let tok = 1024 + 128*k {
		"\(m)_tp\(tp)_bs\(bs)_\(moe)_t\(tok)": {
			model:    m
			hostname: "localhost"
			backend:  "pytorch"
			context_servers: #Worker & {
				disable_overlap_scheduler: true
				moe_config: backend: moe
			}
			generation_servers: #Worker & {
				tensor_parallel_size: tp
				max_batch_size:       bs
				max_num_tokens:       tok
				enable_attention_dp:  true
				moe_config: backend: moe
				kv_cache_config: free_gpu_memory_fraction: 0.7
			}
		}
	}
}

// Input of `cue exp writefs`, the makers' advice for writing many files.
files: {
	tool: "sweep"
	create: {for name, c in configs {"\(name).yaml": contents: c}}
}
