//! Attention DP, expert load balancing, Helix and DWDP.

use super::{Pairs, above_one, when};
use crate::diagnostic::Level;
use crate::engine::{Effective, Release};
use crate::plan::{Model, Role};

pub fn check(pairs: &mut Pairs) {
    if let head @ Some(_) = pairs.settings.enabled("enable_lm_head_tp_in_adp") {
        pairs.refused(
            head,
            pairs.off("enable_attention_dp"),
            "enable_lm_head_tp_in_adp needs attention DP",
            "turn attention DP on, or remove this",
        );
    }
    load_balancer(pairs);
    helix(pairs);
    distributed_weights(pairs);
}

fn load_balancer(pairs: &mut Pairs) {
    let (settings, unit) = (pairs.settings, pairs.unit);
    let balancer @ Some(_) = settings.node("moe_config.load_balancer") else { return };
    let unsplit = pairs.off("enable_attention_dp").or(when(unit.tp, |tp| tp == 1));
    pairs.refused(
        balancer,
        unsplit,
        "a load balancer needs attention DP over more than one GPU",
        "turn attention DP on with tp above 1, or remove the balancer",
    );
    if unsplit.is_none() {
        pairs.doubtful(
            balancer,
            when(unit.expert_groups(), |groups| groups == 1),
            "a load balancer has nothing to balance with ep 1",
            "set ep",
        );
    }
    let shared =
        settings.text("load_format").filter(|format| format.value.eq_ignore_ascii_case("gms"));
    let other = shared.map(|format| format.node).or(pairs.set("dwdp_config"));
    pairs.refused(
        balancer,
        other,
        "a load balancer goes with neither DWDP nor load_format gms",
        "remove one of the two",
    );
}

fn helix(pairs: &mut Pairs) {
    let (settings, unit) = (pairs.settings, pairs.unit);
    let cp @ Some(_) = above_one(unit.cp).flatten() else { return };
    if let other @ Some(_) = pairs.differs("cp_config.cp_type", "ULYSSES", "HELIX") {
        // Only 1.2 runs ordinary attention on the other schemes, and none moves KV between roles.
        let is_mla = pairs.subject.model.and_then(Model::is_mla);
        let may_run = pairs.subject.releases.oldest() == Release::V1_2 && is_mla != Some(true);
        if !may_run || pairs.subject.releases.0.is_none() {
            let message = "context parallelism needs cp_config.cp_type HELIX; the default, \
                           ULYSSES, is refused for MLA, and from 1.3 for all attention";
            pairs.clash(
                Level::error_if(!may_run),
                cp,
                other,
                message,
                "set cp_config.cp_type to \"HELIX\"",
            );
        }
        return;
    }
    let block = settings.count_or("kv_cache_config.tokens_per_block", Effective::DEFAULT_BLOCK);
    if let Some(own) = settings.count("cp_config.tokens_per_block") {
        pairs.refused(
            own.node,
            when(block, |block| block != own.value),
            "Helix's tokens_per_block differs from the KV cache's",
            "make them equal",
        );
    }
    let level = Level::error_if(unit.role == Role::Aggregated && pairs.is_from(Release::V1_4));
    let misplaced = (unit.role != Role::Generation).then_some(settings.node("cp_config.cp_type"));
    pairs.clash(
        level,
        cp,
        misplaced,
        "Helix is only for disaggregated generation workers",
        "use tp or pp on this role",
    );
}

fn distributed_weights(pairs: &mut Pairs) {
    let (settings, unit) = (pairs.settings, pairs.unit);
    let dwdp @ Some(_) = settings.node("dwdp_config") else { return };
    let size = settings.count_or("dwdp_config.dwdp_size", 1);
    pairs.refused(
        dwdp,
        when(size, |size| size < 2),
        "DWDP needs a dwdp_size of at least 2",
        "raise it, or remove dwdp_config",
    );
    pairs.refused(
        dwdp,
        above_one(unit.pp).or(above_one(unit.cp)),
        "DWDP needs pp and cp of 1",
        "remove one of the two",
    );
    let split = above_one(unit.tp).filter(|_| pairs.off("enable_attention_dp").is_some());
    pairs.refused(dwdp, split, "DWDP needs tp 1, or attention DP", "turn attention DP on");
    pairs.refused(
        dwdp,
        pairs.off("disable_overlap_scheduler"),
        "DWDP needs the overlap scheduler off",
        "set disable_overlap_scheduler to true",
    );
    let [fetched, stored] =
        ["dwdp_config.num_prefetch_experts", "dwdp_config.num_experts_per_worker"]
            .map(|path| settings.int(path));
    if let (Some(size), Some(fetched), Some(stored)) = (size, fetched, stored) {
        let reached = (size.value - 1) * fetched.value + stored.value;
        let message =
            format!("a DWDP worker reaches {reached} experts, which is not the model's number");
        let cure = "make (dwdp_size - 1) x num_prefetch_experts + num_experts_per_worker equal it";
        pairs.refused(
            stored.node,
            when(pairs.subject.fact(unit, "experts"), |experts| experts != reached),
            &message,
            cure,
        );
    }
}
