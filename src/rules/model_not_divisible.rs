use super::prelude::*;

pub static RULE: Rule = Rule {
    name: "model_not_divisible",
    level: "error",
    finds: "Attention heads, KV heads, experts, load-balancer slots or `pp_partition` that do not \
            fit the worker's split.",
    outcome: "The worker exits while it builds the model. Under attention DP heads are not split, \
              and fewer KV heads than ranks are fine if they divide them. Layers need not divide \
              evenly among stages.",
    example: Example::test_of(
        "heads = 40, kv_heads = 8",
        "workers { tp = 16 }",
        "workers { tp = 16, dp = true }",
    ),
    check: Check::Worker(check),
};

fn check(subject: &Subject, unit: &Unit, report: &mut Report) {
    attention(subject, unit, report);
    experts(subject, unit, report);
    stages(subject, unit, report);
}

fn attention(subject: &Subject, unit: &Unit, report: &mut Report) -> Option<()> {
    let (split, tp, cp) = (unit.attention_tp()?, unit.tp?, unit.cp?);
    let ranks = split * cp.value;
    let splitter = if split > 1 { tp } else { cp };
    if let Some(heads) = subject.fact(unit, "heads").filter(|heads| heads.value % ranks != 0) {
        report
            .error(
                splitter,
                format!("{} attention heads cannot be split over {ranks} ranks", heads.value),
            )
            .involving(heads, "the model's heads")
            .involving(cp, "cp")
            .help("choose a size that divides them, or turn on attention DP");
        return None;
    }
    let kv_heads = subject.fact(unit, "kv_heads")?;
    if subject.model?.is_mla() != Some(true)
        && kv_heads.value % split != 0
        && split % kv_heads.value != 0
    {
        report
            .error(
                tp,
                format!(
                    "{} KV heads can be neither split over {split} ranks nor copied to them",
                    kv_heads.value
                ),
            )
            .involving(kv_heads, "the model's KV heads")
            .help(
                "choose a tp that divides them or is a multiple of them, or turn on attention DP",
            );
    }
    Some(())
}

fn experts(subject: &Subject, unit: &Unit, report: &mut Report) -> Option<()> {
    let experts = subject.fact(unit, "experts");
    if !unit.settings.lacks("moe_config.load_balancer") {
        return balancer(unit, experts, report);
    }
    let (experts, groups) = (experts?, unit.expert_groups()?);
    let backend = unit.settings.text_or("moe_config.backend", "AUTO")?.value;
    let takes_uneven = matches!(backend, "CUTEDSL" | "MEGAMOE_DEEPGEMM")
        && subject.releases.newest() > Release::V1_2;
    if groups.value > experts.value || experts.value % groups.value != 0 && !takes_uneven {
        report
            .error(
                groups,
                format!(
                    "{} experts cannot be dealt evenly to {} groups",
                    experts.value, groups.value
                ),
            )
            .involving(experts, "the model's experts")
            .help("choose an ep that divides them, or add a load balancer");
    }
    Some(())
}

fn balancer(unit: &Unit, experts: Option<Setting<i64>>, report: &mut Report) -> Option<()> {
    let slots = unit.settings.count("moe_config.load_balancer.num_slots")?;
    let assignments = unit
        .settings
        .node("moe_config.load_balancer.initial_global_assignments")
        .and_then(|node| node.value.as_map());
    if let Some(groups) = unit.expert_groups().filter(|groups| slots.value % groups.value != 0) {
        report
            .error(
                slots,
                format!("{} slots cannot be dealt evenly to {} groups", slots.value, groups.value),
            )
            .involving(groups, "the groups")
            .help(format!("use a multiple of {}", groups.value));
    }
    if let Some(experts) = experts.filter(|experts| slots.value < experts.value) {
        // The engine is known to assert this only for explicit assignments.
        report
            .at(
                Level::error_if(assignments.is_some()),
                slots,
                format!("{} slots cannot hold {} experts", slots.value, experts.value),
            )
            .involving(experts, "the model's experts")
            .help("give every expert a slot");
    }
    for (layer, node) in assignments?.iter() {
        let Some(placed) = node.value.as_ints() else { continue };
        let distinct: rustc_hash::FxHashSet<i64> = placed.iter().copied().collect();
        let problem = match experts
            .and_then(|experts| (0..experts.value).find(|expert| !distinct.contains(expert)))
        {
            _ if placed.len() as i64 != slots.value => {
                format!("fills {} of {} slots", placed.len(), slots.value)
            }
            Some(missing) => format!("leaves out expert {missing}"),
            None => continue,
        };
        report
            .error(node, format!("the assignment of layer {layer} {problem}"))
            .involving(slots, "the slots")
            .help("name one expert for each slot, and each expert at least once");
    }
    Some(())
}

fn stages(subject: &Subject, unit: &Unit, report: &mut Report) -> Option<()> {
    let (pp, layers) = (unit.pp?, subject.fact(unit, "layers"));
    let Some(node) = unit.settings.node("pp_partition") else {
        let layers = layers.filter(|layers| pp.value > layers.value)?;
        report
            .warning(pp, format!("{} layers cannot fill {} stages", layers.value, pp.value))
            .involving(layers, "the model's layers")
            .help("lower pp");
        return None;
    };
    let parts = node.value.as_ints()?;
    let total = parts.iter().fold(0_i64, |total, &part| total.saturating_add(part));
    if parts.len() as i64 != pp.value {
        report
            .error(
                node,
                format!(
                    "pp_partition has {} for {}",
                    count(parts.len(), "number"),
                    count(pp.value, "stage")
                ),
            )
            .involving(pp, "the stages")
            .help("give one number for each stage");
    } else if let Some(layers) = layers.filter(|layers| layers.value != total) {
        report
            .error(node, format!("pp_partition adds up to {total} of {} layers", layers.value))
            .involving(layers, "the model's layers")
            .help("make it add up, or leave it out");
    }
    Some(())
}
