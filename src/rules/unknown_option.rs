use super::prelude::*;
use crate::engine::Standing;
use crate::engine::validation::Fault;
use crate::engine::validator::RefusalKind;
use crate::plan::Param;

pub static RULE: Rule = Rule {
    name: "unknown_option",
    level: "error; a warning if only some of the versions lack it, if tcc does not know the version \
            and has no schema, or in a hand-written file of unknown version if no known key is near",
    finds: "A key that the engine does not have: misspelt, nested wrongly, of another \
            `decoding_type`, or from a later release.",
    outcome: "The worker refuses its config and exits at start-up. For an option that is newer \
              than tcc, name the engine's schema with `--engine-schema` or the project's \
              `engine_schema`, or `allow` it.",
    example: Example::test(
        "workers { kv_cache_config.enable_block_resue = false }",
        "workers { kv_cache_config.enable_block_reuse = false }",
    ),
    check: Check::Keys(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let tables = &subject.launch.engine.tables;
    for &(role, fault) in &subject.faults {
        let wording = || fault.wording(subject.releases);
        let finding = match fault {
            Fault::UnknownKey { key, .. } => {
                let wording = wording();
                let is_doubtful = subject.may_be_newer() && wording.hint.is_none();
                let cure = if fault.is_stated(tables) {
                    "remove it; the engine's schema lacks it, so the engine would refuse to start"
                } else if subject.releases.are_unknown() {
                    "remove it, or name this version's schema with --engine-schema"
                } else if is_doubtful {
                    "remove it, unless it is newer than tcc; with --release this is an error"
                } else {
                    "remove it; the engine would refuse to start. `tcc schema --worker` lists the options"
                };
                let finding = report.fault(Level::error_if(!is_doubtful), role, wording);
                let params = subject.test.suite().map_or(&[][..], |suite| &suite.params);
                finding.help.get_or_insert_with(|| cure.into());
                finding.maybe_help(Param::cure_for(key.as_str(), params))
            }
            Fault::OtherVariant { selector, .. } => {
                report.fault(Level::Error, role, wording()).involving(selector, "chosen here")
            }
            Fault::KeyHistory { option, standing: Standing::NotYet(_), .. } => {
                report.fault(Level::error_if(!option.facts.history.inferred), role, wording())
            }
            Fault::KeyHistory { standing: Standing::Arriving, .. }
            | Fault::ValueHistory { standing: Standing::Arriving, .. } => {
                report.fault(Level::Warning, role, wording())
            }
            _ => continue,
        };
        subject.age_fault((role, fault), finding);
    }
    subject.refused(RefusalKind::UnknownKey).for_each(|(role, it)| report.refusal(*role, it));
}
