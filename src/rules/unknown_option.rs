use super::prelude::*;
use crate::engine::Standing;
use crate::engine::faults::Fault;

pub static RULE: Rule = Rule {
    name: "unknown_option",
    level: "error; in a hand-written file without `--release`, a warning if no known key is near",
    finds: "A key that the engine does not have: misspelt, nested wrongly, of another \
            `decoding_type`, or from a later release.",
    outcome: "The worker refuses its config and exits at start-up. For an option that is newer \
              than tcc, set `engine_schema` in `project`, or `allow` it.",
    example: Example::test(
        "workers { kv_cache_config.enable_block_resue = false }",
        "workers { kv_cache_config.enable_block_reuse = false }",
    ),
    check: Check::Keys(check),
};

fn check(subject: &Subject, report: &mut Report) {
    for (role, fault) in &subject.faults {
        let level = |is_sure| Level::error_if(is_sure);
        match fault {
            Fault::UnknownKey { .. } => {
                let wording = fault.wording(subject.releases);
                let may_be_newer = subject.may_be_newer() && wording.help.is_none();
                let cure = match may_be_newer {
                    true => {
                        "remove it, unless it is newer than tcc; with --release this is an error"
                    }
                    false => {
                        "remove it; the engine would refuse to start. `tcc schema --worker` lists the options"
                    }
                };
                report
                    .fault(level(!may_be_newer), *role, wording)
                    .help
                    .get_or_insert_with(|| cure.into());
            }
            Fault::OtherVariant { selector, .. } => {
                report
                    .fault(Level::Error, *role, fault.wording(subject.releases))
                    .involving(*selector, "chosen here");
            }
            Fault::KeyHistory { option, standing: Standing::NotYet(_), .. } => {
                report.fault(
                    level(!option.facts.history.inferred),
                    *role,
                    fault.wording(subject.releases),
                );
            }
            _ => {}
        }
    }
    super::engine_schema::report(subject, report, true);
}
