//! Speculative decoding.

use super::{Pairs, above_one, when};
use crate::engine::{Release, Settings, Speculation};

pub fn check(pairs: &mut Pairs) {
    let Some(speculation) = pairs.unit.speculation else { return };
    let Some(config) =
        pairs.settings.node("speculative_config").and_then(|node| node.value.as_map())
    else {
        return;
    };
    let config = Settings::of(config);
    schedule(pairs, config, speculation);
    tree(pairs, config, speculation);
    scheduling(pairs, config, speculation);
    rejection_sampling(pairs, config, speculation);
    method_keys(pairs, config, speculation);
}

fn schedule(pairs: &mut Pairs, config: Settings, speculation: Speculation) {
    let Some(node) = config.node("draft_len_schedule") else { return };
    pairs.refused(
        Some(node),
        config.node("max_concurrency").map(Some),
        "draft_len_schedule excludes max_concurrency",
        "keep one of the two",
    );
    let (Some(schedule), Some(length)) = (node.value.as_map(), speculation.length) else { return };
    let step = |(size, drafts): &(crate::value::Key, crate::value::Node)| {
        Some((size.to_string().parse::<i64>().ok()?, drafts.value.as_int()?))
    };
    let steps: Option<Vec<_>> = schedule.iter().map(step).collect();
    let is_sound = steps.is_some_and(|steps| {
        steps.iter().all(|&(size, drafts)| size >= 1 && (0..=length.value).contains(&drafts))
            && steps.iter().min().is_none_or(|first| first.1 == length.value)
    });
    let cure = "map batch sizes of at least 1 to lengths from 0 to max_draft_len, and the smallest \
                to max_draft_len itself";
    pairs.refused(
        Some(node),
        (!is_sound).then_some(length.node),
        "this draft_len_schedule does not fit max_draft_len",
        cure,
    );
}

fn tree(pairs: &mut Pairs, config: Settings, speculation: Speculation) {
    let branches = config.count("dynamic_tree_max_topK");
    let dynamic @ Some(_) = config.enabled("use_dynamic_tree") else {
        let off = config.disabled("use_dynamic_tree").map(|flag| flag.node);
        return pairs.doubtful(
            branches.and_then(|branches| branches.node),
            off,
            "the engine drops dynamic_tree_max_topK without use_dynamic_tree",
            "turn that on, or remove this",
        );
    };
    let has_no_length = config.lacks("max_draft_len") && config.lacks("num_nextn_predict_layers");
    let is_incomplete = config.lacks("dynamic_tree_max_topK") || has_no_length;
    pairs.refused(
        dynamic,
        is_incomplete.then_some(None),
        "a dynamic tree needs max_draft_len and dynamic_tree_max_topK",
        "set both",
    );
    pairs.refused(
        dynamic,
        config.node("eagle_choices").map(Some),
        "a dynamic tree excludes eagle_choices",
        "keep one of the two",
    );
    if let (Some(total), Some(length), Some(branches)) =
        (config.int("max_total_draft_tokens"), speculation.length, branches)
    {
        let (least, most) = (length.value, length.value * branches.value);
        let message =
            format!("max_total_draft_tokens must lie between {least} and {most} for this tree");
        pairs.refused(
            total.node,
            (!(least..=most).contains(&total.value)).then_some(branches.node),
            &message,
            "correct it, or leave it out",
        );
    }
}

fn scheduling(pairs: &mut Pairs, config: Settings, speculation: Speculation) {
    let (method, unit) = (speculation.method, pairs.unit);
    let two_models = ["eagle3_one_model", "mtp_eagle_one_model"]
        .into_iter()
        .find_map(|key| config.disabled(key)?.node);
    let is_overridden = pairs.subject.releases.newest() > Release::V1_2;
    pairs.doubtful(
        two_models,
        is_overridden.then_some(None),
        "from 1.3 the engine overrides this, and always runs one model",
        "remove it",
    );
    let has_outer_drafter = matches!(method.value, "NGram" | "User_Provided");
    if has_outer_drafter || method.value == "SaveState" {
        let message = format!("the engine turns the overlap scheduler off for {}", method.value);
        pairs.doubtful(
            pairs.switched_off("disable_overlap_scheduler"),
            Some(method.node),
            &message,
            "set this to true",
        );
    }
    if has_outer_drafter || two_models.is_some() && !is_overridden {
        pairs.refused(
            method.node,
            above_one(unit.pp),
            "this drafter needs pp 1",
            "remove one of the two",
        );
    }
    if let flashinfer @ Some(_) =
        pairs.settings.is("attn_backend", "FLASHINFER").filter(|_| pairs.is_from(Release::V1_4))
    {
        pairs.refused(
            flashinfer,
            (method.value == "DFlash").then_some(method.node),
            "FLASHINFER attention does not go with DFlash",
            "use the TRTLLM attention backend",
        );
        // Whether a drafter shares the main model's cache is not told by its config.
        let overlaps = pairs
            .off("disable_overlap_scheduler")
            .filter(|_| !has_outer_drafter && method.value != "DFlash");
        let message = "on FLASHINFER attention most drafters need the overlap scheduler off, and \
                       one with its own KV cache does not run";
        pairs.doubtful(
            flashinfer,
            overlaps.map(|_| method.node),
            message,
            "set disable_overlap_scheduler to true, or use the TRTLLM attention backend",
        );
    }
}

fn rejection_sampling(pairs: &mut Pairs, config: Settings, speculation: Speculation) {
    let sampling @ Some(_) = config.enabled("use_rejection_sampling") else { return };
    let method = speculation.method;
    let without_model = matches!(method.value, "NGram" | "SA").then_some(method.node);
    let other = without_model
        .or(config.node("sa_config").map(Some))
        .or(when(config.count("dynamic_tree_max_topK"), |branches| branches > 32));
    pairs.refused(
        sampling,
        other,
        "rejection sampling excludes NGram, SA, sa_config and trees with more than 32 branches",
        "remove one of the two",
    );
    if matches!(method.value, "PARD" | "DFlash" | "DSpark" | "Draft_Target")
        || config.enabled("use_mtp_vanilla").is_some()
    {
        let other = config
            .enabled("use_relaxed_acceptance_for_thinking")
            .map(Some)
            .or(above_one(pairs.unit.cp))
            .or(pairs.set("guided_decoding_backend"));
        pairs.refused(
            sampling,
            other,
            "with this method, rejection sampling excludes relaxed acceptance, cp and guided \
             decoding",
            "remove one of the two",
        );
    }
}

fn method_keys(pairs: &mut Pairs, config: Settings, speculation: Speculation) {
    match speculation.method.value {
        "SA" => {
            let Some(pool) = config.int("global_pool_size") else { return };
            pairs.refused(
                pool.node,
                config.disabled("enable_global_pool").map(|flag| flag.node),
                "global_pool_size needs enable_global_pool",
                "turn that on",
            );
            pairs.refused(
                pool.node,
                when(pairs.unit.batch, |batch| batch > pool.value),
                "global_pool_size is below max_batch_size",
                "raise it, or leave it out",
            );
        }
        "DSpark" => {
            let Some(block) = config.int("block_size") else { return };
            pairs.refused(
                block.node,
                when(speculation.length, |length| length != block.value),
                "DSpark's block_size differs from max_draft_len",
                "make them equal",
            );
        }
        _ => {}
    }
}
