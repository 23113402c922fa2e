//! Works out the facts that conditions name with a `$`.

use std::collections::BTreeSet;

use crate::engine::Settings;
use crate::engine::condition::Fact;
use crate::engine::conversion::{to_int, to_ints, to_number};
use crate::plan::Model;
use crate::rules::prelude::*;

const CAPTURES: [&str; 2] =
    ["prefill_capture_num_tokens", "torch_compile_config.capture_num_tokens"];

#[derive(Clone, Copy, strum::Display)]
pub enum Scalar<'a> {
    #[strum(to_string = "{0}")]
    Flag(bool),
    #[strum(to_string = "{0}")]
    Number(f64),
    #[strum(to_string = "{0}")]
    Word(&'a str),
}

/// The fact's value for a worker, if it is known.
pub fn fact<'a>(
    fact: Fact,
    subject: &Subject<'a>,
    running: &RunningRole<'a>,
) -> Option<Setting<'a, Scalar<'a>>> {
    let number = |it: Setting<'a, i64>| it.with(Scalar::Number(it.value as f64));
    let word = |it: Setting<'a, &'a str>| it.with(Scalar::Word(it.value));
    let flag = |it: Setting<'a, bool>| it.with(Scalar::Flag(it.value));
    let settings = running.settings;
    Some(match fact {
        Fact::Role => word(Setting::default(subject.launch.known_role(running.worker)?.name())),
        Fact::Tp => number(running.tp?),
        Fact::Pp => number(running.pp?),
        Fact::Cp => number(running.cp?),
        Fact::Ep => number(running.expert_groups()?),
        Fact::Batch => number(running.batch?),
        Fact::Block => number(running.configured_block()?),
        Fact::LargestCp => {
            number(subject.roles.iter().filter_map(|role| role.cp).max_by_key(|cp| cp.value)?)
        }
        Fact::Transport => word(subject.test.transceiver(running.worker)?),
        Fact::Runtime => word(running.runtime().map(|it| it.with(it.value.name()))?),
        Fact::Method => word(running.speculation?.method),
        Fact::DraftLength => number(running.speculation?.length?),
        Fact::Sm => {
            let gpu = subject
                .gpus
                .iter()
                .filter(|gpu| subject.surely_runs_on(gpu))
                .min_by_key(|gpu| gpu.value.sm)?;
            number(gpu.with(gpu.value.sm.into()))
        }
        Fact::Experts => number(subject.fact(running, |model| model.experts.setting())?),
        Fact::KnownMla => {
            flag(Setting::default(subject.model.and_then(Model::is_mla) == Some(true)))
        }
        Fact::LargestCapture => {
            let sizes = CAPTURES.into_iter().find_map(|path| numbers(settings, path))?;
            number(sizes.with(*sizes.value.last()?))
        }
        Fact::FullestPrefill => {
            let sequence = running.sequence?;
            number(sequence.with(running.batch?.value * (sequence.value - 1)))
        }
        Fact::CaptureSizesDiffer => {
            let (new, old) = (numbers(settings, CAPTURES[0])?, numbers(settings, CAPTURES[1])?);
            flag(new.with(new.value != old.value))
        }
        Fact::DwdpReach => number(Setting::default(dwdp_reach(settings)?)),
        Fact::PoolTotal => Setting::default(Scalar::Number(pool_total(settings)?)),
        Fact::MixedWindows => {
            let sizes = numbers(settings, "kv_cache_config.max_attention_window")?;
            flag(sizes.with(sizes.value.len() > 1))
        }
        Fact::ScheduleFits => {
            let length = running.speculation?.length?;
            flag(length.with(schedule_fits(settings, length.value)?))
        }
        Fact::LargestTree => {
            let branches = settings.count("speculative_config.dynamic_tree_max_topK")?;
            number(branches.with(branches.value * running.speculation?.length?.value))
        }
    })
}

fn numbers<'a>(settings: Settings<'a>, path: &str) -> Option<Setting<'a, BTreeSet<i64>>> {
    let node = settings.node(path)?;
    Some(Setting { value: to_ints(&node.value)?.into_iter().collect(), node: Some(node) })
}

fn dwdp_reach(settings: Settings) -> Option<i64> {
    let others = settings.count_or("dwdp_config.dwdp_size", 1)?.value - 1;
    let fetched = settings.int("dwdp_config.num_prefetch_experts")?.value;
    Some(others * fetched + settings.int("dwdp_config.num_experts_per_worker")?.value)
}

/// A sum within the engine's tolerance of 1 is 1.
fn pool_total(settings: Settings) -> Option<f64> {
    let shares = settings.node("kv_cache_config.pool_ratio")?.one_or_many();
    let total: f64 = shares.iter().map(|share| to_number(&share.value)).sum::<Option<_>>()?;
    Some(if (total - 1.0).abs() > 1e-6 { total } else { 1.0 })
}

fn schedule_fits(settings: Settings, length: i64) -> Option<bool> {
    let schedule = settings.node("speculative_config.draft_len_schedule")?.value.as_map()?;
    let steps = schedule.iter().map(|(size, drafts)| {
        Some((size.to_string().parse::<i64>().ok()?, to_int(&drafts.value)?))
    });
    let steps: Vec<_> = steps.collect::<Option<_>>()?;
    let are_within =
        steps.iter().all(|&(size, drafts)| size >= 1 && (0..=length).contains(&drafts));
    Some(are_within && steps.iter().min().is_none_or(|&(_, drafts)| drafts == length))
}
