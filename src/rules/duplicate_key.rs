use super::example::Example;
use super::rule::{Check, Rule};

pub static RULE: Rule = Rule {
    name: crate::diagnostic::code::DUPLICATE_KEY,
    level: "error",
    finds: "A key that hand-written YAML gives twice.",
    outcome: "PyYAML keeps the last value and says nothing, so the first is lost.",
    example: Example::file(
        "config.yaml",
        "cache_transceiver_config: {backend: NIXL}\ngeneration_servers:\n  max_batch_size: 64\n  @",
        "max_batch_size: 8",
        "max_num_tokens: 64",
    ),
    check: Check::Elsewhere,
};
