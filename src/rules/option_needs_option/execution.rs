//! Prefill graphs, statistics and the smaller features.

use std::collections::BTreeSet;

use super::{Pairs, when};

pub fn check(pairs: &mut Pairs) {
    prefill_graphs(pairs);
    features(pairs);
    sparse_attention(pairs);
}

fn prefill_graphs(pairs: &mut Pairs) {
    const BACKEND: &str = "prefill_cuda_graph_backend";
    let settings = pairs.settings;
    if settings.node("torch_compile_config").is_some() {
        let piecewise = settings.enabled("torch_compile_config.enable_piecewise_cuda_graph");
        pairs.refused(
            piecewise,
            pairs.differs(BACKEND, "piecewise", "piecewise"),
            "piecewise graphs are on, but another prefill graph backend is chosen",
            "keep one of the two",
        );
        let [old, new] = ["torch_compile_config.capture_num_tokens", "prefill_capture_num_tokens"]
            .map(|path| settings.node(path));
        let numbers = |node: &crate::value::Node| node.value.as_ints().map(BTreeSet::from_iter);
        let differing = new.filter(|&new| {
            old.and_then(numbers).zip(numbers(new)).is_some_and(|(old, new)| old != new)
        });
        pairs.refused(
            old,
            differing.map(Some),
            "capture_num_tokens and prefill_capture_num_tokens differ",
            "keep only prefill_capture_num_tokens",
        );
    }
    if let breakable @ Some(_) = settings.is(BACKEND, "breakable") {
        let other = pairs
            .set("torch_compile_config")
            .or(pairs.set("lora_config"))
            .or(pairs.on("enable_lora"));
        pairs.refused(
            breakable,
            other,
            "breakable prefill graphs go with neither torch.compile nor LoRA",
            "remove one of the two",
        );
    }
}

fn features(pairs: &mut Pairs) {
    let settings = pairs.settings;
    if let early @ Some(_) = settings.enabled("enable_early_first_token_response") {
        let other =
            pairs.on("disable_overlap_scheduler").or(pairs.set("cache_transceiver_config.backend"));
        pairs.doubtful(
            early,
            other,
            "the engine turns early first tokens off without the overlap scheduler, or with a \
             transceiver",
            "remove it",
        );
    }
    if let stats @ Some(_) = settings.enabled("enable_iter_req_stats") {
        pairs.doubtful(
            stats,
            pairs.off("enable_iter_perf_stats"),
            "request statistics are only collected with enable_iter_perf_stats",
            "turn that on too",
        );
    }
    if let balance @ Some(_) = settings.enabled("attention_dp_config.enable_balance") {
        let negative = |path| when(settings.int(path), |steps| steps < 0);
        let other = negative("attention_dp_config.timeout_iters")
            .or(negative("attention_dp_config.batching_wait_iters"));
        pairs.refused(
            balance,
            other,
            "balancing needs step counts of at least 0",
            "correct the count",
        );
    }
    if let skip @ Some(_) = settings.enabled("enable_mla_skip_correction") {
        pairs.refused(
            skip,
            pairs.differs("attn_backend", "TRTLLM", "TRTLLM"),
            "MLA skip correction needs the TRTLLM attention backend",
            "remove one of the two",
        );
    }
    if let ray @ Some(_) =
        settings.node("ray_worker_extension_cls").or(settings.node("ray_placement_config"))
    {
        pairs.refused(
            ray,
            pairs.differs("orchestrator_type", "", "ray"),
            "this Ray setting needs the Ray orchestrator",
            "set orchestrator_type to \"ray\"",
        );
    }
    if let encoder @ Some(_) = settings.enabled("mm_encoder_only") {
        let other = pairs.on("encode_only").or(pairs.on("disable_mm_encoder"));
        pairs.refused(
            encoder,
            other,
            "mm_encoder_only excludes encode_only and disable_mm_encoder",
            "keep one of them",
        );
    }
    if let hook @ Some(_) = settings.node("post_processor_hook") {
        pairs.refused(
            hook,
            pairs.on("skip_tokenizer_init"),
            "a post-processor hook needs the tokenizer",
            "remove skip_tokenizer_init",
        );
    }
    if let lora @ Some(_) = settings.enabled("lora_config.cuda_graph_specialize_lora") {
        pairs.refused(
            lora,
            pairs.on("enable_attention_dp"),
            "graphs specialized for LoRA exclude attention DP",
            "remove one of the two",
        );
    }
}

fn sparse_attention(pairs: &mut Pairs) {
    const KERNELS: &str = "sparse_attention_config.implementation";
    let settings = pairs.settings;
    let Some(minimax) = settings.is("sparse_attention_config.algorithm", "minimax_m3") else {
        return;
    };
    let block = when(settings.int("sparse_attention_config.sparse_block_size"), |size| size != 128);
    pairs.refused(
        settings.is(KERNELS, "msa"),
        block,
        "the msa kernels need sparse_block_size 128",
        "remove sparse_block_size",
    );
    let triton = pairs.differs(KERNELS, "triton", "msa");
    pairs.refused(
        settings.is("sparse_attention_config.indexer_kv_dtype", "fp8"),
        triton,
        "an FP8 index needs the msa kernels",
        "set implementation to \"msa\"",
    );
    let has_eagle =
        pairs.unit.speculation.filter(|speculation| speculation.method.value == "Eagle3");
    if pairs.is_from(crate::engine::Release::V1_4)
        && triton.is_some()
        && settings.null("cuda_graph_config").is_none()
    {
        let eagle = has_eagle.and_then(|speculation| speculation.method.node);
        pairs.refused(
            eagle,
            Some(Some(minimax)),
            "Eagle3 on MiniMax-M3's triton kernels needs CUDA graphs off",
            "set cuda_graph_config to null, or use the msa kernels",
        );
    }
}
