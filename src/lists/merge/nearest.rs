//! Points a list whose condition no block has to the nearest one that could run its tests.

use super::Conflict;
use super::outline::{Outline, OutlineBlock};
use crate::ci::overlap;
use crate::plan::List;
use crate::value::{Key, Map, Node};
use crate::words::joined;

const START_ONE: &str = "set `new_block = true`, if a CI stage selects a new one";

/// Returns the blocks that no project has stamped.
pub fn foreign_blocks<'a>(file: &'a Outline) -> Vec<&'a OutlineBlock> {
    let is_unstamped = |line: usize| file.text.lines[line].owner.is_none();
    file.blocks.iter().filter(|block| block.header.is_some_and(is_unstamped)).collect()
}

/// Refuses a new block among `foreign` ones, where it is more often a slip than a new CI stage.
pub fn may_start_block(foreign: &[&OutlineBlock], list: &List) -> Result<(), Conflict> {
    if foreign.is_empty() || list.keys.new_block.get() == Some(true) {
        return Ok(());
    }
    let nearest = foreign
        .iter()
        .filter(|block| !has_other_runner(&list.condition, block.condition()))
        .filter(|block| !has_other_stage(&list.condition, block.condition()))
        .min_by_key(|block| distance(&list.condition, block.condition()));
    let help = match nearest {
        Some(nearest) => format!(
            "for the nearest block, on line {}, add this to the list:\n{}\nor {START_ONE}",
            nearest.header.unwrap_or(0) + 1,
            condition_to_paste(list, nearest.condition()),
        ),
        None => format!(
            "the file's blocks are all for another stage, backend or orchestrator; name another \
             file, or {START_ONE}"
        ),
    };
    let message = format!("no block has the condition of list `{}`", list.name);
    Err(Conflict::new(message, help).about(list))
}

/// Whether the block's stages have another backend or orchestrator than the list's tests need.
/// The harness skips them under Ray, so a list that does not say needs the usual ones.
fn has_other_runner(wanted: &Map, block: &Map) -> bool {
    let differs = |term, usual| {
        text(block, term).is_some_and(|theirs| theirs != text(wanted, term).unwrap_or(usual))
    };
    differs("terms.backend", "pytorch") || differs("terms.orchestrator", "mpi")
}

/// Whether joining the block would change when the list's tests run.
fn has_other_stage(wanted: &Map, block: &Map) -> bool {
    text(wanted, "terms.stage").is_some_and(|ours| text(block, "terms.stage") != Some(ours))
}

/// How far a block's condition is from a list's. The fields are in order of weight.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    has_other_machines: bool,
    has_fewer_gpus: bool,
    does_not_fit: bool,
    /// Such a block is selected by the stages that are set apart for one family of models.
    has_other_trigger: bool,
    disagreements: usize,
}

fn distance(wanted: &Map, block: &Map) -> Distance {
    let gpus = |condition: &Map| condition.at("ranges.system_gpu_count.lte")?.value.as_int();
    let wildcards = wanted.filtered(|part| part.as_str() == "wildcards");
    let trigger = |condition| text(condition, "terms.auto_trigger").unwrap_or("others");
    Distance {
        has_other_machines: !overlap::fits(&wildcards, block),
        has_fewer_gpus: gpus(block).zip(gpus(wanted)).is_some_and(|(theirs, ours)| theirs < ours),
        does_not_fit: !overlap::fits(wanted, block),
        has_other_trigger: trigger(block) != trigger(wanted),
        disagreements: overlap::disagreements(wanted, block),
    }
}

fn text<'a>(condition: &'a Map, path: &str) -> Option<&'a str> {
    condition.at(path)?.value.as_str()
}

/// Returns the `condition { }` that gives `list` the condition `block`, in place of any that it has.
fn condition_to_paste(list: &List, block: &Map) -> String {
    let dotted = |path: &[&Key]| joined(path.iter().map(|key| key.literal()), ".");
    let is_derived = |node: &Node| {
        list.keys.all.iter().any(|(_, key)| key.origin.identity() == node.origin.identity())
    };
    let mut statements = Vec::new();
    list.condition.for_each_leaf(&mut |path, node| {
        let depth = (1..=path.len()).find(|&depth| overlap::leaf(block, &path[..depth]).is_none());
        if let Some(depth) = depth.filter(|_| is_derived(node)) {
            statements.push(format!("  unset {}", dotted(&path[..depth])));
        }
    });
    statements.dedup();
    block.for_each_leaf(&mut |path, node| {
        if !(overlap::agrees(path, node, &list.condition)
            && overlap::leaf(&list.condition, path).is_some_and(is_derived))
        {
            statements.push(format!("  {} = {}", dotted(path), node.value));
        }
    });
    format!("condition {{\n{}\n}}", statements.join("\n"))
}
