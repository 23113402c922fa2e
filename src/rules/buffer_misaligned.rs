use super::prelude::*;
use crate::engine::Runtime;

pub static RULE: Rule = Rule {
    name: "buffer_misaligned",
    level: "error; a warning if the runtime is not surely CPP; `--fix` rounds up",
    finds: "A `max_tokens_in_buffer` that is no whole number of KV cache blocks.",
    outcome: "The CPP transceiver exits at start-up. The block size is the effective one: 64 for \
              MLA models on Hopper, whatever the config says.",
    example: Example::test(
        "workers { cache_transceiver_config.max_tokens_in_buffer = 5000 }",
        "workers { cache_transceiver_config.max_tokens_in_buffer = 5024 }",
    ),
    check: Check::Worker(check),
};

fn check(subject: &Subject, unit: &Unit, report: &mut Report) {
    let Some(buffer) = unit.settings.count("cache_transceiver_config.max_tokens_in_buffer") else {
        return;
    };
    let Some(block) = subject.block(unit).filter(|block| buffer.value % block.value != 0) else {
        return;
    };
    let is_cpp = match unit.runtime() {
        Some(Setting { value: Runtime::Python, .. }) => return,
        Some(_) => true,
        // Nothing else runs over the other transports.
        None => subject.transport(unit).is_some_and(|transport| transport.value != "NIXL"),
    };
    let aligned = (buffer.value / block.value + 1) * block.value;
    let message = format!(
        "max_tokens_in_buffer {} is no multiple of the block size, {}",
        buffer.value, block.value
    );
    let finding = report
        .at(Level::error_if(is_cpp), buffer, message)
        .involving(block, "the block size")
        .help(format!("write {aligned}"));
    if !is_cpp {
        finding.note("the CPP transceiver refuses this, and the engine may choose that one");
    }
    finding.fix.extend(
        buffer
            .node
            .map(|node| crate::diagnostic::Edit { span: node.span(), text: aligned.to_string() }),
    );
}
