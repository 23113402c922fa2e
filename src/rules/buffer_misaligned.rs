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

const BUFFER: &str = "cache_transceiver_config.max_tokens_in_buffer";

fn check(subject: &Subject, running: &RunningRole, report: &mut Report) {
    let Some(buffer) = running.settings.count(BUFFER) else { return };
    let Some(block) = subject.block(running) else { return };
    if buffer.value % block.value == 0 || subject.runtime(running) == Some(Runtime::Python) {
        return;
    }
    let is_cpp = subject.runtime(running) == Some(Runtime::Cpp);
    let (size, unit) = (buffer.value, block.value);
    let aligned = (size / unit + 1) * unit;
    let message = format!("max_tokens_in_buffer {size} is no multiple of the block size, {unit}");
    let finding = report
        .at(Level::error_if(is_cpp), buffer, message)
        .kind("misaligned")
        .involving(block, "the block size")
        .help(format!("write {aligned}"));
    if !is_cpp {
        finding.note("the CPP transceiver refuses this, and the engine may choose that one");
    }
    if let Some(node) = buffer.node {
        finding.fix(OptionChange::set(BUFFER, node, aligned).into());
    }
}
