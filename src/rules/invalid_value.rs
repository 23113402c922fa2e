use super::prelude::*;
use crate::engine::Standing;
use crate::engine::faults::Fault;
use crate::words::nearest;

pub static RULE: Rule = Rule {
    name: "invalid_value",
    level: "error; `--fix` corrects letter case",
    finds: "A value of the wrong type, out of range or not among the choices; `null` where a map \
            is needed; a required key that is missing.",
    outcome: "The worker exits, at times only after it has loaded the weights. Most choices must \
              match in letter case. The engine converts a few wrong types, such as \"8\" for 8, \
              but the harness and tcc's other rules may not.",
    example: Example::test(
        "workers { moe_config.backend = \"cutlass\" }",
        "workers { moe_config.backend = \"CUTLASS\" }",
    ),
    check: Check::Keys(check),
};

fn check(subject: &Subject, report: &mut Report) {
    for (role, fault) in &subject.faults {
        match *fault {
            Fault::UnknownValue { option, node } => {
                let text = node.value.as_str().unwrap_or_default();
                let mut choices = option.facts.values_in(subject.releases);
                // Whatever the release, the loader knows only a few KV cache types.
                let is_sure = !subject.may_be_newer()
                    || nearest(text, choices.clone()).is_some()
                    || option.path == "kv_cache_config.dtype";
                let finding =
                    report.fault(Level::error_if(is_sure), *role, fault.wording(subject.releases));
                if let Some(meant) = choices.find(|choice| choice.eq_ignore_ascii_case(text)) {
                    finding.fix(node.span(), Value::from(meant).to_string());
                } else if !is_sure {
                    finding.note("it may be newer than tcc; with --release this is an error");
                }
            }
            Fault::WrongType { .. }
            | Fault::OutOfRange { .. }
            | Fault::Empty { .. }
            | Fault::Missing { .. }
            | Fault::ValueHistory { standing: Standing::NotYet(_), .. } => {
                report.fault(Level::Error, *role, fault.wording(subject.releases));
            }
            _ => {}
        }
    }
    super::engine_schema::report(subject, report, false);
}
