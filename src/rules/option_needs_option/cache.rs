//! The KV cache, its manager, and the transceiver.

use super::{Holds, Pairs, above_one, when};
use crate::engine::{Release, Runtime};
use crate::plan::Role;

const MANAGER_V2: &str = "kv_cache_config.use_kv_cache_manager_v2";

pub fn check(pairs: &mut Pairs) {
    kv_cache(pairs);
    transceiver(pairs);
    pipelined_transfer(pairs);
    connector(pairs);
}

fn kv_cache(pairs: &mut Pairs) {
    let unit = pairs.unit;
    let Some(cache) = pairs.settings.node("kv_cache_config").and_then(|node| node.value.as_map())
    else {
        return;
    };
    let cache = crate::engine::Settings::of(cache);
    if let disk @ Some(_) =
        cache.node("disk_cache_size").filter(|size| size.value.as_int() > Some(0))
    {
        pairs.refused(
            disk,
            pairs.unset("kv_cache_config.disk_cache_path"),
            "a disk cache needs a disk_cache_path",
            "add one",
        );
    }
    if let Some(ratios) = cache.node("pool_ratio") {
        let sum: Option<f64> =
            ratios.one_or_many().iter().map(|ratio| ratio.value.as_number()).sum();
        let is_off = sum.is_some_and(|sum| (sum - 1.0).abs() > 1e-6);
        pairs.refused(
            Some(ratios),
            is_off.then_some(None),
            "the shares of pool_ratio do not add up to 1",
            "scale them",
        );
    }
    if cache.node("mamba_state_config").or(cache.node("block_reuse_config")).is_some() {
        let lists = [
            "mamba_state_config.additional_snapshot_offsets_from_start",
            "mamba_state_config.additional_snapshot_offsets_from_end",
        ];
        let extra = lists
            .into_iter()
            .filter_map(|path| cache.node(path))
            .find(|list| !list.one_or_many().is_empty());
        let snapshots = extra
            .or(cache.enabled("mamba_state_config.enable_branch_snapshot"))
            .or(cache.enabled("block_reuse_config.enable_branch_snapshot"));
        pairs.refused(
            snapshots,
            pairs.switched_off(MANAGER_V2).map(Some),
            "these Mamba snapshots need cache manager V2",
            "remove one of the two",
        );
    }
    // Only encoder-decoder models take this key, so it tells what the model is.
    if let cross @ Some(_) = cache.node("cross_kv_cache_fraction") {
        let split = pairs.on("enable_attention_dp").or(above_one(unit.pp)).or(above_one(unit.cp));
        pairs.refused(
            cross,
            split,
            "this key is only for encoder-decoder models, which run without attention DP, \
             pp and cp",
            "remove one of the two",
        );
    }
}

/// Holds if the worker's transport is known and is not NIXL.
fn not_nixl<'a>(pairs: &Pairs<'a, '_>) -> Holds<'a> {
    pairs
        .subject
        .transport(pairs.unit)
        .filter(|transport| transport.value != "NIXL")
        .map(|transport| transport.node)
}

fn not_python<'a>(pairs: &Pairs<'a, '_>) -> Holds<'a> {
    pairs
        .unit
        .runtime()
        .filter(|runtime| runtime.value == Runtime::Cpp)
        .map(|runtime| runtime.node)
        .or(not_nixl(pairs))
}

fn transceiver(pairs: &mut Pairs) {
    let settings = pairs.settings;
    if settings.lacks("cache_transceiver_config.backend") {
        return;
    }
    if let Some(python) = pairs.unit.runtime().filter(|runtime| runtime.value == Runtime::Python) {
        pairs.refused(
            python.node,
            not_nixl(pairs),
            "the PYTHON transceiver works only over NIXL",
            "use \"NIXL\", or the CPP runtime",
        );
        let endless = settings.null("cache_transceiver_config.kv_transfer_timeout_ms").map(Some);
        pairs.refused(
            python.node,
            endless,
            "the PYTHON transceiver needs a transfer timeout",
            "remove the null",
        );
        let old_manager =
            pairs.switched_off(MANAGER_V2).filter(|_| pairs.is_from(Release::V1_4)).map(Some);
        pairs.refused(
            python.node,
            old_manager,
            "from 1.4 the PYTHON transceiver needs cache manager V2",
            "remove use_kv_cache_manager_v2",
        );
    } else if let manager @ Some(_) = settings.enabled(MANAGER_V2) {
        pairs.refused(
            manager,
            not_python(pairs),
            "cache manager V2 needs the PYTHON transceiver, over NIXL",
            "use those, or turn V2 off",
        );
    } else if pairs.is_from(Release::V1_4) {
        let message = "from 1.4 cache manager V2 is the default, and it needs the PYTHON \
                       transceiver over NIXL";
        pairs.doubtful(
            not_python(pairs).flatten(),
            pairs.unset(MANAGER_V2),
            message,
            "set kv_cache_config.use_kv_cache_manager_v2 to false",
        );
    }
}

fn pipelined_transfer(pairs: &mut Pairs) {
    let (settings, unit) = (pairs.settings, pairs.unit);
    let pipelined @ Some(_) =
        settings.enabled("cache_transceiver_config.enable_pipelined_transfer")
    else {
        return;
    };
    let reuses_blocks = pairs.switched_off("kv_cache_config.enable_block_reuse").is_none();
    let needs = [
        (not_python(pairs), "the PYTHON transceiver over NIXL"),
        (settings.is("schedule_style", "context_first").map(Some), "generation-first scheduling"),
        (
            pairs.off("enable_chunked_prefill").filter(|_| unit.role == Role::Context),
            "chunked prefill",
        ),
        (above_one(unit.pp), "pp 1"),
        (pairs.subject.units.iter().find_map(|unit| above_one(unit.cp)), "cp 1 on both sides"),
        (above_one(settings.count("max_beam_width")), "a beam width of 1"),
        (
            when(settings.int("cache_transceiver_config.kv_cache_bounce_size_mb"), |size| size > 0),
            "no bounce buffer",
        ),
        (pairs.set("kv_cache_config.mamba_state_config"), "a model without Mamba state"),
        (
            pairs
                .differs(
                    "kv_cache_config.block_reuse_config.policy",
                    "all_reusable",
                    "all_reusable",
                )
                .filter(|_| reuses_blocks),
            "block reuse off, or the all_reusable policy",
        ),
    ];
    let unmet: Vec<_> =
        needs.into_iter().filter_map(|(lacking, need)| Some((lacking?, need))).collect();
    if !unmet.is_empty() {
        let message = format!(
            "pipelined transfer needs {}",
            crate::words::all_of(unmet.iter().map(|(_, need)| need))
        );
        pairs.refused(
            pipelined,
            Some(unmet.iter().find_map(|&(witness, _)| witness)),
            &message,
            "change that, or turn pipelined transfer off",
        );
    }
}

fn connector(pairs: &mut Pairs) {
    let settings = pairs.settings;
    let connector @ Some(_) =
        settings.node("kv_connector_config").filter(|_| pairs.is_from(Release::V1_4))
    else {
        return;
    };
    if pairs.switched_off(MANAGER_V2).is_some() {
        let windows = settings.node("kv_cache_config.max_attention_window");
        let mixed = windows.filter(|node| {
            node.one_or_many().windows(2).any(|pair| pair[0].value != pair[1].value)
        });
        let policy = pairs.differs(
            "scheduler_config.capacity_scheduler_policy",
            "GUARANTEED_NO_EVICT",
            "GUARANTEED_NO_EVICT",
        );
        let other = pairs.on("enable_attention_dp").or(mixed.map(Some)).or(policy);
        let message = "on cache manager V1 a KV connector excludes attention DP and mixed windows, \
                       and needs GUARANTEED_NO_EVICT";
        pairs.refused(connector, other, message, "remove one of the two");
    } else if settings.is(MANAGER_V2, "auto").is_none() {
        pairs.refused(
            connector,
            pairs.set("speculative_config"),
            "on cache manager V2 a KV connector excludes speculation",
            "remove one of the two",
        );
    }
}
