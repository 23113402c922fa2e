use super::prelude::*;
use crate::diagnostic::Action;
use crate::engine::options::OptionInfo;
use crate::engine::validation::Fault;
use crate::engine::{History, Speculation, Standing};
use crate::value::{Map, first_key};

pub static RULE: Rule = Rule {
    name: "outdated_option",
    level: "error if every version in the range refuses it, else a warning; `--fix` renames",
    finds: "A key or a value that has been renamed or removed.",
    outcome: "A removed one stops the worker at start-up. A deprecated one still works, and will \
              not for long. Nothing is renamed while a version in the range may honour only the old \
              name: up to 1.3.0rc14, MTP ignores `max_draft_len` and drafts \
              `num_nextn_predict_layers` tokens.",
    example: Example::test(
        "workers { kv_cache_dtype = \"fp8\" }",
        "workers { kv_cache_config.dtype = \"fp8\" }",
    ),
    check: Check::Keys(check),
};

fn check(subject: &Subject, report: &mut Report) {
    for (role, fault) in subject.faults.iter().copied().chain(unwalked_backends(subject)) {
        outdated(subject, role, fault, report);
    }
    if subject.releases.newest() < Speculation::MTP_READS_DRAFT_LEN && subject.test.is_whole {
        subject.roles.iter().for_each(|running| ignored_draft_length(running, report));
    }
}

/// The tables are not held against an AutoDeploy worker, but they do know when that backend went.
fn unwalked_backends<'a>(subject: &Subject<'a>) -> impl Iterator<Item = (Option<Role>, Fault<'a>)> {
    let (test, releases) = (subject.test, subject.releases);
    let unwalked = test.launch.running().filter(|worker| subject.running(worker.role).is_none());
    unwalked.filter_map(move |worker| {
        let option = test.launch.engine.tables.worker.get("backend")?;
        let node = test.launch.settings_of(worker).node("backend")?;
        let history = option.facts.changes.get(node.value.as_str()?)?;
        let standing = history.standing(releases);
        Some((Some(worker.role), Fault::ValueHistory { option, node, history, standing }))
    })
}

fn outdated(subject: &Subject, role: Option<Role>, fault: Fault, report: &mut Report) {
    use Standing::{Outdated, Refused};
    let releases = subject.releases;
    let is_refused = |history: &History, standing| standing == Refused && !history.inferred;
    let wording = |successor: Option<&str>| match successor {
        Some(name) => fault.wording(releases).renamed_to(name),
        None => fault.wording(releases),
    };
    match fault {
        Fault::KeyHistory { option, node, siblings, standing: standing @ (Outdated | Refused) } => {
            let history = &option.facts.history;
            let successor = (history.successor(releases))
                .and_then(|path| subject.test.launch.engine.tables.worker.at(path.split('.')))
                .filter(|successor| successor.facts.history.is_accepted(releases));
            let may_run = option.facts.on_command_line && may_be_served(subject);
            let is_lost = option.path == "build_config" && loses_limits(subject, node, siblings);
            let level = Level::error_if(is_refused(history, standing) && !may_run || is_lost);
            let finding = report.fault(level, role, wording(successor.map(|it| it.path.as_str())));
            if is_lost {
                finding.note("the PyTorch backend refuses it, and trtllm-serve drops these limits");
            }
            if may_run {
                finding.note("trtllm-serve takes it from this file; the test harness does not");
            }
            let rename = successor.map(|new| Rename { old: option, new, node, siblings });
            if let Some(key) = rename.and_then(|rename| rename.key(subject, role)) {
                let action = if key.contains('.') { Action::Move } else { Action::Rename };
                finding.fix(OptionChange::new(&option.path, node, action(key.into())).into());
            }
        }
        Fault::ValueHistory {
            option,
            node,
            history,
            standing: standing @ (Outdated | Refused),
        } => {
            let successor = (history.successor(releases))
                .filter(|new| option.facts.values_in(releases).any(|value| value == *new));
            let level = Level::error_if(is_refused(history, standing));
            let finding = report.fault(level, role, wording(successor));
            if let Some(new) = successor {
                finding.fix(OptionChange::set(&option.path, node, new).into());
            }
        }
        _ => {}
    }
}

/// Whether a PyTorch worker has limits only in its `build_config`, which no version gives to it.
fn loses_limits(subject: &Subject, build_config: &Node, siblings: &Map) -> bool {
    let stated = |key: &str| siblings.get(key).or(subject.test.launch.server.get(key));
    let is_only_here = |limits: &Map| limits.iter().any(|(key, _)| stated(key.as_str()).is_none());
    stated("backend").is_some_and(|backend| backend.value.as_str() == Some("pytorch"))
        && build_config.value.as_map().is_some_and(is_only_here)
}

/// Whether `trtllm-serve` may launch the workers from this file, for which it needs their `urls`.
fn may_be_served(subject: &Subject) -> bool {
    let has_urls = |running: &RunningRole| running.settings.node("urls").is_some();
    subject.roles.iter().all(has_urls)
}

fn ignored_draft_length(running: &RunningRole, report: &mut Report) {
    let mtp = running.speculation.filter(|speculation| speculation.method.value == "MTP");
    let written = running.settings.count("speculative_config.max_draft_len");
    let lengths = written.zip(mtp.and_then(|mtp| mtp.length));
    let Some((written, honoured)) = lengths.filter(|(a, b)| a.value != b.value) else { return };
    let message = format!(
        "{} ignores this for MTP, and drafts {}",
        running.releases.newest(),
        count(honoured.value, "token")
    );
    report.role = Some(running.role);
    report
        .warning(written, message)
        .kind("ignored_draft_length")
        .involving(honoured, "this one counts")
        .help(format!(
            "write `num_nextn_predict_layers = {}`, which means the same in every release",
            written.value
        ));
}

/// An outdated key as it is written, and the option that replaces it.
struct Rename<'a> {
    old: &'a OptionInfo,
    new: &'a OptionInfo,
    node: &'a Node,
    siblings: &'a Map,
}

impl<'a> Rename<'a> {
    /// What to write in place of the key, if that changes nothing else.
    fn key(self, subject: &Subject, role: Option<Role>) -> Option<&'a str> {
        let Self { old, new, node, siblings } = self;
        let parent = old.path.strip_suffix(old.name())?;
        let key = new.path.strip_prefix(parent)?;
        let role = role.filter(|_| parent.is_empty());
        let fits = match subject.notation {
            Notation::Yaml => fits_in_file(subject, role, old, key, siblings),
            Notation::Spec => fits_in_spec(subject, role, key, siblings),
        };
        (fits && takes(subject, new, node) && siblings.at(key).is_none()).then_some(key)
    }
}

/// Whether an option takes a value, once any letter case is corrected too.
fn takes(subject: &Subject, option: &OptionInfo, node: &Node) -> bool {
    let facts = &option.facts;
    let is_choice = |text: &str| {
        facts.values.is_empty()
            || facts.values_in(subject.releases).any(|choice| choice.eq_ignore_ascii_case(text))
    };
    facts.types.admit(&node.value)
        && node.value.as_str().is_none_or(is_choice)
        && node.value.as_number().is_none_or(|number| facts.admits_number(number))
}

/// Whether a spec can take `key` here. A dotted key needs its map to be a block of the same role,
/// or else absent everywhere. `role` is given if the old key stands directly in a role.
fn fits_in_spec(subject: &Subject, role: Option<Role>, key: &str, siblings: &Map) -> bool {
    let is_block =
        |node: &Node| node.value.as_map().is_some() && node.origin.key == node.origin.span;
    key.split_once('.').is_none_or(|(map, _)| {
        role.is_some()
            && siblings.get(map).map_or(subject.test.launch.server.get(map).is_none(), is_block)
    })
}

/// Whether a file can take `key` here. A role's key hides the top-level key of the same name, so
/// a rename must neither hide a value nor reveal one.
fn fits_in_file(
    subject: &Subject,
    role: Option<Role>,
    option: &OptionInfo,
    key: &str,
    siblings: &Map,
) -> bool {
    let (test, (first, _)) = (subject.test, first_key(key));
    let lacks = |map: &Map, key: &str| map.get(key).is_none();
    let hides_the_same =
        match role {
            _ if option.path != option.name() => true,
            Some(_) => {
                lacks(&test.launch.server, option.name())
                    && (lacks(&test.launch.server, first) || !lacks(siblings, first))
            }
            None => test.launch.workers.iter().all(|worker| {
                lacks(&worker.options, option.name()) && lacks(&worker.options, first)
            }),
        };
    hides_the_same && siblings.get(first).is_none_or(|node| node.value.as_map().is_some())
}
