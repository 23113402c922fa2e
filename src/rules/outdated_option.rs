use super::prelude::*;
use crate::engine::faults::Fault;
use crate::engine::options::{OptionInfo, WORKER};
use crate::engine::{History, Standing};
use crate::value::Map;

pub static RULE: Rule = Rule {
    name: "outdated_option",
    level: "error if the release refuses it, else a warning; `--fix` renames",
    finds: "A key or a value that has been renamed or removed.",
    outcome: "A removed one stops the worker at start-up. A deprecated one still works, and will \
              not for long. In 1.2, MTP ignores `max_draft_len` and drafts \
              `num_nextn_predict_layers` tokens.",
    example: Example::test(
        "workers { kv_cache_dtype = \"fp8\" }",
        "workers { kv_cache_config.dtype = \"fp8\" }",
    ),
    check: Check::Keys(check),
};

fn check(subject: &Subject, report: &mut Report) {
    for (role, fault) in &subject.faults {
        let level = |history: &History, standing| {
            Level::error_if(standing == Standing::Refused && !history.inferred)
        };
        match *fault {
            Fault::KeyHistory {
                option,
                node,
                siblings,
                standing: standing @ (Standing::Outdated | Standing::Refused),
            } => {
                let finding = report.fault(
                    level(&option.facts.history, standing),
                    *role,
                    fault.wording(subject.releases),
                );
                if let Some(key) = new_key(subject, *role, option, node, siblings) {
                    finding.fix(node.origin.key, key);
                }
            }
            Fault::ValueHistory {
                option,
                node,
                history,
                standing: standing @ (Standing::Outdated | Standing::Refused),
            } => {
                let finding =
                    report.fault(level(history, standing), *role, fault.wording(subject.releases));
                let is_in_all = |new: &&String| {
                    option.facts.changes.get(*new).and_then(|new| new.since)
                        <= Some(subject.releases.oldest())
                };
                if let Some(new) = history.renamed.as_ref().filter(is_in_all) {
                    finding.fix(node.span(), Value::from(new.as_str()).to_string());
                }
            }
            _ => {}
        }
    }
    for unit in subject
        .units
        .iter()
        .filter(|_| subject.releases.0 == Some(Release::V1_2) && subject.test.is_whole)
    {
        let honoured = unit
            .speculation
            .filter(|speculation| speculation.method.value == "MTP")
            .and_then(|speculation| speculation.length);
        if let Some((written, honoured)) = unit
            .settings
            .count("speculative_config.max_draft_len")
            .zip(honoured)
            .filter(|(a, b)| a.value != b.value)
        {
            report.role = Some(unit.role);
            report
                .warning(
                    written,
                    format!(
                        "release 1.2 ignores this for MTP, and drafts {}",
                        count(honoured.value, "token")
                    ),
                )
                .involving(honoured, "this one counts")
                .help(format!(
                    "write `num_nextn_predict_layers = {}`, which means the same in every release",
                    written.value
                ));
        }
    }
}

/// What to write in place of the key, if that surely means the same in every release at hand.
fn new_key<'a>(
    subject: &Subject,
    role: Option<Role>,
    option: &'a OptionInfo,
    node: &Node,
    siblings: &Map,
) -> Option<&'a str> {
    let history = &option.facts.history;
    let path = history.renamed.as_deref()?;
    let parent = option.path.strip_suffix(option.name())?;
    let key = path.strip_prefix(parent)?;
    let is_in_all = history.deprecated.or(history.removed) <= Some(subject.releases.oldest());
    let takes_value = WORKER.at(path.split('.'))?.facts.types.admit(&node.value);
    // A dotted key joins a map only if that is built key by key, here and not at another level.
    let can_join = |(map, _): (&str, &str)| {
        let is_block =
            |node: &Node| node.value.as_map().is_some() && node.origin.key == node.origin.span;
        parent.is_empty()
            && role.is_some()
            && siblings.get(map).map_or(subject.test.server.get(map).is_none(), is_block)
    };
    (is_in_all
        && takes_value
        && siblings.at(key).is_none()
        && key.split_once('.').is_none_or(can_join))
    .then_some(key)
}
