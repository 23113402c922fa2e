use super::prelude::*;
use crate::engine::Standing;
use crate::engine::validation::Fault;

pub static RULE: Rule = Rule {
    name: "unknown_option",
    level: "error; a warning if only some of the versions lack it, if the version is newer than \
            tcc, or in a hand-written file of unknown version if no known key is near",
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
    let has_schema = subject.launch.engine.tables.are_complete;
    let is_beyond_tables = !has_schema && subject.releases.are_unknown();
    for (role, fault) in &subject.faults {
        let wording = || fault.wording(subject.releases);
        match fault {
            Fault::UnknownKey { .. } => {
                let wording = wording();
                let is_doubtful =
                    is_beyond_tables || subject.may_be_newer() && wording.hint.is_none();
                let cure = if has_schema {
                    "remove it; the engine's schema lacks it, so the engine would refuse to start"
                } else if is_beyond_tables {
                    "tcc does not know this version; name its schema with --engine-schema to be sure"
                } else if is_doubtful {
                    "remove it, unless it is newer than tcc; with --release this is an error"
                } else {
                    "remove it; the engine would refuse to start. `tcc schema --worker` lists the options"
                };
                let finding = report.fault(Level::error_if(!is_doubtful), *role, wording);
                finding.help.get_or_insert_with(|| cure.into());
            }
            Fault::OtherVariant { selector, .. } => {
                let level = Level::error_if(!is_beyond_tables);
                report.fault(level, *role, wording()).involving(*selector, "chosen here");
            }
            Fault::KeyHistory { option, standing: Standing::NotYet(_), .. } => {
                report.fault(Level::error_if(!option.facts.history.inferred), *role, wording());
            }
            Fault::KeyHistory { standing: Standing::Arriving, .. }
            | Fault::ValueHistory { standing: Standing::Arriving, .. } => {
                report.fault(Level::Warning, *role, wording());
            }
            _ => {}
        }
    }
}
